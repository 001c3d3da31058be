#pragma once

#include <bit>
#include <cmath>

#include "argand/decomp/gather.h"
#include "argand/decomp/reduction.h"
#include "argand/ops/order.h"

namespace argand::detail {

inline TensorList topk_decomp(const Tensor& self, int64_t count, int64_t dim, bool descending) {
  const auto [values, indices] = prims::sort(with_a_dim(self), dim, descending, 0, count);
  return self.dim() > 0 ? TensorList{values, indices} : TensorList{squeeze(values), squeeze(indices)};
}

inline TensorList sort_decomp(const Tensor& self, int64_t dim, bool descending) {
  return topk_decomp(self, with_a_dim(self).size(dim), dim, descending);
}

/// The lines of a tensor along one dimension, or all its elements as one line, in order. That dimension comes last.
class SortedLines {
 public:
  SortedLines(const Tensor& self, std::optional<int64_t> dim) {
    if (dim) {
      sorted_ = sort(movedim(with_a_dim(self), *dim, -1)).values;
      return;
    }
    const Tally tally(self);
    const auto [values, order] = sort(tally.values);
    sorted_ = values;
    if (tally.counts.defined()) ends_ = cumsum(index_select(tally.counts, 0, order), 0);
  }

  /// The entries of each line at a vector of ranks.
  Tensor at(const Tensor& ranks) const {
    return index_select(sorted_, -1, ends_.defined() ? searchsorted(ends_, ranks, {.right = true}) : ranks);
  }
  /// NaN, if the line has one.
  Tensor last() const { return slice(sorted_, -1, -1); }

 private:
  Tensor sorted_;
  Tensor ends_;  // Where the repeats of each entry end.
};

inline Tensor whole_median_decomp(const Tensor& self) {
  if (self.numel() == 0 && is_inexact(self.dtype())) return full({}, NAN, self.dtype());
  if (!is_inflated(self)) return median(flatten(self), 0).values;
  const SortedLines line(self, {});
  const Tensor last = line.last();
  return squeeze(where(last == last, line.at(full({1}, (self.numel() - 1) / 2)), last));
}

inline TensorList median_decomp(const Tensor& self, int64_t dim, bool keepdim) {
  const Tensor lines = with_a_dim(self);
  const auto [largest, first_largest] = max(lines, dim, true);  // The first NaN, if there is one.
  const Tensor middle = prims::sort(lines, dim, false, (lines.size(dim) - 1) / 2, 1).indices;
  return entries_at(self, dim, where(largest == largest, middle, first_largest), keepdim);
}

/// Bisects for all the values at once, deciding one bit of each position in a step.
inline Tensor searchsorted_decomp(const Tensor& sequence, const Tensor& self, bool out_int32, bool right,
                                  const std::optional<std::string>& side, const std::optional<Tensor>& sorter) {
  ARGAND_CHECK(!side || side == "right" || (side == "left" && !right), ValueError,
               "side is '{}', but must be 'right', or 'left' if right is false", *side);
  const int64_t size = sequence.size(-1);
  const int64_t last = sequence.dim() - 1;
  ARGAND_CHECK(last == 0 || (self.dim() == sequence.dim() && with_entry(self.shape(), last, size) == sequence.shape()),
               ShapeError, "the sequence is {} and self {}, but they may differ only in the last dimension",
               sequence.shape(), self.shape());
  ARGAND_CHECK(!sorter || sorter->shape() == sequence.shape(), ShapeError,
               "sorter is {}, but must have the sequence's shape, {}", sorter->shape(), sequence.shape());
  ARGAND_CHECK(!out_int32 || size < (int64_t{1} << 31), ValueError,
               "{} positions do not fit in int32; leave out_int32 false", size);
  const DType dtype = result_type(sequence, self);
  const Tensor sorted = sorter ? gather(sequence, last, *sorter) : sequence;
  const Tensor values = last == 0 ? flatten(self) : self;
  const Tensor value_is_nan = values != values;
  Tensor found = zeros(values.shape(), DType::int64);
  for (auto step = static_cast<int64_t>(std::bit_floor(static_cast<std::uint64_t>(size))); step > 0; step /= 2) {
    const Tensor count = minimum(found + step, size);
    const Tensor probe = prims::gather(sorted, last, count - 1).to(is_inexact(dtype) ? dtype : DType::int64);
    const Tensor key = is_inexact(dtype) ? values.to(dtype) : values;
    found = where(
        right || side == "right" ? (probe <= key) | value_is_nan : (probe < key) | (value_is_nan & (probe == probe)),
        count, found);
  }
  return reshape(found, self.shape()).to(out_int32 ? DType::int32 : DType::int64);
}

inline Tensor running(const char* fold, const Tensor& self, int64_t dim, DType dtype) {
  const Tensor lines = with_a_dim(self).to(dtype).to(is_inexact(dtype) ? compute_dtype(dtype) : DType::int64);
  return view(prims::scan(lines, dim, fold), self.shape()).to(dtype);
}

inline TensorList cummax_cummin_decomp(const char* fold, const Tensor& self, int64_t dim) {
  const Tensor values = running(fold, self, dim, self.dtype());
  const Tensor lines = with_a_dim(self);
  const Tensor records =
      where((self == values) | (self != self), along_dim(arange(lines.size(dim)), dim, lines.dim()), 0);
  return {values, view(prims::scan(records, dim, "max"), self.shape())};
}

inline void add_order_decompositions(const Decomposer& decompose) {
  decompose(op::sort, sort_decomp);
  decompose(op::sort_stable, [](const Tensor& self, std::optional<bool> /*stable*/, int64_t dim, bool descending) {
    return sort_decomp(self, dim, descending);
  });
  decompose(op::argsort,
            [](const Tensor& self, int64_t dim, bool descending) { return sort(self, dim, descending).indices; });
  decompose(op::argsort_stable, [](const Tensor& self, bool /*stable*/, int64_t dim, bool descending) {
    return argsort(self, dim, descending);
  });
  decompose(op::topk, [](const Tensor& self, int64_t k, int64_t dim, bool largest, bool /*sorted*/) {
    return topk_decomp(self, k, dim, largest);
  });
  decompose(op::median_dim, median_decomp);
  decompose(op::median, whole_median_decomp);
  decompose(op::searchsorted, searchsorted_decomp);
  decompose(op::searchsorted_scalar, [](const Tensor& sequence, const Scalar& self, bool out_int32, bool right,
                                        const std::optional<std::string>& side, const std::optional<Tensor>& sorter) {
    return searchsorted_decomp(sequence, scalar_tensor(self, self.dtype()), out_int32, right, side, sorter);
  });
  decompose(op::cumsum, [](const Tensor& self, int64_t dim, std::optional<DType> dtype) {
    return running("sum", self, dim, total_dtype(self, dtype));
  });
  decompose(op::cumprod, [](const Tensor& self, int64_t dim, std::optional<DType> dtype) {
    return running("prod", self, dim, total_dtype(self, dtype));
  });
  decompose.core({op::cummax, op::cummin}, [](const Tensor& self, int64_t dim) {
    wrap_dim(dim, std::max<int64_t>(self.dim(), 1));
    return TensorList{meta_tensor(self.shape(), self.dtype()), meta_tensor(self.shape(), DType::int64)};
  });
  decompose(op::cummax, [](const Tensor& self, int64_t dim) { return cummax_cummin_decomp("max", self, dim); });
  decompose(op::cummin, [](const Tensor& self, int64_t dim) { return cummax_cummin_decomp("min", self, dim); });
}

}  // namespace argand::detail
