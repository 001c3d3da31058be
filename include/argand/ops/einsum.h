#pragma once

// Einstein's notation, with NumPy's rules: `einsum("...ij,...jk->...ik", {a, b})`.

#include "argand/dispatch/op.h"

namespace argand {

namespace ARGAND_PER_MODULE op {
inline constinit Op einsum{"aten::einsum(str equation, Tensor[] tensors, *, int[]? path=None) -> Tensor",
                           "Products, summed over the letters that the result lacks. Nothing is conjugated."};
}  // namespace op

struct EinsumOptions {
  /// Pairs of positions in the list of operands; each pair leaves the list and its product goes to the end. By
  /// default, each step takes the pair whose product shrinks the list most.
  OptionalDims path = {};
};

inline Tensor einsum(const std::string& equation, const TensorList& tensors, const EinsumOptions& options = {}) {
  return dispatch(op::einsum, equation, tensors, options.path);
}

}  // namespace argand
