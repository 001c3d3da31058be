#pragma once

// Reductions. With no `dim`, or an empty list, they reduce everything.

#include "argand/dispatch/op.h"
#include "argand/prims/options.h"

namespace argand {

namespace op {
inline constinit Op sum{"aten::sum(Tensor self, *, ScalarType? dtype=None) -> Tensor",
                        "The sum of all elements; integers and bool give int64."};
inline constinit Op sum_dims{
    "aten::sum.dim_IntList(Tensor self, int[1]? dim, bool keepdim=False, *, ScalarType? dtype=None) -> Tensor",
    "The sum over dim."};
inline constinit Op amax{"aten::amax(Tensor self, int[1] dim=[], bool keepdim=False) -> Tensor",
                         "The largest element over dim."};
inline constinit Op amin{"aten::amin(Tensor self, int[1] dim=[], bool keepdim=False) -> Tensor",
                         "The smallest element over dim."};
}  // namespace op

template <DTypeOrOptions O = DTypeOptions>
Tensor sum(const Tensor& self, const O& dtype = {}) {
  return dispatch(op::sum, self, detail::dtype_in(dtype));
}
template <DTypeOrOptions O = DTypeOptions>
Tensor sum(const Tensor& self, const OptionalDims& dim, bool keepdim = false, const O& dtype = {}) {
  return dispatch(op::sum_dims, self, dim, keepdim, detail::dtype_in(dtype));
}
inline Tensor amax(const Tensor& self, const Dims& dim = {}, bool keepdim = false) {
  return dispatch(op::amax, self, dim, keepdim);
}
inline Tensor amin(const Tensor& self, const Dims& dim = {}, bool keepdim = false) {
  return dispatch(op::amin, self, dim, keepdim);
}

}  // namespace argand
