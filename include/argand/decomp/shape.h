#pragma once

#include <algorithm>

#include "argand/decomp/helpers.h"
#include "argand/ops/shape.h"

namespace argand::detail {

/// The shape with the dimensions from `start` to `end`, inclusive, merged.
inline Dims flattened_shape(const Tensor& self, int64_t start, int64_t end) {
  const int64_t first = wrap_dim(start, self.dim());
  const int64_t last = wrap_dim(end, self.dim()) + 1;
  ARGAND_CHECK(first < last, ValueError, "the first dimension, {}, must not come after the last, {}", start, end);
  if (self.dim() == 0) return {1};
  return spliced(self.shape(), first, last, checked_numel(self.shape().slice(first, last)));
}

inline Tensor movedim_decomp(const Tensor& self, const Dims& source, const Dims& destination) {
  ARGAND_CHECK(source.size() == destination.size(), ValueError, "source {} and destination {} must be equally long",
               source, destination);
  const Dims from = wrap_dims(source, self.dim());
  const Dims to = wrap_dims(destination, self.dim());
  if (self.dim() == 0) return alias(self);
  const Dims sources = concat(from, other_dims(from, self.dim()));
  const Dims places = concat(to, other_dims(to, self.dim()));
  Dims order = sources;
  for (int64_t i = 0; i < order.size(); ++i) order[places[i]] = sources[i];
  return permute(self, order);
}

/// `count` consecutive pieces along `dim`, of which piece `i` has `length_of(i)` entries, or what is left.
template <class Length>
TensorList consecutive_pieces(const Tensor& self, int64_t dim, int64_t count, Length length_of) {
  constexpr int64_t most = int64_t{1} << 24;  // Handles to that many take gigabytes.
  ARGAND_CHECK(count <= most, ValueError, "{} pieces are over the limit of {}; unfold gives them as one tensor", count,
               most);
  TensorList pieces;
  for (int64_t i = 0, start = 0; i < count; ++i) {
    const int64_t length = std::min<int64_t>(length_of(i), self.size(dim) - start);
    pieces.push_back(narrow(self, dim, start, length));
    start += length;
  }
  return pieces;
}

inline TensorList meshgrid_decomp(const TensorList& tensors, const std::string& indexing) {
  ARGAND_CHECK(indexing == "ij" || indexing == "xy", ValueError, "indexing is '{}', but must be 'ij' or 'xy'",
               indexing);
  ARGAND_CHECK(!tensors.empty(), ValueError, "got no tensors, but needs at least one");
  TensorList axes;
  for (const Tensor& tensor : tensors) {
    ARGAND_CHECK(tensor.dim() <= 1 && tensor.dtype() == tensors[0].dtype(), ShapeError,
                 "got {}, but each tensor must be a vector of the first one's dtype", describe(tensor));
    const int64_t place = std::ssize(axes);
    const int64_t dim = indexing == "xy" && tensors.size() > 1 && place < 2 ? 1 - place : place;
    axes.push_back(view(tensor, with_entry(Dims::filled(std::ssize(tensors), 1), dim, tensor.numel())));
  }
  return broadcast_tensors(axes);
}

inline void add_split_decompositions(const Decomposer& decompose) {
  decompose(op::split, [](const Tensor& self, int64_t split_size, int64_t dim) {
    const int64_t size = self.size(dim);
    ARGAND_CHECK(split_size > 0 || (split_size == 0 && size == 0), ValueError, "split_size is {}, but must be positive",
                 split_size);
    return consecutive_pieces(self, dim, size > 0 ? ceil_div(size, split_size) : 1,
                              [=](int64_t) { return split_size; });
  });
  decompose(op::split_with_sizes, [](const Tensor& self, const Dims& sizes, int64_t dim) {
    int64_t total = 0;
    for (const int64_t size : sizes) total = checked_add(total, size);
    ARGAND_CHECK(total == self.size(dim) && std::ranges::all_of(sizes, [](int64_t size) { return size >= 0; }),
                 ShapeError, "sizes {} must be 0 or more and add up to {}, the size of dimension {}", sizes,
                 self.size(dim), dim);
    return consecutive_pieces(self, dim, sizes.size(), [&](int64_t i) { return sizes[i]; });
  });
  decompose(op::chunk, [](const Tensor& self, int64_t chunks, int64_t dim) {
    ARGAND_CHECK(chunks > 0, ValueError, "chunks is {}, but must be positive", chunks);
    const int64_t size = self.size(dim);
    return size > 0 ? split(self, ceil_div(size, chunks), dim) : tensor_split(self, chunks, dim);
  });
  decompose(op::tensor_split, [](const Tensor& self, int64_t sections, int64_t dim) {
    ARGAND_CHECK(sections > 0, ValueError, "sections is {}, but must be positive", sections);
    const int64_t size = self.size(dim);
    return consecutive_pieces(self, dim, sections,
                              [=](int64_t i) { return size / sections + int64_t{i < size % sections}; });
  });
  decompose(op::tensor_split_at, [](const Tensor& self, const Dims& indices, int64_t dim) {
    TensorList pieces;
    int64_t start = 0;
    for (const int64_t end : concat(indices, self.size(dim)))
      pieces.push_back(slice(self, dim, std::exchange(start, end), end));
    return pieces;
  });
  decompose(op::unbind, [](const Tensor& self, int64_t dim) {
    TensorList pieces = consecutive_pieces(self, dim, self.size(dim), [](int64_t) { return 1; });
    for (Tensor& piece : pieces) piece = squeeze(piece, dim);
    return pieces;
  });
}

inline void add_shape_decompositions(const Decomposer& decompose) {
  decompose(op::detach, alias);
  decompose(op::flatten, [](const Tensor& self, int64_t start, int64_t end) {
    return reshape(self, flattened_shape(self, start, end));
  });
  decompose(op::unflatten, [](const Tensor& self, int64_t given_dim, const Dims& sizes) {
    ARGAND_CHECK(!sizes.empty(), ShapeError, "sizes is empty, but needs at least one entry");
    const int64_t dim = wrap_dim(given_dim, self.dim());
    return view(self, spliced(self.shape(), dim, dim + 1, infer_shape(sizes, self.size(dim))));
  });
  decompose(op::unsqueeze_, [](const Tensor& self, int64_t dim) {
    rebind(self, unsqueeze(self, dim));
    return self;
  });
  decompose(op::t, [](const Tensor& self) {
    ARGAND_CHECK(self.dim() <= 2, ShapeError, "got shape {}, but needs at most 2 dimensions; mT takes a batch",
                 self.shape());
    return transpose(self, 0, -1);
  });
  decompose(op::mH, [](const Tensor& self) { return conj(mT(self)); });
  decompose(op::movedim, [](const Tensor& self, int64_t from, int64_t to) { return movedim_decomp(self, from, to); });
  decompose(op::movedim_list, movedim_decomp);
  decompose(op::broadcast_to, expand);
  decompose(op::broadcast_tensors, [](TensorList tensors) {
    Dims shape;
    for (const Tensor& tensor : tensors) shape = broadcast_shapes(shape, tensor.shape());
    for (Tensor& tensor : tensors) tensor = expand(tensor, shape);
    return tensors;
  });
  decompose(op::meshgrid, meshgrid_decomp);
  add_split_decompositions(decompose);
}

}  // namespace argand::detail
