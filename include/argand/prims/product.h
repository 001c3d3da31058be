#pragma once

#include "argand/dispatch/op.h"

namespace argand::prims {

namespace ARGAND_PER_MODULE op {
inline constinit Op bmm{"prims::bmm(Tensor a, Tensor b) -> Tensor",
                        "The products of two equally long batches of matrices, of one dtype."};
}  // namespace op

inline Tensor bmm(const Tensor& a, const Tensor& b) { return dispatch(op::bmm, a, b); }

}  // namespace argand::prims
