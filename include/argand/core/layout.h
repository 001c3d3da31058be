#pragma once

// Making tensors from storage, and asking how they lie in it. Nothing here calls an op.

#include "argand/core/shape.h"
#include "argand/core/tensor.h"

namespace argand {

/// A tensor with no elements behind it. Ops on it give the dtype, shape and strides of their result. Its device is
/// that of the `DeviceScope`.
Tensor meta_tensor(const Dims& shape, DType dtype = DType::float32);
/// A meta tensor laid out exactly as `tensor` is.
Tensor to_meta(const Tensor& tensor);

namespace detail {

/// A new planar tensor with uninitialised elements, or with none if `meta`. Strides must not be negative.
Tensor make_tensor(const Dims& shape, const Dims& strides, DType dtype, bool meta, Device device = {});
/// The same, row-major.
Tensor make_tensor(const Dims& shape, DType dtype, bool meta = false, Device device = {});
/// A tensor on given planes; `im` is ignored for a real dtype. The caller vouches for the bounds.
Tensor make_tensor(const Dims& shape, const Dims& strides, DType dtype, const Plane& re, const Plane& im);
/// Another window on the planes of `base`, starting `shift` elements further on. The caller vouches for the bounds.
Tensor make_view(const Tensor& base, const Dims& shape, const Dims& strides, int64_t shift = 0);
/// Plane 0 (re) or 1 (im) as a real view.
Tensor plane_of(const Tensor& tensor, int plane);
/// Points the handle `self`, and its copies, at the window of `other`.
void rebind(const Tensor& self, const Tensor& other);
/// Gives memory to a fresh meta tensor.
void materialize(const Tensor& tensor);

inline int plane_count(DType dtype) { return is_complex(dtype) ? 2 : 1; }

/// Where a plane's first element is.
inline Location location_of(const Tensor& tensor, int plane) {
  const TensorImpl& impl = tensor.impl();
  return impl.planes[plane].storage->start + impl.planes[plane].offset * plane_size(impl.dtype);
}

/// Its address, in the host's memory.
template <class T = std::byte>
T* plane_data(const Tensor& tensor, int plane = 0) {
  return reinterpret_cast<T*>(location_of(tensor, plane).address());
}

/// The offsets, relative to the first element, that a window reaches: `first` up to but not including `last`.
struct Extent {
  int64_t first = 0;
  int64_t last = 0;
};
/// Refuses strides that do not match the shape in number, or that overflow.
Extent extent_of(const Dims& shape, const Dims& strides);

/// A smaller window with all the elements of one that repeats them, as an expanded tensor or sliding windows do: the
/// same without its broadcasts, or else the line that it spans, which may have more. For a window that is not empty.
struct Distinct {
  Distinct(const Dims& whole_shape, const Dims& whole_strides);

  Dims shape;
  Dims strides;
  int64_t shift = 0;  ///< As in `make_view`.
  int64_t count = 1;
  Dims spread_strides;       ///< Those that make the whole window of a row-major copy of this one,
  int64_t spread_shift = 0;  ///< from this place in it.
};

/// Whether a window has over twice as many elements as its `Distinct`, and more than `least`.
bool repeats(const Dims& shape, const Dims& strides, int64_t least);

/// Whether each im lies right after its re, whatever the strides.
bool has_paired_planes(const Tensor& tensor);
/// Whether the two may share an element. It compares ranges, so it can say yes for interlocking views.
bool may_overlap(const Tensor& a, const Tensor& b);
/// Whether an elementwise loop that writes `out` could change an element of `input` before reading it.
bool write_clobbers(const Tensor& out, const Tensor& input);
/// Refuses a tensor that is read-only or has two elements at one address.
void check_writable(const Tensor& tensor);
/// Refuses a tensor that only another copy of the library can use.
void check_at_home(const Tensor& tensor);
/// Throws NoDataError for a meta tensor, and for any while `compile` traces. `purpose` completes "... depends on the
/// elements".
void check_has_data(const Tensor& tensor, const char* purpose);

/// The same, and ValueError for a tensor on a device.
void check_on_host(const Tensor& tensor, const char* purpose);

/// Reads the element `offset` real elements from the first. On a device it waits for the queue.
Scalar read_element(const Tensor& tensor, int64_t offset);
/// Stores the real number `value` as one element of the real `dtype`.
void write_element(void* destination, DType dtype, const Scalar& value);

}  // namespace detail
}  // namespace argand
