#pragma once

// Solvers that know a matrix only as a function. A vector is a tensor of any shape, real or complex, on any device. One
// that runs out of iterations, or is stopped, says that it has not converged, and a breakdown is a LinAlgError. They
// read numbers as they go, so compile the function and not the solver. They are templates, so that a program's own of
// these names still win.

#include <functional>
#include <optional>
#include <string>

#include "argand/core/generator.h"
#include "argand/core/tensor.h"

// `argand::linalg` has each of these for tensors, without the "On", and `argand::dist` for sharded ones.
namespace argand::detail {

/// It must not change its argument.
template <class Vector>
using OperatorOn = std::function<Vector(const Vector&)>;

template <class Vector>
struct ProgressOn {
  int64_t iteration;
  double residual;  ///< Relative, as the solver's tolerance is.
  /// The answer so far, whose elements may change later. Some solvers have to compute it.
  std::function<Vector()> x;
};

/// Called after each iteration. False stops the solver.
template <class Vector>
using CallbackOn = std::function<bool(const ProgressOn<Vector>&)>;

template <class Vector>
struct SolutionOn {
  Vector x;
  int64_t iterations;
  bool converged;
};

template <class Vector>
struct CgOptionsOn {
  std::optional<Vector> x0 = {};
  double rtol = 1e-5;                   ///< It has converged when |b - A x| is at most rtol |b|,
  double atol = 0;                      ///< or at most this.
  std::optional<int64_t> maxiter = {};  ///< Ten times the elements by default.
  OperatorOn<Vector> M = {};            ///< A preconditioner, near the inverse of A.
  CallbackOn<Vector> callback = {};
};

template <class Vector>
struct GmresOptionsOn {
  std::optional<Vector> x0 = {};
  double rtol = 1e-5;
  double atol = 0;
  int64_t restart = 20;                 ///< The vectors that it keeps.
  std::optional<int64_t> maxiter = {};  ///< Calls of A, and not restarts.
  OperatorOn<Vector> M = {};
  CallbackOn<Vector> callback = {};
};

template <class Vector>
struct LsqrOptionsOn {
  double damp = 0;     ///< Adds damp^2 |x - x0|^2 to what is minimised.
  double rtol = 1e-5;  ///< For the residual r relative to |b|, or else for its adjoint relative to |A| |r|.
  std::optional<int64_t> maxiter = {};
  OperatorOn<Vector> adjoint = {};  ///< By default `linear_adjoint` of A.
  OperatorOn<Vector> M = {};        ///< Hermitian, with A M near unitary. It cannot go with `damp`.
  CallbackOn<Vector> callback = {};
};

template <class Vector>
struct EigshOptionsOn {
  std::string which = "LM";         ///< The largest in magnitude, or "LA" the largest, or "SA" the smallest.
  std::optional<Vector> v0 = {};    ///< A start. By default it is random, and the same each time.
  std::optional<int64_t> ncv = {};  ///< The vectors that it keeps: by default 20, or 2 k + 1.
  std::optional<int64_t> maxiter = {};
  std::optional<double> rtol =
      {};  ///< Of each residual, relative to |A|: by default 1e-5, or 1e-10 in double precision.
  CallbackOn<Vector> callback = {};
};

template <class Vector>
struct EigenpairsOn {
  Tensor eigenvalues;   ///< Rising.
  Vector eigenvectors;  ///< [k, shape...]
  int64_t iterations;
  bool converged;
};

template <class Vector>
struct ExpmMultiplyOptionsOn {
  bool hermitian = false;           ///< Promises that A is, which saves most of the work on vectors.
  std::optional<double> rtol = {};  ///< By default 1e-6, or 1e-12 in double precision.
  int64_t ncv = 30;
  std::optional<int64_t> maxiter = {};  ///< 100,000 by default.
  CallbackOn<Vector> callback = {};     ///< Its residual is the share of the time that is left.
};

/// For vectors of which each of several processes has a part. A solver then works on parts, and all that it learns of a
/// whole vector comes from here, and is the same in every process.
class Spread {
 public:
  virtual int64_t numel() const = 0;
  /// Of a number from each process.
  virtual Tensor total(const Tensor& own) const = 0;
  virtual Tensor norm(const Tensor& part) const = 0;
  /// A part of what `argand::randn` gives.
  virtual Tensor randn(const Generator& generator, DType dtype) const = 0;

 protected:
  ~Spread() = default;
};

}  // namespace argand::detail

