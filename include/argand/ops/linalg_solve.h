#pragma once

// Square systems: solvers, inverses, determinants, LU and Cholesky. A matrix that is singular, not positive definite
// or not finite is a LinAlgError; the `_ex` forms give a status for each matrix instead, which is 0 for success.

#include "argand/prims/linalg.h"

namespace argand {

namespace ARGAND_PER_MODULE op {
inline constinit Op linalg_solve{
    "aten::linalg_solve(Tensor A, Tensor B, *, bool left=True) -> Tensor",
    "X with A X = B, or X A = B if not left. B holds vectors if it is 1-d or has A's shape less the last dimension."};
inline constinit Op linalg_solve_ex{
    "aten::linalg_solve_ex(Tensor A, Tensor B, *, bool left=True, bool check_errors=False) -> (Tensor result, Tensor "
    "info)",
    "solve, with a status for each matrix of A. A singular one gives NaN."};
inline constinit Op linalg_solve_triangular{
    "aten::linalg_solve_triangular(Tensor self, Tensor B, *, bool upper, bool left=True, bool unitriangular=False) -> "
    "Tensor",
    "solve, reading one triangle of self."};
inline constinit Op linalg_inv{"aten::linalg_inv(Tensor A) -> Tensor", "The inverse of a square matrix."};
inline constinit Op linalg_inv_ex{
    "aten::linalg_inv_ex(Tensor A, *, bool check_errors=False) -> (Tensor inverse, Tensor info)",
    "inv, with a status for each matrix. A singular one gives NaN."};
inline constinit Op linalg_tensorsolve{
    "aten::linalg_tensorsolve(Tensor self, Tensor other, int[]? dims=None) -> Tensor",
    "X with tensordot(self, X, X.dim()) = other, once dims are moved to the end."};
inline constinit Op linalg_tensorinv{"aten::linalg_tensorinv(Tensor self, int ind=2) -> Tensor",
                                     "The inverse of self as a matrix whose rows are its first ind dimensions."};
inline constinit Op linalg_det{"aten::linalg_det(Tensor A) -> Tensor", "The determinant."};
inline constinit Op linalg_slogdet{"aten::linalg_slogdet(Tensor A) -> (Tensor sign, Tensor logabsdet)",
                                   "The determinant's sign or phase, and the logarithm of its magnitude."};
inline constinit Op linalg_lu{"aten::linalg_lu(Tensor A, *, bool pivot=True) -> (Tensor P, Tensor L, Tensor U)",
                              "A = P L U, for any shape and rank."};
inline constinit Op linalg_lu_factor{
    "aten::linalg_lu_factor(Tensor A, *, bool pivot=True) -> (Tensor LU, Tensor pivots)",
    "L and U in one matrix and the row exchanges, counted from 1, for lu_solve."};
inline constinit Op linalg_lu_factor_ex{
    "aten::linalg_lu_factor_ex(Tensor A, *, bool pivot=True, bool check_errors=False) -> (Tensor LU, Tensor pivots, "
    "Tensor info)",
    "lu_factor, with a status for each matrix."};
inline constinit Op linalg_lu_solve{
    "aten::linalg_lu_solve(Tensor LU, Tensor pivots, Tensor B, *, bool left=True, bool adjoint=False) -> Tensor",
    "solve with A or its adjoint, given lu_factor(A). Singular factors give NaN."};
inline constinit Op linalg_cholesky{"aten::linalg_cholesky(Tensor self, *, bool upper=False) -> Tensor",
                                    "L with L mH(L) = self, or mH(L) if upper. It reads only that triangle."};
inline constinit Op linalg_cholesky_ex{
    "aten::linalg_cholesky_ex(Tensor self, *, bool upper=False, bool check_errors=False) -> (Tensor L, Tensor info)",
    "cholesky, with a status for each matrix. One that is not positive definite gives NaN."};
inline constinit Op cholesky_solve{"aten::cholesky_solve(Tensor self, Tensor input2, bool upper=False) -> Tensor",
                                   "X with A X = self, where input2 is A's Cholesky factor. A singular one gives NaN."};
inline constinit Op cholesky_inverse{"aten::cholesky_inverse(Tensor self, bool upper=False) -> Tensor",
                                     "The inverse of the matrix whose Cholesky factor is self."};
}  // namespace op

inline Tensor cholesky_solve(const Tensor& self, const Tensor& input2, bool upper = false) {
  return dispatch(op::cholesky_solve, self, input2, upper);
}
inline Tensor cholesky_inverse(const Tensor& self, bool upper = false) {
  return dispatch(op::cholesky_inverse, self, upper);
}

namespace linalg {

struct SolveOptions {
  bool left = true;
};
struct SolveExOptions {
  bool left = true;
  bool check_errors = false;
};
struct SolveTriangularOptions {
  bool upper = false;
  bool left = true;
  bool unitriangular = false;
};
struct InvExOptions {
  bool check_errors = false;
};
struct LuOptions {
  bool pivot = true;
};
struct LuFactorExOptions {
  bool pivot = true;
  bool check_errors = false;
};
struct LuSolveOptions {
  bool left = true;
  bool adjoint = false;
};
struct CholeskyOptions {
  bool upper = false;
};
struct CholeskyExOptions {
  bool upper = false;
  bool check_errors = false;
};

struct InvExResult {
  Tensor inverse;
  Tensor info;
};
struct SlogdetResult {
  Tensor sign;
  Tensor logabsdet;
};
struct LuResult {
  Tensor P;
  Tensor L;
  Tensor U;
};
struct LuFactorResult {
  Tensor LU;
  Tensor pivots;
};

inline Tensor solve(const Tensor& A, const Tensor& B, const SolveOptions& options = {}) {
  return dispatch(op::linalg_solve, A, B, options.left);
}
inline SolveExResult solve_ex(const Tensor& A, const Tensor& B, const SolveExOptions& options = {}) {
  return dispatch<SolveExResult>(op::linalg_solve_ex, A, B, options.left, options.check_errors);
}
inline Tensor solve_triangular(const Tensor& self, const Tensor& B, const SolveTriangularOptions& options) {
  return dispatch(op::linalg_solve_triangular, self, B, options.upper, options.left, options.unitriangular);
}
inline Tensor inv(const Tensor& A) { return dispatch(op::linalg_inv, A); }
inline InvExResult inv_ex(const Tensor& A, const InvExOptions& options = {}) {
  return dispatch<InvExResult>(op::linalg_inv_ex, A, options.check_errors);
}
inline Tensor tensorsolve(const Tensor& self, const Tensor& other, const OptionalDims& dims = {}) {
  return dispatch(op::linalg_tensorsolve, self, other, dims);
}
inline Tensor tensorinv(const Tensor& self, int64_t ind = 2) { return dispatch(op::linalg_tensorinv, self, ind); }
inline Tensor det(const Tensor& A) { return dispatch(op::linalg_det, A); }
inline SlogdetResult slogdet(const Tensor& A) { return dispatch<SlogdetResult>(op::linalg_slogdet, A); }
inline LuResult lu(const Tensor& A, const LuOptions& options = {}) {
  return dispatch<LuResult>(op::linalg_lu, A, options.pivot);
}
inline LuFactorResult lu_factor(const Tensor& A, const LuOptions& options = {}) {
  return dispatch<LuFactorResult>(op::linalg_lu_factor, A, options.pivot);
}
inline LuFactorExResult lu_factor_ex(const Tensor& A, const LuFactorExOptions& options = {}) {
  return dispatch<LuFactorExResult>(op::linalg_lu_factor_ex, A, options.pivot, options.check_errors);
}
inline Tensor lu_solve(const Tensor& LU, const Tensor& pivots, const Tensor& B, const LuSolveOptions& options = {}) {
  return dispatch(op::linalg_lu_solve, LU, pivots, B, options.left, options.adjoint);
}
inline Tensor cholesky(const Tensor& self, const CholeskyOptions& options = {}) {
  return dispatch(op::linalg_cholesky, self, options.upper);
}
inline CholeskyExResult cholesky_ex(const Tensor& self, const CholeskyExOptions& options = {}) {
  return dispatch<CholeskyExResult>(op::linalg_cholesky_ex, self, options.upper, options.check_errors);
}

}  // namespace linalg
}  // namespace argand
