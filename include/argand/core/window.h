#pragma once

// A tensor as a window on a buffer.

#include "argand/core/layout.h"

namespace argand::detail {

/// The same window, on the planes that `f` gives for its own.
template <class F>
Tensor map_planes(const Tensor& tensor, F f) {
  const auto& [re, im] = tensor.impl().planes;
  return make_tensor(tensor.shape(), tensor.strides(), tensor.dtype(), f(re), tensor.is_complex() ? f(im) : Plane());
}

/// Whether both are the same elements in the same order.
bool same_window(const Tensor& a, const Tensor& b);
/// The view of `tensor` in a shape that it broadcasts to, leading ones aside.
Tensor broadcast_view(const Tensor& tensor, const Dims& shape);
/// Whether it fills a range of memory, going forward in every dimension.
bool is_dense(const Tensor& tensor);

}  // namespace argand::detail
