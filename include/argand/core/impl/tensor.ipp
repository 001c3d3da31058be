#include <algorithm>
#include <cstdint>
#include <cstring>

#include "argand/core/blob.h"
#include "argand/core/check.h"
#include "argand/core/complex_tensor.h"
#include "argand/core/driver.h"
#include "argand/core/layout.h"
#include "argand/core/memory.h"
#include "argand/core/narrowed.h"
#include "argand/core/print.h"
#include "argand/core/scalar_origin.h"
#include "argand/core/tensor.h"

namespace argand {
namespace detail {
namespace {

bool is_row_major(const TensorImpl& impl, int64_t step) {
  for (int64_t dim = impl.shape.size() - 1; dim >= 0 && impl.numel > 0; --dim) {
    if (impl.shape[dim] != 1 && impl.strides[dim] != step) return false;
    step *= impl.shape[dim];
  }
  return true;
}

// A tensor with no planes yet.
Tensor new_tensor(const Dims& shape, const Dims& strides, DType dtype) {
  Ref<TensorImpl> impl(new TensorImpl);
  impl->numel = checked_numel(shape);
  impl->dtype = dtype;
  impl->shape = shape;
  impl->strides = strides;
  impl->is_contiguous = is_row_major(*impl.get(), 1);
  return Tensor(std::move(impl));
}

// Both planes share one allocation; im starts on a cache line of its own.
void add_planes(TensorImpl& impl, bool meta, Device device) {
  const int64_t size = plane_size(impl.dtype);
  int64_t bytes = size * (impl.is_contiguous ? impl.numel : extent_of(impl.shape, impl.strides).last);
  if (is_complex(impl.dtype)) {
    constexpr int64_t page = 4096;
    int64_t im_start = (bytes + cache_line - 1) & -cache_line;
    if (bytes >= page && im_start % page == 0) im_start += 5 * cache_line;  // Keeps the planes in different cache sets.
    impl.planes[1].offset = im_start >> std::countr_zero(static_cast<std::uint64_t>(size));
    bytes += im_start;
  }
  impl.is_meta = meta;
  impl.has_home = meta || !device.is_host();
  impl.planes[0].storage = meta ? Storage::meta(bytes, device.driver()) : Storage::allocate(bytes, device.driver());
  if (is_complex(impl.dtype)) {
    Storage* const shared = impl.planes[0].storage.get();
    shared->references.store(2, std::memory_order_relaxed);  // No other thread has seen it yet.
    impl.planes[1].storage = Ref<Storage>(shared);
  }
}

}  // namespace

void TensorImpl::release(TensorImpl* impl) noexcept {
  if (!drop_reference(impl->references)) return;
  Storage* const storage = impl->planes[0].storage.get();
  if (storage && storage == impl->planes[1].storage.get() && storage->references.load(std::memory_order_acquire) == 2) {
    impl->planes[1].storage.leak();  // Both references are ours, so one can go without an atomic write.
    storage->references.store(1, std::memory_order_relaxed);
  }
  delete impl;
}

void refuse_undefined_tensor() {
  fail<ValueError>("the tensor is undefined (default-constructed or moved from); assign a tensor to it first");
}

Tensor make_tensor(const Dims& shape, const Dims& strides, DType dtype, bool meta, Device device) {
  Tensor tensor = new_tensor(shape, strides, dtype);
  add_planes(tensor.impl(), meta, device);
  return tensor;
}

Tensor make_tensor(const Dims& shape, DType dtype, bool meta, Device device) {
  Ref<TensorImpl> impl(new TensorImpl);
  impl->numel = checked_numel(shape);
  impl->dtype = dtype;
  impl->is_contiguous = true;
  impl->shape = shape;
  impl->strides = shape;
  to_row_major_strides(impl->strides);
  add_planes(*impl.get(), meta, device);
  return Tensor(std::move(impl));
}

Tensor make_tensor(const Dims& shape, const Dims& strides, DType dtype, const Plane& re, const Plane& im) {
  Tensor tensor = new_tensor(shape, strides, dtype);
  TensorImpl& impl = tensor.impl();
  impl.planes[0] = re;
  impl.is_meta = re.storage->is_meta;
  impl.has_home = re.storage->home != nullptr;
  if (is_complex(dtype)) {
    impl.planes[1] = im;
    impl.is_meta |= im.storage->is_meta;
    impl.has_home |= im.storage->home != nullptr;
  }
  return tensor;
}

Tensor make_view(const Tensor& base, const Dims& shape, const Dims& strides, int64_t shift) {
  Tensor view = make_tensor(shape, strides, base.dtype(), base.impl().planes[0], base.impl().planes[1]);
  if (view.numel() > 0) {  // An empty view stays put, so that no address lies outside its storage.
    for (Plane& plane : view.impl().planes) plane.offset += shift;
  }
  return view;
}

Narrowed::Narrowed(const Tensor& base, int64_t first, int64_t count, int64_t dim) {
  const TensorImpl& whole = base.impl();
  dim = wrap_dim(dim, base.dim());
  impl_.dtype = whole.dtype;
  impl_.has_home = whole.has_home;
  impl_.shape = with_entry(whole.shape, dim, count);
  impl_.strides = whole.strides;
  impl_.numel = checked_numel(impl_.shape);
  impl_.is_contiguous = is_row_major(impl_, 1);
  for (int plane = 0; plane < plane_count(whole.dtype); ++plane) {
    impl_.planes[plane] = whole.planes[plane];
    if (impl_.numel > 0) impl_.planes[plane].offset += first * whole.strides[dim];
  }
  impl_.references.store(2, std::memory_order_relaxed);
  tensor_ = Tensor(Ref<TensorImpl>(&impl_));
}

Tensor plane_of(const Tensor& tensor, int plane) {
  return make_tensor(tensor.shape(), tensor.strides(), real_dtype(tensor.dtype()), tensor.impl().planes[plane], {});
}

void rebind(const Tensor& self, const Tensor& other) {
  TensorImpl& to = self.impl();
  const TensorImpl& from = other.impl();
  to.shape = from.shape;
  to.strides = from.strides;
  to.dtype = from.dtype;
  to.numel = from.numel;
  to.is_meta = from.is_meta;
  to.has_home = from.has_home;
  to.is_contiguous = from.is_contiguous;
  for (const int plane : {0, 1}) to.planes[plane] = from.planes[plane];
}

void materialize(const Tensor& tensor) { add_planes(tensor.impl(), false, tensor.device()); }

void check_at_home(const Tensor& tensor) {
  for (const Plane& plane : tensor.impl().planes) {
    if (!plane.storage.get() || !plane.storage->home) continue;
    check_copy(plane.storage->home, tensor.is_meta() ? "a meta tensor, as compile traces with," : "a device's tensor");
  }
}

void check_has_data(const Tensor& tensor, const char* purpose) {
  ARGAND_CHECK(!tensor.is_meta(), NoDataError, "{} depends on the elements, but {} is a meta tensor and has none",
               purpose, describe(tensor));
  // Only a trace listens. It would record the copy that such a read makes, or freeze what it read.
  ARGAND_CHECK(!ScalarOrigin::listener(), NoDataError,
               "{} depends on the elements of {}, which a traced function cannot read; do it before or after the call",
               purpose, describe(tensor));
}

void check_on_host(const Tensor& tensor, const char* purpose) {
  check_has_data(tensor, purpose);
  ARGAND_CHECK(tensor.device().is_host(), ValueError,
               "{} needs the host's memory, but {} is on {}; copy it with to(Device(\"cpu\"))", purpose,
               describe(tensor), tensor.device().name());
}

Scalar read_element(const Tensor& tensor, int64_t offset) {
  return visit_plane_type(tensor.dtype(), [&]<class T>(T /*type*/) -> Scalar {
    const auto part = [&](int plane) {
      const Location at = location_of(tensor, plane) + offset * int64_t{sizeof(T)};
      if (!at.device) return *reinterpret_cast<const T*>(at.address());
      T value{};
      at.device->read(at, &value, sizeof value);
      return value;
    };
    const T re = part(0);
    if (!tensor.is_complex()) return re;
    return std::complex(convert<double>(re), convert<double>(part(1)));
  });
}

void write_element(void* destination, DType dtype, const Scalar& value) {
  visit_plane_type(dtype, [&]<class T>(T /*type*/) { *static_cast<T*>(destination) = value.to<T>(); });
}

Tensor copy_blob(const void* data, DType dtype, int64_t count) {
  const int64_t bytes = count * element_size(dtype);
  const Ref<Storage> storage = Storage::allocate(bytes);
  std::copy_n(static_cast<const std::byte*>(data), bytes, storage->start.address());
  return make_tensor({count}, {plane_count(dtype)}, dtype, {storage, 0}, {storage, int64_t{count > 0}});
}

Tensor borrow_blob(const void* data, DType dtype, bool read_only, const Dims& shape, const OptionalDims& strides,
                   Owner owner) {
  // The storage comes first, so that a refusal still destroys the owner.
  const Ref<Storage> storage = Storage::borrow(Location::on_host(data), 0, read_only, owner);
  const int64_t size = plane_size(dtype);
  const int64_t numel = checked_numel(shape);
  ARGAND_CHECK(data != nullptr || numel == 0, ValueError, "from_blob got a null pointer for shape {}", shape);
  ARGAND_CHECK(reinterpret_cast<std::uintptr_t>(data) % static_cast<std::uintptr_t>(size) == 0, ValueError,
               "from_blob got a misaligned pointer: {} needs a multiple of {} bytes", dtype, size);
  Dims steps = strides ? *strides : row_major_strides(shape);
  for (int64_t& step : steps) step = checked_mul(step, plane_count(dtype));
  const Extent extent = extent_of(shape, steps);
  if (numel > 0) {
    storage->start.offset += extent.first * size;
    storage->bytes = (extent.last - extent.first + plane_count(dtype) - 1) * size;
  }
  return make_tensor(shape, steps, dtype, {storage, -extent.first}, {storage, int64_t{numel > 0} - extent.first});
}

}  // namespace detail

Tensor meta_tensor(const Dims& shape, DType dtype) {
  return detail::make_tensor(shape, dtype, true, DeviceScope::current());
}

Tensor to_meta(const Tensor& tensor) {
  detail::Plane planes[2];
  const detail::Plane* const given = tensor.impl().planes;
  for (int i = 0; i < detail::plane_count(tensor.dtype()); ++i) {
    const bool shared = i == 1 && given[0].storage.get() == given[1].storage.get();
    planes[i] = {shared ? planes[0].storage : detail::Storage::meta(given[i].storage->bytes, tensor.device().driver()),
                 given[i].offset};
    planes[i].storage->read_only = given[i].storage->read_only;
  }
  return detail::make_tensor(tensor.shape(), tensor.strides(), tensor.dtype(), planes[0], planes[1]);
}

int64_t Tensor::size(int64_t dim) const {
  ARGAND_CHECK(this->dim() > 0, IndexError, "a 0-d tensor has no dimension {}", dim);
  return shape()[detail::wrap_dim(dim, this->dim())];
}

int64_t Tensor::stride(int64_t dim) const {
  ARGAND_CHECK(this->dim() > 0, IndexError, "a 0-d tensor has no dimension {}", dim);
  return strides()[detail::wrap_dim(dim, this->dim())];
}

bool Tensor::is_interleaved() const { return detail::has_paired_planes(*this) && detail::is_row_major(impl(), 2); }

bool Tensor::is_read_only() const {
  return impl().planes[0].storage->read_only || (is_complex() && impl().planes[1].storage->read_only);
}

void* Tensor::checked_data(DType dtype, bool writable) const {
  detail::check_on_host(*this, "data()");
  ARGAND_CHECK(dtype == this->dtype(), TypeError, "data() was asked for {}, but the tensor is {}; convert it with to()",
               dtype, this->dtype());
  ARGAND_CHECK(
      !is_complex() || is_interleaved(), ValueError,
      "data() needs interleaved memory, which this {} does not have; use as_interleaved(), to_vector(), or the "
      "data() of re() and im()",
      detail::describe(*this));
  ARGAND_CHECK(is_complex() || is_contiguous(), ValueError,
               "data() needs row-major memory, but shape {} has strides {}; use contiguous() or to_vector()", shape(),
               strides());
  ARGAND_CHECK(!writable || !is_read_only(), ValueError,
               "the tensor is read-only; ask for data<const T>(), or clone() it");
  return detail::plane_data(*this);
}

ComplexTensor::ComplexTensor(Tensor tensor) : Tensor(std::move(tensor)) {
  ARGAND_CHECK(is_complex(), TypeError,
               "a ComplexTensor needs a complex dtype, but got {}; convert it with to(DType::{})",
               detail::describe(*this), complex_dtype(dtype()));
}

Tensor ComplexTensor::re() const { return detail::plane_of(*this, 0); }
Tensor ComplexTensor::im() const { return detail::plane_of(*this, 1); }

}  // namespace argand
