#pragma once

// NumPy's advanced indexing, and the ops whose shape depends on the data.

#include <algorithm>
#include <numeric>

#include "argand/decomp/gather.h"
#include "argand/decomp/repeats.h"
#include "argand/ops/arrange.h"
#include "argand/ops/order.h"
#include "argand/ops/reduction.h"

namespace argand::detail {

/// A list of masks and integer tensors, as positions along one dimension into which all the indexed ones merge.
struct MergedIndex {
  MergedIndex(const Tensor& self, const TensorList& indices) : source(self) {
    Dims indexed;
    int64_t at = 0;
    for (const Tensor& index : indices) {
      const bool is_mask = index.defined() && index.dtype() == DType::bool_;
      if (is_mask && index.dim() == 0) source = unsqueeze(source, at);
      const int64_t end = at + (is_mask ? with_a_dim(index).dim() : 1);
      ARGAND_CHECK(end <= source.dim(), IndexError, "the indices reach {} dimensions, but shape {} has fewer", end,
                   self.shape());
      if (index.defined()) {
        append(index, source.shape().slice(at, end));
        indexed = concat(indexed, Dims::range(at, end));
      }
      at = end;
    }
    if (indexed.empty()) positions = zeros({}, DType::int64);
    // Indexed dimensions that are next to each other keep their place, and otherwise they come first.
    if (!indexed.empty() && indexed.back() - indexed[0] < indexed.size()) {
      dim = indexed[0];
    } else {
      source = permute(source, concat(indexed, other_dims(indexed, source.dim())));
    }
    indexed_count_ = indexed.size();
    const auto around = [&](const Dims& middle) { return spliced(source.shape(), dim, dim + indexed.size(), middle); };
    merged_shape = around(checked_numel(source.shape().slice(dim, dim + indexed.size())));
    result_shape = around(positions.shape());
  }

  /// Whether the indexed dimensions merge without a copy.
  bool has_view() const { return view_strides(source.shape(), source.strides(), merged_shape).has_value(); }

  /// For when they do not: a vector over all the memory that `source` spans, and the places in it that are picked.
  std::pair<Tensor, Tensor> on_one_line() const {
    int64_t step = 0;
    for (int64_t at = 0; at < source.dim(); ++at)
      step = source.size(at) > 1 ? std::gcd(step, source.strides()[at]) : step;
    const auto [first, last] = extent_of(source.shape(), source.strides());
    Tensor rest = flatten(positions);
    Tensor places = full({}, -first / step);
    for (int64_t at = dim + indexed_count_ - 1; at >= dim; --at) {
      const Tensor outer = floor_divide(rest, source.size(at));
      places = add(places, sub(rest, outer, {source.size(at)}), {source.strides()[at] / step});
      rest = outer;
    }
    places = along_dim(places, dim, merged_shape.size());
    for (const int64_t kept : other_dims({dim}, merged_shape.size())) {
      const int64_t stride = source.strides()[kept < dim ? kept : kept + indexed_count_ - 1];
      places = places + along_dim(arange(merged_shape[kept]) * (stride / step), kept, merged_shape.size());
    }
    return {make_view(source, {(last - 1 - first) / step + 1}, {step}, first), flatten(places)};
  }

  Tensor source;  ///< A view in which the indexed dimensions are neighbours.
  Tensor positions;
  int64_t dim = 0;
  Dims merged_shape;
  Dims result_shape;

 private:
  void append(const Tensor& index, const Dims& sizes) {
    const bool is_mask = index.dtype() == DType::bool_;
    ARGAND_CHECK(!is_mask || with_a_dim(index).shape() == sizes, IndexError,
                 "a mask of shape {} indexes dimensions of sizes {}, but they must be equal", index.shape(), sizes);
    const Tensor next = is_mask ? flat_nonzero(index) : prims::wrap_index(as_positions(index), sizes[0]);
    positions = positions.defined() ? add(next, positions, {checked_numel(sizes)}) : next;
  }

