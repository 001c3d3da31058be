#pragma once

// Implicitly shifted QR iterations on real tridiagonal and bidiagonal matrices (Golub and Van Loan, sections 8.3 and
// 8.6). They run in double precision, on matrices scaled to a norm near 1.

#include <utility>

#include "cpu/linalg/dense.h"

namespace argand::cpu::linalg {

/// The rotation that takes (x, y) to (length, 0).
struct Givens {
  Givens(double x, double y) : length(std::sqrt(x * x + y * y)) {
    double scale = 1;
    if (length < 0x1p-480) {  // The squares may have underflowed.
      scale = 0x1p600;
      length = std::hypot(x * scale, y * scale);
      if (length == 0) return;
    }
    c = x * scale / length;
    s = y * scale / length;
    if (scale != 1) length /= scale;
  }

  double length;
  double c = 1;
  double s = 0;
};

/// A product of rotations, as a matrix. They are applied many at a time, so that each strip of rows stays in the cache.
template <class T>
class Rotations {
 public:
  /// Starts as the identity. With a size of 0 it ignores all rotations.
  explicit Rotations(int64_t size)
      : rows_(round_up(size, kernels<T>().lanes)), matrix_(rows_, size, false), pending_(capacity) {
    add_to_diagonal<T>(matrix_, size, 1);
  }

  void append(int64_t x, int64_t y, const Givens& by) {
    if (rows_ == 0) return;
    pending_[count_++] = {static_cast<int32_t>(x), static_cast<int32_t>(y), static_cast<T>(by.c), static_cast<T>(by.s)};
    if (count_ == capacity) flush();
  }

  Matrix<T> column(int64_t index) {
    if (count_ > 0) flush();
    return matrix_.at(0, index);
  }

 private:
  static constexpr int64_t capacity = 8192;

  void flush() { kernels<T>().rotate(matrix_, rows_, pending_.data(), std::exchange(count_, 0)); }

  int64_t rows_;
  int64_t count_ = 0;
  Workspace<T> matrix_;
  Buffer<Rotation<T>> pending_;
};

/// A diagonal d and the one next to it, e. Rotations are kept, and convergence is judged, in the precision of `T`.
template <class T>
class Band {
 public:
  explicit Band(int64_t size) : d(size), e(size), size_(size) {}

  /// Leaves the eigenvalues of the symmetric tridiagonal matrix in d. Gives whether it converged.
  bool diagonalise_symmetric(Rotations<T>& vectors) {
    return iterate([&](int64_t low, int64_t high) { symmetric_sweep(low, high, vectors); });
  }

  /// Leaves the singular values of the upper bidiagonal matrix in d, with any signs. Gives whether it converged.
  bool diagonalise_bidiagonal(Rotations<T>& left, Rotations<T>& right) {
    return iterate([&](int64_t low, int64_t high) {
      int64_t zero = high;
      while (zero >= low && std::abs(d[zero]) > negligible_) --zero;
      if (zero < low) return bidiagonal_sweep(low, high, left, right);
      zero < high ? isolate_zero(zero, high, 1, left) : isolate_zero(zero, low, -1, right);
    });
  }

  Buffer<double> d;
  Buffer<double> e;

 private:
  // Calls `sweep(low, high)` on the last block whose e has no negligible element, until there is none.
  template <class Sweep>
  bool iterate(const Sweep& sweep) {
    for (int64_t i = 0; i < size_; ++i)
      negligible_ = std::max({negligible_, std::abs(d[i]), i > 0 ? std::abs(e[i - 1]) : 0});
    negligible_ *= std::numeric_limits<double>::epsilon();
    const auto couples = [&](int64_t i) {
      const double beside = std::numeric_limits<T>::epsilon() * (std::abs(d[i]) + std::abs(d[i + 1]));
      return std::abs(e[i]) > std::max(negligible_, beside);
    };
    int64_t sweeps_left = 30 * size_;  // About 2 for each value is usual.
    for (int64_t high = size_ - 1; high > 0;) {
      int64_t low = high;
      while (low > 0 && couples(low - 1)) --low;
      if (low > 0) e[low - 1] = 0;
      if (low == high) {
        --high;
      } else {
        if (sweeps_left-- == 0) return false;
        sweep(low, high);
      }
    }
    return true;
  }

  // The eigenvalue of [[a, b], [b, c]] that is nearer to c.
  static double wilkinson_shift(double a, double b, double c) {
    const double half_gap = (a - c) / 2;
    return c - b * b / (half_gap + std::copysign(std::sqrt(half_gap * half_gap + b * b), half_gap));
  }

  void symmetric_sweep(int64_t low, int64_t high, Rotations<T>& vectors) {
    double x = d[low] - wilkinson_shift(d[high - 1], e[high - 1], d[high]);
    double bulge = e[low];
    for (int64_t k = low; k < high; ++k) {
      const Givens g(x, bulge);
      vectors.append(k, k + 1, g);
      if (k > low) e[k - 1] = g.length;
      const double t = g.s * (d[k + 1] - d[k]) + 2 * g.c * e[k];
      d[k] += g.s * t;
      d[k + 1] -= g.s * t;
      x = e[k] = g.c * t - e[k];
      if (k + 1 < high) bulge = split(e[k + 1], g);
    }
  }

  void bidiagonal_sweep(int64_t low, int64_t high, Rotations<T>& left, Rotations<T>& right) {
    const double above = high - 1 > low ? e[high - 2] : 0;
    const double shift = wilkinson_shift(d[high - 1] * d[high - 1] + above * above, d[high - 1] * e[high - 1],
                                         d[high] * d[high] + e[high - 1] * e[high - 1]);
    double x = d[low] * d[low] - shift;
    double bulge = d[low] * e[low];
    for (int64_t k = low; k < high; ++k) {
      const Givens on_columns(x, bulge);
      right.append(k, k + 1, on_columns);
      if (k > low) e[k - 1] = on_columns.length;
      rotate(d[k], e[k], on_columns);
      const Givens on_rows(d[k], split(d[k + 1], on_columns));
      left.append(k, k + 1, on_rows);
      d[k] = on_rows.length;
      rotate(e[k], d[k + 1], on_rows);
      x = e[k];
      if (k + 1 < high) bulge = split(e[k + 1], on_rows);
    }
  }

  // A sweep cannot pass a zero in d. This clears the rest of its row (direction 1) or column (-1), which splits the
  // block.
  void isolate_zero(int64_t zero, int64_t end, int64_t direction, Rotations<T>& vectors) {
    const auto next_to = [&](int64_t k) -> double& { return e[direction > 0 ? k : k - 1]; };
    d[zero] = 0;
    double bulge = std::exchange(next_to(zero), 0);
    for (int64_t k = zero + direction; k != end + direction; k += direction) {
      const Givens g(d[k], bulge);
      vectors.append(k, zero, g);
      d[k] = g.length;
      if (k != end) bulge = -split(next_to(k), g);
    }
  }

  static void rotate(double& x, double& y, const Givens& g) { y = g.c * y - g.s * std::exchange(x, g.c * x + g.s * y); }

  // Rotates (0, y), and gives what the zero becomes.
  static double split(double& y, const Givens& g) { return g.s * std::exchange(y, g.c * y); }

  int64_t size_;
  double negligible_ = 0;
};

}  // namespace argand::cpu::linalg
