#pragma once

#include "argand/core/tensor.h"

namespace argand::cpu {

/// The writer of `_running_median`.
void running_median(const Tensor& out, const Tensor& x, int64_t size);

}  // namespace argand::cpu
