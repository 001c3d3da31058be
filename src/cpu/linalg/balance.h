#pragma once

#include <numeric>
#include <utility>

#include "cpu/linalg/elimination.h"

namespace argand::cpu::linalg {

/// An exact similarity that makes eigenvalues easier to find (Parlett and Reinsch, 1969). A permutation isolates those
/// that can be read off, and powers of two make each other row about as large as its column.
class Balance {
 public:
  /// Overwrites `a`, which is normalised.
  Balance(Matrix<double> a, int64_t n) : a_(a), n_(n), high_(n), order_(n), exponents_(n) {
    std::iota(order_.data(), order_.data() + n, 0);
    std::fill_n(exponents_.data(), n, 0);
    while (isolate_one()) continue;
    for (bool has_changed = true; has_changed; is_scaled_ |= has_changed) {
      has_changed = false;
      for (int64_t i = low_; i < high_; ++i) has_changed |= scale(i);
    }
  }

  bool is_scaled() const { return is_scaled_; }

  /// Stores in `to` the eigenvector that is `from` after balancing, with its largest part near 1.
  void restore(Matrix<double> from, Matrix<double> to) const {
    int top = std::numeric_limits<int>::min() / 2;
    for (int64_t i = 0; is_scaled_ && i < n_; ++i) {
      if (get(from, i) != 0.0) top = std::max(top, std::ilogb(pivot_size(get(from, i))) + exponents_[i]);
    }
    for (int64_t i = 0; i < n_; ++i)
      set(to, order_[i], 0, is_scaled_ ? times_power_of_two(get(from, i), exponents_[i] - top) : get(from, i));
  }

 private:
  static std::complex<double> times_power_of_two(std::complex<double> z, int exponent) {
    return {std::ldexp(z.real(), exponent), std::ldexp(z.imag(), exponent)};
  }

  bool is_alone_in_row(Matrix<double> a, int64_t i) const {
    for (int64_t j = low_; j < high_; ++j) {
      if (j != i && get(a, i, j) != 0.0) return false;
    }
    return true;
  }

  bool isolate_one() {
    for (int64_t i = high_ - 1; i >= low_; --i) {
      const bool in_row = is_alone_in_row(a_, i);
      if (!in_row && !is_alone_in_row(a_.transposed(), i)) continue;
      const int64_t place = in_row ? --high_ : low_++;
      std::swap(order_[i], order_[place]);
      for (const Matrix<double> a : {a_, a_.transposed()}) {
        for (int64_t j = 0; j < n_; ++j) {
          const std::complex<double> moved = get(a, i, j);
          set(a, i, j, get(a, place, j));
          set(a, place, j, moved);
        }
      }
      return true;
    }
    return false;
  }

  // The sizes include the diagonal, which spares a nearly triangular matrix a scaling that would only harm its
  // eigenvectors (James, Langou and Lowery, 2014).
  bool scale(int64_t i) {
    double row = 0;
    double column = 0;
    for (int64_t j = low_; j < high_; ++j) {
      row += pivot_size(get(a_, i, j));
      column += pivot_size(get(a_, j, i));
    }
    if (row == 0 || column == 0 || (row < 2 * column && column < 2 * row)) return false;
    // The limit keeps the elements beside the isolated ones from overflowing.
    const int limit = low_ > 0 || high_ < n_ ? 250 : 1 << 20;
    const int wanted =
        static_cast<int>(std::clamp(std::round((std::log2(row) - std::log2(column)) / 2), -500.0, 500.0));
    const int exponent = std::clamp(exponents_[i] + wanted, -limit, limit) - exponents_[i];
    const double factor = std::ldexp(1.0, exponent);
    if (column * factor + row / factor >= 0.95 * (column + row)) return false;
    for (int64_t j = 0; j < n_; ++j) {
      if (j == i) continue;
      set(a_, i, j, get(a_, i, j) / factor);
      set(a_, j, i, get(a_, j, i) * factor);
    }
    exponents_[i] += exponent;
    return true;
  }

  Matrix<double> a_;
  int64_t n_;
  int64_t low_ = 0;  // The rows from here up to `high_` are not isolated.
  int64_t high_;
  Buffer<int32_t> order_;
  Buffer<int> exponents_;
  bool is_scaled_ = false;
};

}  // namespace argand::cpu::linalg
