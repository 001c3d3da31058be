#pragma once

// Views: other windows on the same memory. They work alike for every dtype and on every backend.

#include "argand/dispatch/op.h"

namespace argand {

namespace ARGAND_PER_MODULE op {
inline constinit Op alias{"aten::alias(Tensor(a) self) -> Tensor(a)", "A new handle on the same elements."};
inline constinit Op as_strided{
    "aten::as_strided(Tensor(a) self, int[] size, int[] stride, int? storage_offset=None) -> Tensor(a)",
    "Any window on self's storage. Strides count real elements of a plane."};
inline constinit Op view{"aten::view(Tensor(a) self, int[] size) -> Tensor(a)",
                         "Another shape, one size of which may be -1; never a copy."};
inline constinit Op reshape{"aten::reshape(Tensor(a) self, int[] shape) -> Tensor(a)",
                            "Another shape: a view if the strides allow, or else a copy."};
inline constinit Op expand{"aten::expand(Tensor(a) self, int[] size, *, bool implicit=False) -> Tensor(a)",
                           "Repeats dimensions of size 1 without copying; -1 keeps a size."};
inline constinit Op permute{"aten::permute(Tensor(a) self, int[] dims) -> Tensor(a)",
                            "The dimensions in the order dims."};
inline constinit Op transpose{"aten::transpose.int(Tensor(a) self, int dim0, int dim1) -> Tensor(a)",
                              "Swaps two dimensions."};
inline constinit Op mT{"aten::mT(Tensor(a) self) -> Tensor(a)", "Swaps the last two dimensions."};
inline constinit Op slice{
    "aten::slice.Tensor(Tensor(a) self, int dim=0, int? start=None, int? end=None, int step=1) -> Tensor(a)",
    "Python's start:end:step along dim; the step may be negative."};
inline constinit Op narrow{"aten::narrow(Tensor(a) self, int dim, int start, int length) -> Tensor(a)",
                           "length entries along dim, from start."};
inline constinit Op select{"aten::select.int(Tensor(a) self, int dim, int index) -> Tensor(a)",
                           "One entry along dim, without that dimension."};
inline constinit Op unsqueeze{"aten::unsqueeze(Tensor(a) self, int dim) -> Tensor(a)",
                              "Inserts a dimension of size 1."};
inline constinit Op squeeze{"aten::squeeze(Tensor(a) self) -> Tensor(a)", "Drops every dimension of size 1."};
inline constinit Op squeeze_dim{"aten::squeeze.dim(Tensor(a) self, int dim) -> Tensor(a)",
                                "Drops dim if it has size 1."};
inline constinit Op squeeze_dims{"aten::squeeze.dims(Tensor(a) self, int[] dim) -> Tensor(a)",
                                 "Drops those of dim that have size 1."};
inline constinit Op diagonal{"aten::diagonal(Tensor(a) self, int offset=0, int dim1=0, int dim2=1) -> Tensor(a)",
                             "The diagonal across two dimensions, as the last dimension."};
inline constinit Op unfold{"aten::unfold(Tensor(a) self, int dimension, int size, int step) -> Tensor(a)",
                           "Sliding windows along a dimension; the last dimension runs within a window."};
}  // namespace op

inline Tensor alias(const Tensor& self) { return dispatch(op::alias, self); }
inline Tensor as_strided(const Tensor& self, const Dims& size, const Dims& stride,
                         std::optional<int64_t> storage_offset = {}) {
  return dispatch(op::as_strided, self, size, stride, storage_offset);
}
inline Tensor view(const Tensor& self, const Dims& size) { return dispatch(op::view, self, size); }
inline Tensor reshape(const Tensor& self, const Dims& shape) { return dispatch(op::reshape, self, shape); }
inline Tensor expand(const Tensor& self, const Dims& size) { return dispatch(op::expand, self, size, false); }
inline Tensor permute(const Tensor& self, const Dims& dims) { return dispatch(op::permute, self, dims); }
inline Tensor transpose(const Tensor& self, int64_t dim0, int64_t dim1) {
  return dispatch(op::transpose, self, dim0, dim1);
}
inline Tensor mT(const Tensor& self) { return dispatch(op::mT, self); }
inline Tensor slice(const Tensor& self, int64_t dim = 0, std::optional<int64_t> start = {},
                    std::optional<int64_t> end = {}, int64_t step = 1) {
  return dispatch(op::slice, self, dim, start, end, step);
}
inline Tensor narrow(const Tensor& self, int64_t dim, int64_t start, int64_t length) {
  return dispatch(op::narrow, self, dim, start, length);
}
inline Tensor select(const Tensor& self, int64_t dim, int64_t index) { return dispatch(op::select, self, dim, index); }
inline Tensor unsqueeze(const Tensor& self, int64_t dim) { return dispatch(op::unsqueeze, self, dim); }
inline Tensor squeeze(const Tensor& self) { return dispatch(op::squeeze, self); }
template <std::integral I>  // Braces never deduce, so they always pick the list overload.
Tensor squeeze(const Tensor& self, I dim) {
  return dispatch(op::squeeze_dim, self, static_cast<int64_t>(dim));
}
inline Tensor squeeze(const Tensor& self, const Dims& dim) { return dispatch(op::squeeze_dims, self, dim); }
inline Tensor diagonal(const Tensor& self, int64_t offset = 0, int64_t dim1 = 0, int64_t dim2 = 1) {
  return dispatch(op::diagonal, self, offset, dim1, dim2);
}
inline Tensor unfold(const Tensor& self, int64_t dimension, int64_t size, int64_t step) {
  return dispatch(op::unfold, self, dimension, size, step);
}

}  // namespace argand
