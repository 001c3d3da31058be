#pragma once

// Sums of exponentials, which are shifted first so that they do not overflow.

#include "argand/decomp/reduction.h"

namespace argand::detail {

/// The largest real part over `dim`, kept. Less that, no exponential overflows.
inline Tensor peak_over(const Tensor& self, const Dims& dim) {
  return self.numel() > 0 ? amax(real(self), dim, true) : sum(real(self), dim, true);
}

inline Tensor logsumexp_decomp(const Tensor& self, const Dims& dim, bool keepdim) {
  const DType dtype = inexact_dtype(self.dtype());
  const Tensor wide = self.to(compute_dtype(dtype));
  const Tensor peak = peak_over(wide, dim);
  const Tensor shift = where(isfinite(peak), peak, 0);  // inf - inf would be NaN.
  return without_dims(log(sum(exp(wide - shift), dim, true)) + shift, dims_or_all(self, dim), keepdim).to(dtype);
}

template <bool logarithm>
Tensor softmax_decomp(const Tensor& self, int64_t dim, std::optional<DType> given) {
  const DType dtype = given.value_or(self.dtype());
  check_inexact(dtype);
  const Tensor wide = in_compute_dtype(self.to(dtype));
  const Tensor shifted = wide - peak_over(wide, dim);
  const Tensor weights = exp(shifted);
  const Tensor total = sum(weights, dim, true);
  return (logarithm ? shifted - log(total) : weights / total).to(dtype);
}

inline void add_softmax_decompositions(const Decomposer& decompose) {
  decompose(op::logsumexp, logsumexp_decomp);
  decompose(op::softmax, softmax_decomp<false>);
  decompose(op::log_softmax, softmax_decomp<true>);
}

}  // namespace argand::detail
