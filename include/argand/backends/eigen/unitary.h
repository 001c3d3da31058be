#pragma once

// QR, the eigenproblems and the SVD. Eigen's solvers iterate, but the reflections before them are applied here, a
// column at a time: Eigen's blocked ones would cost the compiler half a gigabyte.

#include <Eigen/Eigenvalues>
#include <Eigen/SVD>

#include "argand/backends/eigen/matrices.h"
#include "argand/prims/linalg.h"

namespace argand::backends::eigen {

/// The reflection I - factor v v^H that clears a column of a matrix below the row `top`, and leaves that entry real.
template <class S>
class Reflection {
 public:
  Reflection(Matrix<S>& m, Index top, Index column) : v_(m.col(column).tail(m.rows() - top)) {
    double entry = 0;
    v_.makeHouseholderInPlace(factor_, entry);
    v_[0] = 1;
    m.col(column).tail(v_.size()).setZero();
    m(top, column) = entry;
  }

  /// Multiplies the columns from `first` on by it.
  void on_left(Matrix<S>& m, Index first) const { apply(m, first, factor_); }
  void undo(Matrix<S>& m) const { apply(m, m.rows() - v_.size(), Eigen::numext::conj(factor_)); }

 private:
  void apply(Matrix<S>& m, Index first, S factor) const {
    for (Index j = first; j < m.cols(); ++j)
      m.col(j).tail(v_.size()) -= v_ * (factor * v_.dot(m.col(j).tail(v_.size())));
  }

  Eigen::Matrix<S, Eigen::Dynamic, 1> v_;
  S factor_{};
};

template <class S>
Matrix<S> inverse_of(const std::vector<Reflection<S>>& reflections, Index rows, Index columns) {
  Matrix<S> q = Matrix<S>::Identity(rows, columns);
  for (auto each = reflections.rbegin(); each != reflections.rend(); ++each) each->undo(q);
  return q;
}

/// Q with `inner` columns. `m` becomes R, with as many rows.
template <class S>
Matrix<S> factor_qr(Matrix<S>& m, Index inner) {
  std::vector<int> exponents;
  for (Index j = 0; j < m.cols(); ++j) exponents.push_back(normalise(m.col(j)));
  std::vector<Reflection<S>> reflections;
  for (Index k = 0; k < std::min(m.rows(), m.cols()); ++k) reflections.emplace_back(m, k, k).on_left(m, k + 1);
  for (Index j = 0; const int exponent : exponents) scale(m.col(j++), exponent);
  const Index rows = m.rows();
  m = Matrix<S>(m.topRows(inner));
  return inverse_of(reflections, rows, inner);
}

/// `m` becomes H of Q H Q^H, which is zero under its real subdiagonal. Gives Q.
template <class S>
Matrix<S> factor_hessenberg(Matrix<S>& m) {
  std::vector<Reflection<S>> reflections;
  for (Index k = 0; k + 1 < m.rows(); ++k) {
    reflections.emplace_back(m, k + 1, k).on_left(m, k + 1);
    m.adjointInPlace();
    reflections.back().on_left(m, 0);
    m.adjointInPlace();
  }
  return inverse_of(reflections, m.rows(), m.rows());
}

inline void qr(const TensorList& out, const Tensor& a, const std::string& /*mode*/) {
  if (out[0].numel() + out[1].numel() == 0) return;
  Batch qs(out[0]);
  Batch rs(out[1]);
  for_each_matrix(a, [&]<class S>(Matrix<S> m, int64_t /*index*/) {
    qs.put(factor_qr(m, out[1].size(-2)));
    rs.put(m);
  });
}

/// Runs `solve(matrix)` on each finite matrix, scaled. It gives the values, which go to `out`, and stores any vectors
/// itself.
template <class F>
void for_each_spectrum(const Tensor& out, const Tensor& a, bool is_hermitian, F solve) {
  Batch spectra(out, 1);
  for_each_matrix(a, [&]<class S>(Matrix<S> m, int64_t index) {
    if (is_hermitian) m.template triangularView<Eigen::StrictlyUpper>().setZero();
    if (!m.allFinite()) backend::refuse_matrix(a, index, MatrixFault::not_finite);
    const int exponent = normalise(m);
    auto values = solve(m, [&](Eigen::ComputationInfo info) {
      if (info != Eigen::Success) backend::refuse_matrix(a, index, MatrixFault::not_converged);
    });
    scale(values, exponent);
    spectra.put(values);
  });
}

inline void eigh(const TensorList& out, const Tensor& a, bool compute_v) {
  if (a.numel() == 0) return;
  Batch vectors(out[1]);
  for_each_spectrum(out[0], a, true, [&]<class S>(Matrix<S>& m, auto check) {
    for (Index j = 0; j < m.cols(); ++j) {
      m(j, j) = std::real(m(j, j));
      for (Index i = 0; i < j; ++i) m(i, j) = Eigen::numext::conj(m(j, i));
    }
    const Matrix<S> q = factor_hessenberg(m);
    Eigen::SelfAdjointEigenSolver<Matrix<double>> solver;
    solver.computeFromTridiagonal(m.diagonal().real(), m.diagonal(-1).real(),
                                  compute_v ? Eigen::ComputeEigenvectors : Eigen::EigenvaluesOnly);
    check(solver.info());
    if (compute_v) vectors.put<S>(q * Matrix<S>(solver.eigenvectors().cast<S>()));
    return Matrix<double>(solver.eigenvalues());
  });
}

/// Makes each row about as large as its column by an exact similarity (Parlett and Reinsch, 1969), which Eigen's
/// solvers lack. Gives the exponents of its diagonal.
inline std::vector<int> balance(Matrix<Complex>& m) {
  std::vector<int> exponents(static_cast<std::size_t>(m.rows()));
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    for (Index k = 0; int& exponent : exponents) {
      double column = 0;
      double row = 0;
      for (Index i = 0; i < m.rows(); ++i) column += std::abs(m(i, k)), row += std::abs(m(k, i));
      const int shift = column > 0 && row > 0 ? (std::ilogb(row) - std::ilogb(column)) / 2 : 0;
      if (std::ldexp(column, shift) + std::ldexp(row, -shift) < 0.95 * (column + row)) {
        const Complex diagonal = m(k, k);
        scale(m.col(k), shift);
        scale(m.row(k), -shift);
        m(k, k) = diagonal;
        exponent += shift;
        has_changed = true;
      }
      ++k;
    }
  }
  return exponents;
}

