#pragma once

#include <cmath>

#include "argand/decomp/grid.h"
#include "argand/decomp/order.h"
#include "argand/decomp/reduction.h"
#include "argand/ops/arrange.h"
#include "argand/ops/indexing.h"
#include "argand/ops/order.h"
#include "argand/ops/pointwise.h"
#include "argand/ops/statistics.h"

namespace argand::detail {

/// Where the fractions `q` fall among `count` sorted entries.
inline Tensor quantile_ranks(const Tensor& q, int64_t count, const std::string& interpolation) {
  ARGAND_CHECK(is_floating_point(q.dtype()), TypeError, "q is {}, but must be real floating point", q.dtype());
  ARGAND_CHECK(q.dim() <= 1, ShapeError, "q has shape {}, but must be a number or a vector", q.shape());
  require((q >= 0) & (q <= 1), "q must lie from 0 to 1; divide a percentage by 100");
  // In q's own precision a tenth of ten is exactly one, but float32 can count only so far.
  Tensor ranks = flatten(count > (1 << 24) ? q.to(DType::float64) : in_compute_dtype(q)) * (count - 1);
  if (interpolation == "lower") return floor(ranks);
  if (interpolation == "higher") return ceil(ranks);
  if (interpolation == "nearest") return round(ranks);
  if (interpolation == "midpoint") return (floor(ranks).to(DType::float64) + ceil(ranks)) / 2;
  ARGAND_CHECK(interpolation == "linear", ValueError,
               "interpolation is '{}', but must be 'linear', 'lower', 'higher', 'nearest' or 'midpoint'",
               interpolation);
  return ranks;
}

inline Tensor quantile_decomp(const Tensor& self, const Tensor& q, std::optional<int64_t> dim, bool keepdim,
                              const std::string& interpolation) {
  check_inexact(self.dtype());
  const SortedLines sorted(self, dim);
  const int64_t count = dim ? with_a_dim(self).size(*dim) : self.numel();
  ARGAND_CHECK(count > 0, ShapeError, "got shape {}, but a quantile needs an element", self.shape());
  const Tensor ranks = quantile_ranks(q, count, interpolation);
  const Tensor low = sorted.at(floor(ranks).to(DType::int64));
  const Tensor high = sorted.at(ceil(ranks).to(DType::int64));
  const Tensor share = frac(ranks);
  const Tensor mixed = where(isfinite(high - low), lerp(low, high, share), low * (1 - share) + high * share);
  const Tensor between = where(low == high, low, mixed.to(self.dtype()));
  const Tensor last = sorted.last();
  const Dims shape = sum_meta(self, dim ? OptionalDims(*dim) : OptionalDims(), keepdim, {}).shape();
  return reshape(movedim(where(isnan(last), last, between), -1, 0), concat(q.shape(), shape));
}

/// The bin of each element, where the bins span `width` and the element is `offset` into them.
inline Tensor bins_of(const Tensor& offset, const Tensor& width, const Tensor& inside, int64_t bins) {
  const Tensor place = where(width == 0, bins / 2, offset * bins / width);
  return minimum(where(inside, place, 0).to(DType::int64), bins - 1);
}

inline Tensor bin_counts(const Tensor& bin, const Tensor& inside, const Tensor& counts, int64_t bins) {
  return index_add(zeros({bins}, DType::int64), 0, bin, counts.defined() ? inside * counts : inside);
}

/// A double finds the bin to within one, and the exact edges settle it.
inline Tensor integer_histogram(const Tensor& x, const Tensor& counts, const Tensor& low, const Tensor& high,
                                int64_t bins) {
  const Tensor inside = (x >= low) & (x <= high);
  const Tensor guess =
      bins_of(difference_as(DType::float64, x, low), difference_as(DType::float64, high, low), inside, bins);
  const auto [whole, has_fraction] = integer_grid(low, high, bins);
  const Tensor edges = whole + has_fraction;
  const Tensor is_past = (x >= index_select(edges, 0, guess + 1)) & (guess < bins - 1);
  const Tensor settled = where(x < index_select(edges, 0, guess), guess - 1, guess + is_past);
  return bin_counts(where(inside & (low != high), settled, guess), inside, counts, bins);
}

inline Tensor histc_decomp(const Tensor& self, int64_t bins, const Scalar& min, const Scalar& max) {
  ARGAND_CHECK(bins > 0, ValueError, "bins is {}, but must be positive", bins);
  ARGAND_CHECK(!self.is_complex(), TypeError, "got {}, but bins are real; use abs(z) or real(z)", self.dtype());
  const auto first = min.to<double>();
  const auto last = max.to<double>();
  const bool has_whole_bounds = !is_inexact(result_type(min, max));
  ARGAND_CHECK(has_whole_bounds ? min.to<int64_t>() <= max.to<int64_t>() : first <= last && std::isfinite(last - first),
               ValueError, "min is {} and max {}, but they must be finite and in order", min, max);
  const bool from_data = min == max && self.numel() > 0;
  const bool is_exact = self.dtype() == DType::int64 && (has_whole_bounds || from_data);
  const Tally tally(self);
  const Tensor x = tally.values.to(is_exact ? DType::int64 : DType::float64);
  // Rounded like the elements, so that one which was written as a bound is inside.
  const DType precision = is_inexact(self.dtype()) ? compute_dtype(self.dtype()) : x.dtype();
  const Tensor low = from_data ? amin(x) : scalar_tensor(min, precision).to(x.dtype());
  const Tensor high = from_data ? amax(x) : scalar_tensor(max, precision).to(x.dtype());
  if (is_exact) return integer_histogram(x, tally.counts, low, high, bins);
  require(isfinite(high - low), "the range is not finite; give a finite min and max");
  const Tensor inside = (x >= low) & (x <= high);
  return bin_counts(bins_of(x - low, high - low, inside, bins), inside, tally.counts, bins).to(self.dtype());
}

inline Tensor isin_decomp(const Tensor& elements, const Tensor& test_elements, bool /*assume_unique*/, bool invert) {
  const Tensor known = sort(Tally(test_elements).values).values;
  const Tensor matches = searchsorted(known, elements, {.right = true}) > searchsorted(known, elements);
  return (matches & (elements == elements)) != invert;
}

inline void add_statistics_decompositions(const Decomposer& decompose) {
  decompose(op::kthvalue, [](const Tensor& self, int64_t k, int64_t dim, bool keepdim) {
    const Tensor lines = with_a_dim(self);
    ARGAND_CHECK(k >= 1 && k <= lines.size(dim), IndexError, "k is {}, but must be from 1 to {}", k, lines.size(dim));
    return entries_at(self, dim, prims::sort(lines, dim, false, k - 1, 1).indices, keepdim);
  });
  decompose(op::quantile, by_slabs(quantile_decomp));
  decompose(op::quantile_scalar,
            [](const Tensor& self, double q, std::optional<int64_t> dim, bool keepdim, const std::string& method) {
              ARGAND_CHECK(q >= 0 && q <= 1, ValueError, "q is {}, but must lie from 0 to 1", q);
              return dispatch(op::quantile, self, scalar_tensor(q, DType::float64), dim, keepdim, method);
            });
  decompose(op::histc, histc_decomp);
  decompose(op::isin, isin_decomp);
  decompose(op::where_true, [](const Tensor& condition) { return unbind(nonzero(with_a_dim(condition)), 1); });
  decompose(op::unique, [](const Tensor& self) {
    const Tensor sorted = sort(Tally(self).values).values;
    const Tensor head = slice(sorted, 0, 0, 1);
    return masked_select(sorted, cat({ones_like(head, DType::bool_), slice(sorted, 0, 1) != slice(sorted, 0, 0, -1)}));
  });
}

}  // namespace argand::detail
