#pragma once

#include <limits>

#include "argand/prims/linalg.h"
#include "argand/prims/meta/define.h"
#include "argand/prims/meta/product.h"

namespace argand::detail {

inline void check_matrices(const Tensor& a) {
  ARGAND_CHECK(a.dim() >= 2, ShapeError, "got shape {}, but needs a matrix or a batch of them", a.shape());
}

inline void check_square(const Tensor& a) {
  check_matrices(a);
  ARGAND_CHECK(a.size(-2) == a.size(-1), ShapeError, "got shape {}, but the matrices must be square", a.shape());
}

/// The shorter side of the matrices that a factorisation is given.
inline int64_t factorised_size(const Tensor& a) {
  check_matrices(a);
  ARGAND_CHECK(is_inexact(a.dtype()) && a.dtype() == compute_dtype(a.dtype()), TypeError,
               "got {}, but needs float32, float64, complex64 or complex128; convert it with to()", a.dtype());
  ARGAND_CHECK(std::max(a.size(-2), a.size(-1)) <= std::numeric_limits<std::int32_t>::max(), ShapeError,
               "got shape {}, but the sides of a matrix must be under 2^31", a.shape());
  return std::min(a.size(-2), a.size(-1));
}

inline int64_t factorised_square_size(const Tensor& a) {
  check_square(a);
  return factorised_size(a);
}

/// A result with an item of the given shape for each matrix of `a`.
inline Tensor per_matrix(const Tensor& a, const Dims& item, DType dtype) {
  return meta_tensor(concat(batch_shape(a), item), dtype);
}

// What kernels and rules say of a matrix that fails. `index` is its place in the batch of `a`.
inline std::string about_matrix(const Tensor& a, std::string_view index, std::string_view problem) {
  return a.dim() > 2 ? fmt::format("the matrix at batch index {} {}", index, problem)
                     : fmt::format("the matrix {}", problem);
}

inline constexpr const char* not_finite = "contains NaN or infinity, but must be finite";

inline std::string singular_at(std::string_view pivot, bool is_triangular) {
  return fmt::format("is singular: pivot {} is zero or out of range; {}lstsq and pinv take any rank", pivot,
                     is_triangular ? "" : "solve_ex, inv_ex and lu_factor_ex give a status for each matrix, and ");
}

inline Tensor info_meta(const Tensor& a) { return meta_tensor(batch_shape(a), DType::int32); }

inline TensorList solve_meta(const Tensor& a, const Tensor& b) {
  const int64_t n = factorised_square_size(a);
  ARGAND_CHECK(a.dtype() == b.dtype(), TypeError, "got {} and {}, but needs one dtype; the aten:: solvers promote",
               a.dtype(), b.dtype());
  ARGAND_CHECK(b.dim() == a.dim() && batch_shape(a) == batch_shape(b) && b.size(-2) == n, ShapeError,
               "A is {}, so B needs the same batch and {} rows, but it is {}", a.shape(), n, b.shape());
  return {meta_tensor(b.shape(), b.dtype()), info_meta(a)};
}

inline TensorList eigenpairs_meta(const Tensor& a, bool compute_v, DType values, DType vectors) {
  const int64_t n = factorised_square_size(a);
  return {per_matrix(a, {n}, values), meta_tensor(compute_v ? a.shape() : Dims{0}, vectors)};
}

inline TensorList qr_meta(const Tensor& a, const std::string& mode) {
  const int64_t shorter = factorised_size(a);
  ARGAND_CHECK(mode == "reduced" || mode == "complete" || mode == "r", ValueError,
               "mode is '{}', but must be reduced, complete or r", mode);
  const int64_t inner = mode == "complete" ? a.size(-2) : shorter;
  return {mode == "r" ? meta_tensor({0}, a.dtype()) : per_matrix(a, {a.size(-2), inner}, a.dtype()),
          per_matrix(a, {inner, a.size(-1)}, a.dtype())};
}

inline Tensor svdvals_meta(const Tensor& a) { return per_matrix(a, {factorised_size(a)}, real_dtype(a.dtype())); }

inline TensorList svd_meta(const Tensor& a, bool full) {
  const int64_t shorter = factorised_size(a);
  return {per_matrix(a, {a.size(-2), full ? a.size(-2) : shorter}, a.dtype()), svdvals_meta(a),
          per_matrix(a, {full ? a.size(-1) : shorter, a.size(-1)}, a.dtype())};
}

inline Tensor permutation_meta(const Tensor& pivots, int64_t rows) {
  ARGAND_CHECK(pivots.dtype() == DType::int32, TypeError,
               "the pivots are {}, but must be int32, as lu_factor gives them", pivots.dtype());
  ARGAND_CHECK(pivots.dim() > 0 && pivots.size(-1) <= rows, ShapeError,
               "the pivots have shape {}, but must be vectors no longer than the {} rows", pivots.shape(), rows);
  return meta_tensor(with_entry(pivots.shape(), pivots.dim() - 1, rows), DType::int64);
}

inline void add_linalg_primitives(Registry& registry) {
  define_checking(registry, prims::op::lu_factor, [](const Tensor& a, bool /*check_errors*/) {
    const int64_t steps = factorised_size(a);
    return TensorList{meta_tensor(a.shape(), a.dtype()), per_matrix(a, {steps}, DType::int32), info_meta(a)};
  });
  define_checking(registry, prims::op::lu_permutation, permutation_meta);
  define_checking(registry, prims::op::cholesky,
                  [](const Tensor& a, bool /*check_errors*/) { return solve_meta(a, a); });
  define_checking(registry, prims::op::solve, [](const Tensor& a, const Tensor& b, bool) { return solve_meta(a, b); });
  define_checking(registry, prims::op::solve_triangular,
                  [](const Tensor& a, const Tensor& b, bool, bool, bool) { return solve_meta(a, b); });
  define_core(registry, prims::op::qr, qr_meta);
  define_checking(registry, prims::op::eigh, [](const Tensor& a, bool compute_v) {
    return eigenpairs_meta(a, compute_v, real_dtype(a.dtype()), a.dtype());
  });
  define_checking(registry, prims::op::eig, [](const Tensor& a, bool compute_v) {
    return eigenpairs_meta(a, compute_v, complex_dtype(a.dtype()), complex_dtype(a.dtype()));
  });
  define_checking(registry, prims::op::svd, svd_meta);
  define_checking(registry, prims::op::svdvals, svdvals_meta);
  define_core(registry, prims::op::matrix_exp, [](const Tensor& a) {
    factorised_square_size(a);
    return meta_tensor(a.shape(), a.dtype());
  });
}

}  // namespace argand::detail
