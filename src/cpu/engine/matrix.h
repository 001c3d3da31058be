#pragma once

// Strided matrices by raw pointer. simd/ files share these, so every member is forced inline.

#include <cstdint>

#include "isa.h"

namespace argand::cpu {

using std::int64_t;

/// Where the elements of a matrix are. Steps count real elements, and may be 0 or negative.
template <class T>
struct Matrix {
  T* re = nullptr;
  T* im = nullptr;  ///< Null for a real matrix; `re + 1` for an interleaved one.
  int64_t row_step = 0;
  int64_t column_step = 0;

  [[gnu::always_inline]] Matrix shifted(int64_t offset) const {
    return {re + offset, im ? im + offset : nullptr, row_step, column_step};
  }
  /// The part that starts at an element.
  [[gnu::always_inline]] Matrix at(int64_t row, int64_t column) const {
    return shifted(row * row_step + column * column_step);
  }
  [[gnu::always_inline]] Matrix with_steps(int64_t rows, int64_t columns) const { return {re, im, rows, columns}; }
  [[gnu::always_inline]] Matrix transposed() const { return {re, im, column_step, row_step}; }
  [[gnu::always_inline]] Matrix real() const { return {re, nullptr, row_step, column_step}; }
  [[gnu::always_inline]] Matrix imag() const { return {im, nullptr, row_step, column_step}; }
  /// With re and im exchanged, if `wanted`.
  [[gnu::always_inline]] Matrix swapped(bool wanted = true) const {
    return {wanted ? im : re, wanted ? re : im, row_step, column_step};
  }
  /// Whether each row is an array of (re, im) pairs.
  [[gnu::always_inline]] bool has_paired_rows() const { return column_step == 2 && im == re + 1; }
  [[gnu::always_inline]] operator Matrix<const T>() const { return {re, im, row_step, column_step}; }
};

/// `copy_matrix` copies between matrices that do not overlap, by vectors wherever rows or columns are planar or
/// interleaved arrays. A real source has zeros for im, and a real destination takes only re.
ARGAND_PER_ISA(void copy_matrix(const Matrix<const float>& from, const Matrix<float>& to, int64_t rows,
                                int64_t columns);
               void copy_matrix(const Matrix<const double>& from, const Matrix<double>& to, int64_t rows,
                                int64_t columns));

}  // namespace argand::cpu
