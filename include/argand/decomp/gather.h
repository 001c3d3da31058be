#pragma once

// Ops that read or write by position along one dimension. A write touches only the elements that it names; its
// functional form is the same write to a copy.

#include "argand/decomp/helpers.h"
#include "argand/decomp/repeats.h"
#include "argand/ops/indexing.h"
#include "argand/ops/pointwise.h"
#include "argand/ops/shape.h"
#include "argand/prims/indexing.h"

namespace argand::detail {

/// `index` as int64. PyTorch takes uint8 for a mask and NumPy for positions, so it is refused.
inline Tensor as_positions(const Tensor& index) {
  ARGAND_CHECK(
      (is_integer(index.dtype()) && index.dtype() != DType::uint8) || (index.numel() == 0 && !index.is_complex()),
      TypeError, "got an index of {}, but positions must be signed integers; convert it with to(DType::int64)",
      index.dtype());
  return index.to(DType::int64);
}

inline Tensor as_position_vector(const Tensor& index) {
  ARGAND_CHECK(index.dim() <= 1, ShapeError, "index has shape {}, but must be a vector", index.shape());
  return with_a_dim(as_positions(index));
}

/// `source` in the dtype of `self`.
inline Tensor storable_in(const Tensor& self, const Tensor& source) {
  ARGAND_CHECK(can_cast(source.dtype(), self.dtype()), TypeError,
               "self of dtype {} cannot hold values of {}; convert one of them with to()", self.dtype(),
               source.dtype());
  return read_as(source, self.dtype());
}

/// The row-major positions of the elements that are not zero.
inline Tensor flat_nonzero(const Tensor& self) {
  if (!is_inflated(self)) return prims::nonzero(flatten(self.to(DType::bool_)));
  TensorList found;
  for (int64_t done = 0; const TensorList& piece : pieces_of({self}))
    found.push_back(flat_nonzero(piece[0]) + std::exchange(done, done + piece[0].numel()));
  return cat(found);
}

inline Tensor as_fill_value(const Tensor& self, const Tensor& value) {
  ARGAND_CHECK(value.dim() == 0, ShapeError, "value has shape {}, but must be 0-d", value.shape());
  return value.is_complex() ? storable_in(self, value) : value.to(self.dtype());
}

/// A vector of positions along `dim`, repeated across the other dimensions of `self`.
inline Tensor spread_over(const Tensor& self, int64_t dim, const Tensor& positions) {
  return expand(along_dim(positions, dim, self.dim()),
                with_entry(self.shape(), wrap_dim(dim, self.dim()), positions.numel()));
}

/// The corner of `tensor` that is as large as `index` in each dimension but `whole`.
inline Tensor corner_for(const Tensor& tensor, const Tensor& index, int64_t whole, const char* name) {
  Tensor corner = with_a_dim(tensor);
  ARGAND_CHECK(corner.dim() == index.dim(), ShapeError, "index is {} and {} is {}, but they must have one rank",
               index.shape(), name, tensor.shape());
  for (int64_t dim = 0; dim < index.dim(); ++dim) {
    if (dim == whole || index.size(dim) == corner.size(dim)) continue;
    ARGAND_CHECK(index.size(dim) < corner.size(dim), ShapeError,
                 "index {} is larger than {} {} in dimension {}, but must fit in it", index.shape(), name,
                 tensor.shape(), dim);
    corner = narrow(corner, dim, 0, index.size(dim));
  }
  return corner;
}

/// `prims::scatter_`, but a half-precision sum is rounded only once.
inline void scatter_into(const Tensor& target, int64_t dim, const Tensor& index, const Tensor& src, bool accumulate) {
  if (!accumulate || compute_dtype(target.dtype()) == target.dtype()) {
    prims::scatter_(target, dim, index, src, accumulate);
  } else {
    const Tensor totals = prims::scatter_(in_compute_dtype(target), dim, index, in_compute_dtype(src), true);
    prims::scatter_(target, dim, index, prims::gather(totals, dim, index).to(target.dtype()), false);
  }
}

inline Tensor gather_decomp(const Tensor& self, int64_t given_dim, const Tensor& index, bool /*sparse_grad*/) {
  const int64_t dim = wrap_dim(given_dim, self.dim());
  const Tensor positions = with_a_dim(as_positions(index));
  if (index.numel() == 0) return empty(index.shape(), self.dtype());
  return view(prims::gather(corner_for(self, positions, dim, "self"), dim, positions), index.shape());
}

inline Tensor index_select_decomp(const Tensor& self, int64_t dim, const Tensor& index) {
  ARGAND_CHECK(self.dim() > 0 || index.numel() == 1, ShapeError, "a 0-d tensor takes one position, but got {}",
               index.numel());
  const Tensor lines = with_a_dim(self);
  const Tensor result = prims::gather(lines, dim, spread_over(lines, dim, as_position_vector(index)));
  return self.dim() > 0 ? result : squeeze(result);
}

inline Tensor take_decomp(const Tensor& self, const Tensor& index) {
  Tensor positions = prims::wrap_index(as_positions(index), self.numel());
  if (!is_inflated(self)) return view(index_select(flatten(self), 0, flatten(positions)), index.shape());
  TensorList by_dim(static_cast<std::size_t>(self.dim()));
  for (int64_t dim = self.dim() - 1; dim >= 0; --dim) {
    by_dim[static_cast<std::size_t>(dim)] = remainder(positions, self.size(dim));
    positions = floor_divide(positions, self.size(dim));
  }
  return dispatch(op::index, self, by_dim);
}

inline Tensor take_along_dim_decomp(const Tensor& self, const Tensor& indices, std::optional<int64_t> given_dim) {
  if (!given_dim) return take(self, flatten(indices));
  ARGAND_CHECK(self.dim() == indices.dim(), ShapeError, "self is {} and indices {}, but they must have one rank",
               self.shape(), indices.shape());
  const int64_t dim = wrap_dim(*given_dim, self.dim());
  if (self.dim() == 0) return take(self, indices);
  const Dims shape = broadcast_shapes(with_entry(self.shape(), dim, 1), indices.shape());
  return prims::gather(expand(self, with_entry(shape, dim, self.size(dim))), dim,
                       expand(prims::wrap_index(as_positions(indices), self.size(dim)), shape));
}

template <bool accumulate>
Tensor scatter_decomp(const Tensor& self, int64_t given_dim, const Tensor& index, const Tensor& src) {
  check_writable(self);
  const int64_t dim = wrap_dim(given_dim, self.dim());
  const Tensor positions = with_a_dim(as_positions(index));
  if (index.numel() == 0) return self;
  const Tensor target = corner_for(self, positions, dim, "self");
  scatter_into(target, dim, positions, storable_in(self, corner_for(src, positions, -1, "src")), accumulate);
  return self;
}

template <bool accumulate>
Tensor index_copy_add_decomp(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& source) {
  const Tensor lines = with_a_dim(self);
  const Tensor positions = spread_over(lines, dim, as_position_vector(index));
  ARGAND_CHECK(with_a_dim(source).shape() == positions.shape(), ShapeError,
               "source has shape {}, but {} positions in dimension {} of {} need {}", source.shape(), index.numel(),
               dim, self.shape(), positions.shape());
  scatter_into(lines, dim, positions, storable_in(self, with_a_dim(source)), accumulate);
  return self;
}

inline Tensor index_fill_decomp(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& value) {
  const Tensor lines = with_a_dim(self);
  const Tensor positions = spread_over(lines, dim, prims::wrap_index(as_position_vector(index), lines.size(dim)));
  prims::scatter_(lines, dim, positions, expand(as_fill_value(self, value), positions.shape()), false);
  return self;
}

/// Gives `functional` the body of `in_place`, run on a copy of the first argument.
inline void decompose_as_write(const Decomposer& decompose, const Op& functional, const Op& in_place,
                               const Function& write) {
  decompose(in_place, write);
  decompose(functional, [&in_place](const Call& call) {
    std::vector<Value> args(call.args.begin(), call.args.end());
    args[0] = clone(args[0].to<Tensor>());
    return in_place.entry().call(args);
  });
}

inline void add_gather_decompositions(const Decomposer& decompose) {
  decompose(op::gather, gather_decomp);
  decompose(op::index_select, index_select_decomp);
  decompose(op::take_along_dim, take_along_dim_decomp);
  decompose(op::take, take_decomp);
  decompose(op::embedding, [](const Tensor& weight, const Tensor& indices, int64_t /*padding_idx*/,
                              bool /*scale_grad_by_freq*/, bool /*sparse*/) {
    ARGAND_CHECK(weight.dim() == 2, ShapeError, "weight has shape {}, but must be a matrix", weight.shape());
    return view(index_select(weight, 0, flatten(indices)), concat(indices.shape(), weight.size(1)));
  });
  decompose_as_write(decompose, op::scatter, op::scatter_, scatter_decomp<false>);
  decompose_as_write(decompose, op::scatter_add, op::scatter_add_, scatter_decomp<true>);
  decompose_as_write(decompose, op::scatter_value, op::scatter_value_,
                     [](const Tensor& self, int64_t dim, const Tensor& index, const Scalar& value) {
                       return scatter_(self, dim, index, expand(scalar_tensor(value, self.dtype()), index.shape()));
                     });
  decompose_as_write(decompose, op::index_copy, op::index_copy_, index_copy_add_decomp<false>);
  decompose_as_write(
      decompose, op::index_add, op::index_add_,
      [](const Tensor& self, int64_t dim, const Tensor& index, const Tensor& source, const Scalar& alpha) {
        const Tensor factor = scalar_tensor(alpha, self.dtype());
        return index_copy_add_decomp<true>(self, dim, index, alpha == 1 ? source : storable_in(self, source) * factor);
      });
  decompose_as_write(decompose, op::index_fill_tensor, op::index_fill_tensor_, index_fill_decomp);
  decompose_as_write(decompose, op::index_fill, op::index_fill_,
                     [](const Tensor& self, int64_t dim, const Tensor& index, const Scalar& value) {
                       return index_fill_decomp(self, dim, index, scalar_tensor(value, self.dtype()));
                     });
}

}  // namespace argand::detail
