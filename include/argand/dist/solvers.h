#pragma once

// The Krylov solvers of argand::linalg on sharded vectors. Each rank runs the ordinary solver on its parts, and only
// sums and norms involve the others. A function may give its result split in any way.

#include "argand/dist/random.h"
#include "argand/dist/reduction.h"
#include "argand/solvers/solvers.h"

namespace argand::dist {

using Operator = detail::OperatorOn<Sharded>;
using Callback = detail::CallbackOn<Sharded>;
using Progress = detail::ProgressOn<Sharded>;
using Solution = detail::SolutionOn<Sharded>;
using Eigenpairs = detail::EigenpairsOn<Sharded>;
using CgOptions = detail::CgOptionsOn<Sharded>;
using GmresOptions = detail::GmresOptionsOn<Sharded>;
using LsqrOptions = detail::LsqrOptionsOn<Sharded>;
using EigshOptions = detail::EigshOptionsOn<Sharded>;
using ExpmMultiplyOptions = detail::ExpmMultiplyOptionsOn<Sharded>;

}  // namespace argand::dist

namespace argand::detail::mpi {

/// The vectors that are split as one is. It turns what the user gives into what a solver takes, and back.
class Vectors final : public Spread {
 public:
  Vectors(const dist::Group& group, const Sharded& like)
      : group_(group), ranks_(group.ranks()), partition_(operand(ranks_, like).partition) {}

  int64_t numel() const override { return checked_numel(partition_.shape()); }
  Tensor total(const Tensor& own) const override {
    const DeviceScope on_host{Device()};
    return running_total(in_rank_order(ranks_, own, own.dtype())).to(own.dtype()).to(own.device());
  }
  Tensor norm(const Tensor& part) const override { return mpi::norm(ranks_, part, 2); }
  Tensor randn(const Generator& generator, DType dtype) const override {
    return random_part(ranks_, partition_, Distribution::normal, {generator, dtype});
  }

  Sharded whole(const Tensor& part) const { return {group_, {partition_, part}}; }
  dist::Solution whole(const linalg::Solution& solution) const {
    return {whole(solution.x), solution.iterations, solution.converged};
  }
  /// Of vectors along a new first dimension.
  Sharded stacked(const Tensor& parts) const {
    Dims dims = partition_.dims();
    for (int64_t& dim : dims) ++dim;
    const dist::Split split = dist::Split::with_lengths(dims, partition_.split().lengths());
    return {group_, {Partition(concat(parts.size(0), partition_.shape()), split, ranks_.size), parts}};
  }

  Tensor part(const Sharded& x, const char* name) const {
    ARGAND_CHECK(x.shape() == partition_.shape(), ShapeError, "{} has shape {}, but the vectors have {}", name,
                 x.shape(), partition_.shape());
    return repartitioned(ranks_, operand(ranks_, x), partition_).part;
  }
  std::optional<Tensor> part(const std::optional<Sharded>& x, const char* name) const {
    return x ? std::optional(part(*x, name)) : std::nullopt;
  }
  /// Of a function from `domain` to these.
  linalg::Operator on_parts(const dist::Operator& function, const Vectors& domain, const char* result) const {
    if (!function) return {};
    return [this, &function, &domain, result](const Tensor& x) { return part(function(domain.whole(x)), result); };
  }
  /// Any rank's callback stops them all.
  linalg::Callback on_parts(const CallbackOn<Sharded>& callback, bool is_stacked = false) const {
    if (!on_any_rank(static_cast<bool>(callback))) return {};
    return [this, &callback, is_stacked](const linalg::Progress& progress) {
      const auto x = [&] { return is_stacked ? stacked(progress.x()) : whole(progress.x()); };
      return !on_any_rank(callback && !callback({progress.iteration, progress.residual, x}));
    };
  }

 private:
  bool on_any_rank(bool holds) const { return (std::ranges::max)(ranks_.gather(std::vector<int>{holds})) != 0; }

