#pragma once

// The loops of the streaming filters. The compiled library defines them, or else implementation.h.

#include "argand/core/tensor.h"
#include "argand/signal/turns.h"

namespace argand::detail {

/// Along the last dimension, out[n] is the sum of taps[k] x[start + n decimation - k], for `count` values of n.
struct Filtering {
  const Tensor& out;
  const Tensor& x;
  const Tensor& taps;
  int64_t start;
  int64_t count;
  int64_t decimation = 1;
  /// The samples before x, one fewer than the taps, which it then moves on by x. Only the CPU's convolution has none,
  /// for zeros; the other dimensions of its `x` and `taps` broadcast to those of `out`.
  const Tensor* history = nullptr;
};

/// An output's bits depend only on its own samples and taps. The working memory does not depend on the length of x.
void filter(const Filtering& job);

/// A sample's phasor is its anchor's, computed exactly, times an entry of a table. Anchors lie at fixed places in the
/// stream.
struct Rotation {
  static constexpr int64_t anchor_span = 512;
  static constexpr int64_t table_size = anchor_span + 16;  ///< A last vector may reach past the span.

  double angle_at(int64_t sample) const { return (turns + step * sample).radians(); }

  const Tensor& out;
  const Tensor& block;  ///< Not empty.
  const double* table;  ///< The cosines of the first steps, and then their sines.
  int64_t lead;         ///< The samples from the last anchor to the block.
  Turns turns;
  Turns step;
};

void rotate(const Rotation& job);

}  // namespace argand::detail
