#pragma once

// Tools for a signal that arrives in blocks. Time runs along the last dimension, and any others are channels. No bit
// of the output depends on where the blocks are cut. They run on the host, outside the dispatcher, one thread to an
// object; a copy carries on by itself.

#include <cstdint>
#include <memory>

#include "argand/core/blob.h"
#include "argand/core/tensor.h"
#include "argand/core/tensor_or_span.h"
#include "argand/signal/turns.h"

namespace argand::detail {
class Reserve;
}

namespace argand::signal {

/// A causal filter that keeps every `decimation`th output: y[n] is the sum of taps[k] x[n decimation - k].
class Fir {
 public:
  /// Copies the taps, which are 1-d and real or complex.
  explicit Fir(const Tensor& taps, int64_t decimation = 1);
  template <Element T>
  explicit Fir(const std::vector<T>& taps, int64_t decimation = 1)
      : Fir(from_blob(taps.data(), {taps.size()}), decimation) {}

  /// The outputs that this block completes. The first block fixes the dtype and the channels.
  Tensor operator()(const Tensor& block);
  /// Stores them at the front of `out`, and gives their number. After the first block it allocates nothing.
  int64_t into(const Tensor& out, const Tensor& block);
  /// The same with a `std::span` for either.
  int64_t into(const detail::TensorOrSpan& out, const detail::TensorOrSpan& block) {
    return into(out.tensor(), block.tensor());
  }
  /// Starts a new stream with the dtype and channels of `block`, for real time: `into` and `reset` then stay on their
  /// thread, allocate nothing, take no lock and make no system call.
  void prepare(const detail::TensorOrSpan& block);
  /// How many outputs the next block gives, if it has `samples`: at most `samples / decimation`, rounded up.
  int64_t output_size(int64_t samples) const;
  /// Starts a new stream. A prepared one keeps its dtype and channels.
  void reset();

 private:
  DType result_dtype(const Tensor& block) const;
  void start(const Tensor& block);

  Tensor taps_;
  int64_t decimation_;
  int64_t wait_ = 0;  // The samples before the one that the next output ends on.
  Tensor model_;      // A meta tensor like the first block.
  Tensor history_;    // The latest samples, and copied before a write if it is shared.
  std::shared_ptr<detail::Reserve> reserve_;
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
  /// As that of `Fir`, but the phase goes on.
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
