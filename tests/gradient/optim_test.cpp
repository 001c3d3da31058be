#include "support/harness.h"

namespace argand::test {
namespace {

Tensor some(const Dims& shape, unsigned seed = 1) { return random_tensor(shape, DType::complex128, seed); }
Tensor quartic(const Tensor& z) { return sum(square(abs2(z))); }

TEST(Adam, TakesPyTorchsStepsOnRealParameters) {
  const Tensor x = 2 * sin(tensor({1, 4, 9}, DType::float64));
  const optim::Adam adam(x, {.lr = 0.1, .weight_decay = 0.05});
  for (int step = 0; step < 5; ++step) adam.step(grad(quartic)(x));
  EXPECT_CLOSE(x, tensor({1.1635187022557751, -1.0011335431441182, 0.3562602191699553}, DType::float64), {64});
  EXPECT_ERROR(ValueError, "must be like its parameter", adam.step(x[0]));
  EXPECT_ERROR(ValueError, "beta1 is 1", optim::Adam(x, {.beta1 = 1}));
}

TEST(Adam, TurnsWithAComplexParameterAndCompiles) {
  const std::complex turn = std::exp(0.7i);
  const Tensor z = some({5});
  const Tensor turned = z * turn;
  const optim::Adam plain(z);
  const optim::Adam other(turned);
  const auto step = compile([&](const Scalar& lr) { other.step(grad(quartic)(turned), lr); });
  for (int count = 1; count <= 20; ++count) {
    plain.step(grad(quartic)(z), 0.1 / count);
    step(0.1 / count);
  }
  EXPECT_CLOSE(turned, z * turn, {256, 1});
  EXPECT_LT(quartic(z).item<double>(), 0.7 * quartic(some({5})).item<double>());
  EXPECT_EQ(step.report().traces, 1);
}

TEST(Lbfgs, FindsTheMinimumOfRosenbrocksValley) {
  const auto valley = [](const Tensor& z) { return 100 * square(imag(z) - square(real(z))) + square(1 - real(z)); };
  const Tensor start = tensor(-1.2 + 1i, DType::complex128);
  const auto found = optim::lbfgs(valley, start);
  EXPECT_TRUE(found.converged);
  EXPECT_LT(abs(found.parameters - (1. + 1i)).item<double>(), 1e-6);
  EXPECT_LT(found.evaluations, 70);
  const auto stopped = optim::lbfgs(valley, start, {.max_iter = 3});
  EXPECT_TRUE(!stopped.converged && stopped.iterations == 3 && stopped.loss < 24.2);
}

TEST(Lbfgs, SolvesLeastSquaresOverAListInAnyUnits) {
  const Tensor a = some({12, 4});
  const Tensor b = some({12}, 2);
  for (const double unit : {1e-12, 1., 1e12}) {
    const auto loss = [&](const TensorList& p) { return unit * (sum(abs2(mv(a, p[0]) - b)) + square(p[1] - 3)); };
    const auto found = optim::lbfgs(compile(value_and_grad(loss)), TensorList{some({4}), zeros({}, DType::float64)},
                                    {.tolerance_grad = 1e-6 * unit, .tolerance_change = 0});
    EXPECT_TRUE(found.converged);
    EXPECT_LT(linalg::vector_norm(found.parameters[0] - linalg::lstsq(a, b).solution).item<double>(), 1e-6);
    EXPECT_NEAR(found.parameters[1].item<double>(), 3, 1e-6);
  }
}

TEST(Lbfgs, StepsBackFromWhereTheLossIsNotFinite) {
  const auto barrier = [](const Tensor& x) { return 100 * x - log(x); };
  EXPECT_NEAR(optim::lbfgs(barrier, tensor(0.5, DType::float64)).parameters.item<double>(), 0.01, 1e-6);
  EXPECT_ERROR(ValueError, "must be finite", optim::lbfgs(barrier, tensor(-1.0)));
  const auto far = optim::lbfgs([](const Tensor& x) { return sum(square(x - 1e9)); }, zeros({3}));
  EXPECT_CLOSE(far.parameters, full({3}, 1e9));
  const auto uphill = [](const Tensor& x) { return ValueAndGrad<Tensor>{x * x, -x}; };
  EXPECT_FALSE(optim::lbfgs(uphill, tensor(1.0)).converged);
}

}  // namespace
}  // namespace argand::test
