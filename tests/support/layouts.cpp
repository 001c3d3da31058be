#include "support/layouts.h"

#include "argand/argand.h"

namespace argand::test {

Tensor with_layout(const Tensor& tensor, Layout layout) {
  const DeviceScope scope(tensor.device());
  if (layout != Layout::strided) {
    const Tensor planar = copy_(empty(tensor.shape(), tensor.dtype()), tensor);
    return layout == Layout::interleaved && tensor.is_complex() ? as_interleaved(planar) : planar;
  }
  // Column-major, three elements apart, with a gap after each dimension. A stray read finds 77.
  Dims strides = tensor.shape();
  int64_t span = 3;
  for (int64_t dim = 0; dim < tensor.dim(); ++dim) {
    strides[dim] = span;
    span = span * std::max<int64_t>(tensor.shape()[dim], 1) + 1;
  }
  constexpr int64_t offset = 5;
  return copy_(as_strided(full({span + offset}, 77, tensor.dtype()), tensor.shape(), strides, offset), tensor);
}

}  // namespace argand::test
