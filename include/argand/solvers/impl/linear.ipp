// Square systems. A solver's own residual drifts from the true one, so that is computed before convergence is claimed.

#include "argand/solvers/space.h"

namespace argand::detail {
namespace solvers {
namespace {

// Calls `cycle(x, r, size, target)`, which improves x, until the true residual is small or no longer falls. That
// residual is `size` times the unit vector r, which keeps squares in range.
template <class Options, class Cycle>
linalg::Solution refine(const Space& space, const Operator& A, In b, const Options& options, Iterations& iterations,
                        double whole, const Cycle& cycle) {
  const double target = std::max(checked_tolerance(space.solver(), "rtol", options.rtol) * whole,
                                 checked_tolerance(space.solver(), "atol", options.atol));
  const Tensor x = options.x0 ? space.copy_of(*options.x0, "x0") : space.zeros();
  if (whole == 0) return {space.zeros(), 0, true};
  Tensor earlier;
  double before = INFINITY;
  for (int64_t cycles = 0;; ++cycles) {
    const Tensor r = options.x0 || cycles > 0 ? b - space.apply(A, x, "the result of A") : b;
    const double size = space.norm(r);
    // A first cycle that was cut short may have a larger residual, and yet a smaller error.
    if (size >= before && (cycles > 1 || iterations.go_on())) return {earlier, iterations.count, false};
    if (size <= target || !iterations.go_on()) return {x, iterations.count, size <= target};
    earlier = clone(x);
    before = size;
    cycle(x, space.copy_of(r / size, "b"), size, target);
  }
}

// The least squares of a Hessenberg matrix against the first unit vector, kept triangular by plane rotations.
class HessenbergFit {
 public:
  // False if the column is a combination of the earlier ones.
  bool add(std::vector<Number> column, double epsilon) {
    double size = 0;
    for (const Number& entry : column) size = std::hypot(size, std::abs(entry));
    for (std::size_t i = 0; i < rotations_.size(); ++i) rotate(rotations_[i], column[i], column[i + 1]);
    const double pivot = std::hypot(std::abs(column.rbegin()[1]), std::abs(column.back()));
    if (pivot <= 8 * epsilon * size) return false;
    rotations_.emplace_back(column.rbegin()[1] / pivot, column.back() / pivot);
    rotate(rotations_.back(), column.rbegin()[1], column.back());
    side_.emplace_back();
    rotate(rotations_.back(), side_.rbegin()[1], side_.back());
    columns_.push_back(std::move(column));
    return true;
  }

  double residual() const { return std::abs(side_.back()); }
  std::vector<Number> solution() const {
    std::vector<Number> y(side_.begin(), side_.end() - 1);
    for (std::size_t j = y.size(); j-- > 0;) {
      y[j] /= columns_[j][j];
      for (std::size_t i = 0; i < j; ++i) y[i] -= columns_[j][i] * y[j];
    }
    return y;
  }

 private:
  static void rotate(const std::pair<Number, Number>& by, Number& a, Number& b) {
    const Number first = a;
    a = std::conj(by.first) * first + std::conj(by.second) * b;
    b = by.first * b - by.second * first;
  }

  std::vector<std::vector<Number>> columns_;
  std::vector<std::pair<Number, Number>> rotations_;
  std::vector<Number> side_{1};
};

}  // namespace
}  // namespace solvers

linalg::Solution run_cg(const linalg::Operator& A, const Tensor& b, const linalg::CgOptions& options,
                        const Spread* spread) {
  using namespace solvers;
  const Space space("cg", b, true, spread);
  Iterations iterations(space, options.maxiter, options.callback);
  const double whole = space.norm(b);
  const auto advance = compile([](In x, In r, In p, In q, Scalar move, Scalar alpha) {
    add_(x, p * move);
    return sum(abs2(sub_(r, q * alpha)));
  });
  const auto turn = compile([](In p, In z, Scalar beta) { return z + p * beta; });
  const auto positive = [&](double value, const char* name) {
    ARGAND_CHECK(
        value > 0, LinAlgError,
        "cg: {} is not positive definite, as it takes a vector v to one whose product with v is {} in iteration "
        "{}; add a multiple of v, or use gmres or lsqr",
        name, value, iterations.count + 1);
    return value;
  };
  // Once only rounding is left along the null space of a semidefinite A, the curvature there has either sign, and the
  // iteration runs away. It then goes back to its best residual.
  const double noise = std::sqrt(space.epsilon());
  double scale = 0;
  return refine(space, A, b, options, iterations, whole, [&](In x, In r, double size, double target) {
    const Tensor p = space.zeros();
    Tensor best;  // Undefined while that is x.
    double least = 1;
    // Past the rounding of its start, the residual says nothing more.
    for (double left = 1, before = 1; left > std::max(target / size, space.epsilon()) && iterations.go_on();) {
      const Tensor z = space.apply(options.M, r, "the result of M");
      const double rho = options.M ? positive(space.dot(r, z), "M") : left * left;
      turn.into(p, p, z, rho / before);
      before = rho;
      const Tensor q = space.apply(A, p, "the result of A");
      if (iterations.count == 0) scale = space.norm(q) / space.norm(p);
      const double curvature = space.dot(p, q);
      if (least < noise * left || (curvature <= 0 && -curvature < noise * scale * std::pow(space.norm(p), 2))) {
        if (best.defined()) copy_(x, best);
        return;
      }
      const double alpha = rho / positive(curvature, "A");
      left = space.norm(r, advance(x, r, p, q, alpha * size, alpha));
      if (left < least) best = Tensor();
      if (left >= least && !best.defined()) best = add(x, p, {-alpha * size});
      least = std::min(least, left);
      iterations.report(left * size / whole, [&] { return x; });
    }
  });
}

linalg::Solution run_gmres(const linalg::Operator& A, const Tensor& b, const linalg::GmresOptions& options,
                           const Spread* spread) {
  using namespace solvers;
  const Space space("gmres", b, false, spread);
  ARGAND_CHECK(options.restart >= 1, ValueError, "gmres: restart is {}, but must be 1 or more", options.restart);
  Iterations iterations(space, options.maxiter, options.callback);
  const double whole = space.norm(b);
  // M goes on the right, so the residual is that of the system itself.
  return refine(space, A, b, options, iterations, whole, [&](In x, In r, double size, double target) {
    TensorList basis{r};
    HessenbergFit fit;
    const auto answer = [&] {
      return add(x, space.apply(options.M, space.combine(basis, fit.solution()), "the result of M"), {size});
    };
    while (std::ssize(basis) <= std::min(options.restart, space.dimension()) &&
           fit.residual() > std::max(target / size, space.epsilon()) && iterations.go_on()) {
      const Tensor w = space.copy_of(A(space.apply(options.M, basis.back(), "the result of M")), "the result of A");
      const std::vector<Number> column = space.orthogonalise(w, basis);
      const bool is_new = fit.add(column, space.epsilon());
      ARGAND_CHECK(is_new || fit.residual() * size < 1000 * space.epsilon() * whole, LinAlgError,
                   "gmres: A is singular to the precision of {}, as iteration {} found; lsqr gives the least squares",
                   space.dtype(), iterations.count + 1);
      basis.push_back(column.back() == 0.0 ? w : div_(w, column.back().real()));
      iterations.report(fit.residual() * size / whole, answer);
      if (!is_new) break;  // The basis has met its own rounding.
    }
    copy_(x, answer());
  });
}

}  // namespace argand::detail
