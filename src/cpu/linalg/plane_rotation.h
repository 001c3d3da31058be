#pragma once

// The complex plane rotations of the Schur form.

#include "cpu/linalg/dense.h"

namespace argand::cpu::linalg::schur {

using Complex = std::complex<double>;

inline constexpr double epsilon = std::numeric_limits<double>::epsilon();
/// Counts as zero. Anything larger has all its digits, even after a product with `epsilon`.
inline constexpr double tiny = 1e-290;

// The unitary [[c, s], [-conj(s), c]] that takes (x, y) to (image, 0).
struct PlaneRotation {
  PlaneRotation(Complex x, Complex y) : image(x) {
    if (y == 0.0) return;
    const double scale = pivot_size(x) + pivot_size(y);
    x /= scale;
    y /= scale;
    const double size = pivot_size(x) > 1e-100 ? std::sqrt(std::norm(x)) : pivot_size(x) > tiny ? std::abs(x) : 0;
    const double length = std::sqrt(size * size + std::norm(y));
    const Complex phase = size > 0 ? x / size : 1;
    c = size / length;
    s = phase * std::conj(y) / length;
    image = phase * (length * scale);
  }

  // On rows k and k + 1 from the left, and its adjoint on those columns from the right.
  Mixing<double> of_rows(int64_t k) const { return {k, c, {s.real(), s.imag()}}; }
  Mixing<double> of_columns(int64_t k) const { return {k, c, {s.real(), -s.imag()}}; }

  Complex image;
  double c = 1;
  Complex s = 0;
};

inline void mix(const Matrix<double>& a, int64_t rows, const Mixing<double>* mixings, int64_t count) {
  kernels<double>().mix_neighbours(a, rows, mixings, count);
}

// Nothing reads Z during the iteration, so its rotations wait until they are enough for threads to share by rows.
class LateMixings {
 public:
  LateMixings(Matrix<double> z, int64_t n) : z_(z), n_(z.re ? n : 0), capacity_(64 * n), waiting_(capacity_) {}

  void add(const Mixing<double>* mixings, int64_t count) {
    if (count_ + count > capacity_) apply();
    std::copy_n(mixings, count, waiting_.data() + std::exchange(count_, count_ + count));
  }

  void apply() {
    constexpr int64_t band = 32;
    parallel_for(detail::ceil_div(n_, band), step_cost(z_, band * count_), [&](int64_t first, int64_t last) {
      mix(z_.at(first * band, 0), std::min(last * band, n_) - first * band, waiting_.data(), count_);
    });
    count_ = 0;
  }

 private:
  Matrix<double> z_;
  int64_t n_;
  int64_t capacity_;
  Buffer<Mixing<double>> waiting_;
  int64_t count_ = 0;
};

// T = G T G^H and Z = Z G^H, where G mixes rows k and k + 1 of a T that is triangular but for that block.
inline void rotate_block(Matrix<double> t, Matrix<double> z, int64_t n, int64_t k, const PlaneRotation& g) {
  const Mixing<double> of_rows = g.of_rows(k);
  const Mixing<double> of_columns = g.of_columns(k);
  mix(t.at(0, k).transposed(), n - k, &of_rows, 1);
  mix(t, k + 2, &of_columns, 1);
  mix(z, n, &of_columns, 1);
  set(t, k + 1, k, 0);
}

}  // namespace argand::cpu::linalg::schur
