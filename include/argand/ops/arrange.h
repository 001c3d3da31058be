#pragma once

// New tensors whose elements are those of others, joined, repeated, reordered or padded.

#include "argand/dispatch/op.h"

namespace argand {

namespace ARGAND_PER_MODULE op {
inline constinit Op cat{"aten::cat(Tensor[] tensors, int dim=0) -> Tensor",
                        "Joins tensors along dim, in the dtype that they promote to."};
inline constinit Op stack{"aten::stack(Tensor[] tensors, int dim=0) -> Tensor",
                          "Joins tensors of one shape along a new dimension."};
inline constinit Op hstack{"aten::hstack(Tensor[] tensors) -> Tensor",
                           "Joins vectors end to end, and anything else along dimension 1."};
inline constinit Op vstack{"aten::vstack(Tensor[] tensors) -> Tensor",
                           "Joins along dimension 0, with vectors as rows."};
inline constinit Op column_stack{"aten::column_stack(Tensor[] tensors) -> Tensor",
                                 "Joins along dimension 1, with vectors as columns."};
inline constinit Op block_diag{"aten::block_diag(Tensor[] tensors) -> Tensor",
                               "A matrix with these blocks along its diagonal."};
inline constinit Op flip{"aten::flip(Tensor self, int[] dims) -> Tensor", "A copy that is reversed along dims."};
inline constinit Op roll{"aten::roll(Tensor self, int[1] shifts, int[1] dims=[]) -> Tensor",
                         "A circular shift along dims, or of the flattened tensor if there are none."};
inline constinit Op rot90{"aten::rot90(Tensor self, int k=1, int[] dims=[0, 1]) -> Tensor",
                          "k quarter turns, from the first of dims toward the second."};
inline constinit Op repeat{"aten::repeat(Tensor self, int[] repeats) -> Tensor",
                           "Copies of the whole tensor, repeats[i] along dimension i."};
inline constinit Op tile{"aten::tile(Tensor self, int[] dims) -> Tensor",
                         "As repeat, but missing leading counts are 1."};
inline constinit Op constant_pad_nd{
    "aten::constant_pad_nd(Tensor self, int[] pad, Scalar value=0) -> Tensor",
    "Pads with value. pad has (before, after) pairs, last dimension first; negative ones crop."};
inline constinit Op pad{"aten::pad(Tensor self, int[] pad, str mode=\"constant\", float? value=None) -> Tensor",
                        "As constant_pad_nd, with the mode \"constant\", \"reflect\", \"replicate\" or \"circular\"."};
inline constinit Op diag{"aten::diag(Tensor self, int diagonal=0) -> Tensor",
                         "The diagonal matrix of a vector, or a copy of a matrix's diagonal."};
inline constinit Op diag_embed{"aten::diag_embed(Tensor self, int offset=0, int dim1=-2, int dim2=-1) -> Tensor",
                               "Diagonal matrices across dim1 and dim2, from the last dimension."};
inline constinit Op tril{"aten::tril(Tensor self, int diagonal=0) -> Tensor",
                         "Each matrix with zeros above a diagonal."};
inline constinit Op triu{"aten::triu(Tensor self, int diagonal=0) -> Tensor",
                         "Each matrix with zeros below a diagonal."};
inline constinit Op slice_scatter{
    "aten::slice_scatter(Tensor self, Tensor src, int dim=0, int? start=None, int? end=None, int step=1) -> Tensor",
    "A copy of self with src in place of a slice."};
inline constinit Op select_scatter{"aten::select_scatter(Tensor self, Tensor src, int dim, int index) -> Tensor",
                                   "A copy of self with src in place of one entry along dim."};
inline constinit Op diagonal_scatter{
    "aten::diagonal_scatter(Tensor self, Tensor src, int offset=0, int dim1=0, int dim2=1) -> Tensor",
    "A copy of self with src in place of a diagonal."};
}  // namespace op

inline Tensor cat(const TensorList& tensors, int64_t dim = 0) { return dispatch(op::cat, tensors, dim); }
inline Tensor stack(const TensorList& tensors, int64_t dim = 0) { return dispatch(op::stack, tensors, dim); }
inline Tensor hstack(const TensorList& tensors) { return dispatch(op::hstack, tensors); }
inline Tensor vstack(const TensorList& tensors) { return dispatch(op::vstack, tensors); }
inline Tensor column_stack(const TensorList& tensors) { return dispatch(op::column_stack, tensors); }
inline Tensor block_diag(const TensorList& tensors) { return dispatch(op::block_diag, tensors); }
inline Tensor flip(const Tensor& self, const Dims& dims) { return dispatch(op::flip, self, dims); }
inline Tensor roll(const Tensor& self, const Dims& shifts, const Dims& dims = {}) {
  return dispatch(op::roll, self, shifts, dims);
}
inline Tensor rot90(const Tensor& self, int64_t k = 1, const Dims& dims = {0, 1}) {
  return dispatch(op::rot90, self, k, dims);
}
inline Tensor repeat(const Tensor& self, const Dims& repeats) { return dispatch(op::repeat, self, repeats); }
inline Tensor tile(const Tensor& self, const Dims& dims) { return dispatch(op::tile, self, dims); }
inline Tensor constant_pad_nd(const Tensor& self, const Dims& pad, const Scalar& value = 0) {
  return dispatch(op::constant_pad_nd, self, pad, value);
}
inline Tensor pad(const Tensor& self, const Dims& pad, const std::string& mode = "constant",
                  std::optional<double> value = {}) {
  return dispatch(op::pad, self, pad, mode, value);
}
/// A number in the place of `mode` would be taken for a null string.
Tensor pad(const Tensor& self, const Dims& pad, std::convertible_to<Scalar> auto mode) = delete;
inline Tensor diag(const Tensor& self, int64_t diagonal = 0) { return dispatch(op::diag, self, diagonal); }
inline Tensor diag_embed(const Tensor& self, int64_t offset = 0, int64_t dim1 = -2, int64_t dim2 = -1) {
  return dispatch(op::diag_embed, self, offset, dim1, dim2);
}
inline Tensor tril(const Tensor& self, int64_t diagonal = 0) { return dispatch(op::tril, self, diagonal); }
inline Tensor triu(const Tensor& self, int64_t diagonal = 0) { return dispatch(op::triu, self, diagonal); }
inline Tensor slice_scatter(const Tensor& self, const Tensor& src, int64_t dim = 0, std::optional<int64_t> start = {},
                            std::optional<int64_t> end = {}, int64_t step = 1) {
  return dispatch(op::slice_scatter, self, src, dim, start, end, step);
}
inline Tensor select_scatter(const Tensor& self, const Tensor& src, int64_t dim, int64_t index) {
  return dispatch(op::select_scatter, self, src, dim, index);
}
inline Tensor diagonal_scatter(const Tensor& self, const Tensor& src, int64_t offset = 0, int64_t dim1 = 0,
                               int64_t dim2 = 1) {
  return dispatch(op::diagonal_scatter, self, src, offset, dim1, dim2);
}

}  // namespace argand
