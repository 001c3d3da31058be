#pragma once

// The factorisations of one matrix that are made of unitary transformations: QR, the Hermitian eigenproblem and the
// SVD. Arguments may have any layout, and a result that is not wanted is null.

#include <optional>

#include "cpu/linalg/band.h"
#include "cpu/linalg/grading.h"
#include "cpu/linalg/outcome.h"
#include "cpu/linalg/reflectors.h"

namespace argand::cpu::linalg {

/// `q` has `inner` columns, and `r` as many rows.
template <class T>
void factor_qr(Matrix<T> input, int64_t rows, int64_t columns, int64_t inner, Matrix<T> q, Matrix<T> r) {
  const int64_t steps = std::min(rows, columns);
  const Workspace<T> a(rows, columns, input.im);
  Reflectors<T> reflectors(rows, steps, q.im || r.im);
  copy(input, a, rows, columns);
  for (int64_t first = 0; first < steps; first += Reflectors<T>::block) {
    const int64_t last = std::min(steps, first + Reflectors<T>::block);
    for (int64_t k = first; k < last; ++k) {
      set(a, k, k, reflectors.append(a.at(k, k)));
      fill<T>(a.at(k + 1, k), inner - k - 1, 1, 0);
      reflectors.apply(k, k + 1, a.at(0, k + 1), last - k - 1, true);
    }
    reflectors.apply(first, last, a.at(0, last), columns - last, true);
  }
  copy(a, r, inner, columns);
  if (!q.re) return;
  const Workspace<T> product(rows, inner, q.im);
  add_to_diagonal<T>(product, inner, 1);
  reflectors.apply(product, inner);
  copy(product, q, rows, inner);
}

/// Reduces the Hermitian matrix with `a`'s lower triangle to Q^H a Q. The reflectors act on the rows after the first.
template <class T>
void tridiagonalise(Matrix<T> a, int64_t n, Band<T>& band, Reflectors<T>& q) {
  // Large steps are shared out by columns, each part with a w of its own. Their number depends only on the size.
  const auto parts_for = [](int64_t size) { return std::clamp<int64_t>(size / 128, 1, 16); };
  const Workspace<T> w(n, parts_for(n), a.im);
  for (int64_t k = 0; k + 1 < n; ++k) {
    band.e[k] = q.append(a.at(k + 1, k));
    const int64_t size = n - k - 1;
    const Matrix<T> rest = a.at(k + 1, k + 1);
    const Matrix<T> v = q.vector(k);
    const std::complex<T> tau = q.tau(k);
    // H^H rest H = rest - v w^H - w v^H, where w = p - (tau / 2) (p^H v) v and p = tau rest v.
    const int64_t parts = parts_for(size);
    const auto for_each_column = [&](auto f) {
      const auto start = [&](int64_t part) {  // Of equal areas of the triangle.
        return size - static_cast<int64_t>(static_cast<double>(size) *
                                           std::sqrt(static_cast<double>(parts - part) / static_cast<double>(parts)));
      };
      parallel_for(parts, step_cost(a, size * size) / parts, [&](int64_t first, int64_t last) {
        for (int64_t part = first; part < last; ++part) {
          for (int64_t j = start(part), end = start(part + 1); j < end; ++j) f(j, w.at(0, part));
        }
      });
    };
    fill<T>(w, size, parts, 0);
    for_each_column([&](int64_t j, Matrix<T> own) {
      const Matrix<T> below = rest.at(j + 1, j);
      const std::complex<T> sum = *rest.at(j, j).re * get(v, j) + dot(below, v.at(j + 1, 0), size - j - 1);
      set(own, j, 0, get(own, j) + tau * sum);
      subtract_multiple(own.at(j + 1, 0), -tau * get(v, j), below, size - j - 1);
    });
    for (int64_t part = 1; part < parts; ++part) subtract_multiple<T>(w, -1, w.at(0, part), size);
    subtract_multiple<T>(w, tau / T{2} * dot<T>(w, v, size), v, size);
    for_each_column([&](int64_t j, Matrix<T> /*own*/) {
      subtract_multiple(rest.at(j, j), std::conj(get(w, j)), v.at(j, 0), size - j);
      subtract_multiple(rest.at(j, j), std::conj(get(v, j)), w.at(j, 0), size - j);
    });
  }
  for (int64_t k = 0; k < n; ++k) band.d[k] = *a.at(k, k).re;
}

/// Reduces `a`, which is not wide, to left^H a right. The right reflectors act on the rows after the first.
template <class T>
void bidiagonalise(Matrix<T> a, int64_t rows, int64_t columns, Band<T>& band, Reflectors<T>& left,
                   Reflectors<T>& right) {
  for (int64_t k = 0; k < columns; ++k) {
    band.d[k] = left.append(a.at(k, k));
    if (k + 1 == columns) break;
    left.apply(k, k + 1, a.at(0, k + 1), columns - k - 1, true);
    band.e[k] = right.append(a.at(k, k + 1).transposed(), true);
    right.apply_from_right(k, a.at(k + 1, 1), rows - k - 1);
  }
}

/// Reads the lower triangle. The values ascend.
template <class T>
Outcome factor_hermitian(Matrix<T> input, int64_t n, Matrix<T> values, Matrix<T> vectors) {
  const Workspace<T> a(n, n, input.im);
  copy(input, a, n, n);
  keep_lower(a, n);
  const T scale = normalise(a, n, n, room_for_squares<T>);
  if (std::isinf(scale)) return Outcome::not_finite;
  std::optional<RowOrder<T>> grading;
  if (has_graded_diagonal(a, n) && !is_banded(a, n, n, -1, 0)) {
    for (int64_t j = 1; j < n; ++j) {
      for (int64_t i = 0; i < j; ++i) set(a, i, j, std::conj(get(a, j, i)));
    }
    grading.emplace(a, n, n);
    grading->apply(a, n);
    grading->apply(a.transposed(), n);
  }
  Band<T> band(n);
  Reflectors<T> q(n - 1, n - 1, input.im);
  tridiagonalise(a, n, band, q);
  Rotations<T> rotations(vectors.re ? n : 0);
  if (!band.diagonalise_symmetric(rotations)) return Outcome::not_converged;

  const Buffer<int32_t> order(n);
  sort_positions(order.data(), n, [&](int32_t i) { return band.d[i]; });
  for (int64_t j = 0; j < n; ++j) set(values, j, 0, static_cast<T>(band.d[order[j]] * scale));
  if (!vectors.re) return Outcome::success;
  for (int64_t j = 0; j < n; ++j) copy(rotations.column(order[j]), a.at(0, j), n, 1);
  q.apply(a.at(1, 0), n);
  if (grading) grading->undo(a, n);
  copy(a, vectors, n, n);
  return Outcome::success;
}

/// The values descend. With `full`, both `u` and `vh` are square.
template <class T>
Outcome factor_svd(Matrix<T> input, int64_t rows, int64_t n, bool full, Matrix<T> u, Matrix<T> values, Matrix<T> vh) {
  // An upper bidiagonal matrix needs no reflection, so it keeps all its digits.
  const bool is_lower_bidiagonal = rows == n && is_banded(input, n, n, -1, 0) && !is_banded(input, n, n, 0, 0);
  if (rows < n || is_lower_bidiagonal)
    return factor_svd(input.transposed(), n, rows, full, vh.transposed(), values, u.transposed());
  const bool is_complex = input.im || u.im;
  const int64_t u_columns = full ? rows : n;
  const Workspace<T> a(rows, u_columns, is_complex);
  copy(input, a, rows, n);
  const T scale = normalise(a, rows, n, room_for_squares<T>);
  if (std::isinf(scale)) return Outcome::not_finite;
  std::optional<RowOrder<T>> row_grading;
  std::optional<RowOrder<T>> column_grading;
  if (has_graded_diagonal(a, n) && !is_banded(a, rows, n, 0, 1)) {
    row_grading.emplace(a, rows, n).apply(a, n);
    column_grading.emplace(a.transposed(), n, rows).apply(a.transposed(), rows);
  }
  Band<T> band(n);
  Reflectors<T> left(rows, n, is_complex);
  Reflectors<T> right(std::max<int64_t>(n - 1, 0), n, is_complex);
  bidiagonalise(a, rows, n, band, left, right);
  Rotations<T> left_rotations(u.re ? n : 0);
  Rotations<T> right_rotations(u.re ? n : 0);
  if (!band.diagonalise_bidiagonal(left_rotations, right_rotations)) return Outcome::not_converged;

  const Buffer<int32_t> order(n);
  sort_positions(order.data(), n, [&](int32_t i) { return -std::abs(band.d[i]); });
  for (int64_t j = 0; j < n; ++j) set(values, j, 0, static_cast<T>(std::abs(band.d[order[j]]) * scale));
  if (!u.re) return Outcome::success;

  fill<T>(a, rows, n, 0);
  add_to_diagonal<T>(a.at(n, n), u_columns - n, 1);
  for (int64_t j = 0; j < n; ++j) copy(left_rotations.column(order[j]), a.at(0, j), n, 1);
  left.apply(a, u_columns);
  if (row_grading) row_grading->undo(a, u_columns);
  copy(a, u, rows, u_columns);

  for (int64_t j = 0; j < n; ++j) {
    copy(right_rotations.column(order[j]), a.at(0, j), n, 1);
    if (band.d[order[j]] < 0) divide(a.at(0, j), -1, n);
  }
  right.apply(a.at(1, 0), n);
  if (column_grading) column_grading->undo(a, n);
  conjugate(a, n, n);
  copy(a.transposed(), vh, n, n);
  return Outcome::success;
}

}  // namespace argand::cpu::linalg
