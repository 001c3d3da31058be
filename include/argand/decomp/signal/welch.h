#pragma once

// Estimates from windowed segments.

#include "argand/decomp/repeats.h"
#include "argand/decomp/scaling.h"
#include "argand/decomp/signal/operands.h"
#include "argand/ops/response.h"
#include "argand/ops/spectrum.h"

namespace argand::detail {

/// The options of a call, which follow its `signals`.
inline signal::WelchOptions welch_options(const Call& call, std::size_t signals) {
  const Args args = call.args.subspan(signals);
  return {args[0].to<double>(),  args[1].to<std::string>(),
          args[2].to<int64_t>(), args[3].to<std::optional<int64_t>>(),
          args[4].to<bool>(),    args[5].to<std::string>(),
          args[6].to<int64_t>(), args[7].to<std::optional<int64_t>>(),
          args[8].to<bool>(),    args[9].to<std::optional<double>>()};
}

class Segments {
 public:
  /// The default overlap is one of `parts` of a segment. A shorter signal is padded with zeros.
  Segments(const TensorList& given, const signal::WelchOptions& options, int64_t parts = 2)
      : options_(options), dtype_(inexact_dtype(joint_dtype(given))) {
    check_sample_rate(options.fs);
    ARGAND_CHECK(options.scaling == "density" || options.scaling == "spectrum", ValueError,
                 "scaling is '{}', but must be 'density' or 'spectrum'", options.scaling);
    ARGAND_CHECK(options.nperseg >= 1, ValueError, "nperseg is {}, but must be 1 or more", options.nperseg);
    int64_t length = 0;
    for (const Tensor& x : given) {
      signals_.push_back(in_precision(time_last(x, options.dim, 1), compute_dtype(dtype_)));
      length = std::max(length, signals_.back().size(-1));
    }
    size_ = std::min(options.nperseg, length);
    const int64_t overlap = options.noverlap.value_or(size_ / parts);
    ARGAND_CHECK(overlap >= 0 && overlap < size_, ValueError,
                 "noverlap is {}, but must be 0 or more, and less than a segment's {} samples", overlap, size_);
    hop_ = size_ - overlap;
    count_ = (length - size_) / hop_ + 1;
    points_ = options.nfft.value_or(size_);
    ARGAND_CHECK(points_ >= size_, ValueError, "nfft is {}, but must be at least a segment's {} samples", points_,
                 size_);
    is_onesided_ = options.return_onesided && !is_complex(dtype_);
    for (Tensor& x : signals_) x = resized_along(x, -1, length);
    const Tensor window = signal::get_window(options.window, size_, {.beta = options.beta});
    const Tensor divisor = options.scaling == "density" ? sqrt(sum(square(window)) * options.fs) : abs(sum(window));
    window_ = (window / divisor).to(real_dtype(compute_dtype(dtype_)));
  }

  /// [channels..., segments, bins], scaled so that their squares are two-sided powers.
  Tensor spectra(std::size_t signal, int64_t first, int64_t count) const {
    Tensor samples = narrow(signals_[signal], -1, first * hop_, (count - 1) * hop_ + size_);
    if (!exponents_.empty()) samples = scaled_down(samples, exponents_[signal]);
    Tensor segments = unfold(samples, -1, size_, hop_);
    segments = options_.detrend ? mul_(segments - mean(segments, -1, true), window_) : segments * window_;
    return is_onesided_ ? fft::rfft(segments, points_) : fft::fft(segments, points_);
  }
  int64_t count() const { return count_; }

  /// Brings each channel near 1, for a ratio of powers that may themselves be out of range.
  void normalise() {
    for (const Tensor& x : signals_) exponents_.push_back(exponent_over(x, x.dim() - 1));
  }

  /// The mean of `terms(first, count)` over all segments. It takes as many at a time as stay in the cache.
  template <class Terms>
  Tensor mean_of(const Terms& terms) const {
    const int64_t samples = std::max(signals_[0].numel(), signals_.back().numel());
    const int64_t each = std::max<int64_t>(checked_mul(samples / signals_[0].size(-1), points_), 1);
    const int64_t most = std::max<int64_t>(std::max(current_tuning().cached_elements / 4, samples / 64) / each, 1);
    const auto total = [&](const auto& self, int64_t first, int64_t count) -> Tensor {
      if (count <= most) return sum(terms(first, count), -2);
      // Each level of the tree holds a sum, so it is wide.
      const int64_t part = std::max(most, ceil_div(count, 8));
      Tensor so_far = self(self, first, part);
      for (int64_t done = part; done < count; done += part)
        so_far = so_far + self(self, first + done, std::min(part, count - done));
      return so_far;
    };
    return total(total, 0, count_) / count_;
  }

