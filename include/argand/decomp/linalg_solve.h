#pragma once

#include "argand/decomp/helpers.h"
#include "argand/decomp/repeats.h"
#include "argand/ops/arrange.h"
#include "argand/ops/indexing.h"
#include "argand/ops/linalg.h"
#include "argand/ops/order.h"
#include "argand/ops/reduction.h"
#include "argand/ops/shape.h"
#include "argand/prims/meta/linalg.h"

namespace argand::detail {

/// Matrices in a dtype that the factorisations take.
inline Tensor factorisable(const Tensor& a) {
  check_matrices(a);
  check_inexact(a.dtype());
  return read_as(a, compute_dtype(a.dtype()));
}

/// A result in the precision of `dtype`. It stays real or complex.
inline Tensor rounded_to(const Tensor& result, DType dtype) {
  return result.to(result.is_complex() ? complex_dtype(dtype) : real_dtype(dtype));
}

inline Tensor with_batch(const Tensor& a, const Dims& batch) {
  return batch_shape(a) == batch ? a : expand(a, concat(batch, {a.size(-2), a.size(-1)}));
}

inline Tensor identity_like(const Tensor& a) {
  check_square(a);
  return expand(eye(a.size(-1), a.dtype()), a.shape());
}

/// The two sides of a X = b, or of X a = b, in one batch and one dtype that the factorisations take.
struct LinearSystem {
  LinearSystem(const Tensor& matrix, const Tensor& right_side, bool left = true)
      : dtype(promote_types(matrix.dtype(), right_side.dtype())) {
    check_square(matrix);
    check_matrices(right_side);
    check_inexact(dtype);
    ARGAND_CHECK(right_side.size(left ? -2 : -1) == matrix.size(-1), ShapeError,
                 "the matrix is {}, so the right side needs {} {}, but it is {}", matrix.shape(), matrix.size(-1),
                 left ? "rows" : "columns", right_side.shape());
    const Dims batch = broadcast_shapes(batch_shape(matrix), batch_shape(right_side));
    a = with_batch(read_as(matrix, compute_dtype(dtype)), batch);
    b = with_batch(read_as(right_side, compute_dtype(dtype)), batch);
  }

