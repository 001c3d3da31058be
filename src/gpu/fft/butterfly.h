#pragma once

#include <string>

#include "argand/core/dtype.h"

namespace argand::gpu {

/// Statements that transform the points `x[b + q * step]` and `y[b + q * step]` in place, for q under `radix`.
std::string butterfly(int64_t radix, int64_t step, DType real);

}  // namespace argand::gpu
