#pragma once

// Products, solvers and the exponential. Eigen's own LU and Cholesky do not tell which pivot failed, so those are
// written on its blocks.

#include "argand/backends/eigen/matrices.h"
#include "argand/ops/view.h"
#include "argand/prims/linalg.h"
#include "argand/prims/product.h"

namespace argand::backends::eigen {

inline void bmm(const Tensor& out, const Tensor& a, const Tensor& b) {
  if (out.numel() == 0) return;
  // Eigen's matrices are column-major, so b^T a^T walks memory in order.
  Batch left(mT(b));
  Batch right(mT(a));
  Batch products(mT(out));
  const auto multiply = [&]<class T>(T /*type*/, auto product) {
    for (int64_t i = 0; i < out.size(0); ++i) {
      const Matrix<T> x = left.next<T>();
      for (int64_t rows = out.size(1); rows > 0; rows -= block_size)  // So a tall operand is never copied whole.
        products.put<T>(product(x, right.next<T>(std::min(rows, block_size))));
    }
  };
  // Eigen adds the terms in turn, so a long sum of floats would stall.
  if (is_inexact(a.dtype()))
    return multiply(double{}, [](const auto& x, const auto& y) { return Matrix<double>(x * y); });
  multiply(int64_t{}, [](const Matrix<int64_t>& x, const Matrix<int64_t>& y) {             // Unsigned ones wrap.
    if (x.size() == 0) return Matrix<int64_t>(Matrix<int64_t>::Zero(x.rows(), y.cols()));  // Eigen would offset null.
    return Matrix<int64_t>(x.cast<std::uint64_t>().lazyProduct(y.cast<std::uint64_t>()).cast<int64_t>());
  });
}

template <class S>
bool is_usable(S pivot) {
  return pivot != S(0) && std::isfinite(std::real(pivot)) && std::isfinite(std::imag(pivot));
}

/// Stores the `info` of each matrix, and throws for the first that failed if the call asks for that.
struct Status {
  void report(int64_t index, int64_t pivot, bool is_finite, MatrixFault fault) {
    if (pivot != 0 && throws) backend::refuse_matrix(a, index, is_finite ? fault : MatrixFault::not_finite, pivot);
    info.put(pivot);
  }

