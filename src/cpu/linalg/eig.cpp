// The general eigenproblem: Hessenberg form, Francis's double-shift QR iteration, and back substitution on the Schur
// form (Golub and Van Loan, sections 7.4 to 7.6). It runs in double precision, on a matrix scaled to a norm near 1.

#include "cpu/linalg/eig.h"

#include "cpu/linalg/reflectors.h"

namespace argand::cpu::linalg {
namespace {

using Complex = std::complex<double>;

constexpr double epsilon = std::numeric_limits<double>::epsilon();
// Counts as zero, so that no product of two elements underflows.
constexpr double tiny = 1e-100;

// The unitary [[c, s], [-conj(s), c]] that takes (x, y) to (image, 0).
struct PlaneRotation {
  PlaneRotation(Complex x, Complex y) : image(x) {
    if (y == 0.0) return;
    const double scale = pivot_size(x) + pivot_size(y);
    x /= scale;
    y /= scale;
    const double size = pivot_size(x) < tiny ? 0 : std::sqrt(std::norm(x));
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
void rotate_pair(Matrix<double> a, int64_t rows, double c, Complex s) {
  for (int64_t i = 0, x = 0, y = a.column_step; i < rows; ++i, x += a.row_step, y += a.row_step) {
    const double x_re = a.re[x];
    const double y_re = a.re[y];
    a.re[x] = c * x_re + s.real() * y_re;
    a.re[y] = c * y_re - s.real() * x_re;
    if (!a.im) continue;
    const double x_im = a.im[x];
    const double y_im = a.im[y];
    a.re[x] -= s.imag() * y_im;
    a.re[y] -= s.imag() * x_im;
    a.im[x] = c * x_im + s.real() * y_im + s.imag() * y_re;
    a.im[y] = c * y_im - s.real() * x_im + s.imag() * x_re;
  }
}

// The eigenvalues of the 2 by 2 block [[a, b], [c, d]] that starts `block` are d + far and d + near.
struct BlockOffsets {
  explicit BlockOffsets(Matrix<double> block) {
    const Complex half_gap = (get(block, 0, 0) - get(block, 1, 1)) / 2.0;
    const Complex product = get(block, 0, 1) * get(block, 1, 0);
    const Complex root = std::sqrt(half_gap * half_gap + product);
    far = (std::conj(half_gap) * root).real() < 0 ? half_gap - root : half_gap + root;
    near = far == 0.0 ? 0 : -product / far;
  }

  Complex far;
  Complex near;
};

// A = Z T Z^H. A real matrix stays real until its 2 by 2 blocks are split, so its real eigenvalues are exactly real.
class Schur {
 public:
  // Both matrices are complex. `z` is null if only T's diagonal is wanted.
  Schur(Matrix<double> t, Matrix<double> z, int64_t n, bool is_real)
      : t_(is_real ? t.real() : t), z_(is_real ? z.real() : z), n_(n) {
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

  // Leaves blocks of at most 2 by 2 on the diagonal.
  bool iterate() {
    constexpr int patience = 10;
    int sweeps = 0;  // Since the last block came off.
    for (int64_t high = n_ - 1; high > 1;) {
      // Judging by the neighbours keeps small eigenvalues accurate, but rounding noise may never meet that test.
      const double floor = sweeps > patience ? epsilon : tiny;
      int64_t low = high;
      for (; low > 0; --low) {
        const double beside = pivot_size(at(low - 1, low - 1)) + pivot_size(at(low, low));
        if (pivot_size(at(low, low - 1)) <= std::max(floor, epsilon * beside)) break;
      }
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
    Complex x = first_gap * (at(low, low) - second) + at(low, low + 1) * at(low + 1, low);
    Complex y = at(low + 1, low) * (first_gap + (at(low + 1, low + 1) - second));
    Complex z = at(low + 1, low) * at(low + 2, low + 1);
    for (int64_t k = low; k < high; ++k) {
      const bool has_third_row = k + 2 <= high;
      if (k > low) {
        x = at(k, k - 1);
        y = at(k + 1, k - 1);
        z = has_third_row ? at(k + 2, k - 1) : 0;
      }
      const PlaneRotation lower(y, z);
      const PlaneRotation upper(x, lower.image);
      if (has_third_row) transform(k + 1, lower, k, low, high);
      transform(k, upper, k, low, high);
      if (k == low) continue;
      set(t_, k, k - 1, upper.image);
      set(t_, k + 1, k - 1, 0);
      if (has_third_row) set(t_, k + 2, k - 1, 0);
    }
  }

  // T = G T G^H, where G mixes rows k and k + 1. The block from `low` to `high` has its bulge in column `bulge`.
  void transform(int64_t k, const PlaneRotation& g, int64_t bulge, int64_t low, int64_t high) {
    const int64_t top = z_.re ? 0 : low;
    rotate_pair(t_.at(k, bulge).transposed(), (z_.re ? n_ : high + 1) - bulge, g.c, g.s);
    rotate_pair(t_.at(top, k), std::min(bulge + 3, high) + 1 - top, g.c, std::conj(g.s));
    if (z_.re) rotate_pair(z_.at(0, k), n_, g.c, std::conj(g.s));
  }

  // Makes a 2 by 2 block triangular, by rotating its eigenvector onto the first axis.
  void split_block(int64_t k, bool is_real) {
    Complex far = BlockOffsets(t_.at(k, k)).far;
    const bool is_pair = is_real && far.imag() != 0;
    if (is_pair) far.imag(std::abs(far.imag()));
    const Complex first = at(k + 1, k + 1) + far;
    transform(k, PlaneRotation(far, at(k + 1, k)), k, k, k + 1);
    set(t_, k + 1, k, 0);
    if (!is_pair) return;
    set(t_, k, k, first);
    set(t_, k + 1, k + 1, std::conj(first));
  }

  Matrix<double> t_;
  Matrix<double> z_;
  int64_t n_;
};

// Sets the zeroed column `x` to eigenvector k of the triangular `t`. It rescales as it goes, since a Jordan block makes
// the elements grow without bound.
void triangular_eigenvector(Matrix<double> t, int64_t k, Matrix<double> x) {
  const Complex value = get(t, k, k);
  const double least_gap = std::max(epsilon * pivot_size(value), tiny);
  set(x, k, 0, 1);
  for (int64_t i = k; i >= 0; --i) {
    const Complex gap = value - get(t, i, i);
    if (i < k) set(x, i, 0, get(x, i) / (pivot_size(gap) < least_gap ? least_gap : gap));
    if (const double size = pivot_size(get(x, i)); size > 1 / tiny) divide(x, size, k + 1);
    subtract_multiple(x, -get(x, i), t.at(0, i), i);
  }
}

// Overwrites `z` with the eigenvectors of Z T Z^H.
void eigenvectors_from_schur(Matrix<double> t, Matrix<double> z, int64_t n, bool is_real) {
  const Workspace<double> x(n, n, true);
  const Workspace<double> vectors(n, n, true);
  for (int64_t k = 0; k < n; ++k) triangular_eigenvector(t, k, x.at(0, k));
  gemm<double>({n, n, n, z, x, vectors});
  const auto squares = [n](Matrix<double> column) { return dot(column, column, n).real(); };
  for (int64_t k = 0; k < n; ++k) {
    Matrix<double> v = vectors.at(0, k);
    const double frequency = get(t, k, k).imag();
    if (is_real && frequency < 0) {  // The second of a pair.
      copy(vectors.at(0, k - 1), v, n, 1);
      conjugate(v, n, 1);
    } else {
      // Each part of the vector of a real eigenvalue is an eigenvector, or is rounding noise.
      if (is_real && frequency == 0) v = squares(v.real()) >= squares(v.imag()) ? v.real() : v.imag();
      divide(v, std::sqrt(squares(v)), n);
    }
    copy(v, z.at(0, k), n, 1);
  }
}

}  // namespace

template <class T>
Outcome factor_general(Matrix<T> input, int64_t n, Matrix<T> values, Matrix<T> vectors) {
  const Workspace<double> t(n, n, true);
  const Workspace<double> z(n, vectors.re ? n : 0, true);
  for (int64_t column = 0; column < n; ++column) {
    for (int64_t row = 0; row < n; ++row) set(t, row, column, get(input, row, column));
  }
  const double scale = normalise(t, n, n);
  if (std::isinf(scale)) return Outcome::not_finite;
  if (!Schur(t, vectors.re ? z.at(0, 0) : Matrix<double>(), n, !input.im).converged) return Outcome::not_converged;
  if (vectors.re) eigenvectors_from_schur(t, z, n, !input.im);
  for (int64_t column = 0; column < n; ++column) {
    set(values, column, 0, std::complex<T>(get(t, column, column) * scale));
    for (int64_t row = 0; vectors.re && row < n; ++row) set(vectors, row, column, std::complex<T>(get(z, row, column)));
  }
  return Outcome::success;
}

template Outcome factor_general(Matrix<float>, int64_t, Matrix<float>, Matrix<float>);
template Outcome factor_general(Matrix<double>, int64_t, Matrix<double>, Matrix<double>);

}  // namespace argand::cpu::linalg
