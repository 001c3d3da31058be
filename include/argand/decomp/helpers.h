#pragma once

// What the families of the decomposition table share. A decomposition is ordinary tensor code, written once
// for real and complex input; it must not read elements unless its op's shape depends on them. One that has a name
// is called after its op, as `cat_decomp` is.

#include "argand/core/check.h"
#include "argand/core/layout.h"
#include "argand/core/print.h"
#include "argand/core/promotion.h"
#include "argand/decomp/in_place.h"
#include "argand/dispatch/registry.h"
#include "argand/ops/copy.h"
#include "argand/ops/creation.h"
#include "argand/ops/operators.h"
#include "argand/ops/parts.h"
#include "argand/ops/view.h"
#include "argand/prims/reduction.h"

namespace argand::detail {

/// `decompose(op::name, body)` adds a row to the table.
struct Decomposer {
  void operator()(const OpNames& ops, const Function& body) const { registry.register_decomposition(ops, body); }

  Registry& registry;
};

inline void check_inexact(DType dtype) {
  ARGAND_CHECK(is_inexact(dtype), TypeError, "got {}, but needs floating point or complex; convert it with to()",
               dtype);
}

/// The dtype that the tensors of a list promote to, whatever their ranks.
inline DType joint_dtype(const TensorList& tensors) {
  ARGAND_CHECK(!tensors.empty(), ValueError, "got no tensors, but needs at least one");
  DType dtype = DType::bool_;
  for (const Tensor& tensor : tensors) dtype = promote_types(dtype, tensor.dtype());
  return dtype;
}

/// `tensor` in the dtype that its arithmetic runs in, so that a half-precision result is rounded only once.
inline Tensor in_compute_dtype(const Tensor& tensor) { return tensor.to(compute_dtype(tensor.dtype())); }

/// `x` in at least single-precision floating point.
inline Tensor as_computed_inexact(const Tensor& x) { return x.to(compute_dtype(inexact_dtype(x.dtype()))); }

/// `shape` with `middle` in place of its entries from `first` up to `last`.
inline Dims spliced(const Dims& shape, int64_t first, int64_t last, const Dims& middle) {
  return concat(concat(shape.slice(0, first), middle), shape.slice(last, shape.size()));
}

/// A 0-d tensor as a vector of one, for ops that accept dimension 0 or -1 of it.
inline Tensor with_a_dim(const Tensor& tensor) { return tensor.dim() > 0 ? tensor : unsqueeze(tensor, 0); }

/// A view of `vector` that has `rank` dimensions and runs along `dim`.
inline Tensor along_dim(const Tensor& vector, int64_t dim, int64_t rank) {
  return reshape(vector, with_entry(Dims::filled(rank, 1), wrap_dim(dim, rank), vector.numel()));
}

/// For a check on elements: whether all of `condition` is true, as far as can be told. A meta tensor passes.
inline bool holds(const Tensor& condition) {
  const Tensor every = prims::prod(condition, std::nullopt);
  return every.is_meta() || every.item<bool>();
}

}  // namespace argand::detail
