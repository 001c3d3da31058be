#pragma once

// The windows of a padded tensor are a view. Pooling sums that view, and a convolution copies it a piece at a time
// into the right side of a matrix product.

#include <algorithm>

#include "argand/decomp/helpers.h"
#include "argand/ops/arrange.h"
#include "argand/ops/convolution.h"
#include "argand/ops/indexing.h"
#include "argand/ops/product.h"
#include "argand/ops/reduction.h"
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

  /// `x` with zeros around it, as a view [..., which window..., where in it...].
  Tensor windows(const Tensor& x) const {
    Dims pad;
    for (int64_t dim = rank - 1; dim >= 0; --dim) pad = concat(pad, {before[dim], after[dim]});
    Tensor result = pad == Dims::filled(2 * rank, 0) ? x : constant_pad_nd(x, pad);
    for (int64_t dim = 0, at = x.dim() - rank; dim < rank; ++dim, ++at) {
      ARGAND_CHECK(reach(dim) < result.size(at), ShapeError,
                   "a kernel of {} with dilation {} does not fit in shape {} with padding {}", kernel, dilation,
                   x.shape(), before);
      result = slice(unfold(result, at, reach(dim) + 1, stride[dim]), -1, {}, {}, dilation[dim]);
    }
    return result;
  }

  int64_t rank;
  Dims kernel;
  Dims stride;
  Dims dilation;
  Dims before;
  Dims after;
};

inline void check_channels_and_batch(const Tensor& x, int64_t rank) {
  ARGAND_CHECK(x.dim() == rank + 1 || x.dim() == rank + 2, ShapeError,
               "got shape {}, but needs an optional batch, channels and {} more dimensions", x.shape(), rank);
}

/// out [groups, filters, positions...] = filters [groups, filters, taps] times windows [groups, taps..., positions...].
/// It halves the positions until a piece of `windows` has at most `budget` elements.
inline void apply_filters(const Tensor& out, const Tensor& filters, const Tensor& windows, int64_t budget) {
  for (int64_t dim = 2 - out.dim(); dim < 0 && windows.numel() > budget; ++dim) {
    if (out.size(dim) == 1) continue;
    const int64_t half = out.size(dim) / 2;
    apply_filters(slice(out, dim, 0, half), filters, slice(windows, dim, 0, half), budget);
    return apply_filters(slice(out, dim, half), filters, slice(windows, dim, half), budget);
  }
  const Tensor columns =
      reshape(windows, {out.size(0), filters.size(2), checked_numel(out.shape().slice(2, out.dim()))});
  copy_(out, view(bmm(filters, columns), out.shape()));
}

inline Tensor correlated(const Tensor& input, const Tensor& weight, const std::optional<Tensor>& bias,
                         const Sliding& sliding, int64_t groups) {
  const int64_t rank = sliding.rank;
  ARGAND_CHECK(
      weight.size(0) % groups == 0 && checked_mul(weight.size(1), groups) == input.size(1), ShapeError,
      "weight {} in {} groups does not fit input {}: it must be [out, in / groups, ...], with out a multiple of groups",
      weight.shape(), groups, input.shape());
  ARGAND_CHECK(!bias || bias->shape() == Dims{weight.size(0)}, ShapeError,
               "bias is {}, but must be a vector of {}, for the output channels", bias->shape(), weight.size(0));
  const DType dtype = bias ? result_type(input, weight, *bias) : result_type(input, weight);
  const DType wide = compute_dtype(dtype);
  const auto widened = [&](const Tensor& x) { return x.to(x.is_complex() ? wide : real_dtype(wide)); };
  const Tensor windows = sliding.windows(widened(input));
  const Tensor result = empty(with_entry(windows.shape().slice(0, rank + 2), 1, weight.size(0)), wide);
  if (result.numel() == 0) return result.to(dtype);

  const Dims per_group{groups, weight.size(0) / groups};
  const Dims order = concat(concat({1, 2}, Dims::range(rank + 3, 2 * rank + 3)), concat(0, Dims::range(3, rank + 3)));
  apply_filters(movedim(unflatten(result, 1, per_group), 0, 2), unflatten(flatten(widened(weight), 1), 0, per_group),
                permute(unflatten(windows, 1, {groups, weight.size(1)}), order),
                std::max({current_tuning().cached_elements, input.numel() / 8, result.numel() / 8}));
  return (bias ? add_(result, along_dim(*bias, 1, rank + 2)) : result).to(dtype);
}

