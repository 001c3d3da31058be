#pragma once

// LU, Cholesky and triangular solves of one matrix. All but thin strips of the work are matrix products.

#include "cpu/engine/tuning.h"
#include "cpu/linalg/dense.h"

namespace argand::cpu::linalg {

inline int64_t first_half(int64_t n) { return std::min(n, round_up(n / 2 + 1, tuning::strip_width / 2)); }

/// Overwrites `b` with the solution of a x = b. Both may have any layout.
template <class T>
void solve_triangular(Matrix<T> a, Matrix<T> b, int64_t n, int64_t right_sides, Triangle triangle) {
  if (n > tuning::strip_width) {
    const int64_t half = first_half(n);
    const int64_t solved = triangle.upper ? half : 0;
    const int64_t rest = half - solved;
    const int64_t solved_rows = triangle.upper ? n - half : half;
    solve_triangular(a.at(solved, solved), b.at(solved, 0), solved_rows, right_sides, triangle);
    subtract_product<T>(
        {n - solved_rows, right_sides, solved_rows, a.at(rest, solved), b.at(solved, 0), b.at(rest, 0)});
    return solve_triangular(a.at(rest, rest), b.at(rest, 0), n - solved_rows, right_sides, triangle);
  }
  const Workspace<T> rows(std::min(right_sides, tuning::right_sides_at_once<T>), n,
                          b.im);  // Its columns are pieces of b's rows.
  for (int64_t first = 0; first < right_sides; first += tuning::right_sides_at_once<T>) {
    const int64_t count = std::min(tuning::right_sides_at_once<T>, right_sides - first);
    copy(b.at(0, first), rows.transposed(), n, count);
    for (int64_t step = 0; step < n; ++step) {
      const int64_t k = triangle.upper ? n - 1 - step : step;
      if (!triangle.unit) divide(rows.at(0, k), get(a, k, k), count);
      for (int64_t i = triangle.upper ? 0 : k + 1; i < (triangle.upper ? k : n); ++i)
        subtract_multiple(rows.at(0, i), get(a, i, k), rows.at(0, k), count);
    }
    copy(rows.transposed(), b.at(0, first), n, count);
  }
}

/// Exchanges each row k from `first` up to `last` with row `pivots[k]`.
template <class T>
void exchange_rows(Matrix<T> a, int64_t columns, const int32_t* pivots, int64_t first, int64_t last) {
  const int64_t group = a.row_step == 1 ? 4 : columns;  // Few columns at a time stay in the cache.
  for (const Matrix<T> plane : {a.real(), a.imag()}) {
    for (int64_t start = 0; plane.re && start < columns; start += group) {
      const int64_t end = std::min(columns, start + group);
      for (int64_t k = first; k < last; ++k) {
        for (int64_t j = start; j < end; ++j) std::swap(*plane.at(k, j).re, *plane.at(pivots[k], j).re);
      }
    }
  }
}

template <class T>
T pivot_size(std::complex<T> value) {
  return std::abs(value.real()) + std::abs(value.imag());
}

/// 0, or the first element of the diagonal that is zero or not finite, counted from 1.
template <class T>
int32_t first_unusable_pivot(Matrix<T> a, int64_t count) {
  for (int32_t k = 0; k < count; ++k) {
    const T size = pivot_size(get(a, k, k));
    if (size == 0 || !std::isfinite(size)) return k + 1;
  }
  return 0;
}

template <class T>
void factor_lu_strip(Matrix<T> a, int64_t rows, int64_t columns, int32_t* pivots) {
  for (int32_t k = 0; k < std::min(rows, columns); ++k) {
    T largest = pivot_size(get(a, k, k));
    pivots[k] = k;
    for (int32_t i = k + 1; i < rows; ++i) {
      if (const T size = pivot_size(get(a, i, k)); size > largest) {
        largest = size;
        pivots[k] = i;
      }
    }
    exchange_rows(a, columns, pivots, k, k + 1);
    if (largest != 0) divide(a.at(k + 1, k), get(a, k, k), rows - k - 1);
    for (int64_t j = k + 1; j < columns; ++j)
      subtract_multiple(a.at(k + 1, j), get(a, k, j), a.at(k + 1, k), rows - k - 1);
  }
}

/// Overwrites a column-major matrix with L and U, by partial pivoting. `pivots` count from 0.
template <class T>
void factor_lu(Matrix<T> a, int64_t rows, int64_t columns, int32_t* pivots) {
  if (columns <= tuning::strip_width || rows == 0) return factor_lu_strip(a, rows, columns, pivots);
  const int64_t steps = std::min(rows, columns);
  const int64_t left = first_half(steps);
  const int64_t right = columns - left;
  factor_lu(a, rows, left, pivots);
  exchange_rows(a.at(0, left), right, pivots, 0, left);
  solve_triangular(a, a.at(0, left), left, right, {.unit = true});
  subtract_product<T>({rows - left, right, left, a.at(left, 0), a.at(0, left), a.at(left, left)});
  factor_lu(a.at(left, left), rows - left, right, pivots + left);
  for (int64_t k = left; k < steps; ++k) pivots[k] += static_cast<int32_t>(left);
  exchange_rows(a, left, pivots, left, steps);
}

/// Overwrites the lower triangle of a column-major matrix, or its first columns, with the Cholesky factor. What lies
/// above becomes meaningless. Gives 0, or the first pivot that is not positive and finite, counted from 1.
template <class T>
int32_t factor_cholesky(Matrix<T> a, int64_t rows, int64_t columns) {
  if (columns > tuning::strip_width) {
    const int64_t left = first_half(columns);
    if (const int32_t failed = factor_cholesky(a, rows, left)) return failed;
    for (int64_t j = left; j < columns; j += tuning::cholesky_band) {
      subtract_product<T>({.m = rows - j,
                           .n = std::min(tuning::cholesky_band, columns - j),
                           .k = left,
                           .a = a.at(j, 0),
                           .b = a.at(j, 0).transposed(),
                           .c = a.at(j, j),
                           .conjugate_b = true});
    }
    const int32_t failed = factor_cholesky(a.at(left, left), rows - left, columns - left);
    return failed ? failed + static_cast<int32_t>(left) : 0;
  }
  for (int32_t k = 0; k < columns; ++k) {
    for (int64_t j = 0; j < k; ++j) subtract_multiple(a.at(k, k), std::conj(get(a, k, j)), a.at(k, j), rows - k);
    const std::complex<T> pivot = get(a, k, k);
    if (pivot.real() <= 0 || !std::isfinite(pivot_size(pivot))) return k + 1;
    set(a, k, k, std::sqrt(pivot.real()));
    divide(a.at(k + 1, k), get(a, k, k), rows - k - 1);
  }
  return 0;
}

}  // namespace argand::cpu::linalg
