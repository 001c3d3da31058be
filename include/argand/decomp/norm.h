#pragma once

// Vector norms, which are scaled first so that they neither overflow nor vanish.

#include <cmath>

#include "argand/decomp/reduction.h"

namespace argand::detail {

inline constinit Op euclidean_norm{"argand::_euclidean_norm(Tensor self, int[] dims) -> Tensor",
                                   "The 2-norm over dims, which are kept."};

inline Tensor unit_or_one(const Tensor& extreme, const Tensor& unit) {
  return where(isfinite(extreme) & (extreme > 0), unit, 1);
}

/// A power of two divides exactly, so far from the ends of the range the scaling changes nothing.
inline Tensor euclidean_norm_decomp(const Tensor& x, const Dims& dims) {
  const Tensor extreme = amax(x.is_complex() ? maximum(abs(real(x)), abs(imag(x))) : abs(x), dims, true);
  const Tensor unit = unit_or_one(extreme, ldexp(1.0, ilogb(extreme)));
  return sqrt(sum(abs2(x / unit), dims, true)) * unit;
}

/// The norm over `dims`, kept, of a tensor that is not empty.
inline Tensor kept_norm(const Tensor& x, double ord, const Dims& dims) {
  if (ord == 0) return sum(x != 0, dims, true, real_dtype(x.dtype()));
  if (ord == 1) return sum(abs(x), dims, true);
  if (ord == 2) return dispatch(euclidean_norm, x, dims);
  const Tensor sizes = abs(x);
  Tensor extreme = ord > 0 ? amax(sizes, dims, true) : amin(sizes, dims, true);
  if (std::isinf(ord)) return extreme;
  const Tensor unit = unit_or_one(extreme, extreme);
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
  decompose(define_private(decompose.registry, euclidean_norm), euclidean_norm_decomp);
  decompose(op::linalg_vector_norm, vector_norm_decomp);
}

}  // namespace argand::detail
