// Transforms under `compile`, with what stands around them.

#include "gpu/watched.h"

namespace argand::test {

namespace {

using In = const Tensor&;
using Pipeline = std::function<Tensor(In x, In h)>;

// Gives the kernels of a compiled call, whose result must be the host's, and have the bits of the eager one.
int kernels_of(const Pipeline& pipeline, In x, In h, Layout layout = Layout::planar) {
  const auto compiled = compile(pipeline);
  const Tensor there[] = {on_device(x, layout), on_device(h)};
  SCOPED_TRACE(to_string(compiled.passes(there[0], there[1]).back().graph));
  const Tensor got = on_host(compiled(there[0], there[1]));
  const Tensor want = pipeline(x, h);
  EXPECT_CLOSE(got, want, {64, amax(abs(want)).item<double>()});
  if (is_thorough()) {
    EXPECT_SAME(got, on_host(pipeline(there[0], there[1])));
  }
  return growth_of(counts().launches, [&] { compiled(there[0], there[1]); });
}

Tensor noise(const Dims& shape, unsigned seed = 1) { return random_tensor(shape, DType::complex64, seed); }
Tensor filtered(In x, In h) { return fft::ifft(fft::fft(x) * h); }

TEST(DeviceChains, RunAFilterAsOneKernel) {
  for (const int64_t n : {1024, 19}) EXPECT_EQ(kernels_of(filtered, noise({5, n}), noise({n}, 2)), 1) << n;
  const Tensor x = on_device(noise({5, 1024}));
  const Tensor h = on_device(noise({1024}, 2));
  const Tensor want = on_host(filtered(x, h));
  const auto compiled = compile(filtered);
  EXPECT_EQ(growth_of(counts().launches, [&] { compiled.into(x, x, h); }), 1);
  EXPECT_SAME(on_host(x), want);
  EXPECT_EQ(growth_of(counts().compilations, [&] { compiled(x[Slice(0, 3)], h); }), 0);
}

TEST(DeviceChains, TakeRealLinesAndInterleavedOnes) {
  const auto real_filter = [](In x, In h) { return fft::irfft(fft::rfft(x * 2) * h) + x; };
  EXPECT_EQ(kernels_of(real_filter, real(noise({3, 24})), noise({13})), 1);
  const auto spectrogram = [](In x, In window) { return abs2(fft::fft(unfold(x, 0, 16, 4) * window)); };
  EXPECT_EQ(kernels_of(spectrogram, noise({100}), real(noise({16})), Layout::interleaved), 1);
}

TEST(DeviceChains, ShiftAndPadByTheirIndices) {
  const auto centred = [](In x, In h) { return abs2(fft::fftshift(fft::fft(fft::ifftshift(x * h, -1)), -1)); };
  EXPECT_EQ(kernels_of(centred, noise({4, 15}), noise({15})), 1);
  const auto linear = [](In x, In h) { return narrow(fft::ifft(fft::fft(x * 2, 16) * h), -1, 3, 9) * 0.5; };
  EXPECT_EQ(kernels_of(linear, noise({4, 11}), noise({16})), 1);
  const auto image = [](In x, In h) { return fft::fftshift(fft::fft2(fft::ifftshift(x * h))); };
  EXPECT_EQ(kernels_of(image, noise({6, 8}), noise({8})), 2);
}

TEST(DeviceChains, JoinTheMiddlePassesOfLargerTransforms) {
  EXPECT_EQ(kernels_of([](In x, In h) { return fft::ifft2(fft::fft2(x) * h); }, noise({2, 8, 16}), noise({8, 16})), 3);
  if (is_thorough()) {
    EXPECT_EQ(kernels_of(filtered, noise({2, 1 << 15}), noise({1 << 15})), 3);
  }
}

// A seeded program, in which values are shared, shifted, cut, padded and written in place.
Tensor random_pipeline(unsigned seed, In x, In h) {
  std::mt19937 random(seed);
  const auto below = [&](int64_t count) { return static_cast<int64_t>(random() % static_cast<unsigned>(count)); };
  TensorList values{x * h};
  for (int step = 0; step < 7; ++step) {
    const Tensor a = values[below(4) > 0 ? values.size() - 1 : static_cast<std::size_t>(below(std::ssize(values)))];
    const Tensor b = values[static_cast<std::size_t>(below(std::ssize(values)))];
    const int64_t dim = below(4) > 0 ? 1 : 0;
    const int64_t cut = 1 + below(a.size(dim) - 1);
    const std::function<Tensor()> choices[] = {
        [&] { return fft::fft(a, {}, dim, "ortho"); },
        [&] { return fft::ifft(a, {}, dim, "ortho"); },
        [&] { return fft::fft(narrow(a, dim, 0, cut), a.size(dim), dim, "ortho"); },
        [&] { return fft::irfft(fft::rfft(real(a), {}, dim) * 0.5i, a.size(dim), dim) * h; },
        [&] { return roll(a, cut, dim); },
        [&] { return flip(a, dim) - b; },
        [&] { return a * h + b; },
        [&] { return a + narrow(b, dim, cut, 1); },
        [&] {
          return cat({slice(a, dim, cut), slice(b, dim, 0, cut) * 2}, dim);
        },
        [&] { return mul_(slice(a, dim, cut), 1i), a; },
        [&] { return add_(slice(a, dim, 0, {}, 2), 1), a; },
        [&] { return copy_(b, a * 0.5); }};
    values.push_back(choices[step % 3 == 1 ? below(4) : below(std::ssize(choices))]());
  }
  return values.back() + values[static_cast<std::size_t>(below(std::ssize(values)))];
}

TEST(DeviceChains, GiveWhatRandomProgramsGive) {
  const char* const given = std::getenv("ARGAND_TEST_GRAPHS");
  for (unsigned seed = 0; seed < (given ? std::stoul(given) : is_thorough() ? 100 : 3); ++seed) {
    const Dims shape = seed % 2 == 0 ? Dims{4, 4} : Dims{3, 6};
    kernels_of([=](In x, In h) { return random_pipeline(seed, x, h); }, noise(shape, seed), noise({shape[1]}, 99) / 2);
  }
}

}  // namespace

}  // namespace argand::test