/// A transposed convolution is a plain one, with the weight reversed, of the input with zeros between its entries.
inline Tensor transposed_convolution(const Tensor& input, const Tensor& weight, const std::optional<Tensor>& bias,
                                     Sliding sliding, const Dims& output_padding, int64_t groups) {
  ARGAND_CHECK(
      weight.size(0) == input.size(1) && weight.size(0) % groups == 0, ShapeError,
      "weight {} in {} groups does not fit input {}: it must be [in, out / groups, ...], with in a multiple of groups",
      weight.shape(), groups, input.shape());
  const Dims extra = per_dimension(output_padding, sliding.rank, 0, "output_padding");
  Dims shape = input.shape();
  for (int64_t dim = 0; dim < sliding.rank; ++dim) {
    ARGAND_CHECK(extra[dim] < std::max(sliding.stride[dim], sliding.dilation[dim]), ValueError,
                 "output_padding {} must be below stride {} or dilation {}", extra, sliding.stride, sliding.dilation);
    shape[dim + 2] = checked_add(checked_mul(shape[dim + 2] - 1, sliding.stride[dim]), 1);
    sliding.before[dim] = sliding.reach(dim) - sliding.before[dim];
    sliding.after[dim] = checked_add(sliding.before[dim], extra[dim]);
  }
  Tensor spread = zeros(shape, input.dtype());
  Tensor entries = spread;
  for (int64_t dim = 0; dim < sliding.rank; ++dim)
    entries = slice(entries, dim + 2, {}, {}, std::exchange(sliding.stride[dim], 1));
  copy_(entries, input);
  // Padding adds before it crops, because one side may crop more than the input has.
  for (int64_t dim = 0; dim < sliding.rank; ++dim) {
    const int64_t cropped = std::min<int64_t>(sliding.before[dim], 0);
    if (cropped == 0) continue;
    const Dims later = Dims::filled(2 * (sliding.rank - 1 - dim), 0);
    spread =
        constant_pad_nd(constant_pad_nd(spread, concat(later, {0, extra[dim]})), concat(later, {cropped, cropped}));
    sliding.before[dim] = sliding.after[dim] = 0;
  }
  const Tensor swapped = flatten(transpose(unflatten(weight, 0, {groups, weight.size(0) / groups}), 1, 2), 0, 1);
  return correlated(spread, flip(swapped, Dims::range(2, weight.dim())), bias, sliding, groups);
}

inline Sliding sliding_of(const Tensor& input, const Tensor& weight, const Dims& stride, const Dims& padding,
                          const Dims& dilation, int64_t groups) {
  ARGAND_CHECK(weight.dim() > 2 && input.dim() == weight.dim(), ShapeError,
               "input is {} and weight {}, but they must have one rank, of 3 or more", input.shape(), weight.shape());
  ARGAND_CHECK(groups > 0, ValueError, "groups is {}, but must be positive", groups);
  return {weight.dim() - 2, weight.shape().slice(2, weight.dim()), stride, padding, dilation};
}

inline Tensor convolution_decomp(const Tensor& input, const Tensor& weight, const std::optional<Tensor>& bias,
                                 const Dims& stride, const Dims& padding, const Dims& dilation, bool transposed,
                                 const Dims& output_padding, int64_t groups) {
  const Sliding sliding = sliding_of(input, weight, stride, padding, dilation, groups);
  return transposed ? transposed_convolution(input, weight, bias, sliding, output_padding, groups)
                    : correlated(input, weight, bias, sliding, groups);
}

/// `op` of `x`, which gets a batch of one for the while if it has none.
template <class Batched>
Tensor with_batch(const Tensor& x, int64_t rank, Batched op) {
  check_channels_and_batch(x, rank);
  return x.dim() == rank + 2 ? op(x) : squeeze(op(unsqueeze(x, 0)), 0);
}

inline Tensor conv_padding_decomp(const Tensor& input, const Tensor& weight, const std::optional<Tensor>& bias,
                                  const Dims& stride, const std::string& mode, const Dims& dilation, int64_t groups) {
  ARGAND_CHECK(mode == "valid" || mode == "same", ValueError,
               "padding is '{}', but must be 'valid', 'same' or a list of sizes", mode);
  Sliding sliding = sliding_of(input, weight, stride, 0, dilation, groups);
  Dims odd_ends;
  for (int64_t dim = sliding.rank - 1; dim >= 0 && mode == "same"; --dim) {
    ARGAND_CHECK(sliding.stride[dim] == 1, ValueError, "stride is {}, but 'same' padding needs 1", stride);
    sliding.before[dim] = sliding.reach(dim) / 2;
    odd_ends = concat(odd_ends, {0, sliding.reach(dim) % 2});
  }
  return convolution(odd_ends.contains(1) ? constant_pad_nd(input, odd_ends) : input, weight, bias, stride,
                     sliding.before, dilation, false, 0, groups);
}

inline void add_convolutions(const Decomposer& decompose, int64_t rank, const Op& plain, const Op& by_mode,
                             const Op& transposed) {
  using Bias = const std::optional<Tensor>&;
  decompose(plain, [rank](const Tensor& input, const Tensor& weight, Bias bias, const Dims& stride, const Dims& padding,
                          const Dims& dilation, int64_t groups) {
    return with_batch(input, rank, [&](const Tensor& x) {
      return convolution(x, weight, bias, stride, padding, dilation, false, 0, groups);
    });
  });
  decompose(by_mode, [rank](const Tensor& input, const Tensor& weight, Bias bias, const Dims& stride,
                            const std::string& mode, const Dims& dilation, int64_t groups) {
    return with_batch(input, rank, [&](const Tensor& x) {
      return conv_padding_decomp(x, weight, bias, stride, mode, dilation, groups);
    });
  });
  decompose(transposed, [rank](const Tensor& input, const Tensor& weight, Bias bias, const Dims& stride,
                               const Dims& padding, const Dims& output_padding, int64_t groups, const Dims& dilation) {
    return with_batch(input, rank, [&](const Tensor& x) {
      return convolution(x, weight, bias, stride, padding, dilation, true, output_padding, groups);
    });
  });
}

