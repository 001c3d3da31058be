#pragma once

// A small matrix on a large state.

#include "argand/decomp/helpers.h"
#include "argand/ops/product.h"
#include "argand/ops/shape.h"
#include "argand/ops/signal.h"

namespace argand::detail {

/// Checks that a matrix of the dtype can act on `dims`, and gives those without negative ones.
inline Dims matrix_dims(const Tensor& self, DType matrix, const Dims& dims) {
  check_inexact(self.dtype());
  ARGAND_CHECK(self.is_complex() || !is_complex(matrix), TypeError,
               "the matrix is {}, so self must be complex too, but it is {}; convert it with to()", matrix,
               self.dtype());
  ARGAND_CHECK(self.dim() > 0 || dims.empty(), IndexError, "dims is {}, but self has no dimensions", dims);
  return wrap_dims(dims, self.dim());
}

/// The same for a call of `apply_matrix`.
inline Dims matrix_dims(const Tensor& self, const Tensor& matrix, const Dims& dims) {
  Dims chosen = matrix_dims(self, matrix.dtype(), dims);
  const int64_t order = checked_numel(pick(self.shape(), chosen));
  ARGAND_CHECK(matrix.shape() == Dims({order, order}), ShapeError,
               "dims {} of self {} span {} elements, so the matrix must be [{}, {}], but it is {}", dims, self.shape(),
               order, order, order, matrix.shape());
  return chosen;
}

/// The vectors that `chosen` span, as the columns of a matrix.
inline Tensor as_columns(const Tensor& self, const Dims& chosen) {
  const Dims others = other_dims(chosen, self.dim());
  return reshape(permute(self, concat(chosen, others)),
                 {checked_numel(pick(self.shape(), chosen)), checked_numel(pick(self.shape(), others))});
}

inline Tensor apply_matrix_decomp(const Tensor& self, const Tensor& matrix, const Dims& dims) {
  const Dims chosen = matrix_dims(self, matrix, dims);
  const Tensor columns = as_columns(in_compute_dtype(self), chosen);
  const Tensor product =
      view(mm(matrix.to(columns.dtype()), columns), pick(self.shape(), concat(chosen, other_dims(chosen, self.dim()))));
  return contiguous(movedim(product, Dims::range(0, chosen.size()), chosen)).to(self.dtype());
}

inline void add_apply_matrix_decompositions(const Decomposer& decompose) {
  decompose(op::apply_matrix, apply_matrix_decomp);
  decompose.in_place(op::apply_matrix_);
  decompose.core(op::apply_matrix_, [](const Tensor& self, const Tensor& matrix, const Dims& dims) {
    matrix_dims(self, matrix, dims);
    check_writable(self);
    return self;
  });
  decompose(op::apply_unitary_, apply_matrix_);
  decompose.private_core(
      matrix_gradient,
      [](const Tensor& left, const Tensor& /*right*/, const Dims& dims) {
        return meta_tensor(Dims::filled(2, checked_numel(pick(left.shape(), dims))), left.dtype());
      },
      [](const Tensor& left, const Tensor& right, const Dims& dims) {
        return mm(as_columns(left, dims), mH(as_columns(right, dims)));
      });
}

}  // namespace argand::detail
