#pragma once

// Reductions over `dims`, which the result lacks. None means all dimensions, and an empty list none.

#include "argand/dispatch/op.h"

namespace argand::prims {

namespace op {
inline constinit Op sum{"prims::sum(Tensor inp, int[]? dims, *, ScalarType? output_dtype=None) -> Tensor",
                        "The pairwise sum over dims."};
inline constinit Op prod{"prims::prod(Tensor inp, int[]? dims, *, ScalarType? output_dtype=None) -> Tensor",
                         "The product over dims."};
inline constinit Op amax{"prims::amax(Tensor inp, int[]? dims, *, ScalarType? output_dtype=None) -> Tensor",
                         "The largest element over dims; NaN if there is one."};
inline constinit Op amin{"prims::amin(Tensor inp, int[]? dims, *, ScalarType? output_dtype=None) -> Tensor",
                         "The smallest element over dims; NaN if there is one."};
}  // namespace op

struct ReductionOptions {
  std::optional<DType> output_dtype = {};  ///< The dtype to accumulate in and to give; the input's by default.
};

inline Tensor sum(const Tensor& inp, const OptionalDims& dims, const ReductionOptions& options = {}) {
  return dispatch(op::sum, inp, dims, options.output_dtype);
}
inline Tensor prod(const Tensor& inp, const OptionalDims& dims, const ReductionOptions& options = {}) {
  return dispatch(op::prod, inp, dims, options.output_dtype);
}
inline Tensor amax(const Tensor& inp, const OptionalDims& dims, const ReductionOptions& options = {}) {
  return dispatch(op::amax, inp, dims, options.output_dtype);
}
inline Tensor amin(const Tensor& inp, const OptionalDims& dims, const ReductionOptions& options = {}) {
  return dispatch(op::amin, inp, dims, options.output_dtype);
}

}  // namespace argand::prims
