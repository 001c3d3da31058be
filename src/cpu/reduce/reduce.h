#pragma once

#include "cpu/engine/loop.h"

namespace argand::cpu {

/// Contiguous planes.
using Results = std::span<std::byte* const>;

/// Folds `input` over `dims` into `results` of the real `dtype`, in the dtype that arithmetic on that runs in. A
/// complex input is folded plane by plane. The order of operations depends on the layout, but never on the thread
/// count.
void reduce(Fold fold, Results results, DType dtype, const Tensor& input, const Dims& dims);

/// What the order of operations of that is. It touches no element.
Dims order_of_folds(Fold fold, DType dtype, const Tensor& input, const Dims& dims);

/// The same as `reduce`, with the same bits, for an input that `producer` computes a slab at a time. Its outputs have
/// no memory, but the dense layout that they would fill, of which something is reduced.
void reduce(Fold fold, Results results, DType dtype, const Loop& producer, const Dims& dims);

}  // namespace argand::cpu
