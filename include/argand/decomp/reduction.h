#pragma once

#include "argand/decomp/table.h"
#include "argand/ops/reduction.h"
#include "argand/prims/meta/reduction.h"

namespace argand::detail {

/// The dimensions that an aten:: reduction runs over, ascending: all of them for none or an empty list.
inline Dims dims_or_all(const Tensor& self, const OptionalDims& dim) {
  return reduced_dims(self, dim && dim->empty() ? OptionalDims() : dim);
}

/// Puts the reduced dimensions back, with size 1, if `keepdim`.
inline Tensor restore_dims(Tensor reduced, const Dims& ascending, bool keepdim) {
  for (const int64_t dim : keepdim ? ascending : Dims()) reduced = unsqueeze(reduced, dim);
  return reduced;
}

/// The dtype of a sum or a product: integers and bool widen to int64.
inline DType total_dtype(const Tensor& self, std::optional<DType> given) {
  return given.value_or(is_inexact(self.dtype()) ? self.dtype() : DType::int64);
}

inline Tensor sum_meta(const Tensor& self, const OptionalDims& dim, bool keepdim, std::optional<DType> dtype) {
  ARGAND_CHECK(!self.is_complex() || is_complex(total_dtype(self, dtype)), TypeError,
               "dtype {} would drop the imaginary parts; ask for a complex dtype, or pass real(z)", *dtype);
  const Dims dims = dims_or_all(self, dim);
  Dims shape = pick(self.shape(), other_dims(dims, self.dim()));
  for (const int64_t kept : keepdim ? dims : Dims()) shape.insert(kept, 1);
  return meta_tensor(shape, total_dtype(self, dtype));
}

inline void add_reduction_decompositions(const Decomposer& decompose) {
  decompose.registry.register_meta(
      op::sum, [](const Tensor& self, std::optional<DType> dtype) { return sum_meta(self, {}, false, dtype); });
  decompose.registry.register_meta(op::sum_dims, sum_meta);
  decompose(op::sum, [](const Tensor& self, std::optional<DType> dtype) {
    return prims::sum(self, std::nullopt, {total_dtype(self, dtype)});
  });
  decompose(op::sum_dims, [](const Tensor& self, const OptionalDims& dim, bool keepdim, std::optional<DType> dtype) {
    const Dims dims = dims_or_all(self, dim);
    return restore_dims(prims::sum(self, dims, {total_dtype(self, dtype)}), dims, keepdim);
  });
  decompose(op::amax, [](const Tensor& self, const Dims& dim, bool keepdim) {
    const Dims dims = dims_or_all(self, dim);
    return restore_dims(prims::amax(self, dims), dims, keepdim);
  });
  decompose(op::amin, [](const Tensor& self, const Dims& dim, bool keepdim) {
    const Dims dims = dims_or_all(self, dim);
    return restore_dims(prims::amin(self, dims), dims, keepdim);
  });
}

}  // namespace argand::detail
