#include "support/allocations.h"
#include "support/harness.h"

namespace argand::test {
namespace {

TEST(Imaging, CenteredTransformsShiftOnBothSides) {
  for (const Dims& shape : {Dims{8}, Dims{6, 4}, Dims{3, 5, 10}, Dims{1, 7}}) {
    for (const OptionalDims& dim : {OptionalDims(), OptionalDims(0)}) {
      for (const DType dtype : {DType::float32, DType::complex128}) {
        const Tensor x = with_layout(random_tensor(shape, dtype), all_layouts[2]);
        const Tensor shifted = fft::ifftshift(x, dim);
        EXPECT_CLOSE(fft::centered_fft(x, {dim}), fft::fftshift(fft::fftn(shifted, {}, dim), dim), {8, 20});
        EXPECT_CLOSE(fft::centered_ifft(x, {dim, "ortho"}), fft::fftshift(fft::ifftn(shifted, {}, dim, "ortho"), dim),
                     {8, 2});
      }
    }
  }
}

TEST(Imaging, ACenteredTransformTakesTheMemoryOfItsResult) {
  const Tensor x = random_tensor({64, 126, 128}, DType::complex64);
  const ThreadCount one(1);
  empty_cache();
  const MemoryCap cap(x.numel() * 10);
  EXPECT_NO_THROW(fft::centered_fft(x, {.dim = {1, 2}}));
}

TEST(Imaging, SoftshrinkKeepsThePhase) {
  expect_call("aten::softshrink", {tensor({-2.0, 0.25, 0.0, inf, nan})}, tensor({-1.5, 0.0, 0.0, inf, nan}));
  expect_call("aten::softshrink", {tensor({3.0 + 4i, 1i, 0i}), 2.5}, tensor({1.5 + 2i, 0i, 0i}));
  EXPECT_ERROR(ValueError, "lambd is -1", softshrink(ones({2}), -1));
}

TEST(Imaging, DifferencesHaveTheirAdjoint) {
  const Tensor x = tensor({{1.0, 2.0, 4.0}, {8.0, 16.0, 32.0}});
  EXPECT_SAME(finite_difference(x),
              tensor({{{7.0, 14.0, 28.0}, {0.0, 0.0, 0.0}}, {{1.0, 2.0, 0.0}, {8.0, 16.0, 0.0}}}));
  EXPECT_SAME(finite_difference(x[0], {.periodic = true}), tensor({{1.0, 2.0, -3.0}}));
  for (const bool periodic : {false, true}) {
    const FiniteDifferenceOptions options{.dim = Dims{-1, 0, 1}, .periodic = periodic};
    const Tensor z = random_tensor({4, 1, 3, 5}, DType::complex128);
    const Tensor g = random_tensor({3, 4, 1, 3, 5}, DType::complex128, 2);
    EXPECT_CLOSE(vdot(flatten(finite_difference(z, options)), flatten(g)),
                 vdot(flatten(z), flatten(finite_difference_adjoint(g, options))), {64, 10});
  }
}

TEST(Imaging, WaveletsGivePyWaveletsValuesAndAreOrthogonal) {
  const auto wave = [](double rate, int64_t size) { return sin(rate * square(arange(1, size + 1, DType::float64))); };
  struct Case {
    const char* name;
    int64_t level;
    Dims shape;
    double weighted_sum;
  };
  for (const auto& [name, level, shape, weighted_sum] :
       std::initializer_list<Case>{{"haar", 2, {8}, 0.205322818448918},
                                   {"db2", 1, {8}, 1.25883750468517},
                                   {"db3", 2, {4, 8}, -4.9196241139191},
                                   {"db4", 2, {8, 4, 12}, -14.0709413096175},
                                   {"db9", 3, {16, 8}, 4.84707991882081},
                                   {"db20", 1, {64}, 2.0328468126398}}) {
    const Tensor x = view(wave(0.37, detail::checked_numel(shape)), shape);
    const Tensor bands = signal::wavedec(x, {name, level});
    EXPECT_NEAR(dot(flatten(bands), wave(0.77, x.numel())).item<double>(), weighted_sum, 1e-11) << name;
    EXPECT_CLOSE(signal::waverec(bands, {name, level}), x, {64, 1}) << name;
  }
  for (int moments = 1; moments <= 20; ++moments) {
    const Tensor rows = signal::wavedec(eye(48, DType::complex128), {"db" + std::to_string(moments), 2, 0});
    EXPECT_CLOSE(matmul(rows, mH(rows)), eye(48, DType::complex128), {64, 1}) << moments;
  }
  EXPECT_ERROR(ShapeError, "level 2 needs a multiple of 4", signal::wavedec(ones({6}), {.level = 2}));
  EXPECT_ERROR(ValueError, "'db1' to 'db20'", signal::waverec(ones({6}), {"db4x"}));
}

}  // namespace
}  // namespace argand::test
