#pragma once

// Each of these allocates its result once and copies blocks into views of it.

#include <algorithm>

#include "argand/decomp/helpers.h"
#include "argand/ops/arrange.h"
#include "argand/ops/shape.h"

namespace argand::detail {

/// Views with leading ones added, up to `rank`.
inline TensorList with_least_rank(TensorList tensors, int64_t rank) {
  for (Tensor& tensor : tensors) {
    while (tensor.dim() < rank) tensor = unsqueeze(tensor, 0);
  }
  return tensors;
}

inline Tensor cat_decomp(TensorList tensors, int64_t given_dim) {
  const DType dtype = joint_dtype(tensors);
  // As in PyTorch, an empty vector joins anything, so that a loop can start from one.
  std::erase_if(tensors, [](const Tensor& tensor) { return tensor.shape() == Dims{0}; });
  if (tensors.empty()) return empty({0}, dtype);
  const Tensor& first = tensors[0];
  ARGAND_CHECK(first.dim() > 0, ShapeError, "0-d tensors have no dimension to join along; use stack");
  const int64_t dim = wrap_dim(given_dim, first.dim());
  int64_t total = 0;
  for (const Tensor& tensor : tensors) {
    ARGAND_CHECK(tensor.dim() == first.dim() && with_entry(tensor.shape(), dim, first.size(dim)) == first.shape(),
                 ShapeError, "got shapes {} and {}, but they may differ only in dimension {}", first.shape(),
                 tensor.shape(), dim);
    total = checked_add(total, tensor.size(dim));
  }
  Tensor result = empty(with_entry(first.shape(), dim, total), dtype);
  int64_t start = 0;
  for (const Tensor& tensor : tensors) {
    const int64_t end = start + tensor.shape()[dim];
    slice(result, dim, start, end) = tensor;
    start = end;
  }
  return result;
}

inline Tensor stack_decomp(const TensorList& tensors, int64_t given_dim) {
  const DType dtype = joint_dtype(tensors);
  Dims shape = tensors[0].shape();
  for (const Tensor& tensor : tensors) {
    ARGAND_CHECK(tensor.shape() == shape, ShapeError, "got shapes {} and {}, but all must be equal", shape,
                 tensor.shape());
  }
  const int64_t dim = wrap_dim(given_dim, shape.size() + 1);
  shape.insert(dim, std::ssize(tensors));
  Tensor result = empty(shape, dtype);
  int64_t at = 0;
  for (const Tensor& tensor : tensors) select(result, dim, at++) = tensor;
  return result;
}

inline Tensor block_diag_decomp(const TensorList& tensors) {
  const TensorList blocks = with_least_rank(tensors, 2);
  Dims shape{0, 0};
  for (const Tensor& block : blocks) {
    ARGAND_CHECK(block.dim() == 2, ShapeError, "a block has shape {}, but may have at most 2 dimensions",
                 block.shape());
    shape = {checked_add(shape[0], block.size(0)), checked_add(shape[1], block.size(1))};
  }
  Tensor result = zeros(shape, joint_dtype(blocks));
  Tensor rest = result;
  for (const Tensor& block : blocks) {
    rest[{Slice(0, block.size(0)), Slice(0, block.size(1))}] = block;
    rest = rest[{Slice(block.size(0), {}), Slice(block.size(1), {})}];
  }
  return result;
}

/// Copies `source` in one block for each choice of head or tail along the first `count` of `dims`.
inline void copy_rolled(const Tensor& out, const Tensor& source, const Dims& dims, const Dims& shifts, int64_t count) {
  if (count == 0) return void(copy_(out, source));
  const int64_t dim = dims[count - 1];
  const int64_t shift = shifts[dim];
  copy_rolled(slice(out, dim, shift), slice(source, dim, 0, -shift), dims, shifts, count - 1);
  copy_rolled(slice(out, dim, 0, shift), slice(source, dim, -shift), dims, shifts, count - 1);
}

inline Tensor roll_decomp(const Tensor& self, const Dims& shifts, const Dims& dims) {
  ARGAND_CHECK(shifts.size() == std::max<int64_t>(dims.size(), 1), ValueError,
               "got shifts {} for dims {}, but needs one for each, or one for no dims", shifts, dims);
  if (dims.empty()) return view(roll_decomp(flatten(self), shifts, 0), self.shape());
  Dims net = Dims::filled(self.dim(), 0);
  for (int64_t i = 0; i < dims.size(); ++i) {
    const int64_t size = std::max<int64_t>(self.size(dims[i]), 1);
    int64_t& shift = net[wrap_dim(dims[i], self.dim())];
    shift = (shift + shifts[i] % size + size) % size;
  }
  Dims moved;
  for (int64_t dim = 0; dim < self.dim(); ++dim) {
    if (net[dim] != 0) moved.push_back(dim);
  }
  Tensor result = self;
  do {  // Each dimension doubles the number of blocks, so one pass takes only a few.
    const int64_t count = std::min(moved.size(), current_tuning().dims_rolled_at_once);
    const Tensor source = std::exchange(result, empty_like(self));
    copy_rolled(result, source, moved, net, count);
    moved = moved.slice(count, moved.size());
  } while (!moved.empty());
  return result;
}

inline Tensor repeat_decomp(const Tensor& self, const Dims& repeats) {
  ARGAND_CHECK(repeats.size() >= self.dim() && std::ranges::all_of(repeats, [](int64_t count) { return count >= 0; }),
               ShapeError, "repeats {} needs a count of 0 or more for each dimension of shape {}", repeats,
               self.shape());
  const Dims sizes = concat(Dims::filled(repeats.size() - self.dim(), 1), self.shape());
  Dims shape;
  Dims copies;  // The result, with each dimension split into which copy and where in it.
  Dims one_copy;
  for (int64_t dim = 0; dim < sizes.size(); ++dim) {
    shape.push_back(checked_mul(repeats[dim], sizes[dim]));
    if (repeats[dim] != 1) {
      copies.push_back(repeats[dim]);
      one_copy.push_back(1);
    }
    if (sizes[dim] != 1) {
      copies.push_back(sizes[dim]);
      one_copy.push_back(sizes[dim]);
    }
  }
  Tensor result = empty(shape, self.dtype());
  if (result.numel() > 0) view(result, copies) = view(self, one_copy);
  return result;
}

template <bool upper>
Tensor tril_triu_decomp(const Tensor& self, int64_t diagonal) {
  ARGAND_CHECK(self.dim() >= 2, ShapeError, "got shape {}, but needs a matrix or a batch of them", self.shape());
  if (self.numel() == 0) return clone(self);
  // The mask is constant along each diagonal, so its rows are windows on one vector.
  const Tensor offsets = arange(1 - self.size(-2), self.size(-1));
  const Tensor windows = unfold(upper ? offsets >= diagonal : offsets <= diagonal, 0, self.size(-1), 1);
  return where(slice(windows, 0, {}, {}, -1), self, false);
}

/// A copy of `self` with `src` in the view that `part_of` takes.
template <class View>
Tensor with_part(const Tensor& self, const Tensor& src, View part_of) {
  Tensor result = clone(self);
  const Tensor part = part_of(result);
  ARGAND_CHECK(src.shape() == part.shape(), ShapeError, "src has shape {}, but the part that it replaces has {}",
               src.shape(), part.shape());
  ARGAND_CHECK(self.is_complex() || !src.is_complex(), TypeError,
               "self of dtype {} cannot hold values of {}; convert one of them with to()", self.dtype(), src.dtype());
  copy_(part, src);
  return result;
}

inline void add_arrange_decompositions(const Decomposer& decompose) {
  decompose(op::cat, cat_decomp);
  decompose(op::stack, stack_decomp);
  decompose(op::hstack, [](const TensorList& tensors) {
    return cat(with_least_rank(tensors, 1), !tensors.empty() && tensors[0].dim() > 1 ? 1 : 0);
  });
  decompose(op::vstack, [](const TensorList& tensors) { return cat(with_least_rank(tensors, 2)); });
  decompose(op::column_stack, [](TensorList tensors) {
    for (Tensor& tensor : tensors) tensor = tensor.dim() < 2 ? reshape(tensor, {tensor.numel(), 1}) : tensor;
    return cat(tensors, 1);
  });
  decompose(op::block_diag, block_diag_decomp);
  decompose(op::flip, [](Tensor self, const Dims& dims) {
    for (const int64_t dim : wrap_dims(dims, self.dim())) {
      if (self.dim() > 0) self = slice(self, dim, {}, {}, -1);
    }
    return clone(self);
  });
  decompose(op::roll, roll_decomp);
  decompose(op::rot90, [](const Tensor& self, int64_t k, const Dims& dims) {
    ARGAND_CHECK(wrap_dims(dims, self.dim()).size() == 2, ValueError, "dims is {}, but must name two dimensions", dims);
    if (k % 2 == 0) return flip(self, k % 4 == 0 ? Dims() : dims);
    return transpose(flip(self, dims[(k & 3) == 1 ? 1 : 0]), dims[0], dims[1]);
  });
  decompose(op::repeat, repeat_decomp);
  decompose(op::tile, [](const Tensor& self, const Dims& dims) {
    return repeat(self, concat(Dims::filled(std::max<int64_t>(self.dim() - dims.size(), 0), 1), dims));
  });
  decompose(op::diag, [](const Tensor& self, int64_t offset) {
    ARGAND_CHECK(self.dim() == 1 || self.dim() == 2, ShapeError,
                 "got shape {}, but needs a vector or a matrix; diag_embed and diagonal take batches", self.shape());
    return self.dim() == 1 ? diag_embed(self, offset) : clone(diagonal(self, offset));
  });
  decompose(op::diag_embed, [](const Tensor& self, int64_t offset, int64_t dim1, int64_t dim2) {
    const int64_t side = checked_add(self.size(-1), checked_mul(offset, offset < 0 ? -1 : 1));
    const Dims dims = wrap_dims({dim1, dim2}, self.dim() + 1);
    Dims shape = self.shape().slice(0, self.dim() - 1);
    for (const int64_t dim : {std::min(dims[0], dims[1]), std::max(dims[0], dims[1])}) shape.insert(dim, side);
    Tensor result = zeros(shape, self.dtype());
    diagonal(result, offset, dim1, dim2) = self;
    return result;
  });
  decompose(op::tril, tril_triu_decomp<false>);
  decompose(op::triu, tril_triu_decomp<true>);
  decompose(op::slice_scatter, [](const Tensor& self, const Tensor& src, int64_t dim, std::optional<int64_t> start,
                                  std::optional<int64_t> end, int64_t step) {
    return with_part(self, src, [&](const Tensor& whole) { return slice(whole, dim, start, end, step); });
  });
  decompose(op::select_scatter, [](const Tensor& self, const Tensor& src, int64_t dim, int64_t index) {
    return with_part(self, src, [&](const Tensor& whole) { return select(whole, dim, index); });
  });
  decompose(op::diagonal_scatter,
            [](const Tensor& self, const Tensor& src, int64_t offset, int64_t dim1, int64_t dim2) {
              return with_part(self, src, [&](const Tensor& whole) { return diagonal(whole, offset, dim1, dim2); });
            });
}

}  // namespace argand::detail
