#pragma once

// The windows of convolutions and pooling, as views.

#include <algorithm>

#include "argand/decomp/repeats.h"
#include "argand/ops/arrange.h"
#include "argand/ops/shape.h"

namespace argand::detail {

/// An entry for each of `rank` dimensions, none below `least`.
inline Dims per_dimension(const Dims& given, int64_t rank, int64_t least, const char* name) {
  ARGAND_CHECK((given.size() == 1 || given.size() == rank) &&
                   std::ranges::all_of(given, [&](int64_t entry) { return entry >= least; }),
               ValueError, "{} is {}, but needs 1 or {} entries, each {} or more", name, given, rank, least);
  return given.size() == rank ? given : Dims::filled(rank, given[0]);
}

/// How windows slide over the last dimensions of a tensor.
struct Sliding {
  Sliding(int64_t dimensions, const Dims& sizes, const Dims& strides, const Dims& padding, const Dims& dilations)
      : rank(dimensions),
        kernel(per_dimension(sizes, rank, 1, "the kernel size")),
        stride(per_dimension(strides, rank, 1, "stride")),
        dilation(per_dimension(dilations, rank, 1, "dilation")),
        before(per_dimension(padding, rank, 0, "padding")),
        after(before) {}

  /// The distance from a window's first element to its last.
  int64_t reach(int64_t dim) const { return checked_mul(kernel[dim] - 1, dilation[dim]); }

  /// Sets the padding at the end to just what the windows of a pooling over `x` reach, and gives their numbers.
  Dims fit_pooling(const Tensor& x, bool ceil_mode) {
    Dims counts;
    for (int64_t dim = 0; dim < rank; ++dim) {
      const int64_t size = x.size(dim - rank);
      const int64_t span = checked_add(reach(dim), 1);
      const int64_t pad = before[dim];
      ARGAND_CHECK(pad <= kernel[dim] / 2, ValueError, "padding {} may be at most half of kernel_size {}", before,
                   kernel);
      const int64_t room = size - (span - 2 * pad);
      int64_t last = ceil_mode ? ceil_div(room, stride[dim]) : -ceil_div(-room, stride[dim]);
      if (checked_mul(last, stride[dim]) >= size + pad) --last;  // No window starts in the padding at the end.
      ARGAND_CHECK(last >= 0 && size > 0, ShapeError, "a kernel of {} does not fit in shape {} with padding {}", kernel,
                   x.shape(), before);
      after[dim] = checked_add(last * stride[dim] - pad, span) - size;
      counts.push_back(last + 1);
    }
    return counts;
  }

  Tensor padded(const Tensor& x, const Scalar& fill = 0) const {
    Dims pad;
    for (int64_t dim = rank - 1; dim >= 0; --dim) pad = concat(pad, {before[dim], after[dim]});
    Tensor result = pad == Dims::filled(2 * rank, 0) ? x : constant_pad_nd(x, pad, fill);
    for (int64_t dim = 0; dim < rank; ++dim) {
      ARGAND_CHECK(reach(dim) < result.size(dim - rank), ShapeError,
                   "a kernel of {} with dilation {} does not fit in shape {} with padding {}", kernel, dilation,
                   x.shape(), before);
    }
    return result;
  }

  /// `x` with `fill` around it, as a view [..., which window..., where in it...].
  Tensor windows(const Tensor& x, const Scalar& fill = 0) const { return unfolded(padded(x, fill), rank); }

  /// That view of a padded `x`, along only its `count` first dimensions that slide.
  Tensor unfolded(const Tensor& x, int64_t count) const {
    Tensor result = x;
    for (int64_t dim = 0, at = x.dim() - rank; dim < count; ++dim, ++at)
      result = slice(unfold(result, at, reach(dim) + 1, stride[dim]), -1, {}, {}, dilation[dim]);
    return result;
  }

  /// `f(x, *this)`, which gives [..., which window...]. An inflated `x` is first cut, along the windows or one of its
  /// first `independent` dimensions, so that padding copies only a piece.
  template <class F>
  Tensor in_pieces(const Tensor& x, int64_t independent, const F& f) const {
    if (!is_inflated(x)) return f(x, *this);
    const int64_t lead = x.dim() - rank;
    Dims counts = concat(x.shape().slice(0, independent), Dims::filled(lead - independent, 1));
    for (int64_t dim = 0; dim < rank; ++dim)
      counts.push_back(
          (checked_add(checked_add(x.size(lead + dim), before[dim]), after[dim]) - reach(dim) - 1) / stride[dim] + 1);
    const int64_t at = std::ranges::max_element(counts) - counts.begin();
    if (counts[at] <= 1) return f(x, *this);
    const auto half = [&](int64_t first, int64_t last) {
      if (at < lead) return in_pieces(slice(x, at, first, last), independent, f);
      const int64_t dim = at - lead;
      const int64_t start = first * stride[dim] - before[dim];
      const int64_t length = (last - 1 - first) * stride[dim] + reach(dim) + 1;
      const Tensor inside = slice(x, at, std::max<int64_t>(start, 0), std::max<int64_t>(start + length, 0));
      Sliding part = *this;
      part.before[dim] = std::clamp<int64_t>(-start, 0, length);
      part.after[dim] = length - part.before[dim] - inside.size(at);
      return part.in_pieces(inside, independent, f);
    };
    return cat({half(0, cut_of(counts[at])), half(cut_of(counts[at]), counts[at])}, at);
  }

  int64_t rank;
  Dims kernel;
  Dims stride;
  Dims dilation;
  Dims before;
  Dims after;
};

}  // namespace argand::detail
