#include "argand/core/layout.h"
#include "argand/core/tensor_or_span.h"

namespace argand::detail {

void TensorOrSpan::point_at(const void* data, int64_t count, DType dtype, bool read_only) {
  const int planes = plane_count(dtype);
  storage_.start = Location::on_host(data);
  storage_.bytes = count * element_size(dtype);
  storage_.read_only = read_only;
  storage_.is_on_stack = true;
  storage_.references.store(1 + planes, std::memory_order_relaxed);
  for (int plane = 0; plane < planes; ++plane) impl_.planes[plane] = {Ref<Storage>(&storage_), plane};
  impl_.dtype = dtype;
  impl_.is_contiguous = planes == 1 || count <= 1;
  impl_.numel = count;
  impl_.shape.push_back(count);
  impl_.strides.push_back(planes);
  impl_.references.store(2, std::memory_order_relaxed);
  tensor_ = Tensor(Ref<TensorImpl>(&impl_));
}

Tensor lasting(const Tensor& tensor) {
  const Storage& given = *tensor.impl().planes[0].storage.get();
  if (!given.is_on_stack) return tensor;
  const Ref<Storage> storage = Storage::borrow(given.start, given.bytes, given.read_only, {});
  return make_tensor(tensor.shape(), tensor.strides(), tensor.dtype(), {storage, 0}, {storage, 1});
}

}  // namespace argand::detail
