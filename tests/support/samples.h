#pragma once

#include "argand/core/tensor.h"

namespace argand::test {

/// Seeded float32, float64, complex64 or complex128 numbers from all over the range, mixed so that each vector holds
/// several kinds: near 1, moderate, huge, subnormal, next to 1, to the unit circle and to multiples of pi/2, and zeros.
/// With `special`, also infinities and NaN.
Tensor hard_samples(int64_t count, DType dtype, unsigned seed, bool special);

}  // namespace argand::test
