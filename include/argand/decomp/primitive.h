#pragma once

// The primitives of prims/shape.h: their stricter checks, and then the aten:: op.

#include <algorithm>
#include <limits>

#include "argand/decomp/helpers.h"
#include "argand/ops/arrange.h"
#include "argand/ops/shape.h"
#include "argand/prims/memory.h"
#include "argand/prims/shape.h"

namespace argand::detail {

inline Tensor row_major_copy(const Tensor& a) { return copy_(empty(a.shape(), a.dtype()), a); }

inline Tensor slice_in_dim_decomp(const Tensor& a, int64_t start, int64_t limit, int64_t stride, int64_t axis) {
  ARGAND_CHECK(start >= 0 && start <= limit && limit <= a.size(axis) && stride > 0, IndexError,
               "got {} up to {} by {}, but dimension {} needs ascending bounds from 0 to {} and a positive stride",
               start, limit, stride, axis, a.size(axis));
  return slice(a, axis, start, limit, stride);
}

inline Tensor broadcast_in_dim_decomp(const Tensor& a, const Dims& shape, const Dims& given) {
  const Dims dims = wrap_dims(given, shape.size());
  ARGAND_CHECK(dims.size() == a.dim() && a.dim() <= shape.size() && std::ranges::is_sorted(dims), ShapeError,
               "broadcast_dimensions is {}, but must place each dimension of {} in {}, in order", given, a.shape(),
               shape);
  checked_numel(shape);
  return expand(prims::expand_dims(a, other_dims(dims, shape.size())), shape);
}

template <bool highest>
Scalar finite_limit(DType dtype) {
  return visit_plane_type(dtype, []<class T>(T /*type*/) -> Scalar {
    if constexpr (Half<T>) {
      return (highest ? 1 : -1) * (std::same_as<T, Float16> ? 0x1.ffcp15 : 0x1.fep127);
    } else {
      return highest ? std::numeric_limits<T>::max() : std::numeric_limits<T>::lowest();
    }
  });
}

inline void add_view_primitive_decompositions(const Decomposer& decompose) {
  decompose(prims::op::as_strided, [](const Tensor& a, const Dims& size, const Dims& stride, int64_t offset) {
    return as_strided(a, size, stride, offset);
  });
  decompose(prims::op::broadcast_in_dim, broadcast_in_dim_decomp);
  decompose(prims::op::collapse_view,
            [](const Tensor& a, int64_t start, int64_t end) { return view(a, flatten(a, start, end).shape()); });
  decompose(prims::op::expand_dims, [](const Tensor& a, const Dims& given) {
    Dims dims = wrap_dims(given, a.dim() + given.size());
    std::ranges::sort(dims);
    Tensor result = alias(a);
    for (const int64_t dim : dims) result = unsqueeze(result, dim);
    return result;
  });
  decompose(prims::op::slice_in_dim, slice_in_dim_decomp);
  decompose(prims::op::slice, [](const Tensor& a, const Dims& starts, const Dims& limits, const OptionalDims& given) {
    const Dims strides = given.value_or(Dims::filled(a.dim(), 1));
    ARGAND_CHECK(starts.size() == a.dim() && limits.size() == a.dim() && strides.size() == a.dim(), ShapeError,
                 "got {} up to {} by {}, but needs an entry of each for every dimension of {}", starts, limits, strides,
                 a.shape());
    Tensor result = alias(a);
    for (int64_t dim = 0; dim < a.dim(); ++dim)
      result = slice_in_dim_decomp(result, starts[dim], limits[dim], strides[dim], dim);
    return result;
  });
  decompose(prims::op::split_dim, [](const Tensor& a, int64_t dim, int64_t outer_length) {
    return unflatten(a, dim, {outer_length, -1});
  });
  decompose(prims::op::squeeze, [](const Tensor& a, const Dims& dims) {
    for (const int64_t dim : dims)
      ARGAND_CHECK(with_a_dim(a).size(dim) == 1, ShapeError, "dimension {} of shape {} must have size 1", dim,
                   a.shape());
    return squeeze(a, dims);
  });
  decompose(prims::op::transpose, permute);
  decompose(prims::op::view_of, alias);
  decompose(prims::op::real, real);
  decompose(prims::op::imag, imag);
}

inline void add_copy_primitive_decompositions(const Decomposer& decompose) {
  decompose(prims::op::to_dtype, [](const Tensor& a, DType dtype) { return a.to(dtype); });
  decompose(prims::op::convert_element_type, [](const Tensor& a, DType dtype) { return to(a, dtype, false, true); });
  decompose(prims::op::as_strided_scatter,
            [](const Tensor& self, const Tensor& src, const Dims& size, const Dims& stride, int64_t offset) {
              Tensor result = row_major_copy(self);
              store_in_place(as_strided(result, size, stride, offset), src);
              return result;
            });
  decompose(prims::op::cat, [](const TensorList& tensors, int64_t dim) {
    for (const Tensor& tensor : tensors)
      ARGAND_CHECK(tensor.dtype() == tensors[0].dtype(), TypeError,
                   "got {} and {}, but a primitive needs one dtype; the aten:: op promotes", tensors[0].dtype(),
                   tensor.dtype());
    return cat(tensors, dim);
  });
  decompose(prims::op::clone, clone);
  decompose(prims::op::collapse,
            [](const Tensor& a, int64_t start, int64_t end) { return flatten(row_major_copy(a), start, end); });
  decompose({prims::op::conj, prims::op::conj_physical}, [](const Tensor& self) { return conj(self); });
  decompose(prims::op::copy_strided, [](const Tensor& a, const Dims& stride) {
    return copy_(prims::empty_strided(a.shape(), stride, a.dtype()), a);
  });
  decompose(prims::op::fill, [](const Tensor& self, const Scalar& value) { return fill(self, value); });
  decompose(prims::op::reshape, [](const Tensor& a, const Dims& shape) {
    checked_numel(shape);
    return view(row_major_copy(a), shape);
  });
  decompose(prims::op::resize, [](const Tensor& a, const Dims& shape) {
    const Tensor resized = view(constant_pad_nd(flatten(a), {0, checked_numel(shape) - a.numel()}), shape);
    ARGAND_CHECK(a.is_meta() || !resized.is_meta(), NoDataError,
                 "cannot point {}, which has elements, at a meta result; pass to_meta() of it", describe(a));
    rebind(a, resized);
    return a;
  });
  decompose(prims::op::rev, flip);
  decompose(prims::op::item, item);
  decompose(prims::op::maximum_value, finite_limit<true>);
  decompose(prims::op::minimum_value, finite_limit<false>);
}

}  // namespace argand::detail
