#pragma once

// Shifted QR iterations on real tridiagonal and bidiagonal matrices (Golub and Van Loan, sections 8.3 and
// 8.6). They run in double precision, on normalised matrices. An element is dropped only if it is small beside its
// neighbours, and a sweep starts from the larger end, so the small values of a graded matrix keep their digits.

#include <utility>

#include "cpu/linalg/dense.h"

namespace argand::cpu::linalg {

/// The rotation that takes (x, y) to (length, 0).
struct Givens {
  [[gnu::always_inline]] Givens(double x, double y) : length(std::sqrt(x * x + y * y)) {
    if (length < 0x1p-480) [[unlikely]] {  // The squares may have underflowed.
      x *= 0x1p600;
      y *= 0x1p600;
      const double scaled = std::sqrt(x * x + y * y);
      length = scaled * 0x1p-600;
      if (scaled == 0) return;
      c = x / scaled;
      s = y / scaled;
      return;
    }
    c = x / length;
    s = y / length;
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

  void flush() {
    const int64_t count = std::exchange(count_, 0);
    const int64_t strip = 4 * kernels<T>().lanes;
    parallel_for(detail::ceil_div(rows_, strip), 2 * count, [&](int64_t first, int64_t last) {
      kernels<T>().rotate(matrix_.at(first * strip, 0), std::min(last * strip, rows_) - first * strip, pending_.data(),
                          count);
    });
  }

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
    const auto is_negligible = [](double between, double above, double below) {
      return between <= epsilon * (above + below) && between <= epsilon * std::sqrt(above) * std::sqrt(below);
    };
    return iterate(is_negligible, [&](const Block& block) { symmetric_sweep(block, vectors); });
  }

  /// Leaves the singular values of the upper bidiagonal matrix in d, with any signs, each to high relative accuracy
  /// (Demmel and Kahan, 1990). Gives whether it converged.
  bool diagonalise_bidiagonal(Rotations<T>& left, Rotations<T>& right) {
    const bool is_graded = size_ > 1 && condition_of({d.data(), e.data(), 0, 1, size_ - 1}, 0) > shift_limit();
    const auto is_negligible = [=](double between, double above, double below) {
      return !is_graded && between <= epsilon * (above + below);
    };
    return iterate(is_negligible, [&](const Block& block) {
      const double condition = is_graded ? condition_of(block, epsilon) : 1;
      if (condition == 0) return;
      // Read from its end, the block is that of the transpose.
      (condition > shift_limit() ? unshifted_sweep : bidiagonal_sweep)(block, block.step > 0 ? left : right,
                                                                       block.step > 0 ? right : left);
    });
  }

  Buffer<double> d;
  Buffer<double> e;

 private:
  static constexpr double epsilon = std::numeric_limits<T>::epsilon();

  // Rows 0 to `last`, counted from one of the two ends.
  struct Block {
    int64_t row(int64_t k) const { return start + k * step; }
    double& d(int64_t k) const { return diagonal[row(k)]; }
    double& e(int64_t k) const { return next[row(k) - int64_t{step < 0}]; }

    double* diagonal;
    double* next;
    int64_t start;
    int64_t step;
    int64_t last;
  };

  // A shift costs the smallest singular value about a rounding of the largest. Past this condition none is used.
  double shift_limit() const { return 64 * static_cast<double>(size_) * epsilon / 0x1p-52; }

  // Calls `sweep` on the last block whose e has no negligible element, until there is none.
  template <class Test, class Sweep>
  bool iterate(const Test& is_negligible, const Sweep& sweep) {
    const auto size_at = [&](int64_t i, int64_t j) { return std::abs(d[i]) + std::abs(e[j]); };
    double floor = std::numeric_limits<double>::min();
    const auto couples = [&](int64_t i) {
      return std::abs(e[i]) > floor && !is_negligible(std::abs(e[i]), std::abs(d[i]), std::abs(d[i + 1]));
    };
    const int64_t patience = 30 * size_;  // About 2 sweeps for each value is usual.
    int64_t sweeps = 0;
    int64_t turned_from = size_;  // The rows from here on keep their direction, or a block could turn for ever.
    bool upward = false;
    for (int64_t high = size_ - 1; high > 0;) {
      int64_t low = high;
      while (low > 0 && couples(low - 1)) --low;
      if (low > 0) e[low - 1] = 0;
      if (low == high) {
        --high;
        continue;
      }
      if (high < turned_from) {
        upward = size_at(high, high - 1) > 16 * size_at(low, low);
        turned_from = low;
      }
      sweep({d.data(), e.data(), upward ? high : low, upward ? -1 : 1, high - low});
      if (++sweeps == 2 * patience) return false;
      // Underflow can keep a shift from reaching its end. Then accuracy relative to the largest value has to do.
      for (int64_t i = 0; sweeps == patience && i < high; ++i) floor = std::max(floor, 0x1p-52 * size_at(i, i));
    }
    return true;
  }

