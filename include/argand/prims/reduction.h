#pragma once

// Reductions over `dims`, which the result lacks. None means all dimensions, and an empty list none.

#include "argand/dispatch/op.h"

namespace argand::prims {

namespace ARGAND_PER_MODULE op {
inline constinit Op sum{"prims::sum(Tensor inp, int[]? dims, *, ScalarType? output_dtype=None) -> Tensor",
                        "The pairwise sum over dims."};
inline constinit Op prod{"prims::prod(Tensor inp, int[]? dims, *, ScalarType? output_dtype=None) -> Tensor",
                         "The product over dims."};
inline constinit Op amax{"prims::amax(Tensor inp, int[]? dims, *, ScalarType? output_dtype=None) -> Tensor",
                         "The largest element over dims; NaN if there is one."};
inline constinit Op amin{"prims::amin(Tensor inp, int[]? dims, *, ScalarType? output_dtype=None) -> Tensor",
                         "The smallest element over dims; NaN if there is one."};
inline constinit Op argmax{"prims::argmax(Tensor a, int dim) -> Tensor",
                           "The position of the first largest element along dim, or of the first NaN."};
inline constinit Op argmin{"prims::argmin(Tensor a, int dim) -> Tensor",
                           "The position of the first smallest element along dim, or of the first NaN."};
inline constinit Op var{
    "prims::var(Tensor inp, int[]? dims, float? correction=1, *, ScalarType? output_dtype=None) -> Tensor",
    "The summed squared distances from the mean over dims, divided by their count less correction."};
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

inline Tensor argmax(const Tensor& a, int64_t dim) { return dispatch(op::argmax, a, dim); }
inline Tensor argmin(const Tensor& a, int64_t dim) { return dispatch(op::argmin, a, dim); }
inline Tensor var(const Tensor& inp, const OptionalDims& dims, std::optional<double> correction = 1,
                  const ReductionOptions& options = {}) {
  return dispatch(op::var, inp, dims, correction, options.output_dtype);
}

}  // namespace argand::prims
