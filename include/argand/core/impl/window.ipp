#include <algorithm>

#include "argand/core/window.h"

namespace argand::detail {

bool same_window(const Tensor& a, const Tensor& b) {
  if (a.dtype() != b.dtype() || a.shape() != b.shape()) return false;
  for (int plane = 0; plane < plane_count(a.dtype()); ++plane) {
    const Plane& x = a.impl().planes[plane];
    const Plane& y = b.impl().planes[plane];
    if (x.storage.get() != y.storage.get() || x.offset != y.offset) return false;
  }
  for (int64_t dim = 0; dim < a.dim(); ++dim) {
    if (a.shape()[dim] > 1 && a.strides()[dim] != b.strides()[dim]) return false;
  }
  return true;
}

Tensor broadcast_view(const Tensor& tensor, const Dims& shape) {
  Dims strides = Dims::filled(shape.size(), 0);
  for (int64_t back = 1; back <= std::min(tensor.dim(), shape.size()); ++back) {
    if (tensor.size(-back) != 1) strides[shape.size() - back] = tensor.stride(-back);
  }
  return make_view(tensor, shape, strides);
}

bool is_dense(const Tensor& tensor) {
  return same_window(tensor, make_view(tensor, tensor.shape(), dense_strides_like(tensor.shape(), tensor.strides())));
}

}  // namespace argand::detail
