#include <algorithm>
#include <numbers>

#include "support/allocations.h"
#include "support/harness.h"

namespace argand::test {
namespace {

constexpr long double two_pi = 2 * std::numbers::pi_v<long double>;

// Entries `first`, `first + step`, ... of the full convolution of two vectors.
Array convolution_of(const Tensor& signal, const Tensor& taps, int64_t first, int64_t count, int64_t step = 1) {
  const Array x(signal);
  const Array h(taps);
  Array y(Dims{count});
  for (int64_t n = 0; n < count; ++n) {
    for (int64_t k = 0, at = first + n * step; k < taps.numel() && k <= at; ++k) {
      if (at - k < signal.numel()) y.values.data()[n] += h.values.data()[k] * x.values.data()[at - k];
    }
  }
  return y;
}

TEST(Convolve, GivesSciPysModes) {
  const Tensor a = tensor({1, 2, 3});
  const Tensor b = tensor({4, 5, 6, 7, 8, 9});
  expect_call("argand::signal_convolve", {a, b}, tensor({4, 13, 28, 34, 40, 46, 42, 27}));
  expect_call("argand::signal_convolve", {a, b, "same"}, tensor({28, 34, 40}));
  expect_call("argand::signal_convolve", {b, a, "valid"}, tensor({28, 34, 40, 46}));
  expect_call("argand::signal_correlate", {tensor({1.0 + 1i, 2.0 + 0i, 3.0 - 1i}), tensor({0i, 1.0 + 0i, 0.5i})},
              tensor({0.5 - 0.5i, 1.0 + 0i, 1.5 - 1.5i, 3.0 - 1i, 0i}));
  EXPECT_ERROR(ValueError, "mode is 'half'", signal::convolve(a, b, "half"));
  EXPECT_ERROR(TypeError, "floating point", signal::convolve(a, b, "full", "fft"));
  EXPECT_ERROR(ShapeError, "last dimension of 1 or more", signal::convolve(a, zeros({0})));
}

TEST(Convolve, EveryMethodMatchesTheSum) {
  std::mt19937 random(1);
  for (int round = 0; round < 24; ++round) {
    const int64_t n = 1 + random() % (round % 3 == 0 ? 2500 : 40);
    const int64_t m = 1 + random() % 40;
    const Tensor x = with_layout(random_tensor({2, 1, n}, usual_dtypes[random() % 4], 1), all_layouts[random() % 3]);
    const Tensor h = with_layout(random_tensor({3, m}, usual_dtypes[random() % 4], 2), all_layouts[random() % 3]);
    const std::tuple<const char*, int64_t, int64_t> modes[] = {
        {"full", 0, n + m - 1}, {"same", (m - 1) / 2, n}, {"valid", std::min(n, m) - 1, std::abs(n - m) + 1}};
    const auto [mode, first, count] = modes[random() % 3];
    const Array want = convolution_of(x[{1, 0}], h[2], first, count);
    const BackendScope backend(round % 4 == 1 ? "reference" : "cpu");
    for (const char* const method : {"auto", "direct", "fft"}) {
      const Tensor got = signal::convolve(x, h, mode, method);
      EXPECT_EQ(got.dtype(), promote_types(x.dtype(), h.dtype()));
      EXPECT_CLOSE(got[{1, 2}], want, {16, 20}) << n << ' ' << m << ' ' << mode << ' ' << method;
    }
  }
  const Tensor x = random_tensor({2000}, DType::complex32);
  const auto smooth = [](const Tensor& a) { return signal::convolve(a * 2, a[Slice(0, 5)]); };
  EXPECT_CLOSE(smooth(x), convolution_of(x * 2, x[Slice(0, 5)], 0, 2004), {1, 1});
  EXPECT_SAME(compile(smooth)(x), smooth(x));
  EXPECT_EQ(signal::convolve(zeros({0, 4}), ones({2})).shape(), Dims({0, 5}));
}

TEST(Unwrap, RemovesJumps) {
  expect_call("argand::signal_unwrap", {tensor({0, 180, 0, 350, 10, 550, -900}), -1, 360.0},
              tensor({0.0, 180.0, 0.0, -10.0, 10.0, 190.0, 180.0}));
  const Tensor phases = arange(100'000, DType::float64) * tensor({{3.0}, {-0.5}}, DType::float64);
  EXPECT_CLOSE(signal::unwrap(mT(angle(exp(phases * 1i))), 0), mT(phases), {4, 1});
  EXPECT_SAME(signal::unwrap(zeros({2, 0})), zeros({2, 0}));
  EXPECT_ERROR(TypeError, "angle(z)", signal::unwrap(tensor({1i})));
}

// The outputs for blocks of random lengths, empty ones included.
template <class Tool>
Tensor in_blocks(Tool tool, const Tensor& x, unsigned longest) {
  std::mt19937 random(longest);
  TensorList parts;
  for (int64_t at = 0, size = 0; at < x.size(-1); at += size) {
    size = static_cast<int64_t>(random() % (random() % 2 ? 4 : longest));
    parts.push_back(tool(with_layout(slice(x, -1, at, at + size), all_layouts[random() % 3])));
  }
  return cat(parts, -1);
}

TEST(Fir, MatchesTheSumHoweverItIsCut) {
  std::mt19937 random(2);
  for (const int64_t decimation : {1, 1, 1, 1, 2, 3, 4, 8, 10, 50, 1500, 20'000}) {
    const int64_t size = std::max<int64_t>(2500, 3 * decimation);
    const Tensor x = random_tensor({2, size}, usual_dtypes[random() % 4], 1);
    const Tensor taps = random_tensor({1 + random() % 70}, usual_dtypes[random() % 4], 2);
    const signal::Fir fir(taps, decimation);
    const Tensor whole = signal::Fir(fir)(x);
    EXPECT_CLOSE(whole[1], convolution_of(x[1], taps, 0, (size - 1) / decimation + 1, decimation), {8, 20})
        << decimation;
    EXPECT_SAME(in_blocks(fir, x, static_cast<unsigned>(size / 8)), whole) << decimation;
  }
}

TEST(Fir, ThreadsCopiesAndRefusalsKeepTheStream) {
  const Tensor x = random_tensor({100'000}, DType::complex64);
  signal::Fir fir(hann_window(64), 2);
  const Tensor want = (ThreadCount(1), signal::Fir(fir)(x));
  const ThreadCount threads(3);
  fir(x[Slice(0, 100)]);
  signal::Fir copy = fir;
  EXPECT_ERROR(ShapeError, "only the last dimension may change", fir(ones({2, 2})));
  EXPECT_ERROR(TypeError, "keep the dtype", fir(ones({2})));
  EXPECT_ERROR(ShapeError, "room for 50000", fir.into(want[Slice(0, 9)], x));
  EXPECT_ERROR(ValueError, "overlaps", fir.into(x, x));
  EXPECT_SAME(fir(x[Slice(100, {})]), want[Slice(50, {})]);
  EXPECT_SAME(copy(x[Slice(100, {})]), want[Slice(50, {})]);
  fir.reset();
  EXPECT_SAME(fir(x), want);
  EXPECT_ERROR(ValueError, "decimation 0", signal::Fir(x, 0));
}

TEST(Rotator, MatchesTheExponentialHoweverItIsCut) {
  for (const DType dtype : {DType::float32, DType::complex32, DType::complex64, DType::complex128}) {
    const Tensor x = random_tensor({2, 1500}, dtype);
    Array want(x[1]);
    for (std::size_t n = 0; n < want.values.size(); ++n) want.values[n] *= std::polar(1.0L, 1 - two_pi * 0.3 * n);
    const signal::Rotator rotator(-0.3, 1);
    const Tensor whole = signal::Rotator(rotator)(x);
    EXPECT_CLOSE(whole[1], want, {8, 0});
    EXPECT_SAME(in_blocks(rotator, x, 700), whole);
  }
}

TEST(Rotator, DoesNotDrift) {
  // 2^30 times this frequency is a whole number of turns and 3 * 2^-22.
  signal::Rotator rotator(0.125 + 0x1p-29 + 0x3p-52);
  const Tensor block = ones({1000}, DType::complex128);
  rotator(block);
  rotator.skip((int64_t{1} << 30) - 1000);
  const auto want = static_cast<double>(two_pi * 0x3p-22);
  EXPECT_DOUBLE_EQ(rotator.phase(), want);
  EXPECT_CLOSE(rotator(block[Slice(0, 1)]), tensor({std::polar(1.0, want)}, DType::complex128));
  const double before = rotator.phase();
  rotator.set_frequency(0);
  EXPECT_CLOSE(rotator(block)[-1], tensor(std::polar(1.0, before), DType::complex128));
  EXPECT_ERROR(ValueError, "finite", signal::Rotator{nan});
}

TEST(Streaming, AllocatesNothingAfterTheFirstBlock) {
  const ThreadCount threads(1);
  const Tensor x = random_tensor({2, 9000}, DType::complex64);
  const Tensor few = x[{ellipsis, Slice(0, 3)}];
  const Tensor out = empty_like(x);
  signal::Fir fir(hann_window(33), 3);
  signal::Rotator rotator(0.1);
  fir.into(out, few);
  const int64_t before = allocation_count();
  for (const Tensor* const block : {&x, &few, &x}) {
    rotator.into(*block, *block);
    rotator.set_frequency(0.2);
    fir.into(out, *block);
  }
  EXPECT_EQ(allocation_count(), before);
}

}  // namespace
}  // namespace argand::test
