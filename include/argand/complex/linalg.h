#pragma once

// The real matrices [[x, -y], [y, x]] add and multiply as x + y i does. So a problem whose answer is unique can be
// solved on such blocks. The factors of the other factorisations lose that form, and need complex kernels.

#include "argand/complex/rules.h"
#include "argand/decomp/linalg.h"

namespace argand::detail {

/// Rows 2k and 2k + 1 are re and im of row k.
inline Tensor real_rows(const Tensor& re, const Tensor& im) {
  Tensor rows = empty(with_entry(re.shape(), re.dim() - 2, checked_mul(2, re.size(-2))), re.dtype());
  slice(rows, -2, 0, {}, 2) = re;
  slice(rows, -2, 1, {}, 2) = im;
  return rows;
}

inline Tensor complex_rows(const Tensor& rows) { return complex(slice(rows, -2, 0, {}, 2), slice(rows, -2, 1, {}, 2)); }

/// A block in place of each element, so that pivots 2k - 1 and 2k stand for pivot k.
inline Tensor real_blocks(const ComplexTensor& a) {
  return mT(real_rows(mT(real_rows(a.re(), a.im())), mT(real_rows(-a.im(), a.re()))));
}

/// The results of a solver from those on real blocks. `read` is the part of `a` that makes a failure one of finiteness.
inline TensorList complex_solution(const linalg::SolveExResult& solved, const Tensor& a, const Tensor& read,
                                   bool is_triangular, bool check_errors) {
  const Tensor info = (solved.info + 1) >> 1;
  if (check_errors) {
    const Tensor succeeded = info == 0;
    prims::check(succeeded | all(isfinite(read), Dims{-2, -1}), about_matrix(a, "{index}", not_finite),
                 {"LinAlgError"});
    prims::check(succeeded, about_matrix(a, "{index}", singular_at("{value}", is_triangular)), {"LinAlgError", info});
  }
  return {complex_rows(solved.result), info};
}

inline TensorList solve_rule(const Tensor& a, const Tensor& b, bool check_errors) {
  solve_meta(a, b);
  return complex_solution(prims::solve(real_blocks(a), real_rows(real(b), imag(b)), false), a, a, false, check_errors);
}

/// The blocks are triangular once the diagonal is real, so each equation is turned by the phase of its diagonal entry.
inline TensorList solve_triangular_rule(const Tensor& a, const Tensor& b, bool upper, bool unitriangular,
                                        bool check_errors) {
  solve_meta(a, b);
  const Tensor pivots = linalg::diagonal(a);
  const Tensor turns = unsqueeze(where(pivots == 0, 1, conj(sgn(pivots))), -1);
  const Tensor matrix = unitriangular ? clone(a) : a * turns;
  const Tensor sides = unitriangular ? b : b * turns;
  linalg::diagonal(matrix) = abs(pivots);
  const auto solved =
      prims::solve_triangular(real_blocks(matrix), real_rows(real(sides), imag(sides)), upper, unitriangular, false);
  return complex_solution(solved, a, upper ? triu(a) : tril(a), true, check_errors);
}

/// The blocks have each value twice.
inline Tensor svdvals_rule(const Tensor& a) {
  svdvals_meta(a);
  return contiguous(slice(prims::svdvals(real_blocks(a)), -1, 0, {}, 2));
}

inline Tensor matrix_exp_rule(const ComplexTensor& a) {
  const int64_t n = factorised_square_size(a);
  const Tensor left = cat({a.re(), a.im()}, -2);
  const Tensor right = cat({-a.im(), a.re()}, -2);
  const Tensor parts = narrow(prims::matrix_exp(cat({left, right}, -1)), -1, 0, n);
  return complex(narrow(parts, -2, 0, n), narrow(parts, -2, n, n));
}

}  // namespace argand::detail
