#pragma once

#include "argand/core/tensor.h"
#include "cpu/kernel_table.h"

namespace argand::cpu {

/// Folds `input` over `dims` into the contiguous `out`, in the dtype that arithmetic on `out` runs in. A complex
/// input is folded plane by plane. The order of operations depends on the layout, but never on the thread count.
void reduce(Fold fold, const Tensor& out, const Tensor& input, const Dims& dims);

}  // namespace argand::cpu
