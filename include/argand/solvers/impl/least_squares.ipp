#include "argand/graph/gradient.h"
#include "argand/solvers/space.h"

namespace argand::detail {

// The bidiagonalisation of Paige and Saunders, for the correction to x0.
linalg::Solution run_lsqr(const linalg::Operator& A, const Tensor& b, const Tensor& x0,
                          const linalg::LsqrOptions& options, const Spread* of_domain, const Spread* of_range) {
  using namespace solvers;
  const Space domain("lsqr", x0, true, of_domain);
  const double rtol = checked_tolerance("lsqr", "rtol", options.rtol);
  const double damp = checked_tolerance("lsqr", "damp", options.damp);
  ARGAND_CHECK(damp == 0 || !options.M, ValueError,
               "lsqr got both damp and M, which would damp another norm; stack damp x under A x instead");
  const Tensor first = A(x0);
  const Space range("lsqr", first, true, of_range);
  const Operator adjoint = options.adjoint ? options.adjoint : Operator(linear_adjoint(A, x0));
  const auto precondition = [&](In v) { return domain.apply(options.M, v, "the result of M"); };
  const auto forward = [&](In v) { return range.apply(A, precondition(v), "the result of A"); };
  const auto backward = [&](In u) { return precondition(domain.apply(adjoint, u, "the result of the adjoint")); };
  const auto recur =
      compile([](In old, In image, Scalar weight) { return sum(abs2(copy_(old, image - old * weight))); });
  const auto advance = compile([](In z, In w, In v, Scalar move, Scalar turn) {
    add_(z, w * move);
    copy_(w, v - w * turn);
  });
  // Makes `old` the unit vector along image - weight old, and gives the length that it had.
  const auto next = [&](const Space& space, In old, In image, double weight) {
    const double length = space.norm(old, recur(old, image, weight));
    if (length > 0) div_(old, length);
    return length;
  };

  Iterations iterations(domain, options.maxiter, options.callback);
  const Tensor u = range.copy_of(first, "the result of A");
  const Tensor v = domain.zeros();
  const Tensor z = domain.zeros();
  const auto answer = [&] { return x0 + precondition(z); };
  double phi = next(range, u, range.member(b, "b"), 1);
  double alpha = next(domain, v, backward(u), 0);
  const double given = range.norm(range.member(b, "b"));
  const double whole = given > 0 ? given : phi;
  const Tensor w = clone(v);
  bool converged = alpha == 0 || phi <= rtol * whole;
  for (double rho = alpha, damped = 0, size = 0; !converged && iterations.go_on();) {
    const double beta = next(range, u, forward(v), alpha);
    size = std::max(size, std::hypot(alpha, beta, damp));
    alpha = next(domain, v, backward(u), beta);
    const double undamped = std::hypot(rho, damp);
    damped = std::hypot(damped, phi * damp / undamped);
    phi *= rho / undamped;
    const double pivot = std::hypot(undamped, beta);
    const double cosine = undamped / pivot;
    advance(z, w, v, domain.finite(cosine * phi / pivot), beta / pivot * alpha / pivot);
    rho = -cosine * alpha;
    phi *= beta / pivot;
    const double left = std::hypot(phi, damped);
    const double residual = left == 0 ? 0 : std::min(left / whole, std::abs(rho * phi) / (size * left));
    converged = residual <= rtol;
    iterations.report(residual, answer);
    if (residual <= domain.epsilon()) break;
  }
  return {answer(), iterations.count, converged};
}

}  // namespace argand::detail
