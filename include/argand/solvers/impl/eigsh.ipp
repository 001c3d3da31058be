// Lanczos' method, with every vector orthogonalised against all that are kept, and the thick restarts of Wu and Simon.

#include <numeric>

#include "argand/graph/gradient.h"
#include "argand/ops/arrange.h"
#include "argand/ops/linalg.h"
#include "argand/ops/literal.h"
#include "argand/solvers/space.h"

namespace argand::detail {
namespace solvers {
namespace {

class Lanczos {
 public:
  Lanczos(Space& space, const Operator& A, const linalg::EigshOptions& options, std::size_t most)
      : space_(space), A_(A), which_(options.which), most_(most), matrix_(most * most), coupling_(most) {
    next_ = options.v0 ? space.copy_of(*options.v0, "v0") : space.random();
    const double size = space.norm(next_);
    ARGAND_CHECK(size > 0, ValueError, "{}: v0 is all zeros, but must have a part along the wanted vectors",
                 space.solver());
    div_(next_, size);
  }

  std::size_t size() const { return basis_.size(); }
  bool is_whole() const { return std::ssize(basis_) == space_.dimension(); }

  // Adds a vector, and finds the Ritz pairs.
  void extend() {
    const std::size_t last = size();
    basis_.push_back(next_);
    next_ = space_.copy_of(A_(next_), "the result of A");
    const std::vector<Number> shares = space_.orthogonalise(next_, basis_);
    double asymmetry = std::abs(shares[last].imag());
    for (std::size_t i = 0; i < last; ++i) {
      asymmetry = std::max(asymmetry, std::abs(shares[i] - coupling_[i]));
      matrix_[last * most_ + i] = std::exchange(coupling_[i], 0);
    }
    matrix_[last * most_ + last] = shares[last].real();
    for (const Number& share : shares) scale_ = std::max(scale_, std::abs(share));
    // A first column may be only rounding, and say nothing of the scale.
    ARGAND_CHECK(
        (last == 0 && !is_whole()) || asymmetry <= 30 * std::sqrt(space_.epsilon()) * scale_, LinAlgError,
        "{}: the operator is not Hermitian, as <u, A v> and <A u, v> are {:.3g} apart for unit vectors, where its "
        "norm is about {:.3g}",
        space_.solver(), asymmetry, scale_);
    // Twice is enough, unless that leaves only rounding. The space is then invariant, and any new direction serves.
    double left = space_.orthogonalise(next_, basis_).back().real();
    const bool is_invariant = left <= std::max(shares.back().real() / 2, space_.epsilon() * scale_);
    coupling_[last] = is_invariant || is_whole() ? 0 : left;
    if (is_invariant && !is_whole()) {
      next_ = space_.random();
      for (int pass = 0; pass < 2; ++pass) left = space_.orthogonalise(next_, basis_).back().real();
    }
    if (left > 0) div_(next_, left);
    solve();
  }

  // The worst of the best `count` pairs, relative to the operator's norm.
  double residual(std::size_t count) const {
    if (size() < count) return 1;
    double worst = 0;
    for (std::size_t i = 0; i < count; ++i) worst = std::max(worst, std::abs(coupling_of(best_[i])));
    return worst == 0 ? 0 : worst / scale_;
  }

  // Keeps only the best `count` Ritz vectors.
  void restart(std::size_t count) {
    TensorList kept;
    std::vector<double> coupling(most_);
    std::ranges::fill(matrix_, 0);
    for (std::size_t i = 0; i < count; ++i) {
      kept.push_back(vector(best_[i]));
      coupling[i] = coupling_of(best_[i]);
      matrix_[i * most_ + i] = values_[best_[i]];
    }
    basis_ = kept;
    coupling_ = coupling;
  }

  // The best `count` pairs, or as many as there are, by rising value.
  std::vector<std::size_t> chosen(std::size_t count) const {
    std::vector<std::size_t> pairs = best_;
    pairs.resize(std::min(count, pairs.size()));
    std::ranges::sort(pairs);
    return pairs;
  }
  double value(std::size_t pair) const { return values_[pair]; }
  Tensor vector(std::size_t pair) const {
    const auto row = vectors_.begin() + static_cast<std::ptrdiff_t>(pair * size());
    return space_.combine(basis_, std::vector<Number>(row, row + std::ssize(basis_)));
  }
  Tensor vectors(std::size_t count) const {
    TensorList all;
    for (const std::size_t pair : chosen(count)) all.push_back(vector(pair));
    return stack(all);
  }

 private:
  double coupling_of(std::size_t pair) const { return coupling_[size() - 1] * vectors_[pair * size() + size() - 1]; }

