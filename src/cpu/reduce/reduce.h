#pragma once

#include "argand/dispatch/op.h"
#include "cpu/engine/loop.h"

namespace argand::cpu {

/// Folds `input` over `dims` into the contiguous `out`, in the dtype that arithmetic on `out` runs in. A complex
/// input is folded plane by plane. The order of operations depends on the layout, but never on the thread count.
void reduce(Fold fold, const Tensor& out, const Tensor& input, const Dims& dims);

/// The same, with the same bits, for an input that `producer` computes a slab at a time. `layout` is the dense
/// tensor that its outputs would fill, of which something is reduced.
void reduce(Fold fold, const Tensor& out, const Tensor& layout, const Dims& dims, const Loop& producer);

struct Reducing {
  Fold fold;
  Dims dims;
};

/// What a call asks of `reduce`, if that is the kernel of its op.
std::optional<Reducing> reducing_of(const OpEntry& op, Args args);

}  // namespace argand::cpu
