#pragma once

// Powers of two that keep intermediate results in range. They scale exactly, so ordinary input keeps its bits.

#include <algorithm>
#include <utility>

#include "argand/decomp/reduction.h"
#include "argand/ops/arrange.h"

namespace argand::detail {

/// `ilogb` of the larger part.
inline Tensor exponents_of(const Tensor& x) { return ilogb(x.is_complex() ? maximum(abs(real(x)), abs(imag(x))) : x); }

inline Tensor finite_or_zero(const Tensor& x) { return where(isfinite(x), x, 0); }

inline Tensor times_power_of_two(const Tensor& x, const Tensor& exponent) {
  return x.is_complex() ? ComplexTensor(ldexp(real(x), exponent), ldexp(imag(x), exponent)) : ldexp(x, exponent);
}

/// The magnitude of the largest part over `dims`, which are kept.
inline Tensor largest_part_over(const Tensor& x, const Dims& dims) {
  const auto largest = [&](const Tensor& part) {
    return x.numel() > 0 ? maximum(prims::amax(part, dims), -prims::amin(part, dims)) : prims::sum(part, dims);
  };
  const Tensor size = x.is_complex() ? maximum(largest(real(x)), largest(imag(x))) : largest(x);
  return restore_dims(size, dims, true);
}

/// Its exponent, which is 0 where scaling would change nothing.
inline Tensor exponent_over(const Tensor& x, const Dims& dims) {
  return finite_or_zero(ilogb(largest_part_over(x, dims)));
}

/// `x` over the power of two that `exponent_over` gave.
inline Tensor scaled_down(const Tensor& x, const Tensor& exponent) { return x / ldexp(1.0, exponent); }

/// The products along the last dimension, as mantissas and int64 exponents.
inline std::pair<Tensor, Tensor> scaled_products(const Tensor& given) {
  constexpr int64_t most_factors = 32;  // Each is under 2^1.5.
  const Dims batch = given.shape().slice(0, given.dim() - 1);
  const int64_t rows = checked_numel(batch);
  Tensor factors = reshape(given, {rows, given.size(-1)});
  Tensor total = new_zeros(given, {rows}, DType::int64);
  for (;;) {
    const Tensor exponents = finite_or_zero(exponents_of(factors));
    factors = times_power_of_two(factors, -exponents);
    total = total + sum(exponents, 1, false, DType::int64);
    const int64_t count = factors.size(1);
    if (count == 1) return {reshape(factors, batch), reshape(total, batch)};
    const int64_t blocks = std::max<int64_t>(ceil_div(count, most_factors), 1);
    const int64_t width = ceil_div(count, blocks);
    factors = prims::prod(reshape(constant_pad_nd(factors, {0, blocks * width - count}, 1), {rows, blocks, width}), 2);
  }
}

}  // namespace argand::detail