  void solve() {
    const DeviceScope on_host{Device()};
    const auto [values, vectors] = linalg::eigh(from_blob(matrix_.data(), {size(), size()}, Dims{most_, 1}));
    values_ = values.to_vector<double>();
    vectors_ = mT(vectors).to_vector<double>();
    scale_ = std::max({scale_, -values_.front(), values_.back()});
    best_.resize(size());
    std::iota(best_.begin(), best_.end(), 0);
    std::ranges::stable_sort(best_, {}, [&](std::size_t i) {
      return which_ == "SA" ? values_[i] : which_ == "LA" ? -values_[i] : -std::abs(values_[i]);
    });
  }

  Space& space_;
  const Operator& A_;
  std::string which_;
  std::size_t most_;
  TensorList basis_;
  Tensor next_;
  std::vector<double> matrix_;    // The lower triangle of A in the basis.
  std::vector<double> coupling_;  // Its row for the next vector.
  double scale_ = 0;
  std::vector<double> values_;
  std::vector<double> vectors_;
  std::vector<std::size_t> best_;
};

linalg::Eigenpairs extreme_pairs(Space& space, const Operator& A, int64_t k, const linalg::EigshOptions& options) {
  const char* const name = space.solver();
  ARGAND_CHECK(k >= 1 && k <= std::min<int64_t>(space.dimension(), 1000), ValueError,
               "{}: k is {}, but must be from 1 to the {} elements of a vector, and at most 1000", name, k,
               space.dimension());
  ARGAND_CHECK(options.which == "LM" || options.which == "LA" || options.which == "SA", ValueError,
               "{}: which is '{}', but must be 'LM', 'LA' or 'SA'", name, options.which);
  const int64_t ncv = options.ncv.value_or(std::max<int64_t>(2 * k + 1, 20));
  ARGAND_CHECK(ncv >= k + 2 && ncv <= 4096, ValueError, "{}: ncv is {}, but must be from k + 2 to 4096", name, ncv);
  ARGAND_CHECK(options.maxiter.value_or(k) >= k, ValueError,
               "{}: maxiter is {}, but must be at least {}, the number of values", name, *options.maxiter, k);
  const double rtol = checked_tolerance(name, "rtol", options.rtol.value_or(space.is_double() ? 1e-10 : 1e-5));
  const auto count = static_cast<std::size_t>(k);
  const auto most = static_cast<std::size_t>(std::min(ncv, space.dimension()));
  Iterations iterations(space, options.maxiter, options.callback);
  Lanczos lanczos(space, A, options, most);
  bool converged = false;
  // A first few vectors that happen to be near an invariant space say nothing of the rest.
  while (!converged && iterations.go_on()) {
    if (lanczos.size() == most) lanczos.restart((most + count) / 2);
    lanczos.extend();
    const double residual = lanczos.residual(count);
    converged = lanczos.is_whole() ||
                (residual <= std::max(rtol, space.epsilon()) && std::cmp_greater_equal(iterations.count + 1, most));
    iterations.report(residual, [&] { return lanczos.vectors(count); });
  }
  const Tensor vectors = lanczos.vectors(count);
  std::vector<double> values;
  for (const std::size_t pair : lanczos.chosen(count)) values.push_back(lanczos.value(pair));
  const DeviceScope on_host{Device()};
  return {tensor(values, real_dtype(space.dtype())).to(vectors.device()), vectors, iterations.count, converged};
}

}  // namespace
}  // namespace solvers

linalg::Eigenpairs run_eigsh(const linalg::Operator& A, const Tensor& like, int64_t k,
                             const linalg::EigshOptions& options, const Spread* spread) {
  solvers::Space space("eigsh", like, false, spread);
  return solvers::extreme_pairs(space, A, k, options);
}

linalg::OperatorNormResult run_operator_norm(const linalg::Operator& A, const Tensor& like,
                                             const linalg::OperatorNormOptions& options) {
  using namespace solvers;
  Space space("operator_norm", like, true);
  if (space.dimension() == 0) return {0, 0, true};
  const Operator adjoint = options.adjoint ? options.adjoint : Operator(linear_adjoint(A, like));
  // Scaled by a first guess, the square stays in range.
  const Tensor probe = space.random();
  const double guess = space.norm(A(probe)) / space.norm(probe);
  if (guess == 0) return {0, 0, true};
  const linalg::Eigenpairs top = extreme_pairs(
      space, [&](In v) { return adjoint(A(v / guess)) / guess; }, 1,
      {.which = "LA", .ncv = 12, .maxiter = options.maxiter, .rtol = options.rtol, .callback = options.callback});
  return {guess * std::sqrt(std::max(top.eigenvalues.item<double>(), 0.0)), top.iterations, top.converged};
}

}  // namespace argand::detail