  // The eigenvalue of [[a, b], [b, c]] that is nearer to c.
  static double wilkinson_shift(double a, double b, double c) {
    const double half_gap = (a - c) / 2;
    return b == 0 ? c : c - b * (b / (half_gap + std::copysign(Givens(half_gap, b).length, half_gap)));
  }

  // It carries the pivots of the shifted matrix, as Pal, Walker and Kahan do. Chasing a bulge would cancel on a graded
  // one.
  static void symmetric_sweep(const Block b, Rotations<T>& vectors) {
    const double shift = wilkinson_shift(b.d(b.last - 1), b.e(b.last - 1), b.d(b.last));
    double pivot = b.d(0) - shift;
    Givens before(1, 0);
    for (int64_t k = 0; k < b.last; ++k) {
      const Givens g(pivot, b.e(k));
      vectors.append(b.row(k), b.row(k + 1), g);
      if (k > 0) b.e(k - 1) = before.s * g.length;
      const double next = g.c * (b.d(k + 1) - shift) - g.s * (before.c * b.e(k));
      b.d(k) = before.c * pivot + (b.d(k + 1) - g.c * next);
      pivot = next;
      before = g;
    }
    b.e(b.last - 1) = before.s * pivot;
    b.d(b.last) = before.c * pivot + shift;
  }

  // An estimate of a bidiagonal block's condition, or 0 after dropping an element that changes no singular value by
  // more than `tolerance` of itself.
  static double condition_of(const Block b, double tolerance) {
    const auto drops = [=](double& element, double beside) {
      if (tolerance == 0 || std::abs(element) > tolerance * beside) return false;
      element = 0;
      return true;
    };
    if (drops(b.e(b.last - 1), std::abs(b.d(b.last)))) return 0;
    double least = std::abs(b.d(0));
    double largest = least;
    double so_far = least;  // About the smallest singular value that involves row k.
    for (int64_t k = 0; k < b.last; ++k) {
      if (drops(b.e(k), so_far)) return 0;
      so_far = so_far > 0 ? std::abs(b.d(k + 1)) * (so_far / (so_far + std::abs(b.e(k)))) : 0;
      least = std::min(least, so_far);
      largest = std::max({largest, std::abs(b.e(k)), std::abs(b.d(k + 1))});
    }
    return least > 0 ? largest / least : std::numeric_limits<double>::infinity();
  }

  static void bidiagonal_sweep(const Block b, Rotations<T>& left, Rotations<T>& right) {
    const double unit = 1 / b.d(0);  // So that no square underflows.
    const double above = b.last > 1 ? b.e(b.last - 2) * unit : 0;
    const double upper = b.d(b.last - 1) * unit;
    const double corner = b.e(b.last - 1) * unit;
    const double lower = b.d(b.last) * unit;
    double x = 1 - wilkinson_shift(upper * upper + above * above, upper * corner, lower * lower + corner * corner);
    double bulge = b.e(0) * unit;
    for (int64_t k = 0; k < b.last; ++k) {
      const Givens on_columns(x, bulge);
      right.append(b.row(k), b.row(k + 1), on_columns);
      if (k > 0) b.e(k - 1) = on_columns.length;
      rotate(b.d(k), b.e(k), on_columns);
      const Givens on_rows(b.d(k), split(b.d(k + 1), on_columns));
      left.append(b.row(k), b.row(k + 1), on_rows);
      b.d(k) = on_rows.length;
      rotate(b.e(k), b.d(k + 1), on_rows);
      x = b.e(k);
      if (k + 1 < b.last) bulge = split(b.e(k + 1), on_rows);
    }
  }

  // With a shift of zero, a sweep needs no subtraction. It also moves a zero of d to the end, where it splits off.
  static void unshifted_sweep(const Block b, Rotations<T>& left, Rotations<T>& right) {
    Givens on_columns(1, 0);
    Givens on_rows(1, 0);
    for (int64_t k = 0; k < b.last; ++k) {
      on_columns = {b.d(k) * on_columns.c, b.e(k)};
      right.append(b.row(k), b.row(k + 1), on_columns);
      if (k > 0) b.e(k - 1) = on_rows.s * on_columns.length;
      on_rows = {on_rows.c * on_columns.length, b.d(k + 1) * on_columns.s};
      left.append(b.row(k), b.row(k + 1), on_rows);
      b.d(k) = on_rows.length;
    }
    b.d(b.last) *= on_columns.c;
    b.e(b.last - 1) = split(b.d(b.last), on_rows);
  }

  static void rotate(double& x, double& y, const Givens& g) { y = g.c * y - g.s * std::exchange(x, g.c * x + g.s * y); }

  // Rotates (0, y), and gives what the zero becomes.
  static double split(double& y, const Givens& g) { return g.s * std::exchange(y, g.c * y); }

  int64_t size_;
};

}  // namespace argand::cpu::linalg
