#pragma once

#include "gpu/source/launch.h"

namespace argand::gpu {

struct Folding {
  Fn fn;
  Dims dims;
};

/// None unless the call is of a reduction that `fold` makes.
std::optional<Folding> folding_of(const Call& call);

/// The elements that are folded. They need not be in memory.
struct Terms {
  const Dims& shape;
  const Dims& strides;    ///< They are walked as a tensor of these would be, and that alone decides how a total rounds.
  DType dtype;            ///< Of the variables `term0` and, for a complex result, `term1`,
  std::string_view text;  ///< which these statements set,
  std::function<void(Launch&)> add_operands;  ///< from tensors over the shape.
  bool may_overlap_result;
};

/// `out` has the dimensions that are not folded, and maybe the others with size 1. There must be a term.
void fold(const Folding& folding, const Tensor& out, const Terms& terms);
void fold(const Folding& folding, const Tensor& out, const Tensor& input);

}  // namespace argand::gpu
