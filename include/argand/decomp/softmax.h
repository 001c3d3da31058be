#pragma once

// Sums of exponentials, which are shifted first so that they do not overflow.

#include "argand/decomp/reduction.h"
#include "argand/ops/shape.h"

namespace argand::detail {

inline constinit Op exponential_excess{
    "argand::_exponential_excess(Tensor self, Tensor peak, int[] dims) -> Tensor",
    "The sum of exp(self - peak), less 1. The peak's own 1 never enters it, so the small terms keep their digits."};

inline Tensor exponential_excess_decomp(const Tensor& self, const Tensor& peak, const Dims& dims) {
  const Tensor weights = exp(self - peak);
  const Tensor ones = (real(weights) == 1).to(peak.dtype());
  sub_(real(weights), ones);
  return sum(weights, dims, true) + (sum(ones, dims, true) - 1);
}

/// The largest real part over `dim`, kept. Less that, no exponential overflows. It cancels, so it needs no gradient.
inline Tensor peak_over(const Tensor& self, const Dims& dim) {
  return detach(self.numel() > 0 ? amax(real(self), dim, true) : sum(real(self), dim, true));
}

inline Tensor logsumexp_decomp(const Tensor& self, const Dims& dim, bool keepdim) {
  const DType dtype = inexact_dtype(self.dtype());
  const Tensor wide = self.to(compute_dtype(dtype));
  const Dims dims = dims_or_all(self, dim);
  const Tensor peak = nan_to_num(peak_over(wide, dim), 0, 0, 0);  // inf - inf would be NaN.
  return without_dims(log1p(dispatch(exponential_excess, wide, peak, dims)) + peak, dims, keepdim).to(dtype);
}

template <bool logarithm>
Tensor softmax_decomp(const Tensor& self, int64_t dim, std::optional<DType> given) {
  const DType dtype = given.value_or(self.dtype());
  check_inexact(dtype);
  const Tensor wide = in_compute_dtype(self.to(dtype));
  const Tensor peak = peak_over(wide, dim);
  if (logarithm) {
    const Tensor total = log1p(dispatch(exponential_excess, wide, peak, reduced_dims(wide, dim)));
    return sub_(wide - peak, total).to(dtype);
  }
  const Tensor weights = exp(wide - peak);
  return (weights / sum(weights, dim, true)).to(dtype);
}

inline void add_softmax_decompositions(const Decomposer& decompose) {
  decompose.private_core(
      exponential_excess,
      [](const Tensor& self, const Tensor& peak, const Dims& /*dims*/) {
        return meta_tensor(peak.shape(), self.dtype());
      },
      exponential_excess_decomp);
  decompose(op::logsumexp, by_slabs(logsumexp_decomp));
  decompose(op::softmax, softmax_decomp<false>);
  decompose(op::log_softmax, softmax_decomp<true>);
}

}  // namespace argand::detail
