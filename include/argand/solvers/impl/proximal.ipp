#include "argand/solvers/space.h"

namespace argand::detail {

// The method of Beck and Teboulle. Its momentum starts anew whenever it points uphill, as O'Donoghue and Candes
// propose.
linalg::Solution run_fista(const linalg::Operator& gradient, const linalg::Proximal& prox, const Tensor& x0,
                           double step, const linalg::FistaOptions& options) {
  using namespace solvers;
  const Space space("fista", x0, true);
  checked_tolerance("fista", "rtol", options.rtol);
  ARGAND_CHECK(step > 0 && std::isfinite(step), ValueError, "fista: step is {}, but must be finite and above 0", step);
  // It leaves the step in y, and the move in x.
  const auto measure = compile([](In next, In y, In x) {
    copy_(y, next - y);
    copy_(x, next - x);
    return TensorList{sum(abs2(y)), sum(abs2(next)), real_dot(y, x)};
  });
  const auto extend = compile([](In next, In y, In x, Scalar momentum) {
    copy_(y, next + x * momentum);
    copy_(x, next);
  });
  Iterations iterations(space, options.maxiter.value_or(1000), options.callback);
  const Tensor x = space.copy_of(x0, "x0");
  const Tensor y = clone(x);
  bool converged = false;
  for (double t = 1, first = 0; !converged && iterations.go_on();) {
    const Tensor downhill = add(y, space.apply(gradient, y, "the gradient"), {-step});
    const Tensor next = prox ? space.member(prox(downhill, step), "the result of prox") : downhill;
    const TensorList sums = measure(next, y, x);
    const double length = space.norm(y, sums[0]);
    const double size = space.norm(next, sums[1]);
    // With a step that is short enough, none is much longer than the first.
    if (iterations.count == 0) first = length + space.epsilon() * size;
    ARGAND_CHECK(
        length <= 1e4 * first, LinAlgError,
        "fista diverges with the step {}; it must be at most one over the largest curvature, which operator_norm finds",
        step);
    if (sums[2].item<double>() < 0) t = 1;
    const double before = std::exchange(t, (1 + std::sqrt(1 + 4 * t * t)) / 2);
    extend(next, y, x, (before - 1) / t);
    converged = length <= options.rtol * size;
    iterations.report(length == 0 ? 0 : length / size, [&] { return x; });
  }
  return {x, iterations.count, converged};
}

}  // namespace argand::detail
