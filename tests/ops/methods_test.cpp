// Methods that only some sizes reach.

#include <algorithm>

#include "support/harness.h"

namespace argand::test {
namespace {

TEST(Methods, ExtremesOfShortLinesAreTheFirstOrANaN) {
  for (const DType dtype : {DType::float16, DType::float32, DType::float64, DType::int8, DType::int64}) {
    for (const int64_t length : {2, 16, 45}) {
      const Tensor x = round(random_tensor({70, length}, DType::float32, 1, -9, 9)).to(dtype);
      if (is_inexact(dtype)) x[{3, -1}] = x[{4, 1}] = x[{4, -1}] = nan;
      const Array values(x);
      Array want(Dims{70});
      for (int64_t row = 0; row < 70; ++row) {
        const auto key = [](Number value) { return std::isnan(value.real()) ? -100 : value.real(); };
        const std::span line(&values[{row, 0}], static_cast<std::size_t>(length));
        want[{row}] = static_cast<long double>(std::ranges::min_element(line, {}, key) - line.begin());
      }
      EXPECT_CLOSE(argmin(x, 1), want) << dtype;
      EXPECT_CLOSE(argmax(contiguous(mT(-x)), 0), want) << dtype;
    }
  }
}

TEST(Methods, WidePoolsAreTheMeansOfTheirWindows) {
  const Tensor x = random_tensor({2, 30, 41}, DType::complex128);
  for (const int64_t size : {3, 8, 21}) {
    const Tensor windows = unfold(unfold(constant_pad_nd(x, {1, 1, 1, 1}), 1, size, 1), 2, size + 1, 2);
    EXPECT_CLOSE(avg_pool2d(x, {size, size + 1}, {1, 2}, 1), mean(windows, Dims{-1, -2}), {8, 1});
  }
}

TEST(Methods, FewWideFiltersAreSumsOverTheirWindows) {
  for (const DType dtype : {DType::float32, DType::complex128}) {
    const Tensor x = random_tensor({2, 4, 9, 170}, dtype);
    const Tensor weight = random_tensor({4, 2, 3, 17}, real_dtype(dtype), 2);
    const Tensor windows = slice(unfold(unfold(constant_pad_nd(x, {1, 1, 1, 1}), 2, 5, 3), 3, 17, 2), 4, {}, {}, 2);
    const Tensor want = einsum("ngcyxij,gfcij->ngfyx", {unflatten(windows, 1, {2, 2}), unflatten(weight, 0, {2, 2})});
    EXPECT_CLOSE(conv2d(x, weight, {}, {3, 2}, 1, {2, 1}, 2), flatten(want, 1, 2), {16, 20});
  }
}

TEST(Methods, LogGammaOfFloat32IsRoundedOnce) {
  const Tensor x = cat({exp(linspace(-103, 88, 2000)), linspace(-3, 9, 2001), 1 + linspace(-1e-4, 1e-4, 500),
                        2 + linspace(-2e-4, 2e-4, 500), tensor({inf, -inf, nan, 3.4e38})});
  Array want(x);
  for (Number& value : want.values) value = static_cast<float>(std::lgamma(value.real()));
  EXPECT_CLOSE(lgamma(x), want, {1, 0});
}

TEST(Methods, SmallCompositesGiveTheBitsOfTheirDecompositions) {
  for (const DType dtype : {DType::float32, DType::float64}) {
    for (const Dims& shape : {Dims{1, 5}, Dims{4, 16}, Dims{2, 3, 37}, Dims{1, 1024}, Dims{6, 3}}) {
      const Tensor x = random_tensor(shape, dtype) * 30;
      if (x.size(0) > 1) x[{1, 1}] = inf;
      const auto all = [](Tensor a) {
        return TensorList{softmax(a, -1), tril(a, -1), triu(a, 2), tril(a.to(DType::int16), INT64_MAX)};
      };
      const TensorList traced = trace_graph(all, x).run({x}).to<TensorList>();
      for (std::size_t i = 0; const Tensor& got : all(x)) EXPECT_SAME(got, traced[i++]) << shape;
    }
  }
}

TEST(Methods, LongSortsAndSumsAreTheSameOnAnyThreads) {
  const Tensor x = round(random_tensor({300'001}, DType::float32) * 1000);
  std::vector<float> sorted = x.to_vector<float>();
  std::ranges::sort(sorted);
  const Tensor z = randn({300'001}, DType::complex64);
  const Tensor order = (ThreadCount(1), argsort(x));
  const Tensor sums = (ThreadCount(1), cumsum(z, 0));
  EXPECT_TRUE(allclose(sums.to(DType::complex128), cumsum(z.to(DType::complex128), 0), 1e-7, 1e-9));
  const ThreadCount threads(3);
  EXPECT_EQ(sort(x).values.to_vector<float>(), sorted);
  EXPECT_TRUE(equal(argsort(x), order));
  EXPECT_TRUE(equal(cumsum(z, 0), sums));
  EXPECT_TRUE(equal(cumsum(ones({300'001}, DType::int64), 0), arange(1, 300'002)));
}

TEST(Methods, LargeFactorisationsAreTheSameOnAnyThreads) {
  const Tensor a = randn({600, 600}, DType::complex64);
  const Tensor hermitian = a + mH(a);
  const auto [values, vectors] = (ThreadCount(1), linalg::eigh(hermitian));
  const Tensor singular = (ThreadCount(1), linalg::svdvals(a));
  EXPECT_LT(amax(abs(matmul(hermitian, vectors) - vectors * values)).item<double>(), 1e-3);
  EXPECT_CLOSE(sum(square(singular)), sum(abs2(a)), {64, 0});
  const ThreadCount threads(3);
  EXPECT_TRUE(equal(linalg::eigh(hermitian).eigenvectors, vectors));
  EXPECT_TRUE(equal(linalg::svdvals(a), singular));
}

TEST(Methods, EigOfManyRowsSolvesItsEquation) {
  for (const DType dtype : {DType::float64, DType::complex128}) {
    const Tensor a = random_tensor({75, 75}, dtype);
    const auto [values, vectors] = linalg::eig(a);
    EXPECT_LT(amax(abs(matmul(a, vectors) - vectors * values)).item<double>(), 1e-12);
    EXPECT_CLOSE(sort(abs(linalg::eigvals(a))).values, sort(abs(values)).values, {1024, 10});
  }
}

}  // namespace
}  // namespace argand::test