/// Those of an upper triangular matrix, by substitution. A gap between equal eigenvalues counts as a rounding error.
inline Matrix<Complex> triangular_eigenvectors(const Matrix<Complex>& t) {
  Matrix<Complex> x = Matrix<Complex>::Identity(t.rows(), t.cols());
  for (Index k = 0; k < t.cols(); ++k) {
    const double least = std::max(0x1p-52 * std::abs(t(k, k)), 0x1p-900);
    for (Index i = k; i > 0; --i) {
      x.col(k).head(i) += t.col(i).head(i) * x(i, k);
      const Complex gap = t(k, k) - t(i - 1, i - 1);
      x(i - 1, k) /= std::abs(gap) < least ? least : gap;
      if (std::abs(x(i - 1, k)) > 1) normalise(x.col(k));
    }
  }
  return x;
}

/// Of a real matrix: values that are real or conjugate but for rounding become exactly so.
inline void pair_conjugates(Matrix<Complex>& values) {
  for (Index i = 0; i < values.size(); ++i) {
    const auto gap = [&](Index j) { return std::abs(values(j) - std::conj(values(i))); };
    Index mirror = i;
    for (Index j = 0; j < values.size(); ++j) mirror = gap(j) < gap(mirror) ? j : mirror;
    if (gap(mirror) > 0x1p-49 * static_cast<double>(values.size()) * std::abs(values(i))) continue;
    values(i) = (values(i) + std::conj(values(mirror))) / 2.0;
    values(mirror) = mirror == i ? values(i) : std::conj(values(i));
  }
}

