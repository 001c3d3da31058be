// Transforms, beside the CPU's in double precision.

#include "gpu/watched.h"

namespace argand::test {

namespace {

// In epsilons of the dtype, relative to the norm.
double error_of(const Tensor& got, const Tensor& want) {
  const double epsilon = real_dtype(got.dtype()) == DType::float32 ? 0x1p-23 : 0x1p-52;
  return (linalg::vector_norm(on_host(got) - want) / linalg::vector_norm(want)).item<double>() / epsilon;
}

void check_length(int64_t n, DType dtype, bool with_real) {
  SCOPED_TRACE(std::to_string(n) + ' ' + to_string(dtype));
  const Tensor z = random_tensor({3, n}, dtype);
  const Tensor wide = z.to(DType::complex128);
  const Tensor moved = on_device(z);
  EXPECT_LT(error_of(fft::fft(moved), fft::fft(wide)), 4);
  if (!with_real) return;
  EXPECT_LT(error_of(fft::rfft(real(moved)), fft::rfft(real(wide))), 4);
  EXPECT_LT(error_of(fft::irfft(moved, n), fft::irfft(wide, n)), 4);
  if (is_thorough()) {
    EXPECT_LT(error_of(fft::ifft(moved), fft::ifft(wide)), 4);
  }
}

// One pass and several, even and uneven ones, primes in a group and past it, and lines past a group.
TEST(DeviceFft, TakesEveryLength) {
  for (const int64_t n : {1, 2, 15, 34, 360, 16'384}) check_length(n, DType::complex64, true);
  for (const int64_t n : {1009, 4099}) check_length(n, DType::complex64, false);
  check_length(143, DType::complex128, false);
  if (!is_thorough()) return;
  Dims lengths = Dims::range(1, 50);
  for (const int64_t n : {64, 256, 1000, 1009, 1536, 2187, 4096, 8192, 8198, 30'030, 65'536, 65'537, 177'147, 1 << 23})
    lengths.push_back(n);
  for (const DType dtype : {DType::complex64, DType::complex128}) {
    for (const int64_t n : lengths) check_length(n, dtype, true);
  }
}

TEST(DeviceFft, TakesAnyDimensionsAndLayout) {
  const Tensor z = random_tensor({6, 17, 1, 8}, DType::complex64);
  const Tensor wide = z.to(DType::complex128);
  for (const Layout layout : all_layouts) {
    const Tensor moved = on_device(z, layout);
    for (const Dims& dims : {Dims{0}, Dims{3, 1}, Dims{0, 1, 2, 3}}) {
      if (!is_thorough() && (layout == Layout::strided) != (dims.size() == 2)) continue;
      EXPECT_LT(error_of(fft::ifftn(moved, {}, dims, "ortho"), fft::ifftn(wide, {}, dims, "ortho")), 4);
      EXPECT_LT(error_of(fft::rfftn(real(moved), {}, dims), fft::rfftn(real(wide), {}, dims)), 4);
      EXPECT_LT(error_of(fft::irfftn(moved, {}, dims), fft::irfftn(wide, {}, dims)), 4);
    }
    EXPECT_SAME(on_host(moved), z);
  }
}

}  // namespace

}  // namespace argand::test
