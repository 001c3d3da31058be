// Calls as a PyTorch user writes them, and ones that C++'s conversions must not give another meaning.

#include "support/harness.h"

namespace argand::test {
namespace {

// The call depends on `x`, so a refusal makes the expression false and is not an error.
#define EXPECT_COMPILES(wanted, ...)      \
  EXPECT_EQ(                              \
      [](const auto& x) {                 \
        return requires { __VA_ARGS__; }; \
      }(sample),                          \
      wanted)

TEST(Spelling, ConversionsDoNotPickAnotherMeaning) {
  {
    const int sample = 8;
    EXPECT_COMPILES(true, kaiser_window(x, true, 8.6));
    EXPECT_COMPILES(false, kaiser_window(x, 8.6));
    EXPECT_COMPILES(false, linspace(0, x, 0.1));
  }
  const Tensor sample = eye(2);
  EXPECT_COMPILES(true, prod(x, 1));
  EXPECT_COMPILES(false, max(x, 0.5));
  EXPECT_COMPILES(false, sort(x, true));
  EXPECT_COMPILES(false, linalg::matrix_power(x, 0.5));
  EXPECT_COMPILES(false, pad(x, {1, 1}, 0));
  EXPECT_SAME(prod(sample, {}), tensor(0.0));
  EXPECT_SAME(eye(2, {}), sample);
  EXPECT_CLOSE(hann_window(2, {}), tensor({0.0, 1.0}), {4, 1});
  EXPECT_EQ(randint(2, {3}, {}).dtype(), DType::int64);
}

TEST(Spelling, KeywordsAndBareDTypes) {
  const Tensor x = tensor({{1, 4}, {-3, 2}});
  EXPECT_SAME(sum(x, {1}, DType::float32), tensor({5.0, -1.0}));
  EXPECT_SAME(mean(x, 0, {.dtype = DType::float32}), tensor({-1.0, 3.0}));
  EXPECT_SAME(sort(x, {.descending = true}).values, tensor({{4, 1}, {2, -3}}));
  EXPECT_SAME(argsort(x, {.stable = true, .dim = 0}), tensor({{1, 1}, {0, 0}}));
  EXPECT_SAME(div(x, 2, {.rounding_mode = "floor"}), tensor({{0, 2}, {-2, 1}}));
  EXPECT_SAME(div_(clone(x), 2, {.rounding_mode = "trunc"}), tensor({{0, 2}, {-1, 1}}));
  EXPECT_SAME(linalg::diagonal(x, {.offset = 1}), tensor({4}));
  EXPECT_SAME(gradient(x, {.dim = 0})[0], tensor({{-4.0, -2.0}, {-4.0, -2.0}}));
  EXPECT_SAME(clamp(x, {}, tensor({0, 3})), tensor({{0, 3}, {-3, 2}}));
}

TEST(Spelling, TransformsTakeOptions) {
  const Tensor x = random_tensor({2, 6, 40}, DType::float32);
  EXPECT_SAME(fft::ifft2(x, {.dim = {0, 1}}), fft::ifft2(x, std::nullopt, {0, 1}));
  EXPECT_SAME(fft::rfft2(x, {.s = {4, 4}, .norm = "ortho"}), fft::rfft2(x, {4, 4}, {-2, -1}, "ortho"));
  EXPECT_SAME(fft::fftn(x, {.dim = {1, 2}}), fft::fft2(x, {}));
  EXPECT_SAME(fft::fft(x, {.dim = 1}), fft::fft(x, {}, 1));
  EXPECT_SAME(fft::irfft(x, {.n = 9, .norm = "forward"}), fft::irfft(x, 9, -1, "forward"));
  EXPECT_EQ(fft::fft(x, {8}).size(-1), 8);
  EXPECT_SAME(fft::fftshift(x, {.dim = 1}), roll(x, {3}, {1}));
  const Tensor window = hann_window(8);
  const Tensor spectra = stft(x, 8, {.hop_length = 3, .window = window});
  EXPECT_SAME(spectra[1], stft(x[1], 8, 3, {}, window));
  EXPECT_CLOSE(istft(spectra, 8, {.hop_length = 3, .window = window, .length = 40}), x, {16, 1});
}

TEST(Spelling, ATransformPassesAsAFunction) {
  const Tensor x = random_tensor({2, 4}, DType::complex64);
  using Plain = Tensor(const Tensor&, std::optional<int64_t>, int64_t, const std::optional<std::string>&);
  Plain* const pointers[] = {fft::fft, &fft::fft};
  for (Plain* const pointer : pointers) EXPECT_SAME(pointer(x, 3, 0, {}), fft::fft(x, 3, 0));
  auto either = x.dim() > 0 ? fft::ifft : fft::fft;
  EXPECT_SAME(either(x), fft::ifft(x));
  either = pointers[0];
  EXPECT_SAME(compile(either)(x, 3, 0, {}), fft::fft(x, 3, 0));
  EXPECT_EQ(Function(fft::fft2).arity(), 4);
}

TEST(Spelling, StandardContainers) {
  std::vector<double> values{1, 2};
  const Tensor copy = tensor(std::span(values));
  values[0] = 3;
  EXPECT_SAME(copy, tensor({1, 2}, DType::float64));
  EXPECT_SAME(tensor(std::array{1.F, 2.F}, DType::float64), copy);
  EXPECT_SAME(signal::Fir(values)(copy), tensor({3, 8}, DType::float64));
  const auto [x, y] = meshgrid(tensor({1, 2}), tensor({7}), {.indexing = "xy"});
  EXPECT_SAME(x, tensor({{1, 2}}));
  EXPECT_SAME(y, tensor({{7, 7}}));
}

TEST(Spelling, OneNameWithSeveralForms) {
  const Tensor x = tensor({{1, 4}, {-3, 2}});
  EXPECT_SAME(max(x[0], x[1]), tensor({1, 4}));
  EXPECT_SAME(min(x[0], x[1]), tensor({-3, 2}));
  EXPECT_SAME(max(x, {0}).indices, tensor({0, 0}));
  EXPECT_SAME(stack(where(x > 1)), tensor({{0, 1}, {1, 1}}));
  EXPECT_SAME(tensordot(x, x), tensor(30));
  EXPECT_SAME(tensordot(x, x[0], 1), tensor({17, 5}));
  EXPECT_ERROR(ValueError, "dims is -1", tensordot(x, x, -1));
  EXPECT_SAME(column_stack({x[0], x}), tensor({{1, 1, 4}, {4, -3, 2}}));
  EXPECT_SAME(new_ones(x, {2}), tensor({1, 1}));
  EXPECT_SAME(new_full(x, {1}, 2i, DType::complex64), tensor({2i}));
}

}  // namespace
}  // namespace argand::test
