#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "argand/decomp/helpers.h"
#include "argand/decomp/repeats.h"
#include "argand/ops/arrange.h"
#include "argand/ops/fft.h"
#include "argand/ops/order.h"
#include "argand/ops/product.h"
#include "argand/ops/series.h"
#include "argand/ops/shape.h"
#include "argand/ops/signal.h"

namespace argand::detail {

inline Tensor direct_convolution_meta(const Tensor& self, const Tensor& taps, int64_t /*start*/, int64_t length,
                                      int64_t /*up*/ = 1, int64_t /*down*/ = 1) {
  return meta_tensor(
      broadcast_shapes(with_entry(self.shape(), self.dim() - 1, length), with_entry(taps.shape(), taps.dim() - 1, 1)),
      promote_types(self.dtype(), taps.dtype()));
}

/// `count` overlapping runs of `size`, `hop` apart. The first starts at `first`, and zeros surround the signal.
inline Tensor runs_of(const Tensor& self, int64_t first, int64_t count, int64_t size, int64_t hop) {
  return unfold(constant_pad_nd(self, {-first, first + (count - 1) * hop + size - self.size(-1)}), -1, size, hop);
}

/// The outputs of a change of rate that meet the same taps. They are a plain convolution, with every `hop`th entry
/// kept.
struct Phase {
  Tensor taps_in(const Tensor& taps) const { return slice(taps, -1, tap, {}, up); }
  Tensor outputs_in(const Tensor& outputs) const { return slice(outputs, -1, output, {}, period); }

  int64_t output;  ///< The first of them,
  int64_t tap;     ///< its first tap,
  int64_t sample;  ///< and the sample that meets it.
  int64_t period;
  int64_t up;
  int64_t hop;
};

/// Those that have an output and a tap.
inline std::vector<Phase> phases_of(int64_t start, int64_t length, int64_t taps, int64_t up, int64_t down) {
  const int64_t common = std::gcd(up, down);
  std::vector<Phase> phases;
  for (int64_t output = 0; output < std::min(up / common, length); ++output) {
    const int64_t sample = -ceil_div(-start - output * down, up);
    const int64_t tap = start + output * down - sample * up;
    if (tap < taps) phases.push_back({output, tap, sample, up / common, up, down / common});
  }
  return phases;
}

inline Tensor direct_convolution_decomp(const Tensor& self, const Tensor& taps, int64_t start, int64_t length,
                                        int64_t up = 1, int64_t down = 1) {
  const Tensor model = direct_convolution_meta(self, taps, start, length);
  Tensor result = new_zeros(self, model.shape(), model.dtype());
  const std::vector<Phase> phases = phases_of(start, length, taps.size(-1), up, down);
  if (phases.empty()) return result;
  const int64_t first = phases[0].sample - (taps.size(-1) - 1) / up;
  const int64_t last = (start + (length - 1) * down) / up;
  const int64_t before = std::max<int64_t>(-first, 0);
  const Tensor padded =
      constant_pad_nd(self.to(model.dtype()), {before, std::max<int64_t>(last + 1 - self.size(-1), 0)});
  for (const Phase& phase : phases) {
    const Tensor own = flip(phase.taps_in(taps).to(model.dtype()), {-1});
    const Tensor outputs = phase.outputs_in(result);
    const Tensor samples =
        narrow(padded, -1, before + phase.sample - own.size(-1) + 1, (outputs.size(-1) - 1) * phase.hop + own.size(-1));
    copy_(outputs, squeeze(matmul(unfold(samples, -1, own.size(-1), phase.hop), unsqueeze(own, -1)), -1));
  }
  return result;
}

/// Overlap-save: each block's circular convolution is right after its first `taps - 1` entries.
struct OverlapSave {
  OverlapSave(int64_t taps, int64_t length, const backend::Tuning& tuning = current_tuning())
      : size(static_cast<int64_t>(std::bit_ceil(static_cast<std::uint64_t>(
            std::min(length + taps - 1, std::max(tuning.fft_block_per_tap * taps, tuning.shortest_fft_block)))))),
        hop(size - taps + 1),
        blocks(ceil_div(length, hop)) {}

  Tensor operator()(const Tensor& self, const Tensor& taps, int64_t start, int64_t length) const {
    const Tensor runs = runs_of(self, start - (size - hop), blocks, size, hop);
    const Tensor filter = unsqueeze(taps, -2);
    const Tensor circular = self.is_complex() || taps.is_complex()
                                ? fft::ifft(fft::fft(runs) * fft::fft(filter, size))
                                : fft::irfft(fft::rfft(runs) * fft::rfft(filter, size), size);
    return contiguous(narrow(flatten(narrow(circular, -1, size - hop, hop), -2), -1, 0, length));
  }

