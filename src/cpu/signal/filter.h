#pragma once

#include "argand/core/tensor.h"

namespace argand::cpu {

/// Along the last dimension, out[n] is the sum of taps[k] x[start + n decimation - k], for `count` values of n. The
/// other dimensions of `x` and `taps` broadcast to those of `out`.
struct Filtering {
  const Tensor& out;
  const Tensor& x;
  const Tensor& taps;
  int64_t start;
  int64_t count;
  int64_t decimation = 1;
  /// The samples before x, one fewer than the taps, which it then moves on by x. Without it they are zeros.
  const Tensor* history = nullptr;
};

/// An output's bits depend only on its own samples and taps. The working memory does not depend on the length of x.
void filter(const Filtering& job);

}  // namespace argand::cpu
