#pragma once

// The factorisations. They take batches of float32, float64, complex64 or complex128 matrices, and neither promote nor
// broadcast. An `info` is int32 and has the batch's shape: 0, or the first unusable pivot, counted from 1.

#include <string>

#include "argand/dispatch/op.h"

namespace argand::linalg {

struct LuFactorExResult {
  Tensor LU;
  Tensor pivots;
  Tensor info;
};
struct CholeskyExResult {
  Tensor L;
  Tensor info;
};
struct SolveExResult {
  Tensor result;
  Tensor info;
};
struct QrResult {
  Tensor Q;
  Tensor R;
};
struct EigResult {
  Tensor eigenvalues;
  Tensor eigenvectors;  ///< In the columns.
};
struct SvdResult {
  Tensor U;
  Tensor S;
  Tensor Vh;
};

}  // namespace argand::linalg

namespace argand::prims {

namespace ARGAND_PER_MODULE op {
inline constinit Op lu_factor{
    "prims::lu_factor(Tensor A, bool check_errors) -> (Tensor LU, Tensor pivots, Tensor info)",
    "LU with partial pivoting: L below the diagonal and U on and above it. Pivots count from 1."};
inline constinit Op lu_permutation{"prims::lu_permutation(Tensor pivots, int rows) -> Tensor",
                                   "For each row of LU, the row of A that the pivots brought there."};
inline constinit Op cholesky{"prims::cholesky(Tensor A, bool check_errors) -> (Tensor L, Tensor info)",
                             "The lower Cholesky factor, from the lower triangle; NaN where there is none."};
inline constinit Op solve{"prims::solve(Tensor A, Tensor B, bool check_errors) -> (Tensor result, Tensor info)",
                          "X with A X = B; NaN where A is singular."};
inline constinit Op solve_triangular{
    "prims::solve_triangular(Tensor A, Tensor B, bool upper, bool unitriangular, bool check_errors) -> (Tensor result, "
    "Tensor info)",
    "X with A X = B, from one triangle of A; NaN where that is singular."};
inline constinit Op qr{"prims::qr(Tensor A, str mode) -> (Tensor Q, Tensor R)", "QR by Householder reflections."};
inline constinit Op eigh{"prims::eigh(Tensor A, bool compute_v) -> (Tensor eigenvalues, Tensor eigenvectors)",
                         "Ascending eigenvalues, from a Hermitian matrix's lower triangle, and vectors if asked."};
inline constinit Op eig{"prims::eig(Tensor A, bool compute_v) -> (Tensor eigenvalues, Tensor eigenvectors)",
                        "The complex eigenvalues of a square matrix, and vectors if asked."};
inline constinit Op svd{"prims::svd(Tensor A, *, bool full_matrices) -> (Tensor U, Tensor S, Tensor Vh)",
                        "A = U diag(S) Vh, with S descending."};
inline constinit Op svdvals{"prims::svdvals(Tensor A) -> Tensor", "The singular values, descending."};
inline constinit Op matrix_exp{"prims::matrix_exp(Tensor A) -> Tensor", "The exponential of a square matrix."};
}  // namespace op

struct SvdOptions {
  bool full_matrices = true;
};

inline linalg::LuFactorExResult lu_factor(const Tensor& A, bool check_errors) {
  return dispatch<linalg::LuFactorExResult>(op::lu_factor, A, check_errors);
}
inline Tensor lu_permutation(const Tensor& pivots, int64_t rows) { return dispatch(op::lu_permutation, pivots, rows); }
inline linalg::CholeskyExResult cholesky(const Tensor& A, bool check_errors) {
  return dispatch<linalg::CholeskyExResult>(op::cholesky, A, check_errors);
}
inline linalg::SolveExResult solve(const Tensor& A, const Tensor& B, bool check_errors) {
  return dispatch<linalg::SolveExResult>(op::solve, A, B, check_errors);
}
inline linalg::SolveExResult solve_triangular(const Tensor& A, const Tensor& B, bool upper, bool unitriangular,
                                              bool check_errors) {
  return dispatch<linalg::SolveExResult>(op::solve_triangular, A, B, upper, unitriangular, check_errors);
}
inline linalg::QrResult qr(const Tensor& A, const std::string& mode) {
  return dispatch<linalg::QrResult>(op::qr, A, mode);
}
inline linalg::EigResult eigh(const Tensor& A, bool compute_v) {
  return dispatch<linalg::EigResult>(op::eigh, A, compute_v);
}
inline linalg::EigResult eig(const Tensor& A, bool compute_v) {
  return dispatch<linalg::EigResult>(op::eig, A, compute_v);
}
inline linalg::SvdResult svd(const Tensor& A, const SvdOptions& options) {
  return dispatch<linalg::SvdResult>(op::svd, A, options.full_matrices);
}
inline Tensor svdvals(const Tensor& A) { return dispatch(op::svdvals, A); }
inline Tensor matrix_exp(const Tensor& A) { return dispatch(op::matrix_exp, A); }

}  // namespace argand::prims
