#include <numbers>

#include "solvers/direct_sum.h"

namespace argand::test {
namespace {

using fft::Nufft;
using std::numbers::pi;

Tensor random_points(int64_t count, int64_t dims, double reach = pi) {
  return random_tensor({count, dims}, DType::float64, 7, -reach, reach);
}

TEST(Nufft, IsWithinEpsOfTheDirectSum) {
  for (const Dims& shape : {Dims{1}, Dims{51}, Dims{1100}, Dims{37, 40}, Dims{1, 6}, Dims{17, 3, 18}}) {
    const Tensor points = random_points(300, shape.size(), 10);
    const Tensor matrix = nufft_matrix(points, shape);
    for (const double eps : {0.1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-8, 1e-11, 1e-13}) {
      const DType dtype = eps >= 1e-6 ? DType::complex64 : DType::complex128;
      const Tensor x = as_interleaved(random_tensor(detail::concat(7, shape), dtype));
      const Tensor y = mT(random_tensor({300, 7}, dtype));
      for (const char* backend : {"cpu", "eigen"}) {
        if (std::string_view(backend) == "eigen" && eps != 1e-3) continue;
        const BackendScope scope(backend);
        EXPECT_LE(relative_error(fft::nufft(x, points, {eps}), matmul(flatten(x, 1).to(matrix.dtype()), mT(matrix))),
                  eps)
            << shape;
        EXPECT_LE(
            relative_error(fft::nufft_adjoint(y, points, shape, {eps}), matmul(y.to(matrix.dtype()), conj(matrix))),
            eps)
            << shape;
      }
    }
  }
}

TEST(Nufft, CountsModesFromTheMiddle) {
  const Tensor point = full({1, 1}, pi / 2);
  EXPECT_CLOSE(fft::nufft_adjoint(ones({1}), point, {5}), tensor({-1.0 + 0i, -1i, 1.0 + 0i, 1i, -1.0 + 0i}), {200});
  EXPECT_CLOSE(fft::nufft(tensor({0, 0, 0, 1}), point), tensor({-1i}), {200});
  EXPECT_EQ(fft::nufft(ones({0, 4}, DType::float16), point).dtype(), DType::complex32);
}

TEST(Nufft, KeepsItsDigitsOnLargeGridsAndFarPoints) {
  const Tensor points =
      tensor({{pi}, {-pi}, {std::nextafter(-pi, -4)}, {-1e-20}, {100.0}, {2.718281828}, {0.0}}, DType::float64);
  for (const auto& [size, dtype, eps] :
       {std::tuple{100000, DType::complex64, 1e-6}, {20000, DType::complex128, 1e-12}}) {
    const Tensor y = random_tensor({7}, dtype);
    const Tensor want = matmul(y.to(DType::complex128), conj(nufft_matrix(points, {size})));
    EXPECT_LE(relative_error(fft::nufft_adjoint(y, points, {size}, {eps}), want), eps);
  }
  const Tensor far = full({1, 1}, 0x1p49 + 1, DType::float64);
  EXPECT_LE(relative_error(fft::nufft_adjoint(ones({1}, DType::float64), far, {256}), conj(nufft_matrix(far, {256}))),
            1e-10);
}

TEST(Nufft, IsItsAdjointsAdjointWithTheSameBitsOnAnyThreads) {
  for (const Dims& shape : {Dims{5000}, Dims{70, 90}, Dims{33, 34, 20}}) {
    const Tensor points = cat({random_points(30000, shape.size()), random_points(30000, shape.size(), 1e-3)});
    const Nufft plan(points, shape, {.eps = 1e-2, .weights = random_tensor({60000}, DType::float64, 3, 0, 1)});
    const Tensor x = random_tensor(shape, DType::complex128);
    const Tensor y = random_tensor({60000}, DType::complex128);
    const auto [samples, modes] = (ThreadCount(3), std::pair(plan(x), plan.adjoint(y)));
    EXPECT_CLOSE(vdot(samples, y), vdot(flatten(x), flatten(modes)), {1e4});
    const ThreadCount one(1);
    EXPECT_SAME(plan(x), samples);
    EXPECT_SAME(plan.adjoint(y), modes);
  }
}

TEST(Nufft, AMillionPointsInOnePlaceAddUp) {
  const Tensor sums = fft::nufft_adjoint(ones({1000000}), zeros({1000000, 1}), {8});
  EXPECT_LE(relative_error(sums, full({8}, 1e6)), 1e-5);
}

TEST(Nufft, NormalIsTheAdjointAfterTheTransform) {
  for (const Dims& shape : {Dims{1}, Dims{33}, Dims{7, 12}, Dims{4, 5, 3}}) {
    const Tensor points = random_points(100, shape.size());
    const Tensor weights = random_tensor({100}, DType::float64, 3, 0, 1);
    const Tensor matrix = nufft_matrix(points, shape);
    const Nufft plan(points, shape, {.weights = weights});
    const Tensor x = random_tensor(detail::concat({2, 1}, shape), DType::complex128);
    const Tensor want = matmul(matmul(flatten(x, 2), mT(matrix)) * weights, conj(matrix));
    EXPECT_LE(relative_error(plan.normal(x), want), 1e-10);
    EXPECT_LE(relative_error(plan.adjoint(plan(x)), want), 2e-10);
    EXPECT_LE(relative_error(plan.normal(x.to(DType::complex64)), want), 1e-5);
  }
}

TEST(Nufft, DensityWeightsAreTheAreasOfThePoints) {
  const Tensor radii = (arange(128) - 63.5) * (pi / 64);
  const Tensor points = view_as_real(flatten(unsqueeze(exp(arange(128) * (pi / 128 * 1i)), 1) * radii));
  const Tensor weights = view(fft::nufft_density(points, {64, 64}), {128, 128});
  const Tensor areas = abs(radii) * (pi / 64) * (pi / 128) / (4 * pi * pi);
  EXPECT_LE(amax(abs(weights / areas - 1)[{Slice(), Slice(70, 110)}]).item<double>(), 0.05);
}

TEST(Nufft, HasGradientsForDataAndPoints) {
  const Tensor points = random_points(9, 2);
  const Tensor x = random_tensor({2, 5, 4}, DType::complex128);
  const Tensor y = random_tensor({2, 9}, DType::complex128);
  using In = const Tensor&;
  gradcheck([](In modes, In at) { return fft::nufft(modes, at); }, {x, points}, {.tolerance = 1e-5});
  gradcheck([](In values, In at) { return Nufft(at, {5, 4}).adjoint(values); }, {y, points}, {.tolerance = 1e-5});
  gradcheck([](In modes, In at) { return Nufft(at, {5, 4}).normal(modes); }, {x, points}, {.tolerance = 1e-5});
  const Nufft plan(points, {5, 4});
  EXPECT_SAME(linear_adjoint(plan, x)(y), plan.adjoint(y));
}

TEST(Nufft, ACompiledPlanSortsNothing) {
  const Tensor points = random_points(500, 2);
  const Tensor x = random_tensor({16, 12}, DType::complex64);
  const Nufft plan(points, {16, 12});
  const auto job = [&](const Tensor& image) { return plan.normal(image) + plan.adjoint(2 * plan(image)); };
  const std::vector<std::string> ops = trace_graph(job, x).ops();
  EXPECT_EQ(std::ranges::count(ops, "argand::_sort_into_bins"), 0);
  EXPECT_EQ(std::ranges::count(ops, "argand::_spread_on_grid"), 1);
  EXPECT_SAME(compile(job)(x), job(x));
  const auto moving = compile([](const Tensor& image, const Tensor& at) { return fft::nufft(image, at); });
  for (const double scale : {1, 2}) EXPECT_SAME(moving(x, points * scale), fft::nufft(x, points * scale));
  EXPECT_ERROR(ValueError, "must be finite", moving(x, points * nan));
}

TEST(Nufft, SaysWhatIsWrong) {
  const Tensor points = zeros({3, 2});
  EXPECT_ERROR(ValueError, "a coordinate of size inf", Nufft(tensor({{0.0, 0.0}, {inf, 0.0}}), {4, 4}));
  EXPECT_ERROR(ValueError, "complex128 reaches 1e-13", fft::nufft(ones({4, 4}), points, {1e-7}));
  EXPECT_ERROR(ValueError, "eps is 0", Nufft(points, {4, 4}, {.eps = 0}));
  EXPECT_ERROR(ShapeError, "must be [count, d]", fft::nufft(ones({4}), zeros({3})));
  EXPECT_ERROR(ShapeError, "need 2 sizes", fft::nufft(ones({4}), points));
  EXPECT_ERROR(ShapeError, "must end in [4, 4]", Nufft(points, {4, 4})(ones({4, 5})));
  EXPECT_ERROR(ShapeError, "the number of points", fft::nufft_adjoint(ones({4}), points, {4, 4}));
  EXPECT_ERROR(TypeError, "Nufft: weights is complex64[3]", Nufft(points, {4, 4}, {.weights = 1i * ones({3})}));
  EXPECT_ERROR(ValueError, "weights has -1", Nufft(points, {4, 4}, {.weights = -ones({3})}));
}

}  // namespace
}  // namespace argand::test
