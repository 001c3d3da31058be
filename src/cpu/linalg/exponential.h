#pragma once

#include "cpu/linalg/dense.h"

namespace argand::cpu::linalg {

/// exp(a) = exp(a / 2^s)^(2^s), where s brings the 1-norm under 1. There the Taylor series is exact to rounding after
/// 12 terms in float and 20 in double. It is summed as a polynomial in a^4, whose coefficients are cubics in a.
template <class T>
void exponential(Matrix<T> input, int64_t n, Matrix<T> result) {
  constexpr int terms = sizeof(T) == sizeof(float) ? 12 : 20;
  constexpr int stride = 4;
  const Workspace<T> work(n, (stride + 2) * n, input.im);
  const auto power = [&](int exponent) { return work.at(0, (exponent - 1) * n); };
  Matrix<T> sum = power(stride + 1);
  Matrix<T> spare = power(stride + 2);
  const auto multiply_sum = [&](Matrix<T> by) {
    gemm<T>({n, n, n, sum, by, spare});
    std::swap(sum, spare);
  };

  copy(input, power(1), n, n);
  const T scale = normalise(power(1), n, n);
  if (std::isinf(scale)) return fill_nan(result, n, n);
  T norm = 0;
  for (int64_t column = 0; column < n; ++column) {
    T total = 0;
    for (int64_t row = 0; row < n; ++row) total += std::sqrt(std::norm(get(power(1), row, column)));
    norm = std::max(norm, total);
  }
  const int squarings = norm > 0 ? std::max(std::ilogb(norm) + std::ilogb(scale) + 1, 0) : 0;
  fill<T>(power(1), n, n, 0);
  copy(input, power(2), n, n);
  for (int64_t j = 0; j < n; ++j)
    subtract_multiple(power(1).at(0, j), -std::ldexp(T{1}, -squarings), power(2).at(0, j), n);
  for (int exponent = 2; exponent <= stride; ++exponent)
    gemm<T>({n, n, n, power(exponent - 1), power(1), power(exponent)});

  double coefficients[terms] = {1};
  for (int i = 1; i < terms; ++i) coefficients[i] = coefficients[i - 1] / i;
  for (int first = terms - stride; first >= 0; first -= stride) {
    for (int i = stride - 1; i > 0; --i)  // The padding between columns is zero, so a matrix is one long column.
      subtract_multiple(sum, static_cast<T>(-coefficients[first + i]), power(i), n * work.column_step);
    add_to_diagonal(sum, n, static_cast<T>(coefficients[first]));
    if (first > 0) multiply_sum(power(stride));
  }
  for (int i = 0; i < squarings; ++i) multiply_sum(sum);
  copy(sum, result, n, n);
}

}  // namespace argand::cpu::linalg
