#pragma once

// The steps that the algorithms for one matrix are made of. Whether a matrix is complex is known only at run time, and
// a single number is always complex. A column is the array that starts at a column-major matrix's first element.

#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>

#include "argand/core/scratch.h"
#include "argand/core/shape.h"
#include "argand/core/system.h"
#include "cpu/linalg/simd.h"
#include "cpu/product/simd.h"
#include "cpu/threads/parallel.h"

namespace argand::cpu::linalg {

template <class T>
const Kernels<T>& kernels() {
  return detail::made_once([] { return ARGAND_ACTIVE(linalg_kernels<T>)(); });
}

inline int64_t round_up(int64_t count, int64_t multiple) { return detail::ceil_div(count, multiple) * multiple; }

/// An uninitialised array in scratch memory.
template <class T>
class Buffer {
 public:
  explicit Buffer(int64_t count) : memory_(detail::checked_mul(count, sizeof(T))) {}

  T* data() const { return memory_.data<T>(); }
  T& operator[](int64_t index) const { return data()[index]; }

 private:
  detail::Scratch memory_;
};

/// A planar column-major matrix of zeros in scratch memory.
template <class T>
class Workspace : public Matrix<T> {
 public:
  Workspace(int64_t rows, int64_t columns, bool is_complex)
      : Matrix<T>{nullptr, nullptr, 1, padded(rows)},
        plane_(detail::checked_mul(this->column_step, columns)),
        memory_(detail::checked_mul(plane_, is_complex ? 2 : 1)) {
    this->re = memory_.data();
    this->im = is_complex ? this->re + plane_ : nullptr;
    std::fill_n(this->re, is_complex ? 2 * plane_ : plane_, T{0});
  }

 private:
  // An odd number of cache lines keeps columns aligned, and spreads a row over the cache's sets.
  static int64_t padded(int64_t rows) {
    constexpr int64_t line = 64 / sizeof(T);
    return rows < 32 ? rows : (detail::ceil_div(rows, line) | 1) * line;
  }

