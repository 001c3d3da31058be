// Gradients at kinks, cuts, zeros and repeated eigenvalues. The right values are worked out from dL/dx + i dL/dy.

#include "support/harness.h"

namespace argand::test {
namespace {

using Loss = std::function<Tensor(Tensor)>;

Tensor reals(const detail::Literal& values) { return tensor(values, DType::float64); }
Tensor numbers(const detail::Literal& values) { return tensor(values, DType::complex128); }

#define EXPECT_GRADIENT(at, want, ...) \
  EXPECT_CLOSE(grad([&](const Tensor& z) { return __VA_ARGS__; })(at), want, {64, 1})

TEST(HardPoints, TheConventionIsPyTorchs) {
  EXPECT_GRADIENT(numbers(3. + 4i), numbers(6. + 8i), square(abs(z)));
  EXPECT_GRADIENT(numbers(1. + 1i), numbers(2. - 2i), real(square(z)));
  EXPECT_GRADIENT(numbers(1. + 1i), numbers(1i), imag(z));
  EXPECT_GRADIENT(reals(5), reals(3), imag((2. + 3i) * z));
  EXPECT_GRADIENT(numbers(3. + 4i), numbers(0.128 - 0.096i), real(sgn(z)));
  EXPECT_CLOSE(jvp(square, numbers(1. + 1i), numbers(1i)).tangent, numbers(-2. + 2i));
  EXPECT_CLOSE(vjp([](const Tensor& z) { return z * 1i; }, numbers(2)).pull_back(numbers(1)), numbers(-1i));
}

TEST(HardPoints, MagnitudesAndPhases) {
  EXPECT_GRADIENT(numbers({3. + 4i, 0}), numbers({0.6 + 0.8i, 0}), sum(abs(z)));
  EXPECT_GRADIENT(reals({-2, 0}), reals({-1, 0}), sum(abs(z)));
  EXPECT_GRADIENT(numbers({3. + 4i, 0}), numbers({-0.16 + 0.12i, 0}), sum(angle(z)));
  EXPECT_GRADIENT(numbers(1e-200 + 1e-200i), numbers(-5e199 + 5e199i), angle(z));
  EXPECT_GRADIENT(numbers({3e200, 4e200i}), numbers({0.6, 0.8i}), linalg::vector_norm(z));
  for (const double ord : {0.5, 1., 2., 3., inf})
    EXPECT_GRADIENT(numbers({0, 0}), numbers({0, 0}), linalg::vector_norm(z, ord));
  EXPECT_GRADIENT(reals({2, 2}), reals({0, 0}), argand::std(z));
  EXPECT_GRADIENT(numbers({0, 0.1, -2}), numbers({0, 0, -1}), sum(abs(modrelu(z, reals(-0.5)))));
}

TEST(HardPoints, RootsPowersAndCuts) {
  EXPECT_SAME(grad([](const Tensor& x) { return sqrt(x); })(reals(0)), reals(inf));
  const Tensor on_cut = numbers({std::complex(-4., 0.), std::complex(-4., -0.)});
  EXPECT_GRADIENT(on_cut, numbers({-0.25, 0.25}), sum(imag(sqrt(z))));
  EXPECT_GRADIENT(numbers(0), numbers(0), real(pow(z, 0.0)));
  EXPECT_GRADIENT(reals({0, 0, 0}), reals({0, 1, 0}), sum(pow(z, reals({0, 1, 2}))));
  EXPECT_GRADIENT(reals(2), reals(0), pow(reals(0), z));
  EXPECT_SAME(grad([](const Tensor& x) { return asin(x); })(reals(1)), reals(inf));
  // On a cut, the derivative is the limit from the side that the zero's sign picks.
  const Tensor on =
      numbers({std::complex(2., 0.), std::complex(2., -0.), std::complex(-2., 0.), std::complex(-2., -0.)});
  const Tensor beside = numbers({2. + 1e-20i, 2. - 1e-20i, -2. + 1e-20i, -2. - 1e-20i});
  const auto turned = [](const Tensor& z) { return asinh(complex(imag(z), real(z))); };
  for (const Loss& f : {Loss(asin), Loss(acos), Loss(acosh), Loss(turned)})
    EXPECT_CLOSE(jvp(f, on, ones_like(on)).tangent, jvp(f, beside, ones_like(on)).tangent);
}

TEST(HardPoints, RemovableSingularities) {
  EXPECT_GRADIENT(reals({0, 1e-9}), reals({0, -3.289868133696453e-9}), sum(sinc(z)));
  EXPECT_GRADIENT(reals({0, 0.29}), reals({0, -0.09585613800420159}), sum(special::spherical_bessel_j0(z)));
  EXPECT_GRADIENT(reals(0), reals(0.5), special::bessel_j1(z));
  EXPECT_GRADIENT(reals(0), reals(0), xlogy(reals(0), z));
  EXPECT_GRADIENT(reals({-inf, 0, 0}), reals({0, 0.5, 0.5}), logsumexp(z, 0));
  EXPECT_GRADIENT(reals({-0.5, 1}), reals({8.934802200544679, 1.6449340668482264}), sum(digamma(z)));
  EXPECT_GRADIENT(reals({-1, 4}), reals({0, 0.25}), sum(where(z > 0, sqrt(where(z > 0, z, 1)), 0)));
}

TEST(HardPoints, ProductsWithZerosAndTies) {
  EXPECT_GRADIENT(numbers({2, 0, 3i}), numbers({0, -6i, 0}), real(prod(z)));
  EXPECT_GRADIENT(reals({2, 0, 0}), reals({0, 0, 0}), prod(z));
  EXPECT_GRADIENT(reals({1e200, 1e200, 1e-200, 1e-200}), reals({1e-200, 1e-200, 1e200, 1e200}), prod(z));
  EXPECT_GRADIENT(reals({2, 0, 3, 5}), reals({1, 38, 0, 0}), sum(cumprod(z, 0)));
  const Tensor growing = cat({tensor({0x1p-100}), full({200}, 2.0)});
  EXPECT_GRADIENT(growing, cat({tensor({4, 0x1p-99, 0x1p-99}), zeros({198})}), cumprod(z, 0)[2]);
  EXPECT_TRUE(gradcheck(grad([](const Tensor& x) { return sum(cumprod(x, 0)); }), reals({2, 0, 3, 0, 5, 0})));
  EXPECT_GRADIENT(reals({{1}, {1}, {1}}), reals({{0}, {1}, {0}}),
                  sum(call("aten::embedding", {z, tensor({0, 1, 1}), 0, true}).to<Tensor>()));
  EXPECT_GRADIENT(reals({1, 1, 0}), reals({0.5, 0.5, 0}), amax(z));
  EXPECT_GRADIENT(reals({0, 1}), reals({0.5, 1}), sum(maximum(z, zeros_like(z))));
  EXPECT_GRADIENT(reals({0, 1}), reals({0, 1}), sum(relu(z)));
  EXPECT_GRADIENT(reals({-1, 0, 1, 2}), reals({0, 1, 1, 0}), sum(clamp(z, 0, 1)));
  EXPECT_GRADIENT(reals({{{1, 1}, {1, 1}}}), reals({{{1, 0}, {0, 0}}}), sum(max_pool2d(z, 2)));
}

TEST(HardPoints, Transforms) {
  EXPECT_GRADIENT(numbers({1, 2, 3, 4}), numbers({1, 1i, -1, -1i}), real(fft::fft(z)[1]));
  EXPECT_GRADIENT(reals({1, 2, 3, 4}), reals({3, 0, 1, 0}), sum(real(fft::rfft(z))));
  EXPECT_GRADIENT(reals({1, 2, 3, 4}), reals({0, -1, 0, 1}), sum(imag(fft::rfft(z))));
  EXPECT_GRADIENT(numbers({1, 2, 3}), numbers({0.25, 0.5, 0.25}), fft::irfft(z, 4)[0]);
  EXPECT_GRADIENT(numbers({1, 2, 3}), numbers({0.25, -0.5i, -0.25}), fft::irfft(z, 4)[1]);
  EXPECT_GRADIENT(numbers({1, 2, 3}), numbers({0.2, 0.4, 0.4}), fft::irfft(z, 5)[0]);
}

TEST(HardPoints, SingularMatrices) {
  EXPECT_GRADIENT(numbers({{1, 2}, {2, 4}}), numbers({{4, -2}, {-2, 1}}), real(linalg::det(z)));
  EXPECT_GRADIENT(zeros({3, 3}, DType::float64), zeros({3, 3}, DType::float64), linalg::det(z));
  EXPECT_GRADIENT(reals({{0}}), reals({{1}}), linalg::det(z));
  const Tensor shift = diag(ones({6}), 1);
  EXPECT_GRADIENT(shift, diag(ones({1}), -6), linalg::det(z));
  EXPECT_GRADIENT(diag(tensor({1e6, 0, 0})), zeros({3, 3}), linalg::det(z));
  // Along matrices of one rank the pseudoinverse is smooth.
  const auto of_rank_one = [](const Tensor& u, const Tensor& v) { return linalg::pinv(outer(u, v), {.rtol = 1e-6}); };
  EXPECT_TRUE(gradcheck(of_rank_one, {numbers({1, 2i, 0}), numbers({1, 0, -1, 3})}));
  EXPECT_TRUE(gradcheck(of_rank_one, {reals({1, 0}), reals({1, 0})}));
}

Tensor from_eigh(const Tensor& a, const Loss& f) {
  const auto [values, vectors] = linalg::eigh(a);
  return matmul(vectors * f(values), mH(vectors));
}

Tensor from_svd(const Tensor& a) {
  const auto [u, s, vh] = linalg::svd(a, false);
  return matmul(u * s, vh);
}

TEST(HardPoints, RepeatedValues) {
  const Tensor identity = eye(3, DType::complex128);
  EXPECT_GRADIENT(identity, identity, sum(linalg::eigvalsh(z)));
  EXPECT_GRADIENT(identity, identity, sum(linalg::svdvals(z)));
  EXPECT_GRADIENT(identity, ones_like(identity), sum(real(from_eigh(z, alias))));
  EXPECT_GRADIENT(identity, ones_like(identity), sum(real(from_svd(z))));
  EXPECT_GRADIENT(zeros({3, 2}, DType::complex128), ones({3, 2}, DType::complex128), sum(real(from_svd(z))));
  EXPECT_GRADIENT(numbers({{2}}), numbers({{1i}}), sum(imag(from_svd(z))));
  const auto corner = [](const Tensor& a) { return real(from_eigh(a, square)[{0, 0}]); };
  EXPECT_ERROR(ValueError, "no second derivative", jvp(grad(corner), identity, identity));
  EXPECT_GRADIENT(identity, ones_like(identity), sum(real(from_eigh(from_eigh(z, square), sqrt))));
  const double root = std::sqrt(5.);
  EXPECT_GRADIENT(numbers({{2, 1i}, {-1i, 3}}),
                  numbers({{0.5 - 0.5 / root, 1i / root}, {-1i / root, 0.5 + 0.5 / root}}), linalg::eigvalsh(z)[-1]);

  const Tensor basis = linalg::qr(random_tensor({4, 4}, DType::complex128)).Q;
  const Tensor twice = matmul(basis * reals({1, 2, 2, 3}), mH(basis));
  const Tensor weights = random_tensor({4, 4}, DType::complex128, 2);
  const auto by_eig = [](const Tensor& a) {
    const auto [values, vectors] = linalg::eig(a);
    return matmul(vectors * exp(values), linalg::inv(vectors));
  };
  const Tensor want =
      grad([&](const Tensor& a) { return sum(real(weights * linalg::matrix_exp((a + mH(a)) / 2))); })(twice);
  EXPECT_CLOSE(grad([&](const Tensor& a) { return sum(real(weights * from_eigh(a, exp))); })(twice), want, {1e3, 10});
  EXPECT_CLOSE(jvp(by_eig, twice, weights).tangent, jvp(linalg::matrix_exp, twice, weights).tangent, {1e4, 10});
}

TEST(HardPoints, ALossMustIgnoreWhatIsFreeInVectors) {
  const Tensor a = random_tensor({3, 3}, DType::complex128);
  const Tensor tall = random_tensor({4, 2}, DType::float64);
  const auto refuses = [](const Tensor& at, const Loss& loss) {
    EXPECT_ERROR(ValueError, "depends on the phase", grad(loss)(at));
    EXPECT_ERROR(ValueError, "depends on the phase", compile(grad(loss))(at));
  };
  refuses(a, [](const Tensor& z) { return sum(real(linalg::eigh(z).eigenvectors)); });
  refuses(a, [](const Tensor& z) { return sum(imag(linalg::eig(z).eigenvectors)); });
  refuses(a, [](const Tensor& z) { return sum(real(linalg::svd(z).U)); });
  refuses(eye(3, DType::float64), [](const Tensor& z) { return sum(linalg::eigh(z).eigenvectors[{Slice(), 0}]); });
  refuses(tall, [](const Tensor& z) { return sum(linalg::svd(z).U); });
  refuses(tall, [](const Tensor& z) { return sum(linalg::qr(z, "complete").Q); });

  const auto projector = [](const Tensor& basis) { return matmul(slice(basis, 1, 2), mH(slice(basis, 1, 2))); };
  EXPECT_TRUE(gradcheck([&](const Tensor& z) { return projector(linalg::svd(z).U); }, tall * (1. + 0.5i)));
  EXPECT_TRUE(gradcheck([&](const Tensor& z) { return projector(linalg::qr(z, "complete").Q); }, tall));
  EXPECT_TRUE(gradcheck([](const Tensor& z) { return linalg::qr(z, "r").R; }, a));
}

}  // namespace
}  // namespace argand::test
