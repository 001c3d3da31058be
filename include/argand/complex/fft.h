#pragma once

// The transforms as matrix products, for backends without an FFT. They take O(n log n) work for any length.

#include <bit>
#include <numbers>

#include "argand/complex/rules.h"
#include "argand/decomp/fft.h"
#include "argand/ops/pointwise.h"
#include "argand/ops/product.h"

namespace argand::detail {

/// exp(-2 pi i powers / n), or its conjugate. Whole quarter turns are taken out first, so the angles stay accurate.
inline Tensor roots_of_unity(const Tensor& powers, int64_t n, bool forward, DType dtype) {
  const Tensor fourfold = remainder(forward ? -powers : powers, n) * 4;
  const Tensor quarters = floor_divide(fourfold + n / 2, n);
  const auto [sine, cosine] =
      sincos((fourfold - quarters * n).to(DType::float64) * (std::numbers::pi / 2 / static_cast<double>(n)));
  const Tensor is_odd = (quarters & 1) == 1;
  return (ComplexTensor(where(is_odd, -sine, cosine), where(is_odd, cosine, sine)) * (1 - (quarters & 2))).to(dtype);
}

/// The transform of each row of a matrix.
inline Tensor dft_of_rows(const Tensor& x, bool forward) {
  const int64_t longest_product = current_tuning().longest_dft_product;
  const int64_t count = x.size(0);
  const int64_t n = x.size(1);
  const auto roots = [&](int64_t rows, int64_t columns) {
    return roots_of_unity(outer(arange(rows), arange(columns)), n, forward, x.dtype());
  };
  if (n <= longest_product) return mm(x, roots(n, n));
  int64_t radix = longest_product;
  while (n % radix != 0) --radix;
  if (radix > 1) {  // Cooley and Tukey's step.
    const int64_t rest = n / radix;
    const Tensor columns = reshape(mT(reshape(x, {count, radix, rest})), {count * rest, radix});
    const Tensor twiddled = reshape(dft_of_rows(columns, forward), {count, rest, radix}) * roots(rest, radix);
    const Tensor rows = dft_of_rows(reshape(mT(twiddled), {count * radix, rest}), forward);
    return reshape(mT(reshape(rows, {count, radix, rest})), {count, n});
  }
  // Bluestein's: with c(j) = exp(-pi i j^2 / n), it is c times the convolution of c x with conj(c).
  const auto padded = static_cast<int64_t>(std::bit_ceil(static_cast<std::uint64_t>(2 * n)));
  const Tensor lags = arange(1 - n, n);
  const Tensor both_sides = unsqueeze(roots_of_unity(lags * lags, 2 * n, forward, x.dtype()), 0);
  const Tensor chirp = narrow(both_sides, 1, n - 1, n);
  const auto spectrum = [&](const Tensor& rows) { return dft_of_rows(resized_along(rows, 1, padded), true); };
  const Tensor convolution = dft_of_rows(spectrum(x * chirp) * spectrum(conj(both_sides)), false);
  return narrow(convolution, 1, n - 1, n) * chirp / padded;
}

inline Tensor fft_c2c_rule(const Tensor& self, const Dims& dim, bool forward) {
  fft_c2c_meta(self, dim, forward);
  if (self.numel() == 0) return empty(self.shape(), self.dtype());
  Tensor x = self.to(compute_dtype(self.dtype()));
  for (const int64_t each : dim) {
    const Tensor lines = transpose(x, each, -1);
    x = transpose(reshape(dft_of_rows(reshape(lines, {-1, lines.size(-1)}), forward), lines.shape()), each, -1);
  }
  return copy(empty(self.shape(), self.dtype()), x);
}

/// Each missing entry adds the conjugate of what its mirror image does, so the given ones count twice in a real part.
/// The first entry and, for an even length, the last are their own images, and only their real parts count.
inline Tensor fft_c2r_rule(const Tensor& self, const Dims& dim, int64_t n) {
  const Tensor result = fft_c2r_meta(self, dim, n);
  if (result.numel() == 0) return empty(result.shape(), result.dtype());
  const Tensor others = prims::fft_c2c(self.to(compute_dtype(self.dtype())), {dim.slice(0, dim.size() - 1), false});
  const Tensor half = transpose(others, dim.back(), -1);
  const Tensor entries = arange(half.size(-1));
  const Tensor is_own_image = logical_or(eq(entries, 0), eq(entries * 2, n));
  const Tensor weighted = where(is_own_image, real(half), half * 2);
  const Tensor whole = prims::fft_c2c(resized_along(weighted, -1, n), {-1, false});
  return copy(empty(result.shape(), result.dtype()), transpose(real(whole), dim.back(), -1));
}

}  // namespace argand::detail
