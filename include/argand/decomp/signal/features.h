#pragma once

// Trends, medians and peaks.

#include <numeric>

#include "argand/decomp/signal/operands.h"
#include "argand/ops/filter.h"
#include "argand/ops/indexing.h"
#include "argand/ops/literal.h"

namespace argand::detail {

inline Tensor detrend_decomp(const Tensor& given, const std::string& type, int64_t dim) {
  ARGAND_CHECK(type == "linear" || type == "constant", ValueError, "type is '{}', but must be 'linear' or 'constant'",
               type);
  const Tensor x = in_compute_dtype(time_last(given, dim));
  const Tensor centred = x - mean(x, -1, true);
  if (type == "constant" || x.size(-1) < 2) return time_back(centred, dim, given);
  const auto length = static_cast<double>(x.size(-1));
  const Tensor ramp = (2 * arange(x.size(-1)) - (x.size(-1) - 1)).to(real_dtype(x.dtype())) /
                      std::sqrt(length * (length * length - 1) / 3);  // Of norm 1.
  return time_back(centred - ramp * sum(centred * ramp, -1, true), dim, given);
}

inline Tensor medfilt_decomp(const Tensor& x, int64_t kernel_size, int64_t dim) {
  ARGAND_CHECK(kernel_size >= 1 && kernel_size % 2 == 1, ValueError, "kernel_size is {}, but must be odd and 1 or more",
               kernel_size);
  ARGAND_CHECK(!x.is_complex(), TypeError, "got {}, but complex numbers have no order; use abs(z) or real(z)",
               x.dtype());
  ARGAND_CHECK(x.dim() > 0, ShapeError, "got a 0-d tensor, but needs samples along a dimension");
  const int64_t reach = std::min(kernel_size / 2, x.size(dim));  // A wider window is mostly zeros, and so is this.
  if (x.numel() == 0) return clone(x);
  const Tensor padded = constant_pad_nd(movedim(x, dim, -1), {reach, reach});
  return contiguous(movedim(gather(padded, -1, dispatch(running_median, detach(padded), 2 * reach + 1)), -1, dim));
}

/// The middle of each run of equal samples between two lower ones.
inline std::vector<int64_t> local_maxima(const double* x, int64_t length) {
  std::vector<int64_t> peaks;
  for (int64_t first = 1, last = 1; last + 1 < length; first = ++last) {
    while (last + 2 < length && x[last + 1] == x[first]) ++last;
    if (x[first - 1] < x[first] && x[last + 1] < x[first]) peaks.push_back((first + last) / 2);
  }
  return peaks;
}

/// From the highest down, each peak that is left removes its near neighbours.
inline void thin_out(std::vector<int64_t>& peaks, const double* x, int64_t distance) {
  std::vector<std::size_t> order(peaks.size());
  std::iota(order.rbegin(), order.rend(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return x[peaks[i]]; });
  std::vector<int64_t> kept = peaks;
  for (const std::size_t i : order) {
    if (kept[i] < 0) continue;
    for (std::size_t j = i; j > 0 && peaks[i] - peaks[j - 1] < distance; --j) kept[j - 1] = -1;
    for (std::size_t j = i + 1; j < peaks.size() && peaks[j] - peaks[i] < distance; ++j) kept[j] = -1;
  }
  std::erase(kept, -1);
  peaks = kept;
}

/// For each sample, the lowest since the last higher one.
inline std::vector<double> valleys_before(std::vector<double> x) {
  std::vector<std::pair<double, double>> ridges;  // Falling heights, each with its valley.
  for (double& sample : x) {
    double valley = sample;
    for (; !ridges.empty() && ridges.back().first <= sample; ridges.pop_back())
      valley = std::min(valley, ridges.back().second);
    ridges.emplace_back(std::exchange(sample, valley), valley);
  }
  return x;
}

inline Tensor find_peaks_decomp(const Tensor& given, std::optional<double> height, std::optional<int64_t> distance,
                                std::optional<double> prominence) {
  ARGAND_CHECK(given.dim() == 1, ShapeError, "got shape {}, but needs a vector", given.shape());
  ARGAND_CHECK(!given.is_complex(), TypeError, "got {}, but complex numbers have no order; use abs(z)", given.dtype());
  ARGAND_CHECK(distance.value_or(1) >= 1, ValueError, "distance is {}, but must be 1 or more", *distance);
  check_has_data(given, "the number of peaks");
  const std::vector<double> samples = given.to_vector<double>();
  const double* const x = samples.data();
  std::vector<int64_t> peaks = local_maxima(x, given.numel());
  if (height) std::erase_if(peaks, [&](int64_t peak) { return !(x[peak] >= *height); });
  if (distance) thin_out(peaks, x, *distance);
  if (prominence) {
    const std::vector<double> left = valleys_before(samples);
    const std::vector<double> right = valleys_before({samples.rbegin(), samples.rend()});
    std::erase_if(peaks, [&](int64_t peak) {
      return !(x[peak] - std::max(left.begin()[peak], right.rbegin()[peak]) >= *prominence);
    });
  }
  return tensor(peaks);
}

inline void add_feature_decompositions(const Decomposer& decompose) {
  decompose(signal::op::detrend, detrend_decomp);
  decompose.private_core(
      running_median,
      [](const Tensor& x, int64_t size) {
        return meta_tensor(with_entry(x.shape(), x.dim() - 1, x.size(-1) - size + 1), DType::int64);
      },
      [](const Tensor& x, int64_t size) {
        return median(unfold(x, -1, size, 1), -1).indices + arange(x.size(-1) - size + 1);
      });
  decompose(signal::op::medfilt, medfilt_decomp);
  decompose(signal::op::find_peaks, find_peaks_decomp);
}

}  // namespace argand::detail
