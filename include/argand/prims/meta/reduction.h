#pragma once

#include <algorithm>

#include "argand/core/check.h"
#include "argand/core/layout.h"
#include "argand/prims/meta/define.h"
#include "argand/prims/reduction.h"

namespace argand::detail {

/// The dimensions that a primitive reduces, in ascending order. A 0-d tensor accepts 0 and -1, and has none.
inline Dims reduced_dims(const Tensor& input, const OptionalDims& dims) {
  Dims result = dims ? wrap_dims(*dims, input.dim()) : Dims::range(0, input.dim());
  std::ranges::sort(result);
  return input.dim() > 0 ? result : Dims();
}

inline Tensor reduction_meta(const Tensor& input, const OptionalDims& dims, std::optional<DType> dtype) {
  return meta_tensor(pick(input.shape(), other_dims(reduced_dims(input, dims), input.dim())),
                     dtype.value_or(input.dtype()));
}

inline Tensor extreme_meta(const Tensor& input, const OptionalDims& dims, std::optional<DType> dtype) {
  ARGAND_CHECK(!pick(input.shape(), reduced_dims(input, dims)).contains(0), ShapeError,
               "shape {} is empty along a reduced dimension, which so has no extreme; each needs an element",
               input.shape());
  return reduction_meta(input, dims, dtype);
}

inline Tensor extreme_position_meta(const Tensor& a, int64_t dim) {
  a.size(dim);  // Refuses a 0-d tensor.
  return extreme_meta(a, dim, DType::int64);
}

inline void add_reduction_primitives(Registry& registry) {
  define_core(registry, {prims::op::sum, prims::op::prod}, reduction_meta);
  define_core(registry, {prims::op::amax, prims::op::amin}, extreme_meta);
  define_core(registry, {prims::op::argmax, prims::op::argmin}, extreme_position_meta);
}

}  // namespace argand::detail
