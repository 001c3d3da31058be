#pragma once

// Reading and writing by positions and masks. Positions may be of any signed integer dtype. Where a position
// repeats, the last write wins. A source is converted to self's dtype, unless that is of a lower kind.

#include "argand/dispatch/op.h"
#include "argand/ops/elementwise.h"

namespace argand {

namespace ARGAND_PER_MODULE op {
inline constinit Op gather{"aten::gather(Tensor self, int dim, Tensor index, *, bool sparse_grad=False) -> Tensor",
                           "For each entry of index, the element of self at that position along dim."};
inline constinit Op index_select{"aten::index_select(Tensor self, int dim, Tensor index) -> Tensor",
                                 "The entries along dim at the positions in a vector."};
inline constinit Op embedding{
    "aten::embedding(Tensor weight, Tensor indices, int padding_idx=-1, bool scale_grad_by_freq=False, bool "
    "sparse=False) -> Tensor",
    "The rows of weight at indices. The other arguments concern only gradients."};
inline constinit Op take{"aten::take(Tensor self, Tensor index) -> Tensor",
                         "The elements at positions of the flattened tensor; negative ones count from the end."};
inline constinit Op take_along_dim{
    "aten::take_along_dim(Tensor self, Tensor indices, int? dim=None) -> Tensor",
    "gather, with the other dimensions broadcast and negative positions counted from the end."};
inline constinit Op index{
    "aten::index.Tensor(Tensor self, Tensor?[] indices) -> Tensor",
    "NumPy's indexing by masks and integer tensors; an undefined tensor takes a whole dimension."};
inline constinit Op index_put{
    "aten::index_put(Tensor self, Tensor?[] indices, Tensor values, bool accumulate=False) -> Tensor",
    "A copy with values stored or added where index would read."};
inline constinit Op index_put_{
    "aten::index_put_(Tensor self, Tensor?[] indices, Tensor values, bool accumulate=False) -> Tensor",
    "index_put, in place."};
inline constinit Op scatter{"aten::scatter.src(Tensor self, int dim, Tensor index, Tensor src) -> Tensor",
                            "A copy with src stored where gather would read."};
inline constinit Op scatter_value{"aten::scatter.value(Tensor self, int dim, Tensor index, Scalar value) -> Tensor",
                                  "A copy with value stored where gather would read."};
inline constinit Op scatter_{"aten::scatter_.src(Tensor self, int dim, Tensor index, Tensor src) -> Tensor",
                             "scatter, in place."};
inline constinit Op scatter_value_{"aten::scatter_.value(Tensor self, int dim, Tensor index, Scalar value) -> Tensor",
                                   "scatter of a number, in place."};
inline constinit Op scatter_add{"aten::scatter_add(Tensor self, int dim, Tensor index, Tensor src) -> Tensor",
                                "A copy with src added where gather would read."};
inline constinit Op scatter_add_{"aten::scatter_add_(Tensor self, int dim, Tensor index, Tensor src) -> Tensor",
                                 "scatter_add, in place."};
inline constinit Op index_add{
    "aten::index_add(Tensor self, int dim, Tensor index, Tensor source, *, Scalar alpha=1) -> Tensor",
    "A copy with alpha * source added where index_select would read."};
inline constinit Op index_add_{
    "aten::index_add_(Tensor self, int dim, Tensor index, Tensor source, *, Scalar alpha=1) -> Tensor",
    "index_add, in place."};
inline constinit Op index_copy{"aten::index_copy(Tensor self, int dim, Tensor index, Tensor source) -> Tensor",
                               "A copy with source stored where index_select would read."};
inline constinit Op index_copy_{"aten::index_copy_(Tensor self, int dim, Tensor index, Tensor source) -> Tensor",
                                "index_copy, in place."};
inline constinit Op index_fill{
    "aten::index_fill.int_Scalar(Tensor self, int dim, Tensor index, Scalar value) -> Tensor",
    "A copy with value at the positions along dim; negative ones count from the end."};
inline constinit Op index_fill_tensor{
    "aten::index_fill.int_Tensor(Tensor self, int dim, Tensor index, Tensor value) -> Tensor",
    "index_fill with a 0-d value."};
inline constinit Op index_fill_{
    "aten::index_fill_.int_Scalar(Tensor self, int dim, Tensor index, Scalar value) -> Tensor",
    "index_fill, in place."};
inline constinit Op index_fill_tensor_{
    "aten::index_fill_.int_Tensor(Tensor self, int dim, Tensor index, Tensor value) -> Tensor",
    "index_fill with a 0-d value, in place."};
inline constinit Op masked_fill{"aten::masked_fill.Scalar(Tensor self, Tensor mask, Scalar value) -> Tensor",
                                "A copy with value where mask is true."};
inline constinit Op masked_fill_tensor{"aten::masked_fill.Tensor(Tensor self, Tensor mask, Tensor value) -> Tensor",
                                       "masked_fill with a 0-d value."};
inline constinit Op masked_fill_{"aten::masked_fill_.Scalar(Tensor self, Tensor mask, Scalar value) -> Tensor",
                                 "masked_fill, in place."};
inline constinit Op masked_fill_tensor_{"aten::masked_fill_.Tensor(Tensor self, Tensor mask, Tensor value) -> Tensor",
                                        "masked_fill with a 0-d value, in place."};
inline constinit Op masked_scatter{"aten::masked_scatter(Tensor self, Tensor mask, Tensor source) -> Tensor",
                                   "A copy with the elements of source, in order, where mask is true."};
inline constinit Op masked_scatter_{"aten::masked_scatter_(Tensor self, Tensor mask, Tensor source) -> Tensor",
                                    "masked_scatter, in place."};
inline constinit Op masked_select{"aten::masked_select(Tensor self, Tensor mask) -> Tensor",
                                  "A vector of the elements where mask is true. Its length depends on the data."};
inline constinit Op nonzero{"aten::nonzero(Tensor self) -> Tensor",
                            "The index of each nonzero element, a row each. The count depends on the data."};
inline constinit Op where_true{"aten::where(Tensor condition) -> Tensor[]",
                               "nonzero, as a vector of positions for each dimension."};
inline constinit Op bincount{
    "aten::bincount(Tensor self, Tensor? weights=None, int minlength=0) -> Tensor",
    "How often each of 0, 1, ... occurs, or the sum of its weights. The length depends on the data."};
inline constinit Op repeat_interleave{
    "aten::repeat_interleave.self_int(Tensor self, int repeats, int? dim=None, *, int? output_size=None) -> Tensor",
    "Each entry along dim, or of the flattened tensor, repeats times in a row."};
inline constinit Op repeat_interleave_tensor{
    "aten::repeat_interleave.self_Tensor(Tensor self, Tensor repeats, int? dim=None, *, int? output_size=None) -> "
    "Tensor",
    "Each entry as often as repeats says. Without output_size, the shape depends on the data."};
}  // namespace op

struct RepeatOptions {
  std::optional<int64_t> output_size = {};
};

inline Tensor index_select(const Tensor& self, int64_t dim, const Tensor& index) {
  return dispatch(op::index_select, self, dim, index);
}
inline Tensor take(const Tensor& self, const Tensor& index) { return dispatch(op::take, self, index); }
inline Tensor take_along_dim(const Tensor& self, const Tensor& indices, std::optional<int64_t> dim = {}) {
  return dispatch(op::take_along_dim, self, indices, dim);
}
inline Tensor index(const Tensor& self, const TensorList& indices) { return dispatch(op::index, self, indices); }
inline Tensor index_put(const Tensor& self, const TensorList& indices, const Tensor& values, bool accumulate = false) {
  return dispatch(op::index_put, self, indices, values, accumulate);
}
inline Tensor index_put_(const Tensor& self, const TensorList& indices, const Tensor& values, bool accumulate = false) {
  return dispatch(op::index_put_, self, indices, values, accumulate);
}
inline Tensor scatter(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& src) {
  return dispatch(op::scatter, self, dim, index, src);
}
inline Tensor scatter(const Tensor& self, int64_t dim, const Tensor& index, const Scalar& value) {
  return dispatch(op::scatter_value, self, dim, index, value);
}
inline Tensor scatter_(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& src) {
  return dispatch(op::scatter_, self, dim, index, src);
}
inline Tensor scatter_(const Tensor& self, int64_t dim, const Tensor& index, const Scalar& value) {
  return dispatch(op::scatter_value_, self, dim, index, value);
}
inline Tensor scatter_add(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& src) {
  return dispatch(op::scatter_add, self, dim, index, src);
}
inline Tensor scatter_add_(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& src) {
  return dispatch(op::scatter_add_, self, dim, index, src);
}
inline Tensor index_add(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& source,
                        const AlphaOptions& options = {}) {
  return dispatch(op::index_add, self, dim, index, source, options.alpha);
}
inline Tensor index_add_(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& source,
                         const AlphaOptions& options = {}) {
  return dispatch(op::index_add_, self, dim, index, source, options.alpha);
}
inline Tensor index_copy(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& source) {
  return dispatch(op::index_copy, self, dim, index, source);
}
inline Tensor index_copy_(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& source) {
  return dispatch(op::index_copy_, self, dim, index, source);
}
inline Tensor index_fill(const Tensor& self, int64_t dim, const Tensor& index, const Scalar& value) {
  return dispatch(op::index_fill, self, dim, index, value);
}
inline Tensor index_fill(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& value) {
  return dispatch(op::index_fill_tensor, self, dim, index, value);
}
inline Tensor index_fill_(const Tensor& self, int64_t dim, const Tensor& index, const Scalar& value) {
  return dispatch(op::index_fill_, self, dim, index, value);
}
inline Tensor index_fill_(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& value) {
  return dispatch(op::index_fill_tensor_, self, dim, index, value);
}
inline Tensor masked_fill(const Tensor& self, const Tensor& mask, const Scalar& value) {
  return dispatch(op::masked_fill, self, mask, value);
}
inline Tensor masked_fill(const Tensor& self, const Tensor& mask, const Tensor& value) {
  return dispatch(op::masked_fill_tensor, self, mask, value);
}
inline Tensor masked_fill_(const Tensor& self, const Tensor& mask, const Scalar& value) {
  return dispatch(op::masked_fill_, self, mask, value);
}
inline Tensor masked_fill_(const Tensor& self, const Tensor& mask, const Tensor& value) {
  return dispatch(op::masked_fill_tensor_, self, mask, value);
}
inline Tensor masked_scatter(const Tensor& self, const Tensor& mask, const Tensor& source) {
  return dispatch(op::masked_scatter, self, mask, source);
}
inline Tensor masked_scatter_(const Tensor& self, const Tensor& mask, const Tensor& source) {
  return dispatch(op::masked_scatter_, self, mask, source);
}
inline Tensor masked_select(const Tensor& self, const Tensor& mask) { return dispatch(op::masked_select, self, mask); }
inline Tensor nonzero(const Tensor& self) { return dispatch(op::nonzero, self); }
inline TensorList where(const Tensor& condition) { return dispatch<TensorList>(op::where_true, condition); }
inline Tensor bincount(const Tensor& self, const std::optional<Tensor>& weights = {}, int64_t minlength = 0) {
  return dispatch(op::bincount, self, weights, minlength);
}
inline Tensor repeat_interleave(const Tensor& self, int64_t repeats, std::optional<int64_t> dim = {},
                                const RepeatOptions& options = {}) {
  return dispatch(op::repeat_interleave, self, repeats, dim, options.output_size);
}
inline Tensor repeat_interleave(const Tensor& self, const Tensor& repeats, std::optional<int64_t> dim = {},
                                const RepeatOptions& options = {}) {
  return dispatch(op::repeat_interleave_tensor, self, repeats, dim, options.output_size);
}
inline Tensor gather(const Tensor& self, int64_t dim, const Tensor& index) {
  return dispatch(op::gather, self, dim, index, false);
}
inline Tensor embedding(const Tensor& weight, const Tensor& indices) {
  return dispatch(op::embedding, weight, indices, -1, false, false);
}

}  // namespace argand
