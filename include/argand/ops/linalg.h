#pragma once

// QR, eigenvalues, the SVD and what follows from it, norms and functions of matrices.

#include <string_view>

#include "argand/ops/linalg_solve.h"
#include "argand/ops/product.h"
#include "argand/ops/series.h"
#include "argand/ops/view.h"
#include "argand/prims/options.h"

namespace argand {

namespace ARGAND_PER_MODULE op {
inline constinit Op linalg_qr{"aten::linalg_qr(Tensor A, str mode=\"reduced\") -> (Tensor Q, Tensor R)",
                              "A = Q R. Mode complete makes Q square, and mode r leaves it empty."};
inline constinit Op linalg_eigh{
    "aten::linalg_eigh(Tensor self, str UPLO=\"L\") -> (Tensor eigenvalues, Tensor eigenvectors)",
    "Ascending eigenvalues and orthonormal eigenvectors of a Hermitian matrix, from its triangle L or U."};
inline constinit Op linalg_eigvalsh{"aten::linalg_eigvalsh(Tensor self, str UPLO=\"L\") -> Tensor",
                                    "The eigenvalues of eigh."};
inline constinit Op linalg_eig{"aten::linalg_eig(Tensor self) -> (Tensor eigenvalues, Tensor eigenvectors)",
                               "Complex eigenvalues of a square matrix, in no order, and eigenvectors of norm 1."};
inline constinit Op linalg_eigvals{"aten::linalg_eigvals(Tensor self) -> Tensor", "The eigenvalues of eig."};
inline constinit Op linalg_svd{
    "aten::linalg_svd(Tensor A, bool full_matrices=True, *, str? driver=None) -> (Tensor U, Tensor S, Tensor Vh)",
    "A = U diag(S) Vh, with S descending."};
inline constinit Op linalg_svdvals{"aten::linalg_svdvals(Tensor A, *, str? driver=None) -> Tensor",
                                   "The singular values, descending."};
inline constinit Op linalg_pinv{
    "aten::linalg_pinv.atol_rtol_float(Tensor self, *, float? atol=None, float? rtol=None, bool hermitian=False) -> "
    "Tensor",
    "The pseudoinverse, without the singular values that matrix_rank does not count."};
inline constinit Op linalg_matrix_rank{
    "aten::linalg_matrix_rank.atol_rtol_float(Tensor self, *, float? atol=None, float? rtol=None, bool "
    "hermitian=False) -> Tensor",
    "How many singular values exceed both atol and rtol times the largest."};
inline constinit Op linalg_lstsq{
    "aten::linalg_lstsq(Tensor self, Tensor b, float? rcond=None, *, str? driver=None) -> (Tensor solution, Tensor "
    "residuals, Tensor rank, Tensor singular_values)",
    "The smallest X that minimises the norm of self X - b. The driver only selects which other results are filled."};
inline constinit Op linalg_cond{"aten::linalg_cond(Tensor self, Scalar? p=None) -> Tensor",
                                "The condition number in the matrix norm p, 2 by default."};
inline constinit Op linalg_cond_named{"aten::linalg_cond.p_str(Tensor self, str p) -> Tensor",
                                      "The condition number in the norm fro or nuc."};
inline constinit Op linalg_matrix_norm{
    "aten::linalg_matrix_norm(Tensor self, Scalar ord, int[] dim=[-2, -1], bool keepdim=False, *, ScalarType? "
    "dtype=None) -> Tensor",
    "The largest column sum (1), singular value (2) or row sum (inf); the smallest for a negative ord."};
inline constinit Op linalg_matrix_norm_named{
    "aten::linalg_matrix_norm.str_ord(Tensor self, str ord=\"fro\", int[] dim=[-2, -1], bool keepdim=False, *, "
    "ScalarType? dtype=None) -> Tensor",
    "The Frobenius norm (fro), or the sum of the singular values (nuc)."};
inline constinit Op linalg_norm{
    "aten::linalg_norm(Tensor self, Scalar? ord=None, int[1]? dim=None, bool keepdim=False, *, ScalarType? dtype=None) "
    "-> Tensor",
    "vector_norm over one dimension or matrix_norm over two; with no ord, the 2-norm of their elements."};
inline constinit Op linalg_norm_named{
    "aten::linalg_norm.ord_str(Tensor self, str ord, int[1]? dim=None, bool keepdim=False, *, ScalarType? dtype=None) "
    "-> Tensor",
    "The matrix_norm fro or nuc."};
inline constinit Op linalg_matrix_exp{"aten::linalg_matrix_exp(Tensor self) -> Tensor",
                                      "The exponential of a square matrix."};
inline constinit Op linalg_matrix_power{"aten::linalg_matrix_power(Tensor self, int n) -> Tensor",
                                        "The product of n copies of a square matrix, or of -n of its inverse."};
inline constinit Op linalg_multi_dot{"aten::linalg_multi_dot(Tensor[] tensors) -> Tensor",
                                     "The product of matrices, in the cheapest order. The ends may be vectors."};
inline constinit Op linalg_vecdot{"aten::linalg_vecdot(Tensor x, Tensor y, *, int dim=-1) -> Tensor",
                                  "The sum of conj(x) * y along dim."};
inline constinit Op linalg_cross{"aten::linalg_cross(Tensor self, Tensor other, *, int dim=-1) -> Tensor",
                                 "The cross product of 3-vectors along dim; neither is conjugated."};
inline constinit Op linalg_vander{"aten::linalg_vander(Tensor x, *, int? N=None) -> Tensor",
                                  "The powers 0 to N - 1 of each element, along a new last dimension."};
}  // namespace op

namespace linalg {

struct DriverOptions {
  std::optional<std::string> driver = {};
};
/// By default rtol is the dtype's epsilon times the longer side, or 0 if atol is positive.
struct RankOptions {
  std::optional<double> atol = {};
  std::optional<double> rtol = {};
  bool hermitian = false;  ///< Read only the lower triangle, and use eigh.
};
struct VanderOptions {
  std::optional<int64_t> N = {};
};

struct DiagonalOptions {
  int64_t offset = 0;
  int64_t dim1 = -2;
  int64_t dim2 = -1;
};

struct LstsqResult {
  Tensor solution;
  Tensor residuals;
  Tensor rank;
  Tensor singular_values;
};

inline QrResult qr(const Tensor& A, const std::string& mode = "reduced") {
  return dispatch<QrResult>(op::linalg_qr, A, mode);
}
inline EigResult eigh(const Tensor& self, const std::string& UPLO = "L") {
  return dispatch<EigResult>(op::linalg_eigh, self, UPLO);
}
inline Tensor eigvalsh(const Tensor& self, const std::string& UPLO = "L") {
  return dispatch(op::linalg_eigvalsh, self, UPLO);
}
inline EigResult eig(const Tensor& self) { return dispatch<EigResult>(op::linalg_eig, self); }
inline Tensor eigvals(const Tensor& self) { return dispatch(op::linalg_eigvals, self); }
inline SvdResult svd(const Tensor& A, bool full_matrices = true, const DriverOptions& options = {}) {
  return dispatch<SvdResult>(op::linalg_svd, A, full_matrices, options.driver);
}
inline Tensor svdvals(const Tensor& A, const DriverOptions& options = {}) {
  return dispatch(op::linalg_svdvals, A, options.driver);
}
inline Tensor pinv(const Tensor& self, const RankOptions& options = {}) {
  return dispatch(op::linalg_pinv, self, options.atol, options.rtol, options.hermitian);
}
inline Tensor matrix_rank(const Tensor& self, const RankOptions& options = {}) {
  return dispatch(op::linalg_matrix_rank, self, options.atol, options.rtol, options.hermitian);
}
inline LstsqResult lstsq(const Tensor& self, const Tensor& b, std::optional<double> rcond = {},
                         const DriverOptions& options = {}) {
  return dispatch<LstsqResult>(op::linalg_lstsq, self, b, rcond, options.driver);
}

// The overloads for a norm's name are templates, so that an order of 0 is not taken for a null string.

inline Tensor cond(const Tensor& self, const std::optional<Scalar>& p = {}) {
  return dispatch(op::linalg_cond, self, p);
}
template <std::convertible_to<std::string_view> Name>
Tensor cond(const Tensor& self, const Name& p) {
  return dispatch(op::linalg_cond_named, self, std::string(p));
}
template <DTypeOrOptions O = DTypeOptions>
Tensor matrix_norm(const Tensor& self, const Scalar& ord, const Dims& dim = {-2, -1}, bool keepdim = false,
                   const O& dtype = {}) {
  return dispatch(op::linalg_matrix_norm, self, ord, dim, keepdim, detail::dtype_in(dtype));
}
template <std::convertible_to<std::string_view> Name = std::string_view, DTypeOrOptions O = DTypeOptions>
Tensor matrix_norm(const Tensor& self, const Name& ord = "fro", const Dims& dim = {-2, -1}, bool keepdim = false,
                   const O& dtype = {}) {
  return dispatch(op::linalg_matrix_norm_named, self, std::string(ord), dim, keepdim, detail::dtype_in(dtype));
}
template <DTypeOrOptions O = DTypeOptions>
Tensor norm(const Tensor& self, const std::optional<Scalar>& ord = {}, const OptionalDims& dim = {},
            bool keepdim = false, const O& dtype = {}) {
  return dispatch(op::linalg_norm, self, ord, dim, keepdim, detail::dtype_in(dtype));
}
template <std::convertible_to<std::string_view> Name, DTypeOrOptions O = DTypeOptions>
Tensor norm(const Tensor& self, const Name& ord, const OptionalDims& dim = {}, bool keepdim = false,
            const O& dtype = {}) {
  return dispatch(op::linalg_norm_named, self, std::string(ord), dim, keepdim, detail::dtype_in(dtype));
}

inline Tensor matrix_exp(const Tensor& self) { return dispatch(op::linalg_matrix_exp, self); }
inline Tensor matrix_power(const Tensor& self, argand::detail::StrictInteger n) {
  return dispatch(op::linalg_matrix_power, self, n.value);
}
inline Tensor multi_dot(const TensorList& tensors) { return dispatch(op::linalg_multi_dot, tensors); }
inline Tensor vecdot(const Tensor& x, const Tensor& y, const DimOptions& options = {}) {
  return dispatch(op::linalg_vecdot, x, y, options.dim);
}
inline Tensor cross(const Tensor& self, const Tensor& other, const DimOptions& options = {}) {
  return dispatch(op::linalg_cross, self, other, options.dim);
}
inline Tensor vander(const Tensor& x, const VanderOptions& options = {}) {
  return dispatch(op::linalg_vander, x, options.N);
}
/// The diagonal of each matrix, as a view.
inline Tensor diagonal(const Tensor& A, const DiagonalOptions& options = {}) {
  return argand::diagonal(A, options.offset, options.dim1, options.dim2);
}
using argand::matmul;

}  // namespace linalg
}  // namespace argand
