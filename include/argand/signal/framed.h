#pragma once

// Streams that work by FFTs of frames, in the precision of their blocks. Each compiles its step at the first block.

#include "argand/signal/stream.h"

namespace argand::signal {

/// A `Fir` for thousands of taps, whose output comes `block` samples late. It cuts the taps into parts of that length,
/// so a sample costs about a complex product for each part.
class Convolver : public Stream {
 public:
  Convolver(const Tensor& taps, int64_t block);

  /// As many other taps, for the samples from the current block on. Earlier ones ring out as they began.
  void set_taps(const detail::TensorOrSpan& taps);
};

/// Splits a signal into `[bands, time]`. Band k is that of `Rotator(-k / bands)` and then `Fir(taps, decimation)`.
class Channelizer : public Stream {
 public:
  Channelizer(const Tensor& taps, int64_t bands, int64_t decimation);
  Channelizer(const Tensor& taps, int64_t bands) : Channelizer(taps, bands, bands) {}

  /// As many other taps.
  void set_taps(const detail::TensorOrSpan& taps);
};

/// Gives `[bins, frames]`: after each `hop` samples, the FFT of the latest ones times the real `window`. Zeros come
/// before the first. A real signal has the bins of `rfft`.
class Stft : public Stream {
 public:
  Stft(const Tensor& window, int64_t hop);
};

/// Takes such frames and gives `hop` samples for each, by overlap-add. They lag those of the `Stft` by the window's
/// length less `hop`, and are real if the bins are those of `rfft`.
class Istft : public Stream {
 public:
  Istft(const Tensor& window, int64_t hop);
};

}  // namespace argand::signal