  const dist::Group& group_;
  Ranks& ranks_;
  Partition partition_;
};

}  // namespace argand::detail::mpi

namespace argand::dist {

inline Solution cg(const Operator& A, const Sharded& b, const CgOptions& options = {}) {
  using namespace detail::mpi;
  return collective(b.group(), "dist::cg", [&](Ranks& /*ranks*/) {
    const Vectors space(b.group(), b);
    const linalg::CgOptions own{space.part(options.x0, "x0"),
                                options.rtol,
                                options.atol,
                                options.maxiter,
                                space.on_parts(options.M, space, "the result of M"),
                                space.on_parts(options.callback)};
    return space.whole(detail::run_cg(space.on_parts(A, space, "the result of A"), b.local(), own, &space));
  });
}

inline Solution gmres(const Operator& A, const Sharded& b, const GmresOptions& options = {}) {
  using namespace detail::mpi;
  return collective(b.group(), "dist::gmres", [&](Ranks& /*ranks*/) {
    const Vectors space(b.group(), b);
    const linalg::GmresOptions own{space.part(options.x0, "x0"),
                                   options.rtol,
                                   options.atol,
                                   options.restart,
                                   options.maxiter,
                                   space.on_parts(options.M, space, "the result of M"),
                                   space.on_parts(options.callback)};
    return space.whole(detail::run_gmres(space.on_parts(A, space, "the result of A"), b.local(), own, &space));
  });
}

/// It needs `options.adjoint`, since a function of sharded vectors cannot be traced.
inline Solution lsqr(const Operator& A, const Sharded& b, const Sharded& x0, const LsqrOptions& options) {
  using namespace detail::mpi;
  return collective(b.group(), "dist::lsqr", [&](Ranks& /*ranks*/) {
    ARGAND_CHECK(options.adjoint, ValueError, "got no adjoint, which cannot be derived across ranks; set .adjoint");
    const Vectors domain(b.group(), x0);
    const Vectors range(b.group(), b);
    const linalg::LsqrOptions own{options.damp,
                                  options.rtol,
                                  options.maxiter,
                                  domain.on_parts(options.adjoint, range, "the result of the adjoint"),
                                  domain.on_parts(options.M, domain, "the result of M"),
                                  domain.on_parts(options.callback)};
    return domain.whole(
        detail::run_lsqr(range.on_parts(A, domain, "the result of A"), b.local(), x0.local(), own, &domain, &range));
  });
}

inline Eigenpairs eigsh(const Operator& A, const Sharded& like, int64_t k, const EigshOptions& options = {}) {
  using namespace detail::mpi;
  return collective(like.group(), "dist::eigsh", [&](Ranks& ranks) {
    ranks.note("k {}, which {}", k, options.which);
    const Vectors space(like.group(), like);
    const linalg::EigshOptions own{options.which, space.part(options.v0, "v0"),          options.ncv, options.maxiter,
                                   options.rtol,  space.on_parts(options.callback, true)};
    const linalg::Eigenpairs pairs =
        detail::run_eigsh(space.on_parts(A, space, "the result of A"), like.local(), k, own, &space);
    return Eigenpairs{pairs.eigenvalues, space.stacked(pairs.eigenvectors), pairs.iterations, pairs.converged};
  });
}

inline Solution expm_multiply(const Operator& A, const Sharded& v, const Scalar& t = 1,
                              const ExpmMultiplyOptions& options = {}) {
  using namespace detail::mpi;
  return collective(v.group(), "dist::expm_multiply", [&](Ranks& ranks) {
    ranks.note("t {}", t);
    const Vectors space(v.group(), v);
    const linalg::ExpmMultiplyOptions own{options.hermitian, options.rtol, options.ncv, options.maxiter,
                                          space.on_parts(options.callback)};
    return space.whole(detail::run_expm(space.on_parts(A, space, "the result of A"), v.local(), t, own, &space));
  });
}

}  // namespace argand::dist
