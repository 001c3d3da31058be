#pragma once

#include <cmath>

#include "argand/decomp/helpers.h"
#include "argand/decomp/repeats.h"
#include "argand/ops/pointwise.h"
#include "argand/ops/reduction.h"
#include "argand/ops/shape.h"
#include "argand/prims/meta/reduction.h"

namespace argand::detail {

/// The dimensions that an aten:: reduction runs over, ascending: all of them for none or an empty list.
inline Dims dims_or_all(const Tensor& self, const OptionalDims& dim) {
  return reduced_dims(self, dim && dim->empty() ? OptionalDims() : dim);
}

/// Puts the reduced dimensions back, with size 1, if `keepdim`.
inline Tensor restore_dims(Tensor reduced, const Dims& ascending, bool keepdim) {
  for (const int64_t dim : keepdim ? ascending : Dims()) reduced = unsqueeze(reduced, dim);
  return reduced;
}

inline Tensor without_dims(const Tensor& kept, const Dims& dims, bool keepdim) {
  return keepdim ? kept : squeeze(kept, dims);
}

/// The dtype of a sum or a product: integers and bool widen to int64.
inline DType total_dtype(const Tensor& self, std::optional<DType> given) {
  ARGAND_CHECK(!self.is_complex() || !given || is_complex(*given), TypeError,
               "dtype {} would drop the imaginary parts; ask for a complex dtype, or pass real(z)", *given);
  return given.value_or(is_inexact(self.dtype()) ? self.dtype() : DType::int64);
}

inline Tensor sum_meta(const Tensor& self, const OptionalDims& dim, bool keepdim, std::optional<DType> dtype) {
  const Dims dims = dims_or_all(self, dim);
  Dims shape = pick(self.shape(), other_dims(dims, self.dim()));
  for (const int64_t kept : keepdim ? dims : Dims()) shape.insert(kept, 1);
  return meta_tensor(shape, total_dtype(self, dtype));
}

inline int64_t count_over(const Tensor& self, const Dims& dims) { return checked_numel(pick(self.shape(), dims)); }

/// The shape of a reduction that keeps its dimensions.
inline Dims kept_shape(const Tensor& self, const Dims& dims) {
  Dims shape = self.shape();
  for (const int64_t dim : dims) shape[dim] = 1;
  return shape;
}

inline Tensor nan_to_zero(const Tensor& self) {
  return is_floating_point(self.dtype()) ? nan_to_num(self, 0, INFINITY, -INFINITY) : where(self == self, self, false);
}

inline constinit Op sum_of_numbers{"argand::_sum_of_numbers(Tensor self, int[] dims) -> Tensor",
                                   "The sum of real floating-point elements that are not NaN. The dims are kept."};

inline Tensor nansum_decomp(const Tensor& self, const OptionalDims& dim, bool keepdim, std::optional<DType> dtype) {
  if (!dtype && is_floating_point(self.dtype()) && self.dtype() == compute_dtype(self.dtype()) && self.numel() > 1 &&
      !is_inflated(self)) {
    const Dims dims = dims_or_all(self, dim);
    return without_dims(dispatch(sum_of_numbers, self, dims), dims, keepdim);
  }
  return sum(nan_to_zero(self), dim, keepdim, dtype);
}

/// The values and indices of a reduction that picks one entry along `dim`, from `indices` with that dimension kept.
inline TensorList entries_at(const Tensor& self, int64_t dim, const Tensor& indices, bool keepdim) {
  const Dims dropped = keepdim && self.dim() > 0 ? Dims() : Dims(dim);
  return {squeeze(prims::gather(with_a_dim(self), dim, indices), dropped), squeeze(indices, dropped)};
}

template <bool largest>
Tensor prims_argmax_argmin_decomp(const Tensor& a, int64_t dim) {
  extreme_position_meta(a, dim);
  const Tensor extreme = largest ? amax(a, dim, true) : amin(a, dim, true);
  return amin(where((a == extreme) | (a != a), along_dim(arange(a.size(dim)), dim, a.dim()), a.size(dim)), dim);
}

/// The position in all of `self`, as the best of its pieces' best.
template <bool largest>
Tensor extreme_position_by_pieces(const Tensor& self) {
  const auto position_in = [](const Tensor& line) { return largest ? argmax(line, 0, true) : argmin(line, 0, true); };
  TensorList values;
  TensorList positions;
  for (int64_t done = 0; const TensorList& piece : pieces_of({self})) {
    const Tensor line = flatten(piece[0]);
    const Tensor position = position_in(line);
    values.push_back(prims::gather(line, 0, position));
    positions.push_back(position + std::exchange(done, done + line.numel()));
  }
  return squeeze(prims::gather(cat(positions), 0, position_in(cat(values))));
}

template <bool largest>
Tensor argmax_argmin_decomp(const Tensor& self, std::optional<int64_t> dim, bool keepdim) {
  if (!dim && is_inflated(self))
    return restore_dims(extreme_position_by_pieces<largest>(self), Dims::range(0, self.dim()), keepdim);
  const Tensor lines = dim ? with_a_dim(self) : flatten(self);
  return restore_dims((largest ? prims::argmax : prims::argmin)(lines, dim.value_or(0)),
                      reduced_dims(self, dim ? OptionalDims(*dim) : OptionalDims()), keepdim);
}

template <bool largest>
TensorList max_min_dim_decomp(const Tensor& self, int64_t dim, bool keepdim) {
  const Tensor lines = with_a_dim(self);
  return entries_at(self, dim, largest ? argmax(lines, dim, true) : argmin(lines, dim, true), keepdim);
}

template <bool every>
Tensor all_any_decomp(const Tensor& self, const OptionalDims& dim, bool keepdim) {
  const Dims dims = reduced_dims(self, dim);
  const DType dtype = self.dtype() == DType::uint8 ? DType::uint8 : DType::bool_;  // As in PyTorch.
  const Tensor truth = read_as(self, DType::bool_);
  // For bool a product is "and" and a sum is "or", and unlike the extremes they take empty input.
  return restore_dims((every ? prims::prod : prims::sum)(truth, dims, {}).to(dtype), dims, keepdim);
}

template <bool every>
void add_truth_decompositions(const Decomposer& decompose, const Op& whole, const Op& one_dim, const Op& many_dims) {
  decompose(whole, [](const Tensor& self) { return all_any_decomp<every>(self, {}, false); });
  decompose(one_dim,
            [](const Tensor& self, int64_t dim, bool keepdim) { return all_any_decomp<every>(self, dim, keepdim); });
  decompose(many_dims, all_any_decomp<every>);
}

inline void add_extreme_decompositions(const Decomposer& decompose) {
  decompose(prims::op::argmax, by_slabs(prims_argmax_argmin_decomp<true>));
  decompose(prims::op::argmin, by_slabs(prims_argmax_argmin_decomp<false>));
  decompose(op::argmax, argmax_argmin_decomp<true>);
  decompose(op::argmin, argmax_argmin_decomp<false>);
  decompose(op::max, [](const Tensor& self) { return amax(self); });
  decompose(op::min, [](const Tensor& self) { return amin(self); });
  decompose(op::max_dim, max_min_dim_decomp<true>);
  decompose(op::min_dim, max_min_dim_decomp<false>);
  add_truth_decompositions<true>(decompose, op::all, op::all_dim, op::all_dims);
  add_truth_decompositions<false>(decompose, op::any, op::any_dim, op::any_dims);
}

inline void add_reduction_decompositions(const Decomposer& decompose) {
  add_extreme_decompositions(decompose);
  decompose.core(op::sum,
                 [](const Tensor& self, std::optional<DType> dtype) { return sum_meta(self, {}, false, dtype); });
  decompose.core(op::sum_dims, sum_meta);
  decompose(op::sum, [](const Tensor& self, std::optional<DType> dtype) {
    return prims::sum(self, std::nullopt, {total_dtype(self, dtype)});
  });
  decompose(op::sum_dims, [](const Tensor& self, const OptionalDims& dim, bool keepdim, std::optional<DType> dtype) {
    const Dims dims = dims_or_all(self, dim);
    return restore_dims(prims::sum(self, dims, {total_dtype(self, dtype)}), dims, keepdim);
  });
  decompose.private_core(
      sum_of_numbers,
      [](const Tensor& self, const Dims& dims) { return meta_tensor(kept_shape(self, dims), self.dtype()); },
      [](const Tensor& self, const Dims& dims) { return sum(nan_to_zero(self), dims, true); });
  decompose(op::nansum, on_distinct(nansum_decomp));
  decompose(op::trace, [](const Tensor& self) {
    ARGAND_CHECK(self.dim() == 2, ShapeError, "got shape {}, but needs a matrix; for a batch, sum its diagonal",
                 self.shape());
    return sum(diagonal(self));
  });
  decompose(op::count_nonzero, [](const Tensor& self, std::optional<int64_t> dim) {
    return count_nonzero(self, dim ? Dims(*dim) : Dims());
  });
  decompose(op::count_nonzero_dims,
            [](const Tensor& self, const Dims& dim) { return sum(read_as(self, DType::bool_), dim); });
  decompose(op::amax, [](const Tensor& self, const Dims& dim, bool keepdim) {
    const Dims dims = dims_or_all(self, dim);
    return restore_dims(prims::amax(self, dims), dims, keepdim);
  });
  decompose(op::amin, [](const Tensor& self, const Dims& dim, bool keepdim) {
    const Dims dims = dims_or_all(self, dim);
    return restore_dims(prims::amin(self, dims), dims, keepdim);
  });
}

}  // namespace argand::detail