  const Tensor& a;
  Walk info;
  bool throws;
};

inline void lu_factor(const TensorList& out, const Tensor& a, bool check_errors) {
  Batch factors(out[0]);
  Walk pivots(out[1]);
  Status status{a, Walk(out[2]), check_errors};
  for_each_matrix(a, [&]<class S>(Matrix<S> m, int64_t index) {
    const bool is_finite = m.allFinite();
    const Index steps = std::min(m.rows(), m.cols());
    Index failed = 0;
    for (Index k = 0; k < steps; ++k) {
      const auto size = [&](Index row) { return std::abs(std::real(m(row, k))) + std::abs(std::imag(m(row, k))); };
      Index best = k;
      for (Index row = k + 1; row < m.rows(); ++row) best = size(row) > size(best) ? row : best;
      pivots.put<int64_t>(best + 1);
      m.row(k).swap(m.row(best));
      if (failed == 0 && !is_usable(m(k, k))) failed = k + 1;
      const Index below = m.rows() - k - 1;
      for (S& entry : m.col(k).tail(m(k, k) == S(0) ? 0 : below)) entry /= m(k, k);
      for (Index column = k + 1; column < m.cols(); ++column)
        m.col(column).tail(below) -= m.col(k).tail(below) * m(k, column);
    }
    status.report(index, failed == 0 && !is_finite ? steps : failed, is_finite, MatrixFault::singular);
    factors.put(m);
  });
}

inline void cholesky(const TensorList& out, const Tensor& a, bool check_errors) {
  Batch factors(out[0]);
  Status status{a, Walk(out[1]), check_errors};
  for_each_matrix(a, [&]<class S>(Matrix<S> m, int64_t index) {
    m.template triangularView<Eigen::StrictlyUpper>().setZero();
    const bool is_finite = m.allFinite();
    Index failed = 0;
    for (Index k = 0; k < m.rows() && failed == 0; ++k) {
      auto column = m.col(k).tail(m.rows() - k);
      for (Index j = 0; j < k; ++j) column -= m.col(j).tail(column.size()) * Eigen::numext::conj(m(k, j));
      const double root = std::isfinite(std::imag(column[0])) ? std::sqrt(std::real(column[0])) : NAN;
      for (S& entry : column) entry /= root;
      column[0] = root;
      if (!is_usable(root)) failed = k + 1;
    }
    status.report(index, failed, is_finite, MatrixFault::indefinite);
    if (failed != 0) m.fill(S(1) * double{NAN});
    factors.put(m);
  });
}

inline void solve_triangular(const TensorList& out, const Tensor& a, const Tensor& b, bool upper, bool unit,
                             bool check_errors) {
  Batch sides(b);
  Batch solutions(out[0]);
  Status status{a, Walk(out[1]), check_errors};
  for_each_matrix<false>(a, [&](const Matrix<double>& m, int64_t index) {
    const Index n = m.rows();
    Matrix<double> x = sides.next<double>();
    Index failed = 0;
    bool is_finite = true;
    for (Index step = 0; step < n; ++step) {
      const Index k = upper ? n - 1 - step : step;
      const auto rest = m.col(k).segment(upper ? 0 : k + 1, n - 1 - step);
      is_finite &= rest.allFinite() && std::isfinite(m(k, k));
      if (!unit && !is_usable(m(k, k)) && (upper || failed == 0)) failed = k + 1;
      for (auto side : x.colwise())
        side.segment(upper ? 0 : k + 1, rest.size()) -= rest * (side[k] /= unit ? 1 : m(k, k));
    }
    status.report(index, failed, is_finite, MatrixFault::singular_triangle);
    if (failed != 0) x.fill(NAN);
    solutions.put(x);
  });
}

/// Scaling and squaring of a Taylor polynomial. The result so far is D + E, where D has a 1 wherever the diagonal is
/// still near that, which would round slow modes away. (D + E)^2 = D + E E + D E + E D.
inline void matrix_exp(const Tensor& out, const Tensor& a) {
  if (a.numel() == 0) return;
  Batch results(out);
  for_each_matrix<false>(a, [&](Matrix<double> m, int64_t /*index*/) {
    const Matrix<double> one = Matrix<double>::Identity(m.rows(), m.cols());
    if (!m.allFinite()) return results.put<double>(one * NAN);
    const int exponent = normalise(m);
    int squarings = std::max(exponent + std::ilogb(2 * static_cast<double>(m.rows())) + 1, 0);
    scale(m, exponent - squarings);
    Matrix<double> sum = m / 19;
    for (int k = 18; k > 0; --k) sum = (m + Matrix<double>(m * sum)) / k;
    Eigen::VectorXd ones = one.diagonal();
    for (; squarings > 0; --squarings) {
      for (Index k = 0; k < m.rows(); ++k) sum(k, k) += std::abs(sum(k, k)) > 0.5 ? std::exchange(ones[k], 0) : 0;
      m = sum * sum;
      for (Index j = 0; j < m.cols(); ++j) {
        for (Index i = 0; i < m.rows(); ++i)
          sum(i, j) = m(i, j) + (ones[i] + ones[j] > 0 ? (ones[i] + ones[j]) * sum(i, j) : 0);
      }
    }
    sum.diagonal() += ones;
    results.put(sum);
  });
}

inline void add_linalg_kernels(const backend::Writers& writers) {
  writers.real(prims::op::bmm, bmm);
  writers.real(prims::op::solve_triangular, solve_triangular);
  writers.real(prims::op::matrix_exp, matrix_exp);
  writers.real_and_complex(prims::op::lu_factor, lu_factor);
  writers.real_and_complex(prims::op::cholesky, cholesky);
}

}  // namespace argand::backends::eigen
