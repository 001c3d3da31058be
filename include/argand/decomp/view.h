#pragma once

// A view is only arithmetic on shapes and strides, so most of these call no other op.

#include <algorithm>

#include "argand/decomp/helpers.h"

namespace argand::detail {

inline Tensor as_strided_decomp(const Tensor& self, const Dims& size, const Dims& stride,
                                std::optional<int64_t> storage_offset) {
  checked_numel(size);
  const Extent extent = extent_of(size, stride);
  const int64_t offset = storage_offset.value_or(self.storage_offset());
  ARGAND_CHECK(offset >= 0, ValueError, "the storage offset is {}, but must be 0 or more", offset);
  const int64_t shift = offset - self.storage_offset();
  for (int i = 0; i < plane_count(self.dtype()) && extent.last > 0; ++i) {
    const Plane& plane = self.impl().planes[i];
    const int64_t room = plane.storage->bytes / plane_size(self.dtype());
    const int64_t start = checked_add(plane.offset, shift);
    ARGAND_CHECK(start + extent.first >= 0 && checked_add(start, extent.last) <= room, ShapeError,
                 "size {} with stride {} from offset {} reaches outside the storage, which has {} elements", size,
                 stride, offset, room);
  }
  return make_view(self, size, stride, shift);
}

inline Tensor slice_decomp(const Tensor& self, int64_t given_dim, std::optional<int64_t> start,
                           std::optional<int64_t> end, int64_t step) {
  const int64_t size = self.size(given_dim);
  const int64_t dim = wrap_dim(given_dim, self.dim());
  ARGAND_CHECK(step != 0, ValueError, "the step is 0, but must be positive or negative");
  const int64_t before = step > 0 ? 0 : -1;  // Python clamps to [0, size] going up and to [-1, size - 1] going down.
  const auto bound = [&](std::optional<int64_t> given, int64_t open) {
    return given ? std::clamp(*given < 0 ? *given + size : *given, before, size + before) : open;
  };
  const int64_t first = bound(start, step > 0 ? 0 : size - 1);
  const int64_t span = bound(end, step > 0 ? size : -1) - first;
  const int64_t length = span == 0 || (span > 0) != (step > 0) ? 0 : span / step + int64_t{span % step != 0};
  const int64_t stride = self.strides()[dim];
  return make_view(self, with_entry(self.shape(), dim, length),
                   with_entry(self.strides(), dim, length > 1 ? stride * step : stride), first * stride);
}

inline Tensor expand_decomp(const Tensor& self, const Dims& size, bool /*implicit*/) {
  const int64_t added = size.size() - self.dim();
  ARGAND_CHECK(added >= 0, ShapeError, "cannot expand shape {} to {}, which has fewer dimensions", self.shape(), size);
  Dims shape = size;
  Dims strides = Dims::filled(size.size(), 0);
  for (int64_t dim = 0; dim < self.dim(); ++dim) {
    const int64_t old_size = self.shape()[dim];
    if (shape[added + dim] == -1) shape[added + dim] = old_size;
    ARGAND_CHECK(old_size == 1 || shape[added + dim] == old_size, ShapeError,
                 "cannot expand shape {} to {}: only a size of 1 can change", self.shape(), size);
    if (shape[added + dim] == old_size) strides[added + dim] = self.strides()[dim];
  }
  return make_view(self, shape, strides);
}

/// The view that has only `dims`, in that order, starting `shift` elements on.
inline Tensor view_of_dims(const Tensor& self, const Dims& dims, int64_t shift = 0) {
  return make_view(self, pick(self.shape(), dims), pick(self.strides(), dims), shift);
}

inline Tensor squeeze_decomp(const Tensor& self, const Dims& dims) {
  Dims dropped;
  for (const int64_t dim : wrap_dims(dims, self.dim())) {
    if (self.dim() > 0 && self.shape()[dim] == 1) dropped.push_back(dim);
  }
  return view_of_dims(self, other_dims(dropped, self.dim()));
}

inline Tensor diagonal_decomp(const Tensor& self, int64_t offset, int64_t dim1, int64_t dim2) {
  const Dims rest = other_dims(wrap_dims({dim1, dim2}, self.dim()), self.dim());
  const int64_t shift = std::clamp(offset, -self.size(dim1), self.size(dim2));
  const int64_t row = std::max<int64_t>(-shift, 0);
  const int64_t column = std::max<int64_t>(shift, 0);
  return make_view(self, concat(pick(self.shape(), rest), std::min(self.size(dim1) - row, self.size(dim2) - column)),
                   concat(pick(self.strides(), rest), self.stride(dim1) + self.stride(dim2)),
                   row * self.stride(dim1) + column * self.stride(dim2));
}

inline Tensor unfold_decomp(const Tensor& self, int64_t dimension, int64_t size, int64_t step) {
  const int64_t dim = wrap_dim(dimension, self.dim());
  const int64_t length = self.dim() > 0 ? self.shape()[dim] : 1;
  ARGAND_CHECK(size >= 0 && size <= length && step > 0, ValueError,
               "got size {} and step {}, but needs a size from 0 to {} and a positive step", size, step, length);
  if (self.dim() == 0) return make_view(self, {size}, {1});
  const int64_t count = (length - size) / step + 1;
  const int64_t stride = self.strides()[dim];
  return make_view(self, concat(with_entry(self.shape(), dim, count), size),
                   concat(with_entry(self.strides(), dim, count > 1 ? stride * step : stride), stride));
}

inline void add_view_decompositions(const Decomposer& decompose) {
  decompose(op::alias, [](const Tensor& self) { return make_view(self, self.shape(), self.strides()); });
  decompose(op::as_strided, as_strided_decomp);
  decompose(op::view, [](const Tensor& self, const Dims& size) {
    const Dims shape = infer_shape(size, self.numel());
    const std::optional<Dims> strides = view_strides(self.shape(), self.strides(), shape);
    ARGAND_CHECK(strides, ShapeError, "shape {} with strides {} cannot be viewed as {}; reshape copies when it must",
                 self.shape(), self.strides(), shape);
    return make_view(self, shape, *strides);
  });
  decompose(op::reshape, [](const Tensor& self, const Dims& size) {
    const Dims shape = infer_shape(size, self.numel());
    const std::optional<Dims> strides = view_strides(self.shape(), self.strides(), shape);
    return strides ? make_view(self, shape, *strides) : view(contiguous(self), shape);
  });
  decompose(op::expand, expand_decomp);
  decompose(op::permute, [](const Tensor& self, const Dims& dims) {
    ARGAND_CHECK(dims.size() == self.dim(), ShapeError, "{} must name each of the {} dimensions once", dims,
                 self.dim());
    return view_of_dims(self, wrap_dims(dims, self.dim()));
  });
  decompose(op::transpose, [](const Tensor& self, int64_t dim0, int64_t dim1) {
    Dims order = Dims::range(0, std::max<int64_t>(self.dim(), 1));
    std::swap(order[wrap_dim(dim0, self.dim())], order[wrap_dim(dim1, self.dim())]);
    return view_of_dims(self, order.slice(0, self.dim()));
  });
  decompose(op::mT, [](const Tensor& self) {
    ARGAND_CHECK(self.dim() != 1, ShapeError, "got a vector {}, but needs a matrix or a batch of them", self.shape());
    return self.dim() == 0 ? alias(self) : transpose(self, -2, -1);
  });
  decompose(op::slice, slice_decomp);
  decompose(op::narrow, [](const Tensor& self, int64_t dim, int64_t start, int64_t length) {
    const int64_t size = self.size(dim);
    const int64_t first = start < 0 ? start + size : start;
    ARGAND_CHECK(first >= 0 && first <= size && length >= 0 && length <= size - first, IndexError,
                 "{} entries from {} do not fit in dimension {}, which has {}", length, start, dim, size);
    return slice_decomp(self, dim, first, first + length, 1);
  });
  decompose(op::select, [](const Tensor& self, int64_t dim, int64_t index) {
    const int64_t size = self.size(dim);
    ARGAND_CHECK(index >= -size && index < size, IndexError,
                 "index {} is out of range for dimension {}, which has size {}", index, dim, size);
    return view_of_dims(self, other_dims(wrap_dim(dim, self.dim()), self.dim()),
                        (index < 0 ? index + size : index) * self.stride(dim));
  });
  decompose(op::unsqueeze, [](const Tensor& self, int64_t given_dim) {
    const int64_t dim = wrap_dim(given_dim, self.dim() + 1);
    Dims shape = self.shape();
    Dims strides = self.strides();
    strides.insert(dim, dim < self.dim() ? std::max<int64_t>(shape[dim], 1) * strides[dim] : 1);
    shape.insert(dim, 1);
    return make_view(self, shape, strides);
  });
  decompose(op::squeeze, [](const Tensor& self) { return squeeze_decomp(self, Dims::range(0, self.dim())); });
  decompose(op::squeeze_dim, [](const Tensor& self, int64_t dim) { return squeeze_decomp(self, dim); });
  decompose(op::squeeze_dims, squeeze_decomp);
  decompose(op::diagonal, diagonal_decomp);
  decompose(op::unfold, unfold_decomp);
}

}  // namespace argand::detail