namespace argand::linalg {

using Operator = detail::OperatorOn<Tensor>;
using Callback = detail::CallbackOn<Tensor>;
using Progress = detail::ProgressOn<Tensor>;
using Solution = detail::SolutionOn<Tensor>;
using CgOptions = detail::CgOptionsOn<Tensor>;
using GmresOptions = detail::GmresOptionsOn<Tensor>;
using LsqrOptions = detail::LsqrOptionsOn<Tensor>;
using EigshOptions = detail::EigshOptionsOn<Tensor>;
using Eigenpairs = detail::EigenpairsOn<Tensor>;
using ExpmMultiplyOptions = detail::ExpmMultiplyOptionsOn<Tensor>;

struct OperatorNormOptions {
  double rtol = 1e-3;
  std::optional<int64_t> maxiter = {};
  Operator adjoint = {};
  Callback callback = {};
};

struct OperatorNormResult {
  double norm;  ///< Never above the true one, but for rounding.
  int64_t iterations;
  bool converged;
};

/// `prox(x, step)` is the y that minimises step g(y) + |y - x|^2 / 2.
using Proximal = std::function<Tensor(const Tensor&, double)>;

struct FistaOptions {
  double rtol = 1e-4;                   ///< Of a step, relative to x.
  std::optional<int64_t> maxiter = {};  ///< 1,000 by default.
  Callback callback = {};
};

}  // namespace argand::linalg

namespace argand::detail {

linalg::Solution run_cg(const linalg::Operator& A, const Tensor& b, const linalg::CgOptions& options,
                        const Spread* spread = nullptr);
linalg::Solution run_gmres(const linalg::Operator& A, const Tensor& b, const linalg::GmresOptions& options,
                           const Spread* spread = nullptr);
linalg::Solution run_lsqr(const linalg::Operator& A, const Tensor& b, const Tensor& x0,
                          const linalg::LsqrOptions& options, const Spread* of_domain = nullptr,
                          const Spread* of_range = nullptr);
linalg::Eigenpairs run_eigsh(const linalg::Operator& A, const Tensor& like, int64_t k,
                             const linalg::EigshOptions& options, const Spread* spread = nullptr);
linalg::OperatorNormResult run_operator_norm(const linalg::Operator& A, const Tensor& like,
                                             const linalg::OperatorNormOptions& options);
linalg::Solution run_expm(const linalg::Operator& A, const Tensor& v, const Scalar& t,
                          const linalg::ExpmMultiplyOptions& options, const Spread* spread = nullptr);
linalg::Solution run_fista(const linalg::Operator& gradient, const linalg::Proximal& prox, const Tensor& x0,
                           double step, const linalg::FistaOptions& options);

}  // namespace argand::detail

namespace argand::linalg {

/// Solves A x = b by conjugate gradients, for a Hermitian positive definite A and M.
template <class = void>
Solution cg(const Operator& A, const Tensor& b, const CgOptions& options = {}) {
  return detail::run_cg(A, b, options);
}
/// Solves A x = b for any A.
template <class = void>
Solution gmres(const Operator& A, const Tensor& b, const GmresOptions& options = {}) {
  return detail::run_gmres(A, b, options);
}
/// Minimises |A x - b|, from `x0`, which also gives the shape. Of several answers it finds the nearest to that.
template <class = void>
Solution lsqr(const Operator& A, const Tensor& b, const Tensor& x0, const LsqrOptions& options = {}) {
  return detail::run_lsqr(A, b, x0, options);
}
/// `k` extreme eigenpairs of a Hermitian A. `like` gives only the shape, dtype and device of a vector.
template <class = void>
Eigenpairs eigsh(const Operator& A, const Tensor& like, int64_t k, const EigshOptions& options = {}) {
  return detail::run_eigsh(A, like, k, options);
}
/// The largest singular value.
template <class = void>
OperatorNormResult operator_norm(const Operator& A, const Tensor& like, const OperatorNormOptions& options = {}) {
  return detail::run_operator_norm(A, like, options);
}
/// exp(t A) v. For Schrödinger's equation, t is -i times the time.
template <class = void>
Solution expm_multiply(const Operator& A, const Tensor& v, const Scalar& t = 1,
                       const ExpmMultiplyOptions& options = {}) {
  return detail::run_expm(A, v, t, options);
}
/// Minimises f + g for convex f and g, by the `gradient` of f and the `prox` of g. `step` is at most one over the
/// largest curvature of f, which for |A x - b|^2 / 2 is the square of A's norm.
template <class = void>
Solution fista(const Operator& gradient, const Proximal& prox, const Tensor& x0, double step,
               const FistaOptions& options = {}) {
  return detail::run_fista(gradient, prox, x0, step, options);
}

}  // namespace argand::linalg
