#include "solvers/direct_sum.h"

namespace argand::test {
namespace {

TEST(DeviceNufft, IsWithinEpsOfTheDirectSum) {
  for (const Dims& shape : {Dims{30}, Dims{4, 7, 6}}) {
    const Tensor points = random_tensor({200, shape.size()}, DType::float64, 1, -4, 4);
    const Tensor matrix = nufft_matrix(points, shape);
    const Tensor x = random_tensor(detail::concat(2, shape), DType::complex64);
    const Tensor y = matmul(flatten(x, 1).to(matrix.dtype()), mT(matrix));
    const fft::Nufft plan(points.to(device()), shape, {.eps = 1e-4});
    EXPECT_LE(relative_error(plan(x.to(device())), y), 1e-4);
    EXPECT_LE(relative_error(plan.adjoint(y.to(x.dtype()).to(device())), matmul(y, conj(matrix))), 1e-4);
    EXPECT_LE(relative_error(plan.normal(x.to(device())), matmul(y, conj(matrix))), 1e-4);
  }
}

TEST(DeviceSolvers, SolveADiagonalSystem) {
  using namespace linalg;
  const Tensor levels = view(linspace(1, 3, 60), {6, 10});
  const Tensor b = random_tensor({6, 10}, DType::complex64);
  const Tensor there = b.to(device());
  const Operator a = [weights = levels.to(device())](const Tensor& x) { return weights * x; };
  for (const Solution& found : {cg(a, there), gmres(a, there), lsqr(a, there, zeros_like(there)),
                                fista([&](const Tensor& x) { return a(x) - there; }, {}, there, 0.3, {.rtol = 1e-6})}) {
    EXPECT_EQ(found.x.device(), device());
    EXPECT_LT(relative_error(found.x, b / levels), 1e-4);
  }
  EXPECT_LT(relative_error(expm_multiply(a, there, -2i).x, b * exp(-2i * levels)), 1e-5);
  EXPECT_NEAR(eigsh(a, there, 1, {.which = "SA"}).eigenvalues.item<double>(), 1, 1e-5);
  EXPECT_NEAR(operator_norm(a, there).norm, 3, 3e-3);
}

}  // namespace
}  // namespace argand::test
