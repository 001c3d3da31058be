#pragma once

#include "argand/decomp/reduction.h"
#include "argand/prims/meta/indexing.h"

namespace argand::detail {

/// Multiplies halves onto each other, which unlike a sum of logarithms takes zeros and keeps small integers exact.
inline Tensor prod_rule(const Tensor& input, const OptionalDims& dims, std::optional<DType> given) {
  const Tensor result = reduction_meta(input, dims, total_dtype(input, given));
  if (input.numel() == 0) return ones(result.shape(), result.dtype());
  const DType wide = compute_dtype(result.dtype());
  if (is_inflated(input)) {
    const int64_t dim = std::ranges::max_element(input.shape()) - input.shape().begin();
    const Dims reduced = reduced_dims(input, dims);
    const auto half = [&](const Tensor& part) { return restore_dims(prims::prod(part, dims, {wide}), reduced, true); };
    const Tensor front = half(slice(input, dim, 0, cut_of(input.size(dim))));
    const Tensor rest = half(slice(input, dim, cut_of(input.size(dim))));
    return view(reduced.contains(dim) ? front * rest : cat({front, rest}, dim), result.shape()).to(result.dtype());
  }
  Tensor factors = input.to(wide);
  for (const int64_t dim : reduced_dims(input, dims)) {
    while (factors.size(dim) > 1) {
      const int64_t half = factors.size(dim) / 2;
      const Tensor products = narrow(factors, dim, 0, half) * narrow(factors, dim, half, half);
      if (factors.size(dim) % 2 != 0) mul_(narrow(products, dim, 0, 1), narrow(factors, dim, -1, 1));
      factors = products;
    }
  }
  return copy_(empty(result.shape(), result.dtype()), reshape(factors, result.shape()));
}

/// In place: multiplies pairs, scans those, and fills in the entries between, which takes 2n products in all.
inline void accumulate_products(const Tensor& z, int64_t dim) {
  if (z.size(dim) < 2) return;
  const Tensor odd = slice(z, dim, 1, {}, 2);
  const Tensor pairs = slice(z, dim, 0, -1, 2) * odd;
  accumulate_products(pairs, dim);
  const Tensor even = slice(z, dim, 2, {}, 2);
  mul_(even, narrow(pairs, dim, 0, even.size(dim)));
  copy_(odd, pairs);
}

inline Tensor scan_rule(const Tensor& a, int64_t dim, const std::string& fold) {
  scan_meta(a, dim, fold);
  if (fold == "sum") return ComplexTensor(prims::scan(real(a), dim, fold), prims::scan(imag(a), dim, fold));
  const Tensor products = copy_(empty(a.shape(), DType::complex128), a);
  accumulate_products(products, dim);
  return products.to(a.dtype());
}

}  // namespace argand::detail
