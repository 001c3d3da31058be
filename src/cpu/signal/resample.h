#pragma once

#include "argand/core/tensor.h"
#include "argand/signal/pace.h"

namespace argand::cpu {

/// Along the last dimension, out[n] is the sum of taps[k] x[(pace.next + n pace.step - k) / pace.unit] over the whole
/// quotients. The other dimensions broadcast.
void resample_whole(const Tensor& out, const Tensor& x, const Tensor& taps, const detail::Pace& pace);
/// The same for long signals and real taps, or false.
bool resample_by_segments(const Tensor& out, const Tensor& x, const Tensor& taps, const detail::Pace& pace);

}  // namespace argand::cpu
