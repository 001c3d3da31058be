#pragma once

// What the adapters share: other libraries know only interleaved complex numbers.

#include "argand/core/layout.h"

namespace argand::detail {

/// The strides in whole elements, unless the tensor is complex and not made of (re, im) pairs.
inline std::optional<Dims> element_strides(const Tensor& tensor) {
  Dims strides = tensor.strides();
  if (!tensor.is_complex() || tensor.numel() == 0) return strides;
  if (!has_paired_planes(tensor)) return {};
  for (int64_t dim = 0; dim < tensor.dim(); ++dim) {
    if (strides[dim] % 2 != 0 && tensor.shape()[dim] > 1) return {};
    strides[dim] /= 2;
  }
  return strides;
}

}  // namespace argand::detail
