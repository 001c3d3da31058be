#pragma once

// The streams that work sample by sample. See `Stream` for what they share.

#include <cstdint>
#include <memory>

#include "argand/core/blob.h"
#include "argand/prims/options.h"
#include "argand/signal/stream.h"
#include "argand/signal/turns.h"

namespace argand::detail {
class Reserve;
}

namespace argand::signal {

/// A causal filter that keeps every `decimation`th output: y[n] is the sum of taps[k] x[n decimation - k].
class Fir : public Stream {
 public:
  /// Copies the taps, which are 1-d and real or complex.
  explicit Fir(const Tensor& taps, int64_t decimation = 1);
  template <Element T>
  explicit Fir(const std::vector<T>& taps, int64_t decimation = 1)
      : Fir(from_blob(taps.data(), {taps.size()}), decimation) {}

  /// As many other taps, which the next output applies to the earlier samples too.
  void set_taps(const detail::TensorOrSpan& taps);

  // Programs may point to these as members of Fir.
  Tensor operator()(const Tensor& block) { return Stream::operator()(block); }
  int64_t into(const Tensor& out, const Tensor& block) { return Stream::into(out, block); }
  int64_t into(const detail::TensorOrSpan& out, const detail::TensorOrSpan& block) { return Stream::into(out, block); }
  void prepare(const detail::TensorOrSpan& block) { Stream::prepare(block); }
  int64_t output_size(int64_t samples) const { return Stream::output_size(samples); }
  void reset() { Stream::reset(); }
};

/// `sosfilt` from rest, with its state in float64.
class Iir : public Stream {
 public:
  explicit Iir(const Tensor& sos);

  /// As many other sections, which may be a span of their rows. They take over the state.
  void set_sos(const detail::TensorOrSpan& sos);
};

/// Gives `up` samples for each `down`, in the precision of its blocks.
class Resampler : public Stream {
 public:
  /// With the filter of `resample_poly`.
  Resampler(detail::StrictInteger up, detail::StrictInteger down);
  /// `upfirdn` with these taps, whose gain should be `up`.
  Resampler(const Tensor& taps, detail::StrictInteger up, detail::StrictInteger down);

  /// How late symmetric taps make the output, in input samples.
  double delay() const;
};

struct ArbitraryResamplerOptions {
  double bandwidth = 0.8;   ///< What is kept of the band of the lower rate. All beyond that band is removed.
  double attenuation = 80;  ///< Of errors and aliases, in decibels.
};

/// Gives `ratio` samples for each one, in the precision of its blocks. It counts time in fixed point.
class ArbitraryResampler : public Stream {
 public:
  explicit ArbitraryResampler(double ratio, const ArbitraryResamplerOptions& options = {});

  /// Changes the steps after the next output, as when following another clock. The filter stays that of the first
  /// ratio.
  void set_ratio(double ratio);
  /// How late the output is, in input samples.
  double delay() const;
};

/// A mixer: multiplies sample n by exp(i (phase + 2 pi frequency n)). It counts turns in 128-bit fixed point, so the
/// phase does not drift.
class Rotator {
 public:
  /// `frequency` is in cycles per sample, and `phase` in radians.
  explicit Rotator(double frequency, double phase = 0);

  Tensor operator()(const Tensor& block);
  /// Stores the result in `out`, which may be `block`. After the first block it allocates nothing.
  void into(const Tensor& out, const Tensor& block);
  /// The same with a `std::span` for either.
  void into(const detail::TensorOrSpan& out, const detail::TensorOrSpan& block) { into(out.tensor(), block.tensor()); }
  /// As that of `Stream`, but the phase goes on.
  void prepare(const detail::TensorOrSpan& block);
  /// Retunes, with no jump in phase.
  void set_frequency(double frequency);
  /// Moves on as if `samples` had passed; a negative number goes back.
  void skip(int64_t samples);
  /// The phase of the next sample, from -pi to pi.
  double phase() const;

 private:
  detail::Turns step_;
  detail::Turns turns_;
  std::uint64_t count_ = 0;    // The samples since tuning.
  std::vector<double> table_;  // The cosines of the first steps, and then their sines.
  std::shared_ptr<detail::Reserve> reserve_;
};

}  // namespace argand::signal
