#pragma once

// The windows of a padded tensor are a view. Pooling sums that view, and a convolution copies it a piece at a time
// into the right side of a matrix product.

#include <algorithm>
#include <bit>
#include <numeric>

#include "argand/decomp/helpers.h"
#include "argand/decomp/sliding.h"
#include "argand/ops/arrange.h"
#include "argand/ops/convolution.h"
#include "argand/ops/indexing.h"
#include "argand/ops/product.h"
#include "argand/ops/reduction.h"
#include "argand/ops/shape.h"
#include "argand/ops/signal.h"

namespace argand::detail {

inline void check_channels_and_batch(const Tensor& x, int64_t rank) {
  ARGAND_CHECK(x.dim() == rank + 1 || x.dim() == rank + 2, ShapeError,
               "got shape {}, but needs an optional batch, channels and {} more dimensions", x.shape(), rank);
}

/// out [groups, filters, positions...] = filters [groups, filters, taps...] times windows [groups, taps...,
/// positions...]. It halves the positions until a piece of `windows` has at most `budget` elements.
inline void apply_filters(const Tensor& out, const Tensor& filters, const Tensor& windows, int64_t budget) {
  for (int64_t dim = 2 - out.dim(); dim < 0 && windows.numel() > budget; ++dim) {
    if (out.size(dim) == 1) continue;
    const int64_t half = out.size(dim) / 2;
    apply_filters(slice(out, dim, 0, half), filters, slice(windows, dim, 0, half), budget);
    return apply_filters(slice(out, dim, half), filters, slice(windows, dim, half), budget);
  }
  if (is_inflated(filters)) return void(copy_(out, grouped_product(filters, windows, 1, filters.dim() - 2)));
  const Tensor rows = flatten(filters, 2);
  const Tensor columns = reshape(windows, {out.size(0), rows.size(2), checked_numel(out.shape().slice(2, out.dim()))});
  copy_(out, view(bmm(rows, columns), out.shape()));
}

/// Whether a product would have too few filters to fill its tiles, and rows are long enough for the direct kernel.
inline bool suits_rows(const Tensor& x, const Tensor& weight, const Sliding& sliding, int64_t groups) {
  const bool is_complex = x.is_complex() || weight.is_complex();
  return weight.size(0) <= 2 * groups && weight.numel() > 0 && is_inexact(x.dtype()) && x.numel() > 0 &&
         sliding.dilation.back() == 1 && 8 * sliding.stride.back() <= weight.size(-1) &&
         (x.size(-1) - weight.size(-1)) / sliding.stride.back() >= current_tuning().least_direct_outputs &&
         !is_inflated(weight) && direct_convolution.entry().route(Backend::current(), is_complex).is_kernel();
}

/// The sum of the convolutions of each row of `taps` [groups, filters, rows..., 1..., row] with its part of `lines`
/// [batch, groups, 1, rows..., positions..., line], which have `rows` such dimensions.
inline void add_filtered_rows(Tensor& total, const Tensor& lines, const Tensor& taps, int64_t rows, int64_t stride) {
  if (rows > 0) {
    for (int64_t i = 0; i < taps.size(2); ++i)
      add_filtered_rows(total, select(lines, 3, i), select(taps, 2, i), rows - 1, stride);
    return;
  }
  const int64_t reach = taps.size(-1) - 1;
  const Tensor part = convolution_part(lines, taps, reach, ceil_div(lines.size(-1) - reach, stride), 1, stride);
  total = total.defined() ? add_(total, part) : part;
}

inline Tensor correlated_by_rows(const Tensor& padded, const Tensor& weight, const Sliding& sliding, int64_t groups) {
  const int64_t rank = sliding.rank;
  const Tensor lines =
      movedim(sliding.unfolded(padded, rank - 1), Dims::range(rank + 2, 2 * rank + 1), Dims::range(2, rank + 1));
  Tensor taps = unflatten(flip(weight, {-1}), 0, {groups, weight.size(0) / groups});
  for (int64_t dim = 1; dim < rank; ++dim) taps = unsqueeze(taps, -2);
  Tensor total;
  add_filtered_rows(total, unsqueeze(unflatten(lines, 1, {groups, weight.size(1)}), 2), taps, rank,
                    sliding.stride.back());
  return flatten(total, 1, 2);
}

inline void check_bias(const std::optional<Tensor>& bias, int64_t channels) {
  ARGAND_CHECK(!bias || bias->shape() == Dims{channels}, ShapeError,
               "bias is {}, but must be a vector of {}, for the output channels", bias->shape(), channels);
}

inline Tensor correlated(const Tensor& input, const Tensor& weight, const std::optional<Tensor>& bias,
                         const Sliding& sliding, int64_t groups) {
  const int64_t rank = sliding.rank;
  ARGAND_CHECK(
      weight.size(0) % groups == 0 && checked_mul(weight.size(1), groups) == input.size(1), ShapeError,
      "weight {} in {} groups does not fit input {}: it must be [out, in / groups, ...], with out a multiple of groups",
      weight.shape(), groups, input.shape());
  check_bias(bias, weight.size(0));
  const DType dtype = bias ? result_type(input, weight, *bias) : result_type(input, weight);
  const DType wide = compute_dtype(dtype);
  const Dims per_group{groups, weight.size(0) / groups};
  const Dims order = concat(concat({1, 2}, Dims::range(rank + 3, 2 * rank + 3)), concat(0, Dims::range(3, rank + 3)));
  const Tensor taps = in_precision(weight, wide);
  const Tensor filters = unflatten(is_inflated(taps) ? taps : flatten(taps, 1), 0, per_group);
  const Tensor result = sliding.in_pieces(input, 1, [&](const Tensor& x, const Sliding& part) -> Tensor {
    const Tensor samples = in_precision(x, wide);
    if (suits_rows(samples, taps, part, groups))
      return correlated_by_rows(part.padded(samples), taps, part, groups).to(wide);
    const Tensor windows = part.windows(samples);
    const Tensor out = empty(with_entry(windows.shape().slice(0, rank + 2), 1, weight.size(0)), wide);
    if (out.numel() == 0) return out;
    apply_filters(movedim(unflatten(out, 1, per_group), 0, 2), filters,
                  permute(unflatten(windows, 1, {groups, weight.size(1)}), order),
                  std::max({current_tuning().cached_elements, x.numel() / 8, out.numel() / 8}));
    return out;
  });
  return (bias ? add_(result, along_dim(*bias, 1, rank + 2)) : result).to(dtype);
}

/// Writes a transposed convolution into `out` [batch, channels, positions..., phases...], from `weight` [in, out /
/// groups, taps..., phases...], of which the dimensions before `dim` have their phases already. Taps that are a period
/// apart reach the same outputs, and so form a phase, which is a plain convolution. Those with equally many taps run as
/// one.
inline void write_phases(const Tensor& out, const Tensor& input, const Tensor& weight, Sliding sliding, int64_t groups,
                         int64_t dim = 0) {
  const int64_t rank = sliding.rank;
  if (dim == rank) {
    const Dims taps = Dims::range(3, rank + 3);
    const Dims order = concat(concat({0, 2}, Dims::range(rank + 3, 2 * rank + 3)), concat(1, taps));
    const Tensor filters = permute(flip(unflatten(weight, 0, {groups, weight.size(0) / groups}), taps), order);
    const Tensor phases = correlated(input, flatten(filters, 0, rank + 1), {}, sliding, groups);
    const Tensor target = movedim(out, Dims::range(-rank, 0), Dims::range(2, rank + 2));
    copy_(target, view(phases, target.shape()));
    return;
  }
  const int64_t at = dim + 2;
  const int64_t size = sliding.kernel[dim];
  const int64_t stride = std::exchange(sliding.stride[dim], 1);
  const int64_t dilation = sliding.dilation[dim];
  const int64_t period = stride / std::gcd(stride, dilation);
  sliding.dilation[dim] /= stride / period;
  for (const auto& [first, count] :
       {std::pair(int64_t{0}, size % period), {size % period, size < period ? 0 : period - size % period}}) {
    if (count == 0) continue;
    const Tensor taps = unfold(slice(weight, at, first), at, count, std::min(period, size));
    sliding.kernel[dim] = taps.size(at);
    sliding.before[dim] = sliding.after[dim] = sliding.reach(dim);
    const Tensor runs =
        unfold(slice(out, at, first * dilation), at, (count - 1) * dilation + 1, std::min(stride, out.size(at)));
    write_phases(slice(narrow(runs, at, 0, input.size(at) + sliding.reach(dim)), -1, {}, {}, dilation), input, taps,
                 sliding, groups, dim + 1);
  }
}

inline Tensor transposed_convolution(const Tensor& input, const Tensor& weight, const std::optional<Tensor>& bias,
                                     const Sliding& sliding, const Dims& output_padding, int64_t groups) {
  ARGAND_CHECK(
      weight.size(0) == input.size(1) && weight.size(0) % groups == 0, ShapeError,
      "weight {} in {} groups does not fit input {}: it must be [in, out / groups, ...], with in a multiple of groups",
      weight.shape(), groups, input.shape());
  const Dims extra = per_dimension(output_padding, sliding.rank, 0, "output_padding");
  Dims shape{input.size(0), checked_mul(weight.size(1), groups)};
  check_bias(bias, shape[1]);
  for (int64_t dim = 0; dim < sliding.rank; ++dim) {
    ARGAND_CHECK(extra[dim] < std::max(sliding.stride[dim], sliding.dilation[dim]), ValueError,
                 "output_padding {} must be below stride {} or dilation {}", extra, sliding.stride, sliding.dilation);
    const int64_t last = checked_add(checked_mul(input.size(dim + 2) - 1, sliding.stride[dim]), sliding.reach(dim));
    shape.push_back(checked_add(checked_add(last, extra[dim]), 1));
    ARGAND_CHECK(input.size(dim + 2) > 0 && sliding.before[dim] <= (shape.back() - 1) / 2, ShapeError,
                 "input {} with a kernel of {} and padding {} leaves no output; pad less", input.shape(),
                 sliding.kernel, sliding.before);
  }
  const DType dtype = bias ? result_type(input, weight, *bias) : result_type(input, weight);
  const DType wide = compute_dtype(dtype);
  Tensor result = zeros(shape, wide);
  if (result.numel() > 0) write_phases(result, input, in_precision(weight, wide), sliding, groups);
  for (int64_t dim = 0; dim < sliding.rank; ++dim)
    result = slice(result, dim + 2, sliding.before[dim], shape[dim + 2] - sliding.before[dim]);
  return contiguous((bias ? add_(result, along_dim(*bias, 1, result.dim())) : result).to(dtype));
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
  for (int64_t dim = 0; dim < sliding.rank && mode == "same"; ++dim) {
    ARGAND_CHECK(sliding.stride[dim] == 1, ValueError, "stride is {}, but 'same' padding needs 1", stride);
    sliding.before[dim] = sliding.reach(dim) / 2;
    sliding.after[dim] = sliding.reach(dim) - sliding.before[dim];
  }
  return sliding.before == sliding.after
             ? convolution(input, weight, bias, stride, sliding.before, dilation, false, 0, groups)
             : correlated(input, weight, bias, sliding, groups);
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

/// The sum of each run of `size` along `dim`, from those of runs that double in length.
inline Tensor running_sums(Tensor runs, int64_t dim, int64_t size) {
  const int64_t count = runs.size(dim) - size + 1;
  Tensor total;
  for (int64_t length = 1;; length *= 2) {
    if ((size & length) != 0) {
      const Tensor part = narrow(runs, dim, size & (length - 1), count);
      total = total.defined() ? total + part : part;
    }
    if (2 * length > size) return total;
    runs = slice(runs, dim, 0, -length) + slice(runs, dim, length);
  }
}

/// Windows that overlap much share their partial sums, one dimension after another.
inline Tensor window_sums(const Tensor& x, const Sliding& sliding) {
  int64_t overlap = 1;
  int64_t passes = 0;
  for (int64_t dim = 0; dim < sliding.rank; ++dim) {
    overlap *= ceil_div(sliding.kernel[dim], sliding.stride[dim]);
    passes += static_cast<int64_t>(std::bit_width(static_cast<std::uint64_t>(sliding.kernel[dim])));
  }
  if (overlap <= passes) return sum(sliding.windows(x), Dims::range(-sliding.rank, 0), false, compute_dtype(x.dtype()));
  Tensor sums = in_compute_dtype(sliding.padded(x));
  for (int64_t dim = 0, at = -sliding.rank; at < 0; ++dim, ++at)
    sums = slice(running_sums(sums, at, sliding.kernel[dim]), at, {}, {}, sliding.stride[dim]);
  return sums;
}

template <int64_t rank>
Tensor avg_pool_decomp(const Tensor& self, const Dims& kernel_size, const Dims& stride, const Dims& padding,
                       bool ceil_mode, bool count_include_pad, std::optional<int64_t> divisor_override) {
  check_inexact(self.dtype());
  check_channels_and_batch(self, rank);
  ARGAND_CHECK(divisor_override != 0, ValueError, "divisor_override is 0, but must be nonzero or none");
  Sliding sliding(rank, kernel_size, stride.empty() ? kernel_size : stride, padding, 1);
  const Dims windows = sliding.fit_pooling(self, ceil_mode);
  const Tensor totals = sliding.in_pieces(self, self.dim() - rank, window_sums);
  if (divisor_override || (!ceil_mode && (count_include_pad || sliding.before == Dims::filled(rank, 0))))
    return contiguous(totals / divisor_override.value_or(checked_numel(sliding.kernel))).to(self.dtype());
  Tensor counts = ones({}, DType::int64);
  for (int64_t dim = 0; dim < rank; ++dim) {
    const int64_t margin = count_include_pad ? sliding.before[dim] : 0;
    const Tensor starts = arange(windows[dim]) * sliding.stride[dim] - sliding.before[dim];
    const Tensor ends = minimum(starts + sliding.kernel[dim], self.size(dim - rank) + margin);
    counts = unsqueeze(counts, -1) * (ends - maximum(starts, -margin));
  }
  return contiguous(totals / counts).to(self.dtype());
}

inline Tensor im2col_decomp(const Tensor& self, const Dims& kernel_size, const Dims& dilation, const Dims& padding,
                            const Dims& stride) {
  check_channels_and_batch(self, 2);
  const auto by_taps = [](const Tensor& x, const Sliding& part) {
    const Tensor windows = movedim(part.windows(x), {-2, -1}, {-4, -3});
    return flatten(copy_(empty(windows.shape(), x.dtype()), windows), -5, -3);
  };
  return flatten(Sliding(2, kernel_size, stride, padding, dilation).in_pieces(self, self.dim() - 2, by_taps), -2);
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