  int64_t plane_;
  Buffer<T> memory_;
};

template <class T>
std::complex<T> get(Matrix<T> a, int64_t row = 0, int64_t column = 0) {
  const int64_t offset = row * a.row_step + column * a.column_step;
  return {a.re[offset], a.im ? a.im[offset] : 0};
}

template <class T>
void set(Matrix<T> a, int64_t row, int64_t column, std::type_identity_t<std::complex<T>> value) {
  const int64_t offset = row * a.row_step + column * a.column_step;
  a.re[offset] = value.real();
  if (a.im) a.im[offset] = value.imag();
}

template <class T>
void copy(Matrix<T> from, Matrix<T> to, int64_t rows, int64_t columns) {
  if (rows > 0 && columns > 0) ARGAND_ACTIVE(copy_matrix(from, to, rows, columns));
}

/// Sets both parts of every element to `part`.
template <class T>
void fill(Matrix<T> a, int64_t rows, int64_t columns, T part) {
  copy({&part, &part}, a, rows, columns);
}

template <class T>
void fill_nan(Matrix<T> a, int64_t rows, int64_t columns) {
  fill(a, rows, columns, std::numeric_limits<T>::quiet_NaN());
}

template <class T>
void add_to_diagonal(Matrix<T> a, int64_t count, T value) {
  for (int64_t i = 0; i < count; ++i) *a.at(i, i).re += value;
}

/// Zeroes what lies above the diagonal of a square column-major matrix.
template <class T>
void keep_lower(Matrix<T> a, int64_t n) {
  for (int64_t column = 1; column < n; ++column) {
    for (T* const plane : {a.re, a.im}) {
      if (plane) std::fill_n(plane + column * a.column_step, column, T{0});
    }
  }
}

template <class T>
void conjugate(Matrix<T> a, int64_t rows, int64_t columns) {
  for (int64_t column = 0; a.im && column < columns; ++column) {
    for (int64_t row = 0; row < rows; ++row) *a.at(row, column).im = -*a.at(row, column).im;
  }
}

/// The largest magnitude of any part, or infinity if one is not finite.
template <class T>
T largest_part(Matrix<T> a, int64_t rows, int64_t columns) {
  T largest = 0;
  for (const T* const plane : {a.re, a.im}) {
    for (int64_t column = 0; plane && column < columns; ++column) {
      for (int64_t row = 0; row < rows; ++row) {
        const T size = std::abs(plane[row * a.row_step + column * a.column_step]);
        if (size <= largest) continue;
        if (!std::isfinite(size)) return std::numeric_limits<T>::infinity();
        largest = size;
      }
    }
  }
  return largest;
}

/// Roughly the nanoseconds of a step such as those below, on `count` elements of `a`.
template <class T>
int64_t step_cost(const Matrix<T>& a, int64_t count) {
  return count * (a.im ? 2 : 1) * int64_t{sizeof(T)} / 32;
}

/// y -= factor x, for columns.
template <class T>
[[gnu::always_inline]] inline void subtract_multiple(Matrix<T> y, std::type_identity_t<std::complex<T>> factor,
                                                     Matrix<T> x, int64_t count) {
  kernels<T>().subtract_multiple({y.re, y.im}, {x.re, x.im}, count, {factor.real(), factor.imag()});
}

/// x /= divisor, for a column.
template <class T>
void divide(Matrix<T> x, std::type_identity_t<std::complex<T>> divisor, int64_t count) {
  kernels<T>().divide({x.re, x.im}, count, {divisor.real(), divisor.imag()});
}

template <class T>
std::complex<T> long_dot(const Matrix<T>& x, const Matrix<T>& y, int64_t count) {
  std::complex<double> total;
  for (int64_t first = 0; first < count; first += row_block<T>) {
    Factor<T> sum;
    active_products<T>().dots(x.shifted(first).with_steps(0, 1), y.shifted(first).with_steps(0, 1), 1,
                              std::min(row_block<T>, count - first), true, &sum.re, &sum.im);
    total += std::complex<double>(sum.re, sum.im);
  }
  return std::complex<T>(total);
}

/// The sum of conj(x) y, for columns.
template <class T>
[[gnu::always_inline]] inline std::complex<T> dot(Matrix<T> x, Matrix<T> y, int64_t count) {
  if (count > 8) return long_dot(x, y, count);  // Fewer terms cost less than the call.
  T re = 0;
  T im = 0;
  for (int64_t i = 0; i < count; ++i) {
    re += x.re[i] * y.re[i] + (x.im ? x.im[i] * y.im[i] : 0);
    im += x.im ? x.re[i] * y.im[i] - x.im[i] * y.re[i] : 0;
  }
  return {re, im};
}

/// Divides a column-major matrix by the power of two that brings its largest part into [1, 2^(headroom + 1)), and gives
/// that power. A matrix that is not finite stays as it is, and gives infinity.
template <class T>
T normalise(Matrix<T> a, int64_t rows, int64_t columns, int headroom = 0) {
  const T largest = largest_part(a, rows, columns);
  if (largest == 0) return 1;
  if (std::isinf(largest)) return largest;
  const int exponent = std::ilogb(largest);
  const T power = std::ldexp(T{1}, exponent - std::clamp(exponent, 0, headroom));
  for (int64_t column = 0; power != 1 && column < columns; ++column) divide(a.at(0, column), power, rows);
  return power;
}

/// The headroom that still lets squares be summed. Scaling a matrix down any further would only lose its small
/// elements.
template <class T>
inline constexpr int room_for_squares = std::numeric_limits<T>::max_exponent / 2 - 24;

/// C -= A B.
template <class T>
void subtract_product(Product<T> product) {
  product.alpha = {-1, 0};
  product.beta = {1, 0};
  gemm(product);
}

}  // namespace argand::cpu::linalg
