#pragma once

#include <algorithm>

#include "argand/core/check.h"
#include "argand/core/layout.h"
#include "argand/prims/meta/define.h"
#include "argand/prims/product.h"

namespace argand::detail {

/// The dimensions before an operand's matrix.
inline Dims batch_shape(const Tensor& operand) {
  return operand.shape().slice(0, std::max<int64_t>(operand.dim() - 2, 0));
}

inline Tensor matmul_meta(const Tensor& a, const Tensor& b) {
  ARGAND_CHECK(a.dim() > 0 && b.dim() > 0, ShapeError,
               "got shapes {} and {}, but each needs a dimension; use mul to scale", a.shape(), b.shape());
  ARGAND_CHECK(a.size(-1) == b.size(b.dim() > 1 ? -2 : 0), ShapeError,
               "the left operand {} has {} columns, so the right one needs as many rows, but it is {}", a.shape(),
               a.size(-1), b.shape());
  Dims shape = broadcast_shapes(batch_shape(a), batch_shape(b));
  if (a.dim() > 1) shape.push_back(a.size(-2));
  if (b.dim() > 1) shape.push_back(b.size(-1));
  return meta_tensor(shape, promote_types(a.dtype(), b.dtype()));
}

/// For the products that take fixed ranks and do not broadcast.
template <int64_t LeftRank, int64_t RightRank>
Tensor product_meta(const Tensor& a, const Tensor& b) {
  ARGAND_CHECK(a.dim() == LeftRank && b.dim() == RightRank, ShapeError,
               "got shapes {} and {}, but needs a {}-d and a {}-d tensor; matmul takes other ranks", a.shape(),
               b.shape(), LeftRank, RightRank);
  ARGAND_CHECK(batch_shape(a) == batch_shape(b), ShapeError,
               "got shapes {} and {}, but the batches must be equally long; matmul broadcasts", a.shape(), b.shape());
  return matmul_meta(a, b);
}

inline void add_product_primitives(Registry& registry) {
  define_core(registry, prims::op::bmm, [](const Tensor& a, const Tensor& b) {
    ARGAND_CHECK(a.dtype() == b.dtype(), TypeError, "got {} and {}, but needs one dtype; aten::bmm promotes", a.dtype(),
                 b.dtype());
    return product_meta<3, 3>(a, b);
  });
}

}  // namespace argand::detail
