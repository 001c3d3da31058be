#pragma once

// PyTorch's primitives for shapes, copies and dtypes. Each is a view or a `copy_to` here, so no backend needs a
// kernel for them. Dimensions and bounds are as given: none is inferred or clamped.

#include "argand/dispatch/op.h"

namespace argand::prims {

namespace ARGAND_PER_MODULE op {
inline constinit Op as_strided{
    "prims::as_strided(Tensor(a) a, int[] size, int[] stride, int storage_offset) -> Tensor(a)",
    "Any window on a's storage."};
inline constinit Op broadcast_in_dim{
    "prims::broadcast_in_dim(Tensor(a) a, int[] shape, int[] broadcast_dimensions) -> Tensor(a)",
    "Expands to shape, with a's dimensions at the ascending broadcast_dimensions."};
inline constinit Op collapse_view{"prims::collapse_view(Tensor(a) a, int start, int end) -> Tensor(a)",
                                  "Merges the dimensions from start to end, inclusive; never a copy."};
inline constinit Op expand_dims{"prims::expand_dims(Tensor(a) a, int[] dimensions) -> Tensor(a)",
                                "Inserts sizes of 1, at these dimensions of the result."};
inline constinit Op slice{
    "prims::slice(Tensor(a) a, int[] start_indices, int[] limit_indices, int[]? strides=None) -> Tensor(a)",
    "A range of each dimension."};
inline constinit Op slice_in_dim{
    "prims::slice_in_dim(Tensor(a) a, int start_index, int limit_index, int stride=1, int axis=0) -> Tensor(a)",
    "A range of one dimension."};
inline constinit Op split_dim{"prims::split_dim(Tensor(a) a, int dim, int outer_length) -> Tensor(a)",
                              "Splits dim in two, the first of outer_length."};
inline constinit Op squeeze{"prims::squeeze(Tensor(a) a, int[] dimensions) -> Tensor(a)",
                            "Drops dimensions, which must have size 1."};
inline constinit Op transpose{"prims::transpose(Tensor(a) a, int[] permutation) -> Tensor(a)",
                              "The dimensions in another order."};
inline constinit Op view_of{"prims::view_of(Tensor(a) a) -> Tensor(a)", "A new handle on the same elements."};
inline constinit Op real{"prims::real(Tensor(a) self) -> Tensor(a)", "A view of the real parts."};
inline constinit Op imag{"prims::imag(Tensor(a) self) -> Tensor(a)", "A view of the imaginary parts."};
inline constinit Op to_dtype{"prims::to_dtype(Tensor(a) a, ScalarType dtype) -> Tensor(a)",
                             "a if it has the dtype, or else a converted copy."};
inline constinit Op as_strided_scatter{
    "prims::as_strided_scatter(Tensor self, Tensor src, int[] size, int[] stride, int storage_offset) -> Tensor",
    "A row-major copy of self, with src in a window on that copy."};
inline constinit Op cat{"prims::cat(Tensor[] tensors, int dim) -> Tensor", "Joins tensors of one dtype along dim."};
inline constinit Op clone{"prims::clone(Tensor self) -> Tensor", "A dense copy."};
inline constinit Op collapse{"prims::collapse(Tensor a, int start, int end) -> Tensor",
                             "A copy with the dimensions from start to end, inclusive, merged."};
inline constinit Op conj{"prims::conj(Tensor a) -> Tensor", "The complex conjugate, as a new tensor."};
inline constinit Op conj_physical{"prims::conj_physical(Tensor self) -> Tensor", "The complex conjugate."};
inline constinit Op convert_element_type{"prims::convert_element_type(Tensor a, ScalarType dtype) -> Tensor",
                                         "A copy in dtype."};
inline constinit Op copy_strided{"prims::copy_strided(Tensor a, int[] stride) -> Tensor",
                                 "A copy with the given strides."};
inline constinit Op device_put{"prims::device_put(Tensor a, bool non_blocking=False, str? device=None) -> Tensor",
                               "A planar copy on the device of that name, or on a's own."};
inline constinit Op fill{"prims::fill(Tensor self, Scalar value) -> Tensor", "A tensor like self, full of value."};
inline constinit Op reshape{"prims::reshape(Tensor a, int[] shape) -> Tensor", "A row-major copy in another shape."};
inline constinit Op resize{
    "prims::resize(Tensor(a!) a, int[] shape) -> Tensor(a!)",
    "Points this very handle and its copies at new memory of that shape: a's elements, and then zeros."};
inline constinit Op rev{"prims::rev(Tensor a, int[] dims) -> Tensor", "A copy that is reversed along dims."};
inline constinit Op item{"prims::item(Tensor a) -> Scalar", "The only element."};
inline constinit Op maximum_value{"prims::maximum_value(ScalarType dtype) -> Scalar",
                                  "The largest finite number of a real dtype."};
inline constinit Op minimum_value{"prims::minimum_value(ScalarType dtype) -> Scalar",
                                  "The lowest finite number of a real dtype."};
}  // namespace op

inline Tensor as_strided(const Tensor& a, const Dims& size, const Dims& stride, int64_t storage_offset) {
  return dispatch(op::as_strided, a, size, stride, storage_offset);
}
inline Tensor broadcast_in_dim(const Tensor& a, const Dims& shape, const Dims& broadcast_dimensions) {
  return dispatch(op::broadcast_in_dim, a, shape, broadcast_dimensions);
}
inline Tensor collapse_view(const Tensor& a, int64_t start, int64_t end) {
  return dispatch(op::collapse_view, a, start, end);
}
inline Tensor expand_dims(const Tensor& a, const Dims& dimensions) { return dispatch(op::expand_dims, a, dimensions); }
inline Tensor slice(const Tensor& a, const Dims& start_indices, const Dims& limit_indices,
                    const OptionalDims& strides = {}) {
  return dispatch(op::slice, a, start_indices, limit_indices, strides);
}
inline Tensor slice_in_dim(const Tensor& a, int64_t start_index, int64_t limit_index, int64_t stride = 1,
                           int64_t axis = 0) {
  return dispatch(op::slice_in_dim, a, start_index, limit_index, stride, axis);
}
inline Tensor split_dim(const Tensor& a, int64_t dim, int64_t outer_length) {
  return dispatch(op::split_dim, a, dim, outer_length);
}
inline Tensor squeeze(const Tensor& a, const Dims& dimensions) { return dispatch(op::squeeze, a, dimensions); }
inline Tensor transpose(const Tensor& a, const Dims& permutation) { return dispatch(op::transpose, a, permutation); }
inline Tensor view_of(const Tensor& a) { return dispatch(op::view_of, a); }
inline Tensor real(const Tensor& self) { return dispatch(op::real, self); }
inline Tensor imag(const Tensor& self) { return dispatch(op::imag, self); }
inline Tensor to_dtype(const Tensor& a, DType dtype) { return dispatch(op::to_dtype, a, dtype); }
inline Tensor as_strided_scatter(const Tensor& self, const Tensor& src, const Dims& size, const Dims& stride,
                                 int64_t storage_offset) {
  return dispatch(op::as_strided_scatter, self, src, size, stride, storage_offset);
}
inline Tensor cat(const TensorList& tensors, int64_t dim) { return dispatch(op::cat, tensors, dim); }
inline Tensor clone(const Tensor& self) { return dispatch(op::clone, self); }
inline Tensor collapse(const Tensor& a, int64_t start, int64_t end) { return dispatch(op::collapse, a, start, end); }
inline Tensor conj(const Tensor& a) { return dispatch(op::conj, a); }
inline Tensor conj_physical(const Tensor& self) { return dispatch(op::conj_physical, self); }
inline Tensor convert_element_type(const Tensor& a, DType dtype) {
  return dispatch(op::convert_element_type, a, dtype);
}
inline Tensor copy_strided(const Tensor& a, const Dims& stride) { return dispatch(op::copy_strided, a, stride); }
inline Tensor fill(const Tensor& self, const Scalar& value) { return dispatch(op::fill, self, value); }
inline Tensor reshape(const Tensor& a, const Dims& shape) { return dispatch(op::reshape, a, shape); }
inline Tensor resize(const Tensor& a, const Dims& shape) { return dispatch(op::resize, a, shape); }
inline Tensor rev(const Tensor& a, const Dims& dims) { return dispatch(op::rev, a, dims); }
inline Scalar item(const Tensor& a) { return dispatch<Scalar>(op::item, a); }
inline Scalar maximum_value(DType dtype) { return dispatch<Scalar>(op::maximum_value, dtype); }
inline Scalar minimum_value(DType dtype) { return dispatch<Scalar>(op::minimum_value, dtype); }

}  // namespace argand::prims

namespace argand::detail {

/// It is an object, so that it still converts to a pointer to the function without a device.
struct DevicePut {
  Tensor operator()(const Tensor& a, bool non_blocking = false) const {
    return dispatch(prims::op::device_put, a, non_blocking, std::nullopt);
  }
  Tensor operator()(const Tensor& a, bool non_blocking, const Device& device) const {
    return dispatch(prims::op::device_put, a, non_blocking, device);
  }
  using WithoutDevice = Tensor (*)(const Tensor&, bool);
  constexpr operator WithoutDevice() const {
    return [](const Tensor& a, bool non_blocking) { return DevicePut()(a, non_blocking); };
  }
  constexpr WithoutDevice operator&() const { return *this; }
};

}  // namespace argand::detail

namespace argand::prims {
inline constexpr detail::DevicePut device_put;
}  // namespace argand::prims
