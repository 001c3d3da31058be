#pragma once

// The Schur form of a normalised matrix, by way of Hessenberg form and Francis's double-shift QR iteration (Golub and
// Van Loan, sections 7.4 and 7.5).

#include "cpu/linalg/reflectors.h"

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

  Complex image;
  double c = 1;
  Complex s = 0;
};

// Rotates the first two columns of `a`.
inline void rotate_pair(Matrix<double> a, int64_t rows, double c, Complex s) {
  const Matrix<double> b = a.at(0, 1);
  if (a.row_step == 1 && rows >= 8)
    return kernels<double>().rotate_pair({a.re, a.im}, {b.re, b.im}, rows, c, {s.real(), s.imag()});
  for (int64_t i = 0, at = 0; a.im && i < rows; ++i, at += a.row_step) {
    const Complex x(a.re[at], a.im[at]);
    const Complex y(b.re[at], b.im[at]);
    a.re[at] = c * x.real() + s.real() * y.real() - s.imag() * y.imag();
    a.im[at] = c * x.imag() + s.real() * y.imag() + s.imag() * y.real();
    b.re[at] = c * y.real() - s.real() * x.real() - s.imag() * x.imag();
    b.im[at] = c * y.imag() - s.real() * x.imag() + s.imag() * x.real();
  }
  for (int64_t i = 0, at = 0; !a.im && i < rows; ++i, at += a.row_step) {
    const double x_re = a.re[at];
    const double y_re = b.re[at];
    a.re[at] = c * x_re + s.real() * y_re;
    b.re[at] = c * y_re - s.real() * x_re;
  }
}

// The eigenvalues of the 2 by 2 block [[a, b], [c, d]] that starts `block` are d + near, and d + far = a - near.
struct BlockOffsets {
  explicit BlockOffsets(Matrix<double> block) {
    const Complex half_gap = (get(block, 0, 0) - get(block, 1, 1)) / 2.0;
    const Complex b = get(block, 0, 1);
    const Complex c = get(block, 1, 0);
    // A power of two changes no bit, and keeps the squares in range.
    const double unit =
        std::ldexp(1.0, std::ilogb(pivot_size(half_gap) + std::sqrt(pivot_size(b)) * std::sqrt(pivot_size(c)) + tiny));
    const Complex gap = half_gap / unit;
    const Complex product = pivot_size(b) < pivot_size(c) ? b / unit * c : c / unit * b;
    const Complex root = std::sqrt(gap * gap + product / unit);
    far = (std::conj(gap) * root).real() < 0 ? gap - root : gap + root;
    near = far == 0.0 ? 0 : -product / far;
    far *= unit;
  }

  Complex far;
  Complex near;
};

// A = Z T Z^H. A real matrix stays real until its 2 by 2 blocks are split, so its real eigenvalues are exactly real.
class Schur {
 public:
  // Both matrices are complex. `z` is null if only T's diagonal is wanted.
  Schur(Matrix<double> t, Matrix<double> z, int64_t n, bool is_real)
      : t_(is_real ? t.real() : t),
        z_(is_real ? z.real() : z),
        n_(n),
        far_rows_(n, n > stretch ? stretch + 2 : 0, !is_real) {
    reduce_to_hessenberg();
    converged = iterate();
    t_ = t;
    z_ = z;
    for (int64_t k = 0; converged && k + 1 < n; ++k) {
      if (at(k + 1, k) != 0.0) split_block(k, is_real);
    }
  }

  bool converged;

 private:
  // The steps of a sweep for which the far parts of its rows are copied into columns, where vectors can rotate them.
  static constexpr int64_t stretch = 16;

  Complex at(int64_t row, int64_t column) const { return get(t_, row, column); }

  void reduce_to_hessenberg() {
    Reflectors<double> q(n_ - 1, n_ - 1, t_.im);
    for (int64_t k = 0; k + 1 < n_; ++k) {
      set(t_, k + 1, k, q.append(t_.at(k + 1, k)));
      fill(t_.at(k + 2, k), n_ - k - 2, 1, 0.0);
      q.apply(k, k + 1, t_.at(1, k + 1), n_ - k - 1, true);
      q.apply_from_right(k, t_.at(0, 1), n_);
    }
    if (!z_.re) return;
    add_to_diagonal(z_, n_, 1.0);
    q.apply(z_.at(1, 0), n_);
  }

  // Whether the element left of diagonal k can go. The test of Ahues and Tisseur (1997) keeps small eigenvalues
  // accurate, but rounding noise may never meet it, so it loosens with the `stalls`.
  bool is_negligible(int64_t k, int stalls) const {
    const double size = pivot_size(at(k, k - 1));
    if (size <= (stalls > 5 ? epsilon : tiny)) return true;
    const double own = pivot_size(at(k, k));
    double beside = pivot_size(at(k - 1, k - 1)) + own;
    if (beside == 0 || stalls > 1) {
      beside += (k > 1 ? pivot_size(at(k - 1, k - 2)) : 0) + (k + 1 < n_ ? pivot_size(at(k + 1, k)) : 0);
    }
    if (size > epsilon * beside) return false;
    // Dropping it moves the eigenvalue at k by about size * above / gap.
    const double above = pivot_size(at(k - 1, k));
    const double gap = pivot_size(at(k - 1, k - 1) - at(k, k));
    const double total = std::max(size, above) + std::max(own, gap);
    const double product = std::min(size, above) * (std::max(size, above) / total);
    return stalls > 1 || product <= std::max(tiny, epsilon * std::min(own, gap) * (std::max(own, gap) / total));
  }