  int64_t size;
  int64_t hop;
  int64_t blocks;
};

/// Costs count single multiply-adds of the direct kernel, which works on many outputs at once.
inline bool fft_is_faster(const Tensor& result, const Tensor& self, const Tensor& taps) {
  const backend::Tuning& tuning = current_tuning();
  const int64_t length = result.size(-1);
  const OverlapSave plan(taps.size(-1), length);
  const double rows = static_cast<double>(result.numel()) / static_cast<double>(length);
  const double direct = static_cast<double>(std::max(length, tuning.least_direct_outputs)) *
                        static_cast<double>(taps.size(-1)) * plane_count(self.dtype()) * plane_count(taps.dtype());
  const double points = static_cast<double>(plan.blocks * plan.size) * plane_count(result.dtype());
  return rows * (direct - tuning.fft_point_cost * points * std::log2(plan.size)) > tuning.fft_call_cost;
}

inline Tensor convolve_decomp(const Tensor& self, const Tensor& other, const std::string& mode,
                              const std::string& method) {
  ARGAND_CHECK(self.dim() > 0 && other.dim() > 0 && self.size(-1) > 0 && other.size(-1) > 0, ShapeError,
               "self is {} and other is {}, but each needs a last dimension of 1 or more", self.shape(), other.shape());
  ARGAND_CHECK(mode == "full" || mode == "same" || mode == "valid", ValueError,
               "mode is '{}', but must be 'full', 'same' or 'valid'", mode);
  ARGAND_CHECK(method == "auto" || method == "direct" || method == "fft", ValueError,
               "method is '{}', but must be 'auto', 'direct' or 'fft'", method);
  const bool swaps = self.size(-1) < other.size(-1);
  const Tensor& longer = swaps ? other : self;
  const Tensor& taps = swaps ? self : other;
  const int64_t start = mode == "full" ? 0 : mode == "same" ? (other.size(-1) - 1) / 2 : taps.size(-1) - 1;
  const int64_t length = mode == "same" ? self.size(-1) : checked_add(longer.size(-1), taps.size(-1) - 1) - 2 * start;
  const Tensor result = direct_convolution_meta(longer, taps, start, length);
  if (method == "fft") check_inexact(result.dtype());
  if (!is_inexact(result.dtype())) return direct_convolution_decomp(longer, taps, start, length);
  if (result.numel() == 0 || method == "direct" || (method == "auto" && !fft_is_faster(result, longer, taps)))
    return convolution_part(longer, taps, start, length);
  const DType wide = compute_dtype(result.dtype());
  return OverlapSave(taps.size(-1), length)(in_precision(longer, wide), in_precision(taps, wide), start, length)
      .to(result.dtype());
}

inline Tensor unwrap_decomp(const Tensor& self, int64_t dim, double period) {
  ARGAND_CHECK(!self.is_complex(), TypeError, "got {}, but needs real phases; pass angle(z)", self.dtype());
  ARGAND_CHECK(period > 0 && std::isfinite(period), ValueError, "period is {}, but must be finite and above 0", period);
  const Tensor phases = with_a_dim(self).to(is_inexact(self.dtype()) ? compute_dtype(self.dtype()) : DType::float64);
  const Tensor steps = diff(phases, 1, dim, slice(phases, dim, 0, 1)) / period;
  // Whole turns add up exactly, so no error grows along the signal. A step of just half a period stays.
  const Tensor turns = cumsum(copysign(ceil(abs(steps) - 0.5), steps).to(DType::float64), dim);
  return reshape(phases - turns * period, self.shape()).to(inexact_dtype(self.dtype()));
}

inline void add_convolve_decompositions(const Decomposer& decompose) {
  decompose.private_core(direct_convolution, direct_convolution_meta, direct_convolution_decomp);
  decompose(signal::op::convolve, by_slabs(convolve_decomp, 2, last_dim));
  decompose(signal::op::correlate,
            [](const Tensor& self, const Tensor& other, const std::string& mode, const std::string& method) {
              return signal::convolve(self, flip(other.is_complex() ? conj(other) : other, {-1}), mode, method);
            });
  decompose(signal::op::unwrap, unwrap_decomp);
}

}  // namespace argand::detail
