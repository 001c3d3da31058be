// The general eigenproblem: balancing, the Schur form, and back substitution on that (Golub and Van Loan, section 7.6).
// It runs in double precision.

#include "cpu/linalg/eig.h"

#include <optional>

#include "cpu/linalg/balance.h"
#include "cpu/linalg/schur.h"

namespace argand::cpu::linalg {
namespace {

using namespace schur;

double length_of(Matrix<double> column, int64_t n) { return std::sqrt(dot(column, column, n).real()); }

// Overwrites the first `count` rows of the column `x` with a multiple of the solution of (value - t) y = x, for an
// upper triangular `t`. It rescales as it goes, since a Jordan block makes the elements grow without bound.
void substitute_back(Matrix<double> t, Complex value, double least_gap, Matrix<double> x, int64_t count, int64_t n) {
  for (int64_t i = count - 1; i >= 0; --i) {
    Complex gap = value - get(t, i, i);
    if (pivot_size(gap) < least_gap) gap = least_gap;
    if (const double size = pivot_size(get(x, i)); size > 1e50 * pivot_size(gap)) {
      divide(x, size, n);
      divide(x, 1 / pivot_size(gap), n);
    }
    set(x, i, 0, get(x, i) / gap);
    subtract_multiple(x, -get(x, i), t.at(0, i), i);
  }
}

// Overwrites `z` with the eigenvectors of Z T Z^H, of any lengths.
void eigenvectors_from_schur(Matrix<double> t, Matrix<double> z, int64_t n) {
  const Workspace<double> x(n, n, true);
  for (int64_t k = 0; k < n; ++k) {
    const Complex value = get(t, k, k);
    copy(t.at(0, k), x.at(0, k), k, 1);
    set(x, k, k, 1);
    substitute_back(t, value, std::max(epsilon * pivot_size(value), tiny), x.at(0, k), k, k + 1);
  }
  const Workspace<double> vectors(n, n, true);
  gemm<double>({n, n, n, z, x, vectors});
  copy<double>(vectors, z, n, n);
}

// Undoing a scaling can magnify the error of an eigenvector. This mends those, by inverse iteration on the matrix as it
// was.
class Refinement {
 public:
  // `a` is normalised, and `values` are in its scale.
  static void run(Matrix<double> a, Matrix<double> values, Matrix<double> vectors, int64_t n) {
    const Workspace<double> images(n, n, true);
    gemm<double>({n, n, n, a, vectors, images});
    std::optional<Refinement> refinement;
    for (int64_t k = 0; k < n; ++k) {
      subtract_multiple(images.at(0, k), get(values, k), vectors.at(0, k), n);
      const double limit = static_cast<double>(n + 8) * epsilon * length_of(vectors.at(0, k), n);
      if (largest_part(images.at(0, k), n, 1) <= limit) continue;
      if (!refinement) refinement.emplace(a, n);
      refinement->step(get(values, k), vectors.at(0, k));
    }
  }

  Refinement(Matrix<double> a, int64_t n) : n_(n), t_(n, n, true), z_(n, n, true), turned_(n, n, true) {
    copy<double>(a, t_, n, n);
    has_converged_ = Schur(t_, z_, n, false).converged;
    copy<double>(t_.at(n - 1, n - 1).with_steps(-t_.column_step, -1), turned_, n, n);
    conjugate<double>(turned_, n, n);
  }

 private:
  // Solving with the adjoint first gives the least residual, even where the left and right vectors are orthogonal.
  void step(Complex value, Matrix<double> vector) const {
    if (!has_converged_) return;
    const Workspace<double> x(n_, 1, true);
    const Workspace<double> reversed(n_, 1, true);
    for (int64_t i = 0; i < n_; ++i) set<double>(reversed, n_ - 1 - i, 0, dot(z_.at(0, i), vector, n_));
    substitute_back(turned_, std::conj(value), epsilon, reversed, n_, n_);
    copy<double>(reversed.at(n_ - 1, 0).with_steps(-1, 0), x, n_, 1);
    substitute_back(t_, value, epsilon, x, n_, n_);
    normalise<double>(x, n_, 1);
    gemm<double>({n_, 1, n_, z_, x, vector});
  }

  int64_t n_;
  Workspace<double> t_;
  Workspace<double> z_;
  Workspace<double> turned_;  // T^H, with its rows and columns reversed.
  bool has_converged_;
};

// Gives each vector a length of 1. Those of a real matrix become real, or conjugate pairs.
void tidy_vectors(Matrix<double> values, Matrix<double> vectors, int64_t n, bool is_real) {
  for (int64_t k = 0; k < n; ++k) {
    const Matrix<double> v = vectors.at(0, k);
    const double frequency = get(values, k).imag();
    if (is_real && frequency < 0) {  // The second of a pair.
      copy(vectors.at(0, k - 1), v, n, 1);
      conjugate(v, n, 1);
      continue;
    }
    if (is_real && frequency == 0) {  // Each part is an eigenvector, or is rounding noise.
      if (length_of(v.real(), n) < length_of(v.imag(), n)) copy(v.imag(), v.real(), n, 1);
      fill(v.imag(), n, 1, 0.0);
    }
    divide(v, length_of(v, n), n);
  }
}

template <class From, class To>
void convert(Matrix<From> from, Matrix<To> to, int64_t rows, int64_t columns, double scale = 1) {
  for (int64_t j = 0; j < columns; ++j) {
    for (int64_t i = 0; i < rows; ++i) set(to, i, j, std::complex<To>(Complex(get(from, i, j)) * scale));
  }
}

}  // namespace

template <class T>
Outcome factor_general(Matrix<T> input, int64_t n, Matrix<T> values, Matrix<T> vectors) {
  const Workspace<double> t(n, n, true);
  const Workspace<double> z(n, vectors.re ? n : 0, true);
  convert<T, double>(input, t, n, n);
  // Balancing may need the whole range: the first step only keeps its sums finite.
  const double first_scale = normalise(t, n, n, 750);
  if (std::isinf(first_scale)) return Outcome::not_finite;
  const Balance balance(t, n);
  const double second_scale = normalise(t, n, n, room_for_squares<double>);
  if (!Schur(t, vectors.re ? z.at(0, 0) : Matrix<double>(), n, !input.im).converged) return Outcome::not_converged;
  const Workspace<double> found(n, 1, true);
  convert<double, double>(t.with_steps(t.column_step + 1, 0), found, n, 1, second_scale);
  convert<double, T>(found, values, n, 1, first_scale);
  if (!vectors.re) return Outcome::success;

  eigenvectors_from_schur(t, z, n);
  for (int64_t k = 0; k < n; ++k) balance.restore(z.at(0, k), t.at(0, k));
  if (balance.is_scaled()) {
    const Workspace<double> scaled_values(n, 1, true);
    convert<T, double>(input, z, n, n);
    const double scale = normalise(z, n, n);
    convert<double, double>(found, scaled_values, n, 1, first_scale / scale);
    Refinement::run(z, scaled_values, t, n);
  }
  tidy_vectors(found, t, n, !input.im);
  convert<double, T>(t, vectors, n, n);
  return Outcome::success;
}

template Outcome factor_general(Matrix<float>, int64_t, Matrix<float>, Matrix<float>);
template Outcome factor_general(Matrix<double>, int64_t, Matrix<double>, Matrix<double>);

}  // namespace argand::cpu::linalg
