// The general eigenproblem, by Eigen's Schur forms. Double precision serves both precisions, which halves the build
// time.

#include "cpu/linalg/eig.h"

#include <Eigen/Eigenvalues>

#include "cpu/linalg/dense.h"

namespace argand::cpu::linalg {
namespace {

struct Eigenpairs {
  Eigen::VectorXcd values;
  Eigen::MatrixXcd vectors;
};

// Real arithmetic keeps real eigenvalues real, and the others in exactly conjugate pairs.
bool solve_real(const Eigen::MatrixXd& a, bool wants_vectors, Eigenpairs& result) {
  const Eigen::EigenSolver<Eigen::MatrixXd> solver(a, wants_vectors);
  if (solver.info() != Eigen::Success) return false;
  result.values = solver.eigenvalues();
  if (wants_vectors) result.vectors = solver.eigenvectors();
  return true;
}

// Eigen's own back substitution overflows on a long Jordan block. This one rescales as it goes.
bool solve_complex(const Eigen::MatrixXcd& a, bool wants_vectors, Eigenpairs& result) {
  const Eigen::ComplexSchur<Eigen::MatrixXcd> schur(a, wants_vectors);
  if (schur.info() != Eigen::Success) return false;
  const Eigen::MatrixXcd& t = schur.matrixT();
  result.values = t.diagonal();
  if (!wants_vectors) return true;
  constexpr double least_gap = std::numeric_limits<double>::epsilon();  // The matrix is scaled to 1.
  result.vectors.setZero(a.rows(), a.rows());
  for (Eigen::Index k = 0; k < a.rows(); ++k) {
    Eigen::VectorXcd x = Eigen::VectorXcd::Unit(k + 1, k);
    for (Eigen::Index i = k; i >= 0; --i) {
      const std::complex<double> gap = t(k, k) - t(i, i);
      if (i < k) x(i) /= std::abs(gap) < least_gap ? least_gap : gap;
      if (const double size = std::abs(x(i)); size > 1e100) x /= size;
      x.head(i) += x(i) * t.col(i).head(i);
    }
    for (Eigen::Index i = 0; i <= k; ++i) result.vectors.col(k) += x(i) * schur.matrixU().col(i);
    result.vectors.col(k).normalize();
  }
  return true;
}

}  // namespace

template <class T>
Outcome factor_general(Matrix<T> input, int64_t n, Matrix<T> values, Matrix<T> vectors) {
  const double largest = largest_part(input, n, n);
  if (std::isinf(largest)) return Outcome::not_finite;
  const double scale = largest > 0 ? std::ldexp(1.0, std::ilogb(largest)) : 1;
  Eigen::MatrixXcd a(n, n);
  for (int64_t column = 0; column < n; ++column) {
    for (int64_t row = 0; row < n; ++row) a(row, column) = std::complex<double>(get(input, row, column)) / scale;
  }
  Eigenpairs result;
  // The complex iteration converges on the rare real matrices where the real one stalls.
  if (!(!input.im && solve_real(a.real(), vectors.re, result)) && !solve_complex(a, vectors.re, result))
    return Outcome::not_converged;
  for (int64_t column = 0; column < n; ++column) {
    set(values, column, 0, std::complex<T>(result.values(column) * scale));
    for (int64_t row = 0; vectors.re && row < n; ++row)
      set(vectors, row, column, std::complex<T>(result.vectors(row, column)));
  }
  return Outcome::success;
}

template Outcome factor_general(Matrix<float>, int64_t, Matrix<float>, Matrix<float>);
template Outcome factor_general(Matrix<double>, int64_t, Matrix<double>, Matrix<double>);

}  // namespace argand::cpu::linalg
