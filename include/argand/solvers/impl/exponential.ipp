// exp(t A) v is near V exp(t H) e_1 |v|, for A's matrix H in a Krylov basis V of v. As in Sidje's Expokit, the next
// term of that series estimates the error, and the time is cut into steps that keep it small.

#include <array>
#include <numbers>

#include "argand/core/blob.h"
#include "argand/ops/linalg.h"
#include "argand/solvers/space.h"

namespace argand::detail {
namespace solvers {
namespace {

class KrylovExponential {
 public:
  KrylovExponential(const Space& space, In v, double size, bool hermitian)
      : space_(space), basis_{space.copy_of(v / size, "v")}, size_(size), hermitian_(hermitian) {}

  int64_t order() const { return std::ssize(columns_); }

  void extend(const Operator& A) {
    const Tensor w = space_.copy_of(A(basis_.back()), "the result of A");
    const std::size_t skipped = hermitian_ && basis_.size() > 2 ? basis_.size() - 2 : 0;
    std::vector<Number> column = space_.orthogonalise(w, std::span(basis_).subspan(skipped));
    column.insert(column.begin(), skipped, 0);
    if (hermitian_) check_symmetry(column);
    basis_.push_back(column.back() == 0.0 ? w : div_(w, column.back().real()));
    columns_.push_back(std::move(column));
  }

  // The weights of the basis after `time`. The last is the estimate.
  std::vector<Number> weights(Number time) const {
    const DeviceScope on_host{Device()};
    const std::size_t size = basis_.size();
    std::vector<Number> matrix(size * size);
    for (std::size_t j = 0; j < columns_.size(); ++j) {
      for (std::size_t i = 0; i < columns_[j].size(); ++i) matrix[i * size + j] = time * columns_[j][i];
    }
    return select(linalg::matrix_exp(from_blob(matrix.data(), {size, size})), 1, 0).to_vector<Number>();
  }

  // The estimate is an integral that may cancel over whole periods, so it must also hold at an irrational share.
  bool reaches(Number time, double tolerance) const {
    return std::ranges::all_of(std::array{1.0, 1 / std::numbers::phi}, [&](double share) {
      const std::vector<Number> all = weights(time * share);
      double length = 0;
      for (const Number& weight : all) length = std::hypot(length, std::abs(weight));
      return std::isfinite(length) && std::abs(all.back()) <= tolerance * length;
    });
  }

  Tensor after(Number time) const {
    std::vector<Number> all = weights(time);
    for (Number& weight : all) weight *= size_;
    return space_.combine(basis_, all);
  }

 private:
  void check_symmetry(const std::vector<Number>& column) {
    for (const Number& entry : column) scale_ = std::max(scale_, std::abs(entry));
    if (columns_.empty()) return;  // Its entries may be only rounding, and say nothing of the scale.
    const double asymmetry =
        std::abs(column.rbegin()[1].imag()) + std::abs(column.rbegin()[2] - columns_.back().back());
    ARGAND_CHECK(asymmetry <= 30 * std::sqrt(space_.epsilon()) * scale_, LinAlgError,
                 "expm_multiply: A is not Hermitian; unset hermitian, or move a factor such as -i from A to t");
  }

  const Space& space_;
  TensorList basis_;
  std::vector<std::vector<Number>> columns_;
  double size_;
  bool hermitian_;
  double scale_ = 0;
};

}  // namespace
}  // namespace solvers

linalg::Solution run_expm(const linalg::Operator& A, const Tensor& v, const Scalar& t,
                          const linalg::ExpmMultiplyOptions& options, const Spread* spread) {
  using namespace solvers;
  const auto time = t.to<Number>();
  ARGAND_CHECK(std::isfinite(std::abs(time)), ValueError, "expm_multiply: t is {}, but must be finite", t);
  ARGAND_CHECK(options.ncv >= 4 && options.ncv <= 256, ValueError,
               "expm_multiply: ncv is {}, but must be from 4 to 256", options.ncv);
  Tensor x = clone(t.is_complex() ? v.to(complex_dtype(v.dtype())) : v);
  const Space space("expm_multiply", x, false, spread);
  const double rtol = std::max(
      checked_tolerance("expm_multiply", "rtol", options.rtol.value_or(space.is_double() ? 1e-12 : 1e-6)), 1e-15);
  Iterations iterations(space, options.maxiter.value_or(100000), options.callback);
  double left = time == 0.0 ? 0 : 1;
  for (double size = space.norm(x); left > 0 && size > 0; size = space.norm(x)) {
    KrylovExponential krylov(space, x, size, options.hermitian);
    double share = left;
    const auto reaches = [&] { return krylov.order() > 0 && krylov.reaches(time * share, rtol * share); };
    bool is_done = false;
    while (!is_done && krylov.order() < options.ncv && iterations.go_on()) {
      krylov.extend(A);
      is_done = reaches();
      iterations.report(is_done ? 0 : left, [&] { return is_done ? krylov.after(time * share) : x; });
    }
    if (!is_done && krylov.order() < options.ncv) return {x, iterations.count, false};
    while (!is_done && !reaches()) {
      share *= 0.8;
      ARGAND_CHECK(share > 1e-12, LinAlgError, "expm_multiply: t A is too large to follow in steps, for t = {}", t);
    }
    x = krylov.after(time * share);
    left -= share;
  }
  return {x, iterations.count, true};
}

}  // namespace argand::detail
