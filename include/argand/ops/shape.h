#pragma once

// Views that regroup, move or cut up dimensions.

#include <array>

#include "argand/dispatch/op.h"

namespace argand {

namespace ARGAND_PER_MODULE op {
inline constinit Op detach{"aten::detach(Tensor(a) self) -> Tensor(a)",
                           "A new handle on the same elements, through which no gradient passes."};
inline constinit Op flatten{"aten::flatten.using_ints(Tensor(a) self, int start_dim=0, int end_dim=-1) -> Tensor(a)",
                            "Merges the dimensions from start_dim to end_dim; a view if the strides allow."};
inline constinit Op unflatten{"aten::unflatten.int(Tensor(a) self, int dim, int[] sizes) -> Tensor(a)",
                              "Splits dim into sizes, one of which may be -1."};
inline constinit Op unsqueeze_{"aten::unsqueeze_(Tensor self, int dim) -> Tensor",
                               "Inserts a dimension of size 1 into this very handle and its copies."};
inline constinit Op t{"aten::t(Tensor(a) self) -> Tensor(a)", "The transpose of a matrix; a vector stays as it is."};
inline constinit Op mH{"aten::mH(Tensor self) -> Tensor",
                       "The conjugate transpose of the last two dimensions, as a new tensor."};
inline constinit Op movedim{"aten::movedim.int(Tensor(a) self, int source, int destination) -> Tensor(a)",
                            "Moves one dimension; the others keep their order."};
inline constinit Op movedim_list{"aten::movedim.intlist(Tensor(a) self, int[] source, int[] destination) -> Tensor(a)",
                                 "Moves several dimensions; the others keep their order."};
inline constinit Op broadcast_to{"aten::broadcast_to(Tensor(a) self, int[] size) -> Tensor(a)",
                                 "NumPy's name for expand."};
inline constinit Op broadcast_tensors{"aten::broadcast_tensors(Tensor(a)[] tensors) -> Tensor(a)[]",
                                      "Each tensor, expanded to the shape that they broadcast to."};
inline constinit Op meshgrid{
    "aten::meshgrid.indexing(Tensor(a)[] tensors, *, str indexing) -> Tensor(a)[]",
    "Each vector, expanded along the others. indexing is \"ij\", or \"xy\" to swap the first two dimensions."};
inline constinit Op split{"aten::split.Tensor(Tensor(a) self, int split_size, int dim=0) -> Tensor(a)[]",
                          "Pieces of split_size along dim; the last may be shorter."};
inline constinit Op split_with_sizes{
    "aten::split_with_sizes(Tensor(a) self, int[] split_sizes, int dim=0) -> Tensor(a)[]",
    "Pieces of the given sizes along dim."};
inline constinit Op chunk{"aten::chunk(Tensor(a) self, int chunks, int dim=0) -> Tensor(a)[]",
                          "At most chunks pieces along dim, all but the last of one size."};
inline constinit Op tensor_split{"aten::tensor_split.sections(Tensor(a) self, int sections, int dim=0) -> Tensor(a)[]",
                                 "Exactly sections pieces along dim, whose sizes differ by at most 1."};
inline constinit Op tensor_split_at{
    "aten::tensor_split.indices(Tensor(a) self, int[] indices, int dim=0) -> Tensor(a)[]",
    "The pieces between indices along dim."};
inline constinit Op unbind{"aten::unbind.int(Tensor(a) self, int dim=0) -> Tensor(a)[]",
                           "Every entry along dim, without that dimension."};
}  // namespace op

struct MeshgridOptions {
  std::string indexing = "ij";
};

inline Tensor detach(const Tensor& self) { return dispatch(op::detach, self); }
inline Tensor flatten(const Tensor& self, int64_t start_dim = 0, int64_t end_dim = -1) {
  return dispatch(op::flatten, self, start_dim, end_dim);
}
inline Tensor unflatten(const Tensor& self, int64_t dim, const Dims& sizes) {
  return dispatch(op::unflatten, self, dim, sizes);
}
inline Tensor unsqueeze_(const Tensor& self, int64_t dim) { return dispatch(op::unsqueeze_, self, dim); }
inline Tensor t(const Tensor& self) { return dispatch(op::t, self); }
inline Tensor mH(const Tensor& self) { return dispatch(op::mH, self); }
template <std::integral I>
Tensor movedim(const Tensor& self, I source, int64_t destination) {
  return dispatch(op::movedim, self, static_cast<int64_t>(source), destination);
}
inline Tensor movedim(const Tensor& self, const Dims& source, const Dims& destination) {
  return dispatch(op::movedim_list, self, source, destination);
}
inline Tensor broadcast_to(const Tensor& self, const Dims& size) { return dispatch(op::broadcast_to, self, size); }
inline TensorList broadcast_tensors(const TensorList& tensors) {
  return dispatch<TensorList>(op::broadcast_tensors, tensors);
}
inline TensorList meshgrid(const TensorList& tensors, const MeshgridOptions& options = {}) {
  return dispatch<TensorList>(op::meshgrid, tensors, options.indexing);
}
/// For a structured binding: `auto [x, y] = meshgrid(a, b)`.
template <std::derived_from<Tensor> A, std::derived_from<Tensor> B>
std::array<Tensor, 2> meshgrid(const A& first, const B& second, const MeshgridOptions& options = {}) {
  const TensorList grids = meshgrid(TensorList{first, second}, options);
  return {grids[0], grids[1]};
}
template <std::derived_from<Tensor> A, std::derived_from<Tensor> B, std::derived_from<Tensor> C>
std::array<Tensor, 3> meshgrid(const A& first, const B& second, const C& third, const MeshgridOptions& options = {}) {
  const TensorList grids = meshgrid(TensorList{first, second, third}, options);
  return {grids[0], grids[1], grids[2]};
}
template <std::integral I>
TensorList split(const Tensor& self, I split_size, int64_t dim = 0) {
  return dispatch<TensorList>(op::split, self, static_cast<int64_t>(split_size), dim);
}
inline TensorList split_with_sizes(const Tensor& self, const Dims& split_sizes, int64_t dim = 0) {
  return dispatch<TensorList>(op::split_with_sizes, self, split_sizes, dim);
}
inline TensorList split(const Tensor& self, const Dims& split_sizes, int64_t dim = 0) {
  return dispatch<TensorList>(op::split_with_sizes, self, split_sizes, dim);
}
inline TensorList chunk(const Tensor& self, int64_t chunks, int64_t dim = 0) {
  return dispatch<TensorList>(op::chunk, self, chunks, dim);
}
template <std::integral I>
TensorList tensor_split(const Tensor& self, I sections, int64_t dim = 0) {
  return dispatch<TensorList>(op::tensor_split, self, static_cast<int64_t>(sections), dim);
}
inline TensorList tensor_split(const Tensor& self, const Dims& indices, int64_t dim = 0) {
  return dispatch<TensorList>(op::tensor_split_at, self, indices, dim);
}
inline TensorList unbind(const Tensor& self, int64_t dim = 0) { return dispatch<TensorList>(op::unbind, self, dim); }

}  // namespace argand
