#pragma once

#include <numeric>

#include "argand/decomp/repeats.h"
#include "argand/decomp/signal/operands.h"
#include "argand/ops/resample.h"
#include "argand/ops/response.h"
#include "argand/ops/signal.h"
#include "argand/signal/design/iir.h"

namespace argand::detail {

inline void check_factors(int64_t up, int64_t down) {
  ARGAND_CHECK(std::min(up, down) >= 1 && std::max(up, down) <= 1 << 30, ValueError,
               "up is {} and down is {}, but each must be from 1 to 2^30", up, down);
}

/// The default of `resample_poly`, for a ratio in its lowest terms.
inline Tensor resampling_taps(int64_t up, int64_t down) {
  const int64_t factor = std::max(up, down);
  ARGAND_CHECK(factor <= 1 << 20, ValueError,
               "the ratio is {} / {} in its lowest terms, but the filter's limit for those is 2^20; round the ratio, "
               "or use ArbitraryResampler",
               up, down);
  if (factor == 1) return ones({1}, DType::float64);
  return signal::firwin(20 * factor + 1, 1 / static_cast<double>(factor), {.window = "kaiser", .beta = 5});
}

inline Tensor filtered_at_rate(const Tensor& x, const Tensor& taps, int64_t start, int64_t length, int64_t up,
                               int64_t down) {
  const DType wide = compute_dtype(joint_dtype({x, taps}));
  return convolution_part(x, in_precision(taps, wide), start, length, up, down);
}

inline Tensor upfirdn_decomp(const Tensor& h, const Tensor& given, int64_t up, int64_t down, int64_t dim) {
  check_factors(up, down);
  const Tensor taps = coefficients_in(h, "h");
  const Tensor x = time_last(given, dim, 1);
  const int64_t length = ceil_div(checked_add(checked_mul(x.size(-1) - 1, up), taps.numel()), down);
  return time_back(filtered_at_rate(x, taps, 0, length, up, down), dim, x);
}

inline Tensor resample_poly_decomp(const Tensor& given, int64_t up, int64_t down, int64_t dim,
                                   const std::optional<Tensor>& own_taps) {
  check_factors(up, down);
  const int64_t common = std::gcd(up, down);
  up /= common;
  down /= common;
  const Tensor x = time_last(given, dim);
  const Tensor taps = own_taps ? coefficients_in(*own_taps, "taps")
                               : resampling_taps(up, down).to(real_dtype(compute_dtype(x.dtype())));
  if (up == down) return time_back(x.to(with_kind_of(taps.is_complex() ? taps : x, x.dtype())) * 1, dim, x);
  return time_back(filtered_at_rate(x, as_computed_inexact(taps) * up, (taps.numel() - 1) / 2,
                                    ceil_div(checked_mul(x.size(-1), up), down), up, down),
                   dim, x);
}

/// Where the shorter length is even, its Nyquist bin stands for two of the longer's.
inline Tensor resample_decomp(const Tensor& given, int64_t num, int64_t dim) {
  ARGAND_CHECK(num >= 1, ValueError, "num is {}, but must be 1 or more", num);
  const Tensor x = in_compute_dtype(time_last(given, dim, 1));
  const int64_t length = x.size(-1);
  const int64_t shorter = std::min(num, length);
  const int64_t plain = (shorter + 1) / 2;
  const int64_t shared = 1 - shorter % 2;
  const double share = num > length ? 0.5 : num < length ? 2 : 1;
  if (!x.is_complex()) {
    const Tensor bins = fft::rfft(x, {}, -1, "forward");
    const Tensor kept = cat({narrow(bins, -1, 0, plain), narrow(bins, -1, plain, shared) * share}, -1);
    return time_back(fft::irfft(kept, num, -1, "forward"), dim, given);
  }
  const Tensor bins = fft::fft(x, {}, -1, "forward");
  Tensor middle =
      (narrow(bins, -1, plain, shared) + narrow(bins, -1, length - plain + 1 - shared, shared)) * (share / 2);
  if (num > length) middle = cat({resized_along(middle, -1, num - length), middle}, -1);
  const Tensor kept = cat({narrow(bins, -1, 0, plain), middle, narrow(bins, -1, length - plain + 1, plain - 1)}, -1);
  return time_back(fft::ifft(kept, {}, -1, "forward"), dim, given);
}

inline Tensor decimate_decomp(const Tensor& given, int64_t q, std::optional<int64_t> n, const std::string& ftype,
                              int64_t dim, bool zero_phase) {
  ARGAND_CHECK(ftype == "iir" || ftype == "fir", ValueError, "ftype is '{}', but must be 'iir' or 'fir'", ftype);
  ARGAND_CHECK(q >= (ftype == "iir" ? 1 : 2) && q <= 1 << 20, ValueError,
               "q is {}, but must be from 1, or for 'fir' from 2, to 2^20", q);
  const Tensor x = time_last(given, dim);
  if (ftype == "iir") {
    const Tensor sos = signal::cheby1(n.value_or(8), 0.05, 0.8 / static_cast<double>(q));
    return time_back(slice(zero_phase ? signal::sosfiltfilt(sos, x) : signal::sosfilt(sos, x), -1, 0, {}, q), dim, x);
  }
  const Tensor taps = signal::firwin(checked_add(n.value_or(20 * q), 1), 1 / static_cast<double>(q));
  return time_back(convolution_part(x, taps.to(real_dtype(compute_dtype(x.dtype()))),
                                    zero_phase ? (taps.numel() - 1) / 2 : 0, ceil_div(x.size(-1), q), 1, q),
                   dim, x);
}

inline void add_resampling_decompositions(const Decomposer& decompose) {
  decompose(signal::op::upfirdn, upfirdn_decomp);
  decompose(signal::op::resample_poly, resample_poly_decomp);
  decompose(signal::op::resample, by_slabs(resample_decomp));
  decompose(signal::op::decimate, decimate_decomp);
}

}  // namespace argand::detail