  int64_t indexed_count_ = 0;
};

inline Tensor index_put_decomp(const Tensor& self, const TensorList& indices, const Tensor& values, bool accumulate) {
  check_writable(self);
  const MergedIndex index(self, indices);
  Tensor source = storable_in(self, values);
  while (source.dim() > index.result_shape.size() && source.size(0) == 1) source = squeeze(source, 0);
  source = expand(source, index.result_shape);
  if (index.has_view()) {
    const Tensor target = view(index.source, index.merged_shape);
    const Tensor positions = spread_over(target, index.dim, flatten(index.positions));
    scatter_into(target, index.dim, positions, reshape(source, positions.shape()), accumulate);
    return self;
  }
  const auto [line, places] = index.on_one_line();
  const Tensor apart = flatten(may_overlap(self, source) ? clone(source) : source);
  for (int plane = 0; plane < plane_count(self.dtype()); ++plane)  // The lines of re and im may overlap.
    scatter_into(plane_of(line, plane), 0, places, plane_of(apart, plane), accumulate);
  return self;
}

inline Tensor index_decomp(const Tensor& self, const TensorList& indices) {
  const MergedIndex index(self, indices);
  if (index.has_view())
    return view(index_select(view(index.source, index.merged_shape), index.dim, flatten(index.positions)),
                index.result_shape);
  const auto [line, places] = index.on_one_line();
  return view(prims::gather(line, 0, places), index.result_shape);
}

inline Tensor nonzero_decomp(const Tensor& self) {
  Tensor rest = flat_nonzero(self);
  Tensor result = empty({rest.numel(), self.dim()}, DType::int64);
  for (int64_t dim = self.dim() - 1; dim > 0 && rest.numel() > 0; --dim) {
    const Tensor outer = prims::div(rest, expand(scalar_tensor(self.size(dim), DType::int64), rest.shape()));
    select(result, 1, dim) = sub(rest, outer, {self.size(dim)});
    rest = outer;
  }
  if (self.dim() > 0) select(result, 1, 0) = rest;
  return result;
}

inline Tensor bincount_decomp(const Tensor& self, const std::optional<Tensor>& weights, int64_t minlength) {
  ARGAND_CHECK(is_integer(self.dtype()), TypeError, "got {}, but needs integers", self.dtype());
  ARGAND_CHECK(self.dim() == 1 && (!weights || weights->shape() == self.shape()), ShapeError,
               "self is {}, but must be a vector, as long as any weights", self.shape());
  ARGAND_CHECK(minlength >= 0, ValueError, "minlength is {}, but must be 0 or more", minlength);
  if (self.numel() > 0) require(amin(self) >= 0, "got a negative element, but bins start at 0");
  const int64_t length = std::max(minlength, self.numel() > 0 ? checked_add(amax(self).item<int64_t>(), 1) : 0);
  const Tensor terms = weights ? *weights : expand(ones({}, DType::int64), self.shape());
  const DType wide = weights ? promote_types(terms.dtype(), DType::float64) : DType::int64;
  const Tensor totals = index_add_(zeros({length}, wide), 0, self.to(DType::int64), terms);
  return real_dtype(terms.dtype()) == DType::float32 ? totals.to(terms.dtype()) : totals;
}

inline Tensor repeat_interleave_decomp(const Tensor& self, int64_t repeats, std::optional<int64_t> given_dim,
                                       std::optional<int64_t> output_size) {
  ARGAND_CHECK(repeats >= 0, ValueError, "repeats is {}, but must be 0 or more", repeats);
  const Tensor lines = given_dim ? with_a_dim(self) : flatten(self);
  const int64_t dim = wrap_dim(given_dim.value_or(0), lines.dim());
  const int64_t total = checked_mul(lines.size(dim), repeats);
  ARGAND_CHECK(output_size.value_or(total) == total, ShapeError, "output_size is {}, but the repeats give {}",
               *output_size, total);
  Tensor result = empty(with_entry(lines.shape(), dim, total), self.dtype());
  unflatten(result, dim, {lines.size(dim), repeats}) = unsqueeze(lines, dim + 1);
  return result;
}

inline Tensor repeat_interleave_tensor_decomp(const Tensor& self, const Tensor& repeats,
                                              std::optional<int64_t> given_dim, std::optional<int64_t> output_size) {
  const Tensor lines = given_dim ? with_a_dim(self) : flatten(self);
  const int64_t dim = given_dim.value_or(0);
  ARGAND_CHECK(repeats.dim() <= 1 && (repeats.numel() == 1 || repeats.numel() == lines.size(dim)), ShapeError,
               "repeats is {}, but must have one count or {}", repeats.shape(), lines.size(dim));
  const Tensor counts = expand(as_positions(repeats), {lines.size(dim)});
  require(counts >= 0, "got a negative count, but repeats must be 0 or more");
  const int64_t total = output_size ? *output_size : sum(counts).item<int64_t>();
  require(sum(counts) == total, fmt::format("output_size is {}, but must be the sum of repeats", total),
          {"ShapeError"});
  // The entry at a position is the number of runs that have ended by then.
  const Tensor ends = index_add_(zeros({checked_add(total, 1)}, DType::int64), 0, cumsum(counts, 0), ones_like(counts));
  return index_select(lines, dim, cumsum(narrow(ends, 0, 0, total), 0));
}

inline void add_indexing_decompositions(const Decomposer& decompose) {
  decompose(op::index, index_decomp);
  decompose_as_write(decompose, op::index_put, op::index_put_, index_put_decomp);
  decompose(op::nonzero, nonzero_decomp);
  decompose(op::bincount, bincount_decomp);
  decompose(op::repeat_interleave, repeat_interleave_decomp);
  decompose(op::repeat_interleave_tensor, repeat_interleave_tensor_decomp);
}

}  // namespace argand::detail