template <int64_t rank>
Tensor avg_pool_decomp(const Tensor& self, const Dims& kernel_size, const Dims& stride, const Dims& padding,
                       bool ceil_mode, bool count_include_pad, std::optional<int64_t> divisor_override) {
  check_inexact(self.dtype());
  check_channels_and_batch(self, rank);
  ARGAND_CHECK(divisor_override != 0, ValueError, "divisor_override is 0, but must be nonzero or none");
  Sliding sliding(rank, kernel_size, stride.empty() ? kernel_size : stride, padding, 1);
  Tensor counts = ones({}, DType::int64);
  for (int64_t dim = 0; dim < rank; ++dim) {
    const int64_t size = self.size(dim - rank);
    const int64_t kernel = sliding.kernel[dim];
    const int64_t step = sliding.stride[dim];
    const int64_t pad = sliding.before[dim];
    ARGAND_CHECK(pad <= kernel / 2, ValueError, "padding {} may be at most half of kernel_size {}", padding,
                 kernel_size);
    const int64_t room = size - (kernel - 2 * pad);
    int64_t last = ceil_mode ? ceil_div(room, step) : -ceil_div(-room, step);
    if (checked_mul(last, step) >= size + pad) --last;  // No window starts in the padding at the end.
    ARGAND_CHECK(last >= 0 && size > 0, ShapeError, "a kernel of {} does not fit in shape {} with padding {}",
                 kernel_size, self.shape(), padding);
    sliding.after[dim] = checked_add(last * step - pad, kernel) - size;
    const int64_t margin = count_include_pad ? pad : 0;
    const Tensor starts = arange(last + 1) * step - pad;
    counts = unsqueeze(counts, -1) * (minimum(starts + kernel, size + margin) - maximum(starts, -margin));
  }
  const Tensor totals = sum(sliding.windows(self), Dims::range(-rank, 0), false, compute_dtype(self.dtype()));
  return (divisor_override ? totals / *divisor_override : totals / counts).to(self.dtype());
}

inline Tensor im2col_decomp(const Tensor& self, const Dims& kernel_size, const Dims& dilation, const Dims& padding,
                            const Dims& stride) {
  check_channels_and_batch(self, 2);
  const Tensor windows = Sliding(2, kernel_size, stride, padding, dilation).windows(self);
  const Tensor by_tap = movedim(windows, {-2, -1}, {-4, -3});
  return flatten(flatten(copy_(empty(by_tap.shape(), self.dtype()), by_tap), -2), -4, -2);
}

inline Tensor col2im_decomp(const Tensor& self, const Dims& output_size, const Dims& kernel_size, const Dims& dilation,
                            const Dims& padding, const Dims& stride) {
  check_channels_and_batch(self, 1);
  const Dims image = per_dimension(output_size, 2, 0, "output_size");
  const int64_t pixels = checked_numel(image);
  // Where each entry of a column belongs, counted from 1 so that the padding goes to 0.
  const Tensor places = im2col(view(arange(1, pixels + 1), concat(1, image)), kernel_size, dilation, padding, stride);
  ARGAND_CHECK(self.size(-2) % places.size(0) == 0 && self.size(-1) == places.size(1), ShapeError,
               "got shape {}, but an image of {} needs a multiple of {} rows, and {} columns", self.shape(), image,
               places.size(0), places.size(1));
  const Dims channels = concat(self.shape().slice(0, self.dim() - 2), self.size(-2) / places.size(0));
  const Tensor totals = index_add_(zeros(concat(channels, pixels + 1), self.dtype()), -1, flatten(places),
                                   reshape(self, concat(channels, places.numel())));
  return view(clone(slice(totals, -1, 1)), concat(channels, image));
}

inline void add_convolution_decompositions(const Decomposer& decompose) {
  decompose(op::convolution, convolution_decomp);
  add_convolutions(decompose, 1, op::conv1d, op::conv1d_padding, op::conv_transpose1d);
  add_convolutions(decompose, 2, op::conv2d, op::conv2d_padding, op::conv_transpose2d);
  add_convolutions(decompose, 3, op::conv3d, op::conv3d_padding, op::conv_transpose3d);
  decompose(op::avg_pool1d, [](const Tensor& self, const Dims& kernel_size, const Dims& stride, const Dims& padding,
                               bool ceil_mode, bool count_include_pad) {
    return avg_pool_decomp<1>(self, kernel_size, stride, padding, ceil_mode, count_include_pad, {});
  });
  decompose(op::avg_pool2d, avg_pool_decomp<2>);
  decompose(op::avg_pool3d, avg_pool_decomp<3>);
  decompose(op::im2col, im2col_decomp);
  decompose(op::col2im, col2im_decomp);
}

}  // namespace argand::detail