struct Eigenpairs {
  /// Each vector has the norm 1, and its largest entry is real.
  Eigenpairs(Matrix<Complex> m, bool balances, bool compute_v) {
    const std::vector<int> exponents = balances ? balance(m) : std::vector<int>();
    const int exponent = normalise(m);
    const Matrix<Complex> q = factor_hessenberg(m);
    Eigen::ComplexSchur<Matrix<Complex>> schur;
    // Eigen drops an entry only if it is small beside the diagonal, and can stall where that is zero.
    const double shift = schur.computeFromHessenberg(m, q, compute_v).info() == Eigen::Success ? 0 : 2;
    m.diagonal().array() += shift;
    if (shift != 0) info = schur.computeFromHessenberg(m, q, compute_v).info();
    values = schur.matrixT().diagonal().array() - shift;
    scale(values, exponent);
    if (!compute_v) return;
    vectors = schur.matrixU() * triangular_eigenvectors(schur.matrixT());
    for (Index k = 0; const int each : exponents) scale(vectors.row(k++), each);
    for (Index k = 0; k < vectors.cols(); ++k) {
      const auto is_smaller = [](Complex x, Complex y) { return std::abs(x) < std::abs(y); };
      vectors.col(k) *= 1.0 / *std::max_element(&vectors(0, k), &vectors(0, k) + vectors.rows(), is_smaller);
      vectors.col(k) *= Complex(1 / vectors.col(k).norm());
    }
  }

  bool solve(const Matrix<Complex>& m) const {
    Matrix<Complex> residual = m * vectors;
    for (Index k = 0; k < m.cols(); ++k) residual.col(k) -= vectors.col(k) * values(k);
    return residual.allFinite() &&
           residual.cwiseAbs2().maxCoeff() < std::pow(0x1p-52 * static_cast<double>(16 + 2 * m.rows()), 2);
  }

  Matrix<Complex> values;
  Matrix<Complex> vectors;
  Eigen::ComputationInfo info = Eigen::Success;
};

inline void eig(const TensorList& out, const Tensor& a, bool compute_v) {
  if (a.numel() == 0) return;
  Batch vectors(out[1]);
  for_each_spectrum(out[0], a, false, [&](const auto& given, auto check) {
    const Matrix<Complex>& m = given.template cast<Complex>();
    Eigenpairs pairs(m, true, compute_v);
    if (compute_v && !pairs.solve(m)) pairs = Eigenpairs(m, false, true);  // Balancing can spoil the vectors.
    check(pairs.info);
    if (compute_v) vectors.put(pairs.vectors);
    if (!a.is_complex()) pair_conjugates(pairs.values);
    return pairs.values;
  });
}

/// By Jacobi's method on the R of a QR, since Eigen's faster BDCSVD gives wrong values for some sparse matrices.
inline void svd(const TensorList& out, const Tensor& a, bool full_matrices) {
  if (out[0].numel() + out[1].numel() + out[2].numel() == 0) return;
  Batch lefts(out[0]);
  Batch rights(out[2]);
  for_each_spectrum(out[1], a, false, [&]<class S>(Matrix<S>& m, auto /*check*/) {
    const bool is_wide = m.rows() < m.cols();
    if (is_wide) m.adjointInPlace();
    const Index n = m.cols();
    Matrix<S> u = factor_qr(m, full_matrices ? m.rows() : n);
    Matrix<S> v;
    Matrix<double> values(n, 1);
    if (n > 0) {
      constexpr int both = Eigen::ComputeFullU | Eigen::ComputeFullV;
#if EIGEN_VERSION_AT_LEAST(3, 4, 90)
      const Eigen::JacobiSVD<Matrix<S>, both | int{Eigen::NoQRPreconditioner}> solver(m.topRows(n).eval());
#else
      const Eigen::JacobiSVD<Matrix<S>, Eigen::NoQRPreconditioner> solver(m.topRows(n), both);
#endif
      u.leftCols(n) = Matrix<S>(Matrix<S>(u.leftCols(n)) * solver.matrixU());
      v = solver.matrixV();
      values = solver.singularValues();
    }
    lefts.put(is_wide ? v : u);
    rights.put<S>((is_wide ? u : v).adjoint());
    return values;
  });
}

inline void add_unitary_kernels(const backend::Writers& writers) {
  writers.real_and_complex(prims::op::qr, qr);
  writers.real_and_complex(prims::op::eigh, eigh);
  writers.real_and_complex(prims::op::eig, eig);
  writers.real_and_complex(prims::op::svd, svd);
}

}  // namespace argand::backends::eigen