  /// One side also holds the power of the other, but for 0 and Nyquist, which have no other.
  Tensor folded(const Tensor& power) const {
    if (!is_onesided_) return power;
    const Tensor bins = arange(power.size(-1));
    return where((bins > 0) & (2 * bins < points_), 2 * power, power);
  }

  Tensor frequencies() const {
    return rounded(is_onesided_ ? fft::rfftfreq(points_, 1 / options_.fs, DType::float64)
                                : fft::fftfreq(points_, 1 / options_.fs, DType::float64));
  }
  Tensor times() const {
    return rounded((arange(count_, DType::float64) * hop_ + static_cast<double>(size_) / 2) / options_.fs);
  }
  Tensor rounded(const Tensor& values) const { return contiguous(values.to(with_kind_of(values, dtype_))); }
  TensorList with_frequencies(const Tensor& values) const {
    return {frequencies(), rounded(movedim(values, -1, options_.dim))};
  }

 private:
  signal::WelchOptions options_;
  DType dtype_;
  TensorList signals_;
  TensorList exponents_;  // Applied to a few segments at a time, since a signal may repeat its elements.
  Tensor window_;
  int64_t size_;
  int64_t hop_;
  int64_t count_;
  int64_t points_;
  bool is_onesided_;
};

inline Value welch_decomp(const Call& call) {
  const Segments segments({call.args[0].to<Tensor>()}, welch_options(call, 1));
  const auto power = [&](int64_t first, int64_t count) { return abs2(segments.spectra(0, first, count)); };
  return segments.with_frequencies(segments.folded(segments.mean_of(power)));
}

inline Value csd_decomp(const Call& call) {
  const Segments segments({call.args[0].to<Tensor>(), call.args[1].to<Tensor>()}, welch_options(call, 2));
  const auto power = [&](int64_t first, int64_t count) {
    return conj(segments.spectra(0, first, count)) * segments.spectra(1, first, count);
  };
  return segments.with_frequencies(segments.folded(segments.mean_of(power)));
}

inline Value coherence_decomp(const Call& call) {
  Segments segments({call.args[0].to<Tensor>(), call.args[1].to<Tensor>()}, welch_options(call, 2));
  segments.normalise();
  const Tensor powers = segments.mean_of([&](int64_t first, int64_t count) {
    const TensorList both = broadcast_tensors({segments.spectra(0, first, count), segments.spectra(1, first, count)});
    const Tensor cross = conj(both[0]) * both[1];
    return stack({real(cross), imag(cross), abs2(both[0]), abs2(both[1])});
  });
  return segments.with_frequencies(square(hypot(powers[0], powers[1]) / sqrt(powers[2]) / sqrt(powers[3])));
}

inline Value spectrogram_decomp(const Call& call) {
  const auto& x = call.args[0].to<Tensor>();
  const auto mode = call.args.back().to<std::string>();
  ARGAND_CHECK(mode == "psd" || mode == "complex" || mode == "magnitude", ValueError,
               "mode is '{}', but must be 'psd', 'complex' or 'magnitude'", mode);
  signal::WelchOptions options = welch_options(call, 1);
  if (options.window == "tukey") options.beta = options.beta.value_or(0.25);
  const Segments segments({x}, options, 8);
  const Tensor spectra = segments.spectra(0, 0, segments.count());
  const Tensor values = mode == "psd" ? segments.folded(abs2(spectra)) : mode == "complex" ? spectra : abs(spectra);
  return TensorList{segments.frequencies(), segments.times(),
                    segments.rounded(movedim(values, -1, wrap_dim(options.dim, x.dim())))};
}

inline void add_welch_decompositions(const Decomposer& decompose) {
  decompose(signal::op::welch, welch_decomp);
  decompose(signal::op::csd, csd_decomp);
  decompose(signal::op::coherence, coherence_decomp);
  decompose(signal::op::spectrogram, spectrogram_decomp);
}

}  // namespace argand::detail
