#pragma once

// What the families of the decomposition table share. A decomposition is ordinary tensor code, written once
// for real and complex input; it reads no element, unless its result is a number or has a shape that depends on them.
// One that has a name is called after its op, as `cat_decomp` is.

#include "argand/core/check.h"
#include "argand/core/layout.h"
#include "argand/core/print.h"
#include "argand/core/promotion.h"
#include "argand/decomp/in_place.h"
#include "argand/dispatch/registry.h"
#include "argand/dispatch/tuning.h"
#include "argand/ops/copy.h"
#include "argand/ops/creation.h"
#include "argand/ops/operators.h"
#include "argand/ops/parts.h"
#include "argand/ops/view.h"
#include "argand/prims/check.h"
#include "argand/prims/meta/define.h"
#include "argand/prims/reduction.h"

namespace argand::detail {

/// `decompose(op::name, body)` adds a row to the table.
struct Decomposer {
  void operator()(const OpNames& ops, const Function& body) const {
    registry.register_decomposition(define_pure(registry, ops), body);
  }
  /// Makes core ops of them, for which a backend may have kernels.
  void core(const OpNames& ops, const Function& meta) const { define_core(registry, ops, meta); }
  /// A core op that only the library calls.
  void private_core(const Op& op, const Function& meta, const Function& body) const {
    const std::string name = define_private(registry, op);
    core(name, meta);
    (*this)(name, body);
  }
  void in_place(const OpNames& ops) const { register_in_place(registry, define_pure(registry, ops)); }

  Registry& registry;
};

inline const backend::Tuning& current_tuning() { return backend::tuning_of(Backend::current()); }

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

/// `x.to(dtype)`, for reading only: where `x` repeats its elements, so may the result.
Tensor read_as(const Tensor& x, DType dtype);

/// The same in the precision of `dtype`. A real operand stays real, which halves a product's work.
inline Tensor in_precision(const Tensor& operand, DType dtype) {
  return read_as(operand, operand.is_complex() ? dtype : real_dtype(dtype));
}

/// a - b in the inexact `dtype`. Integers are subtracted first, since large ones would lose their differences.
inline Tensor difference_as(DType dtype, const Tensor& a, const Tensor& b) {
  if (is_inexact(a.dtype()) || is_inexact(b.dtype())) return in_precision(a, dtype) - in_precision(b, dtype);
  const Tensor x = a.to(DType::int64);
  const Tensor y = b.to(DType::int64);
  if (a.dtype() != DType::int64 && b.dtype() != DType::int64) return (x - y).to(real_dtype(dtype));
  const Tensor halves = bitwise_right_shift(x, 1) - bitwise_right_shift(y, 1);  // The whole may not fit.
  return add(((x & 1) - (y & 1)).to(real_dtype(dtype)), halves.to(real_dtype(dtype)), {2});
}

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

/// A check on elements: throws unless all of `condition` is true. A trace keeps it.
inline void require(const Tensor& condition, const std::string& message, const prims::CheckOptions& options = {}) {
  prims::check(condition.dim() > 0 ? prims::prod(condition, std::nullopt) : condition, message, options);
}

}  // namespace argand::detail
