#pragma once

#include <complex>

#include "argand/backends/eigen/walk.h"

namespace argand::backends::eigen {

using backend::MatrixFault;
using Eigen::Index;
using Complex = std::complex<double>;

template <class S>
using Matrix = Eigen::Matrix<S, Eigen::Dynamic, Eigen::Dynamic>;

/// The items of a batch in turn, as Eigen's matrices. An item of rank 1 is a column.
class Batch {
 public:
  explicit Batch(const Tensor& tensor, int64_t rank = 2)
      : rows_(tensor.dim() < rank ? 0 : tensor.size(-rank)),
        columns_(rank == 1 ? 1 : tensor.size(-1)),
        planes_{Walk(tensor, by_columns(tensor, rank)),
                Walk(tensor, by_columns(tensor, rank), int{tensor.is_complex()})} {}

  /// The next item, or the next `columns` of one.
  template <class S>
  Matrix<S> next(std::optional<int64_t> columns = {}) {
    Matrix<S> item(rows_, columns.value_or(columns_));
    for (int plane = 0; item.size() > 0 && plane < parts<S>; ++plane)
      planes_[plane].read(reinterpret_cast<Real<S>*>(item.data()) + plane, item.size(), parts<S>);
    return item;
  }

  template <class S>
  void put(const Matrix<S>& item) {
    for (int plane = 0; item.size() > 0 && plane < parts<S>; ++plane)
      planes_[plane].write(reinterpret_cast<const Real<S>*>(item.data()) + plane, rows_ * item.cols(), parts<S>);
  }

 private:
  template <class S>
  using Real = typename Eigen::NumTraits<S>::Real;
  template <class S>
  static constexpr int parts = Eigen::NumTraits<S>::IsComplex ? 2 : 1;

  static Dims by_columns(const Tensor& tensor, int64_t rank) {
    return rank == 2 && tensor.dim() >= 2 ? Dims{tensor.dim() - 1, tensor.dim() - 2} : Dims();
  }

  int64_t rows_;  // 0 for a result that was not asked for.
  int64_t columns_;
  Walk planes_[2];
};

/// Calls `f(matrix, index)` for each matrix of `a`, in double precision, which also spares single precision all
/// scaling.
template <bool may_be_complex = true, class F>
void for_each_matrix(const Tensor& a, F f) {
  const backend::KeepingSubnormals subnormals;
  Batch batch(a);
  int64_t count = 1;
  for (const int64_t size : a.shape().slice(0, a.dim() - 2)) count *= size;
  for (int64_t index = 0; index < count; ++index) {
    if constexpr (may_be_complex) {
      if (a.is_complex()) {
        f(batch.next<std::complex<double>>(), index);
        continue;
      }
    }
    f(batch.next<double>(), index);
  }
}

template <class Expression, class F>
void for_each_entry(Expression& values, F f) {
  for (Eigen::Index column = 0; column < values.cols(); ++column) {
    for (Eigen::Index row = 0; row < values.rows(); ++row) f(values(row, column));
  }
}

/// Multiplies by 2^exponent, which may not be a double itself.
template <class Expression>
void scale(Expression&& values, int exponent) {
  const double half = std::ldexp(1.0, exponent / 2);
  const double rest = std::ldexp(1.0, exponent - exponent / 2);
  for_each_entry(values, [&](auto& value) { value = value * half * rest; });
}

/// Brings the largest part near 1, as Eigen's factorisations need, and gives the exponent that undoes it.
template <class Expression>
int normalise(Expression&& values) {
  double largest = 0;
  for_each_entry(values, [&](auto value) {
    largest = std::max({largest, std::abs(std::real(value)), std::abs(std::imag(value))});
  });
  const int exponent = largest > 0 && std::isfinite(largest) ? std::ilogb(largest) : 0;
  scale(values, -exponent);
  return exponent;
}

}  // namespace argand::backends::eigen
