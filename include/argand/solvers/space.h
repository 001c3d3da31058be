#pragma once

// What the solvers share: checked calls of the user's functions, and fused work on vectors.

#include <cmath>
#include <complex>

#include "argand/decomp/helpers.h"
#include "argand/graph/compile.h"
#include "argand/ops/reduction.h"
#include "argand/solvers/solvers.h"

namespace argand::detail::solvers {

using In = const Tensor&;
using Number = std::complex<double>;
using linalg::Operator;

/// The real part of the inner product.
inline Tensor real_dot(In a, In b) { return sum(a.is_complex() ? real(a) * real(b) + imag(a) * imag(b) : a * b); }

/// The vectors that are like one tensor.
class Space {
 public:
  /// With `over_reals`, a complex vector counts as two real ones, which suits functions such as `conj` too.
  Space(const char* solver, const Tensor& like, bool over_reals = false, const Spread* spread = nullptr);

  const char* solver() const { return solver_; }
  DType dtype() const { return dtype_; }
  bool is_double() const { return real_dtype(dtype_) == DType::float64; }
  double epsilon() const { return working_epsilon(dtype_); }
  int64_t dimension() const {
    return (spread_ ? spread_->numel() : checked_numel(shape_)) * (over_reals_ ? plane_count(dtype_) : 1);
  }

  Tensor zeros() const;
  /// The same ones in each run.
  Tensor random();
  /// A new vector from one that the user gave as `name`.
  Tensor copy_of(In given, const char* name) const;
  /// Checks that it is one of these, though perhaps in another precision.
  Tensor member(In given, const char* name) const;
  /// `function(x)`, or x for no function.
  Tensor apply(const Operator& function, In x, const char* name) const {
    return function ? member(function(x), name) : x;
  }
  Scalar scalar(Number value) const {
    return is_complex(dtype_) && value.imag() != 0 ? Scalar(value) : Scalar(value.real());
  }

  /// A number of the solver's, which must be finite.
  double finite(double value) const;
  /// Neither its squares nor their sum leave the range.
  double norm(In x) const;
  /// The same, given the sum of the squares as some kernel found it.
  double norm(In x, In squares) const;
  double dot(In a, In b) const { return finite(total(dot_(a, b)).item<double>()); }
  /// Takes the orthonormal `basis` out of w, one at a time. It gives their shares, and then the norm of what is left.
  std::vector<Number> orthogonalise(In w, std::span<const Tensor> basis) const;
  /// The sum of the first vectors, times `weights`.
  Tensor combine(std::span<const Tensor> vectors, std::span<const Number> weights) const;

 private:
  Tensor total(In own) const { return spread_ ? spread_->total(own) : own; }

  const char* solver_;
  Dims shape_;
  DType dtype_;
  Device device_;
  bool over_reals_;
  const Spread* spread_;
  Generator generator_{0};
  Compiled<Tensor(Tensor, Tensor)> dot_ = real_dot;
  Compiled<Tensor(Tensor, Tensor)> first_share_;
  Compiled<Tensor(Tensor, Tensor, Tensor, Tensor)> next_share_;
  Compiled<Tensor(Tensor, Tensor, Tensor)> squares_left_;
};

/// The iterations of a solver, and its callback.
class Iterations {
 public:
  Iterations(const Space& space, std::optional<int64_t> most, const linalg::Callback& callback);

  bool go_on() const { return count < most_ && !is_stopped_; }
  template <class Answer>
  void report(double residual, const Answer& answer) {
    ++count;
    if (callback_) is_stopped_ = !callback_({count, residual, answer});
  }

  int64_t count = 0;

 private:
  int64_t most_;
  const linalg::Callback& callback_;
  bool is_stopped_ = false;
};

double checked_tolerance(const char* solver, const char* name, double value);

}  // namespace argand::detail::solvers
