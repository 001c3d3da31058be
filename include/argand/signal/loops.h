#pragma once

// The loops of the streaming filters. The compiled library defines them, or else implementation.h.

#include "argand/core/tensor.h"
#include "argand/signal/pace.h"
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

/// Output n is a row of `bank` times the samples that end at the whole part of `pace.time_of(n)`. The fraction picks
/// the row.
struct Resampling {
  /// The width of a bank is a multiple of this, with zeros first.
  static constexpr int64_t quantum = 16;

  const Tensor& out;
  const Tensor& x;
  const Tensor& bank;     ///< Row-major and planar, in the precision of the history.
  const Tensor& history;  ///< As that of `Filtering`; a row's taps are one more.
  Pace pace;
  int64_t count;
  /// So many low bits of the fraction say how far the output is from its row's to the next row's. With none, the last
  /// row also stands for all later ones.
  int blended_bits = 0;
};

void resample(const Resampling& job);

/// The last dimension of x through each row of b over that of a, in the transposed direct form and in float64. `out`
/// may be x. Subnormal numbers count as zero.
struct Recursion {
  /// A decay would end in a cycle around the least normal number, whose products are slow for the next tool. So a state
  /// that is all below this becomes zero, at fixed places in the stream.
  static constexpr double silence = 0x1p-960;
  static constexpr int64_t span = 512;

  const Tensor& out;
  const Tensor& x;
  const Tensor& b;  ///< Undefined for 1.
  const Tensor& a;
  const Tensor& state;  ///< Row-major [channels..., rows, order], which it moves on; or undefined, for rest.
  int64_t lead = 0;     ///< The samples from the last of those places to x.
};

void recur(const Recursion& job);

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
