#pragma once

// Factorisations are judged by their residuals, which plain loops compute in long double.

#include "support/harness.h"

namespace argand::test::residuals {

inline double epsilon_of(DType dtype) { return real_dtype(dtype) == DType::float64 ? 0x1p-52 : 0x1p-23; }

/// One matrix, for the references.
struct Dense {
  explicit Dense(const Tensor& matrix) : rows(matrix.size(0)), columns(matrix.size(1)) {
    const std::vector<std::complex<double>> elements = matrix.to_vector<std::complex<double>>();
    for (const std::complex<double>& z : elements) parts.insert(parts.end(), {z.real(), z.imag()});
  }
  Dense(int64_t row_count, int64_t column_count) : rows(row_count), columns(column_count), parts(2 * rows * columns) {}

  long double largest() const {
    long double size = 0;
    for (const long double part : parts) size = std::isnan(part) ? inf : std::max(size, std::abs(part));
    return size;
  }

  int64_t rows;
  int64_t columns;
  std::vector<long double> parts;
};

inline Dense operator*(const Dense& a, const Dense& b) {
  Dense c(a.rows, b.columns);
  for (int64_t i = 0; i < a.rows * a.columns; ++i) {
    const long double* const x = a.parts.data() + 2 * i;
    const long double* y = b.parts.data() + 2 * (i % a.columns) * b.columns;
    long double* z = c.parts.data() + 2 * (i / a.columns) * b.columns;
    if (x[0] == 0 && x[1] == 0) continue;
    for (int64_t j = 0; j < b.columns; ++j, y += 2, z += 2) {
      z[0] += x[0] * y[0] - x[1] * y[1];
      z[1] += x[0] * y[1] + x[1] * y[0];
    }
  }
  return c;
}

/// The product of `factors` is `want`, to a few roundings for each row, relative to `scale` or else to `want`.
inline testing::AssertionResult multiply_to(const TensorList& factors, const Tensor& want, long double scale = 0) {
  Dense product(factors[0]);
  for (std::size_t i = 1; i < factors.size(); ++i) product = product * Dense(factors[i]);
  const Dense wanted(want);
  if (product.rows != wanted.rows || product.columns != wanted.columns) return testing::AssertionFailure() << "shape";
  for (std::size_t i = 0; i < product.parts.size(); ++i) product.parts[i] -= wanted.parts[i];
  const long double unit = epsilon_of(want.dtype()) * (scale > 0 ? scale : wanted.largest());
  const auto limit = static_cast<long double>(20 + 3 * std::max(want.size(0), factors[0].size(0)));
  if (product.largest() <= limit * unit && std::isfinite(unit)) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "the residual is " << product.largest() / unit << " epsilons";
}

inline testing::AssertionResult is_orthonormal(const Tensor& q) {
  return multiply_to({mH(q), q}, eye(q.size(1), q.dtype()));
}

/// The backward error of a solution is small.
inline testing::AssertionResult solves(const Tensor& a, const Tensor& x, const Tensor& b) {
  return multiply_to({a, x}, b, Dense(a).largest() * Dense(x).largest());
}

inline Tensor positive_definite(const Dims& shape, DType dtype) {
  const Tensor a = random_tensor(shape, dtype);
  return matmul(a, mH(a)) + eye(shape.back());
}

inline Tensor hermitian(const Tensor& a) { return (a + mH(a)) / 2; }

/// The kinds of matrix that break factorisations.
inline std::vector<std::pair<std::string, Tensor>> hard_matrices(int64_t rows, int64_t columns, DType dtype) {
  const Dims shape = {rows, columns};
  const Tensor random = random_tensor(shape, dtype, 3);
  const Tensor chance = random_tensor(shape, DType::float32, 4, 0, 1);
  const auto band = [](const Tensor& a) { return triu(tril(a, 1)); };
  const double decades = real_dtype(dtype) == DType::float64 ? 290 : 30;
  const Tensor grades = pow(10.0, random_tensor({columns}, real_dtype(dtype), 5, -decades / 2, decades / 2));
  return {{"random", random},
          {"sparse", (chance < 0.08).to(dtype)},
          {"bidiagonal", band(chance < 0.7).to(dtype)},
          {"jordan", band(ones(shape, dtype))},
          {"cycle", roll(eye(rows, columns, dtype), 1, 0)},
          {"ones", ones(shape, dtype)},
          {"zero", zeros(shape, dtype)},
          {"low rank", matmul(random_tensor({rows, 2}, dtype), random_tensor({2, columns}, dtype, 2))},
          {"tiny", random * std::pow(10, -decades)},
          {"huge", random * std::pow(10, decades)},
          {"graded", random * grades},
          {"graded both ways", random * grades * pow(10.0, random_tensor({rows, 1}, real_dtype(dtype), 6, -7, 7))}};
}

/// The sizes reach the lanes, the strips and the blocked algorithms.
inline const std::vector<Dims> squares = {{1, 1}, {2, 2}, {7, 7}, {16, 16}, {17, 17}, {45, 45}};
inline const std::vector<Dims> rectangles = {{1, 1}, {3, 3}, {16, 16}, {1, 5}, {9, 4}, {19, 40}, {50, 35}};

inline void for_hard_matrices(const std::vector<Dims>& shapes, const std::function<void(const Tensor&)>& check) {
  int turn = 0;
  for (const DType dtype : usual_dtypes) {
    for (const Dims& shape : shapes) {
      for (const auto& [kind, a] : hard_matrices(shape[0], shape[1], dtype)) {
        SCOPED_TRACE(kind + " " + to_string(dtype) + " " + to_string(shape));
        check(with_layout(a, all_layouts[turn++ % 3]));
      }
    }
  }
}

}  // namespace argand::test::residuals