  // Leaves blocks of at most 2 by 2 on the diagonal.
  bool iterate() {
    constexpr int patience = 10;
    int sweeps = 0;  // Since the last block came off.
    for (int64_t high = n_ - 1; high > 1;) {
      int64_t low = high;
      while (low > 0 && !is_negligible(low, sweeps / patience)) --low;
      if (low > 0) set(t_, low, low - 1, 0);
      if (high - low < 2) {
        high = low - 1;
        sweeps = 0;
      } else {
        if (++sweeps > 30 * std::max<int64_t>(n_, patience)) return false;
        sweep(low, high, sweeps % patience == 0 ? unusual_shift(high, sweeps) : usual_shift(high));
      }
    }
    if (n_ > 1 && pivot_size(at(1, 0)) <= tiny) set(t_, 1, 0, 0);
    return true;
  }

  Complex usual_shift(int64_t high) const { return at(high, high) + BlockOffsets(t_.at(high - 1, high - 1)).near; }

  // Breaks the symmetry of matrices such as cyclic permutations, on which the usual shift makes no progress.
  Complex unusual_shift(int64_t high, double angle) const {
    return at(high, high) + std::polar(pivot_size(at(high, high - 1)) + pivot_size(at(high - 1, high - 2)), angle);
  }

  // Two QR steps at once: by `shift`, and by it again or, to stay real, by its conjugate.
  void sweep(int64_t low, int64_t high, Complex shift) {
    const Complex second = t_.im ? shift : std::conj(shift);
    const Complex first_gap = at(low, low) - shift;
    const double scale = pivot_size(first_gap) + pivot_size(at(low + 1, low));  // So that no product underflows.
    const Complex below = at(low + 1, low) / scale;
    Complex x = first_gap / scale * (at(low, low) - second) + at(low, low + 1) * below;
    Complex y = below * (first_gap + (at(low + 1, low + 1) - second));
    Complex z = below * at(low + 2, low + 1);
    for (int64_t first = low; first < high; first += stretch) {
      const int64_t last = std::min(first + stretch, high);
      const int64_t rows = std::min(last + 1, high) + 1 - first;
      const int64_t end = z_.re ? n_ : high + 1;
      const int64_t far = end - (first + rows) >= stretch ? end - (first + rows) : 0;
      const Matrix<double> far_part = t_.at(first, far > 0 ? end - far : 0).transposed();
      copy<double>(far_part, far_rows_, far, rows);
      const auto step = [&](int64_t k, const PlaneRotation& g, int64_t bulge) {
        transform(k, g, bulge, low, high, end - far);
        if (far > 0) rotate_pair(far_rows_.at(0, k - first), far, g.c, g.s);
      };
      for (int64_t k = first; k < last; ++k) {
        const bool has_third_row = k + 2 <= high;
        if (k > low) {
          x = at(k, k - 1);
          y = at(k + 1, k - 1);
          z = has_third_row ? at(k + 2, k - 1) : 0;
        }
        const PlaneRotation lower(y, z);
        const PlaneRotation upper(x, lower.image);
        if (has_third_row) step(k + 1, lower, k);
        step(k, upper, k);
        if (k == low) continue;
        set(t_, k, k - 1, upper.image);
        set(t_, k + 1, k - 1, 0);
        if (has_third_row) set(t_, k + 2, k - 1, 0);
      }
      copy<double>(far_rows_, far_part, far, rows);
    }
  }

  // T = G T G^H, where G mixes rows k and k + 1, up to the column `end`. The block from `low` to `high` has its bulge
  // in column `bulge`.
  void transform(int64_t k, const PlaneRotation& g, int64_t bulge, int64_t low, int64_t high, int64_t end) {
    const int64_t top = z_.re ? 0 : low;
    rotate_pair(t_.at(k, bulge).transposed(), end - bulge, g.c, g.s);
    rotate_pair(t_.at(top, k), std::min(bulge + 3, high) + 1 - top, g.c, std::conj(g.s));
    if (z_.re) rotate_pair(z_.at(0, k), n_, g.c, std::conj(g.s));
  }

  // Makes a 2 by 2 block triangular, by rotating its eigenvector onto the first axis.
  void split_block(int64_t k, bool is_real) {
    auto [far, near] = BlockOffsets(t_.at(k, k));
    const bool is_pair = is_real && far.imag() != 0;
    if (is_pair) far.imag(std::abs(far.imag()));
    // Unlike the rotation, these lose no small eigenvalue beside a large one.
    const Complex first = is_pair ? at(k + 1, k + 1) + far : at(k, k) - near;
    const Complex second = is_pair ? std::conj(first) : at(k + 1, k + 1) + near;
    transform(k, PlaneRotation(far, at(k + 1, k)), k, k, k + 1, z_.re ? n_ : k + 2);
    set(t_, k + 1, k, 0);
    set(t_, k, k, first);
    set(t_, k + 1, k + 1, second);
  }

  Matrix<double> t_;
  Matrix<double> z_;
  int64_t n_;
  Workspace<double> far_rows_;
};

}  // namespace argand::cpu::linalg::schur
