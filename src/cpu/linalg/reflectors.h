#pragma once

#include "cpu/linalg/elimination.h"

namespace argand::cpu::linalg {

/// A unitary matrix Q = H0 H1 ..., where Hk = I - tau v v^H is a Householder reflection that acts on the rows from k
/// on. The matrices that it is applied to are column-major.
template <class T>
class Reflectors {
 public:
  /// How many are applied at once, as matrix products.
  static constexpr int64_t block = 32;

  Reflectors(int64_t rows, int64_t capacity, bool is_complex)
      : rows_(rows), vectors_(rows, capacity, is_complex), taus_(capacity) {}

  /// The column v of Hk, from row k on.
  Matrix<T> vector(int64_t k) const { return vectors_.at(k, k); }
  std::complex<T> tau(int64_t k) const { return taus_[k]; }

  /// Appends the H whose adjoint maps the first column of `x`, or its conjugate, to a real multiple of (1, 0, ...).
  /// Gives that multiple.
  T append(Matrix<T> x, bool conjugated = false) {
    constexpr T epsilon = std::numeric_limits<T>::epsilon();
    const int64_t k = count_++;
    const int64_t below = rows_ - k - 1;
    const Matrix<T> v = vector(k);
    copy(x, v, below + 1, 1);
    if (conjugated) conjugate(v, below + 1, 1);
    const auto squares_below = [&] { return dot(v.at(1, 0), v.at(1, 0), below).real(); };
    T scale = 1;
    T tail = squares_below();
    if (const T sum = tail + std::norm(get(v)); !std::isnormal(sum * epsilon * epsilon)) {
      scale = normalise(v, below + 1, 1);
      tail = squares_below();
    }
    const std::complex<T> head = get(v);
    set(v, 0, 0, 1);
    taus_[k] = 0;
    if (tail == 0 && head.imag() == 0 && largest_part(v.at(1, 0), below, 1) == 0) return head.real() * scale;
    const T image = -std::copysign(std::sqrt(tail + std::norm(head)), head.real());  // This sign avoids cancelling.
    taus_[k] = (image - head) / image;
    divide(v.at(1, 0), head - image, below);
    return image * scale;
  }

  /// c = Q c.
  void apply(Matrix<T> c, int64_t columns) const {
    for (int64_t last = count_; last > 0; last -= block) apply(std::max<int64_t>(last - block, 0), last, c, columns);
  }

  /// Multiplies `c` by the product of the reflections from `first` up to `last`, or by its adjoint.
  void apply(int64_t first, int64_t last, Matrix<T> c, int64_t columns, bool adjoint = false) const {
    if (std::min(last - first, columns) >= 12) return apply_by_products(first, last, c, columns, adjoint);
    for (int64_t step = first; step < last; ++step) {
      const int64_t k = adjoint ? step : first + last - 1 - step;
      const std::complex<T> factor = adjoint ? std::conj(taus_[k]) : taus_[k];
      // v is zero above row k, so a short column can grow to one whole vector.
      const int64_t lanes = kernels<T>().lanes;
      const int64_t top = rows_ >= lanes ? std::min(k, rows_ - lanes) : k;
      reflect(vectors_.at(top, k), factor, c.at(top, 0), rows_ - top, columns);
    }
  }

  /// c = c Hk = c - tau (c v) v^H.
  void apply_from_right(int64_t k, Matrix<T> c, int64_t rows) const {
    const Workspace<T> w(rows, 1, c.im);
    // A band for each thread, since short columns are slow. No element depends on where they are cut.
    const int64_t band = round_up(detail::ceil_div(std::max<int64_t>(rows, 1), usable_threads()), 64);
    parallel_for(detail::ceil_div(rows, band), 2 * step_cost(c, band * (rows_ - k)), [&](int64_t first, int64_t last) {
      const Matrix<T> own = w.at(first * band, 0);
      const int64_t count = std::min(last * band, rows) - first * band;
      for (int64_t j = k; j < rows_; ++j) subtract_multiple<T>(own, -get(vectors_, j, k), c.at(first * band, j), count);
      for (int64_t j = rows_ - 1; j >= k; --j)  // The last columns are still in the cache.
        subtract_multiple<T>(c.at(first * band, j), taus_[k] * std::conj(get(vectors_, j, k)), own, count);
    });
  }

 private:
  // c -= factor v v^H c.
  static void reflect(Matrix<T> v, std::complex<T> factor, Matrix<T> c, int64_t rows, int64_t columns) {
    // One short dot product is mostly waiting, so several run together. Long columns are updated while they are cached.
    constexpr int64_t group = 16;
    const bool are_short = rows >= kernels<T>().lanes && rows <= 128;
    parallel_for(detail::ceil_div(columns, group), 2 * step_cost(c, group * rows), [&](int64_t first, int64_t last) {
      T re[group];
      T im[group];
      for (int64_t j = first * group; j < std::min(last * group, columns); ++j) {
        if (are_short && j % group == 0) {
          active_products<T>().dots(v.with_steps(0, 1), c.at(0, j).transposed(), std::min(group, columns - j), rows,
                                    true, re, im);
        }
        const std::complex<T> overlap =
            are_short ? std::complex(re[j % group], im[j % group]) : dot(v, c.at(0, j), rows);
        subtract_multiple(c.at(0, j), factor * overlap, v, rows);
      }
    });
  }

  // The product is I - V S V^H, where (I + diag(tau) strictly_upper(V^H V)) S = diag(tau).
  void apply_by_products(int64_t first, int64_t last, Matrix<T> c, int64_t columns, bool adjoint) const {
    const int64_t count = last - first;
    const int64_t rows = rows_ - first;
    const Matrix<T> v = vector(first);
    const Workspace<T> gram(count, count, v.im);
    const Workspace<T> s_memory(count, count, v.im);
    const Matrix<T> s = s_memory;
    const Workspace<T> overlaps(count, columns, v.im);
    const Workspace<T> weights(count, columns, v.im);
    gemm<T>({.m = count, .n = count, .k = rows, .a = v.transposed(), .b = v, .c = gram, .conjugate_a = true});
    for (int64_t i = 0; i < count; ++i) {
      set(s, i, i, taus_[first + i]);
      for (int64_t j = i + 1; j < count; ++j) set(gram, i, j, taus_[first + i] * get(gram, i, j));
    }
    solve_triangular(gram, s, count, count, {.upper = true, .unit = true});
    c = c.at(first, 0);
    gemm<T>({.m = count, .n = columns, .k = rows, .a = v.transposed(), .b = c, .c = overlaps, .conjugate_a = true});
    const Matrix<T> middle = adjoint ? s.transposed() : s;
    gemm<T>({.m = count, .n = columns, .k = count, .a = middle, .b = overlaps, .c = weights, .conjugate_a = adjoint});
    subtract_product<T>({rows, columns, count, v, weights, c});
  }

  int64_t rows_;
  int64_t count_ = 0;
  Workspace<T> vectors_;
  Buffer<std::complex<T>> taus_;
};

}  // namespace argand::cpu::linalg