  DType dtype;  ///< Of the solution.
  Tensor a;
  Tensor b;
};

/// PyTorch's rule for whether the right sides `b` are vectors.
inline bool holds_vectors(const Tensor& a, const Tensor& b) {
  return b.dim() == 1 || (a.dim() >= 2 && b.shape() == a.shape().slice(0, a.dim() - 1));
}

/// One status for each matrix of `batch`, from those of a batch that it was broadcast to.
inline Tensor unbroadcast_info(Tensor info, const Dims& batch) {
  if (info.shape() == batch) return info;
  if (info.numel() == 0) return zeros(batch, DType::int32);
  while (info.dim() > batch.size()) info = select(info, 0, 0);
  for (int64_t dim = 0; dim < batch.size(); ++dim) info = narrow(info, dim, 0, batch[dim]);
  return clone(info);
}

inline TensorList solve_ex_decomp(const Tensor& a, const Tensor& b, bool left, bool check_errors) {
  const bool vectors = holds_vectors(a, b);
  ARGAND_CHECK(left || !vectors, ShapeError,
               "B {} holds vectors, but with left=false it must hold matrices; pass unsqueeze(B, -2)", b.shape());
  const LinearSystem system(a, vectors ? unsqueeze(b, -1) : b, left);
  const auto turned = [&](const Tensor& matrix) { return left ? matrix : mT(matrix); };
  const auto [x, info] = prims::solve(turned(system.a), turned(system.b), check_errors);
  return {(vectors ? squeeze(x, -1) : turned(x)).to(system.dtype), unbroadcast_info(info, batch_shape(a))};
}

inline TensorList inv_ex_decomp(const Tensor& a, bool check_errors) {
  const Tensor wide = factorisable(a);
  const auto [x, info] = prims::solve(wide, identity_like(wide), check_errors);
  return {x.to(a.dtype()), info};
}

inline Tensor solve_triangular_decomp(const Tensor& a, const Tensor& b, bool upper, bool left, bool unitriangular) {
  const LinearSystem system(a, b, left);
  const auto turned = [&](const Tensor& matrix) { return left ? matrix : mT(matrix); };
  const Tensor x =
      prims::solve_triangular(turned(system.a), turned(system.b), upper == left, unitriangular, true).result;
  return turned(x).to(system.dtype);
}

/// A solve with one triangle of `factor`, whose factorisation has reported any failure already.
inline Tensor substitute(const Tensor& factor, const Tensor& b, bool upper, bool unitriangular = false) {
  return prims::solve_triangular(with_batch(factor, batch_shape(b)), b, upper, unitriangular, false).result;
}

inline linalg::LuFactorExResult lu_with_info(const Tensor& a, bool pivot, bool check_errors) {
  ARGAND_CHECK(pivot, NotImplementedError, "got pivot=false, but LU always pivots; leave it true");
  return prims::lu_factor(factorisable(a), check_errors);
}

inline TensorList lu_decomp(const Tensor& a, bool pivot) {
  const auto [lu, pivots, info] = lu_with_info(a, pivot, false);
  const int64_t rows = a.size(-2);
  const int64_t steps = pivots.size(-1);
  const Tensor p = unsqueeze(arange(rows), -1) == unsqueeze(prims::lu_permutation(pivots, rows), -2);
  const Tensor l = tril(narrow(lu, -1, 0, steps), -1) + eye(rows, steps, lu.dtype());
  return {p.to(a.dtype()), l.to(a.dtype()), triu(narrow(lu, -2, 0, steps)).to(a.dtype())};
}

inline Tensor lu_solve_decomp(const Tensor& lu, const Tensor& pivots, const Tensor& b, bool left, bool adjoint) {
  const LinearSystem system(lu, b, left);
  ARGAND_CHECK(pivots.shape() == lu.shape().slice(0, lu.dim() - 1), ShapeError,
               "LU is {}, so it needs a pivot for each row, but the pivots are {}", lu.shape(), pivots.shape());
  const Tensor factors = lu.to(system.a.dtype());
  const Tensor order = prims::lu_permutation(pivots, lu.size(-1));
  const auto rows_of = [](const Tensor& x, const Tensor& rows) {
    return gather(x, -2, expand(unsqueeze(rows, -1), x.shape()));
  };
  Tensor x = left ? system.b : mH(system.b);  // X A = B is mH(A) mH(X) = mH(B).
  if (left != adjoint) {
    x = substitute(factors, substitute(factors, rows_of(x, order), false, true), true);
  } else {
    const Tensor turned = mH(factors);
    x = rows_of(substitute(turned, substitute(turned, x, false), true, true), argsort(order));
  }
  return (left ? x : mH(x)).to(system.dtype);
}

/// The transpose of a Hermitian matrix is its conjugate, so the upper factor is the transpose's lower one, turned back.
inline TensorList cholesky_ex_decomp(const Tensor& a, bool upper, bool check_errors) {
  check_square(a);
  const auto turned = [&](const Tensor& matrix) { return upper ? mT(matrix) : matrix; };
  const auto [l, info] = prims::cholesky(turned(factorisable(a)), check_errors);
  return {turned(l).to(a.dtype()), info};
}

inline Tensor cholesky_solve_decomp(const Tensor& b, const Tensor& factor, bool upper) {
  const LinearSystem system(factor, b);
  const Tensor given = factor.to(system.a.dtype());
  const Tensor adjoint = mH(given);
  return substitute(upper ? given : adjoint, substitute(upper ? adjoint : given, system.b, false), true)
      .to(system.dtype);
}

/// `a` as a square matrix whose rows are its first `row_dims` dimensions.
inline Tensor as_square_matrix(const Tensor& a, int64_t row_dims) {
  ARGAND_CHECK(row_dims >= 0 && row_dims <= a.dim(), ShapeError, "got shape {}, which has no first {} dimensions",
               a.shape(), row_dims);
  const int64_t rows = checked_numel(a.shape().slice(0, row_dims));
  ARGAND_CHECK(rows == checked_numel(a.shape().slice(row_dims, a.dim())), ShapeError,
               "got shape {}, but its first {} dimensions must hold as many elements as the others", a.shape(),
               row_dims);
  return reshape(a, {rows, rows});
}

inline Tensor tensorsolve_decomp(const Tensor& self, const Tensor& b, const OptionalDims& dims) {
  const Dims last = wrap_dims(dims.value_or(Dims()), self.dim());
  const Tensor a = permute(self, concat(other_dims(last, self.dim()), last));
  const Tensor matrix = as_square_matrix(a, b.dim());
  ARGAND_CHECK(a.shape().slice(0, b.dim()) == b.shape(), ShapeError,
               "self is {}, but must start with other's shape, {}", a.shape(), b.shape());
  return reshape(linalg::solve(matrix, flatten(b)), a.shape().slice(b.dim(), a.dim()));
}

inline void add_solver_decompositions(const Decomposer& decompose) {
  decompose(op::linalg_solve_ex, solve_ex_decomp);
  decompose(op::linalg_solve,
            [](const Tensor& a, const Tensor& b, bool left) { return solve_ex_decomp(a, b, left, true)[0]; });
  decompose(op::linalg_solve_triangular, solve_triangular_decomp);
  decompose(op::linalg_inv_ex, inv_ex_decomp);
  decompose(op::linalg_inv, [](const Tensor& a) { return inv_ex_decomp(a, true)[0]; });
  decompose(op::linalg_tensorsolve, tensorsolve_decomp);
  decompose(op::linalg_tensorinv, [](const Tensor& self, int64_t ind) {
    const Tensor inverse = linalg::inv(as_square_matrix(self, ind));
    return reshape(inverse, concat(self.shape().slice(ind, self.dim()), self.shape().slice(0, ind)));
  });
  decompose(op::linalg_lu, lu_decomp);
  decompose(op::linalg_lu_factor_ex, [](const Tensor& a, bool pivot, bool check_errors) {
    const auto [lu, pivots, info] = lu_with_info(a, pivot, check_errors);
    return TensorList{lu.to(a.dtype()), pivots, info};
  });
  decompose(op::linalg_lu_factor, [](const Tensor& a, bool pivot) {
    const auto [lu, pivots, info] = lu_with_info(a, pivot, true);
    return TensorList{lu.to(a.dtype()), pivots};
  });
  decompose(op::linalg_lu_solve, lu_solve_decomp);
  decompose(op::linalg_cholesky_ex, cholesky_ex_decomp);
  decompose(op::linalg_cholesky, [](const Tensor& a, bool upper) { return cholesky_ex_decomp(a, upper, true)[0]; });
  decompose(op::cholesky_solve, cholesky_solve_decomp);
  decompose(op::cholesky_inverse, [](const Tensor& factor, bool upper) {
    return cholesky_solve_decomp(identity_like(factor), factor, upper);
  });
}

}  // namespace argand::detail
