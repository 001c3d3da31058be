#pragma once

// The window functions.

#include <cmath>
#include <numbers>
#include <numeric>

#include "argand/decomp/helpers.h"
#include "argand/ops/sampled.h"

namespace argand::detail {

/// Samples `shape`, a function on [-1, 1]. The grid is exactly symmetric, so the window is too.
template <class Shape>
Tensor sampled_window(int64_t length, bool periodic, std::optional<DType> given, Shape shape) {
  const DType dtype = given.value_or(DType::float32);
  ARGAND_CHECK(length >= 0, ValueError, "window_length is {}, but must be 0 or more", length);
  ARGAND_CHECK(is_inexact(dtype), TypeError, "dtype is {}, but a window needs floating point", dtype);
  if (length <= 1) return ones({length}, dtype);
  const double middle = static_cast<double>(length - int64_t{!periodic}) / 2;
  return shape((arange(length, DType::float64) - middle) / middle).to(dtype);
}

/// i0(beta sqrt(u)) / i0(beta), for u from 0 to 1. Its terms are all positive, and far quicker than the general i0.
inline Tensor kaiser_series(const Tensor& u, double beta) {
  std::vector<double> terms{1};
  double peak = 1;
  for (double k = 1; terms.back() > 0x1p-56 * peak; ++k)
    peak += terms.emplace_back(terms.back() * (beta * beta) / (4 * k * k));
  Tensor total = full_like(u, terms.back());
  for (auto term = terms.rbegin() + 1; term != terms.rend(); ++term) total = total * u + *term;
  return total / std::accumulate(terms.rbegin(), terms.rend(), 0.0);
}

inline Tensor kaiser_window_decomp(int64_t length, bool periodic, double beta, std::optional<DType> dtype) {
  if (std::abs(beta) <= 40)
    return sampled_window(length, periodic, dtype,
                          [&](const Tensor& x) { return kaiser_series((1 - x) * (1 + x), beta); });
  return sampled_window(length, periodic, dtype, [&](const Tensor& x) {  // i0 itself overflows for a large beta.
    const Tensor peak = scalar_tensor(std::abs(beta), DType::float64);
    const Tensor argument = peak * sqrt((1 - x) * (1 + x));
    return special::i0e(argument) / special::i0e(peak) * exp(argument - peak);
  });
}

inline void add_window_decompositions(const Decomposer& decompose) {
  using Given = std::optional<DType>;
  using std::numbers::pi;
  const auto add_window = [&](const Op& plain, const Op& with_flag, Tensor (*shape)(const Tensor&)) {
    decompose(plain, [=](int64_t length, Given dtype) { return sampled_window(length, true, dtype, shape); });
    decompose(with_flag, [=](int64_t length, bool periodic, Given dtype) {
      return sampled_window(length, periodic, dtype, shape);
    });
  };
  add_window(op::bartlett_window, op::bartlett_window_periodic, [](const Tensor& x) { return 1 - abs(x); });
  add_window(op::hann_window, op::hann_window_periodic, [](const Tensor& x) { return 0.5 + 0.5 * cos(pi * x); });
  add_window(op::hamming_window, op::hamming_window_periodic,
             [](const Tensor& x) { return 0.54 + 0.46 * cos(pi * x); });
  add_window(op::blackman_window, op::blackman_window_periodic, [](const Tensor& x) {
    const Tensor c = cos(pi * x);
    return (1 + c) * (0.34 + 0.16 * c);  // 0.42 + 0.5 cos(t) + 0.08 cos(2t), factored so that it is never negative.
  });
  constexpr double usual_beta = 12;
  decompose(op::kaiser_window,
            [](int64_t length, Given dtype) { return kaiser_window_decomp(length, true, usual_beta, dtype); });
  decompose(op::kaiser_window_periodic, [](int64_t length, bool periodic, Given dtype) {
    return kaiser_window_decomp(length, periodic, usual_beta, dtype);
  });
  decompose(op::kaiser_window_beta, kaiser_window_decomp);
}

}  // namespace argand::detail
