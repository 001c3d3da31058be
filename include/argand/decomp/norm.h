#pragma once

// Vector norms, which are scaled first so that they neither overflow nor vanish.

#include <cmath>

#include "argand/decomp/totals.h"

namespace argand::detail {

/// The norm over `dims`, kept, of a tensor that is not empty.
inline Tensor kept_norm(const Tensor& x, double ord, const Dims& dims) {
  if (ord == 0) return sum(x != 0, dims, true, real_dtype(x.dtype()));
  if (ord == 1) return sum(abs(x), dims, true);
  if (ord == 2) return dispatch(sum_of_squares, x, dims, false, 1.0, true);
  const Tensor sizes = abs(x);
  Tensor extreme = ord > 0 ? amax(sizes, dims, true) : amin(sizes, dims, true);
  if (std::isinf(ord)) return extreme;
  const Tensor unit = where(isfinite(extreme) & (extreme > 0), extreme, 1);
  return pow(sum(pow(sizes / unit, ord), dims, true), 1 / ord) * unit;
}

inline Tensor vector_norm_decomp(const Tensor& self, double ord, const OptionalDims& dim, bool keepdim,
                                 std::optional<DType> given) {
  check_inexact(self.dtype());
  const DType dtype = given.value_or(self.dtype());
  ARGAND_CHECK(is_complex(dtype) == self.is_complex() && promote_types(dtype, self.dtype()) == dtype, TypeError,
               "dtype is {}, but must be {} or a wider one of its kind", dtype, self.dtype());
  const Dims dims = dims_or_all(self, dim);
  ARGAND_CHECK(count_over(self, dims) > 0 || (ord >= 0 && std::isfinite(ord)), ShapeError,
               "shape {} is empty along a reduced dimension, but the norm of order {} needs an element", self.shape(),
               ord);
  const Tensor kept = kept_norm(self.to(compute_dtype(dtype)), self.numel() > 0 ? ord : 1, dims);
  return without_dims(kept, dims, keepdim).to(real_dtype(dtype));
}

inline void add_norm_decompositions(const Decomposer& decompose) {
  decompose(op::linalg_vector_norm, by_slabs(vector_norm_decomp));
}

}  // namespace argand::detail
