#pragma once

#include "cpu/engine/loop.h"

namespace argand::cpu {

/// Folds `input` over `dims` into the contiguous `out`, in the dtype that arithmetic on `out` runs in. A complex
/// input is folded plane by plane. The order of operations depends on the layout, but never on the thread count.
void reduce(Fold fold, const Tensor& out, const Tensor& input, const Dims& dims);

/// The same, with the same bits, for an input that `producer` computes a slab at a time. Its outputs have no memory,
/// but the dense layout that they would fill, of which something is reduced. Each folds into one of `results`, of
/// `dtype`.
void reduce(Fold fold, std::span<std::byte* const> results, DType dtype, const Loop& producer, const Dims& dims);

}  // namespace argand::cpu
