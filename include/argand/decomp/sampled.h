#pragma once

#include <cmath>
#include <numbers>

#include "argand/decomp/table.h"
#include "argand/ops/sampled.h"

namespace argand::detail {

/// linspace in double precision. Each half counts from its own end, so both ends are exact.
inline Tensor even_grid(const Scalar& start, const Scalar& end, int64_t steps) {
  ARGAND_CHECK(steps >= 0, ValueError, "steps is {}, but must be 0 or more", steps);
  if (start.is_complex() || end.is_complex()) {
    return ComplexTensor(even_grid(start.real(), end.real(), steps), even_grid(start.imag(), end.imag(), steps));
  }
  const auto first = start.to<double>();
  const auto last = end.to<double>();
  if (steps <= 1) return full({steps}, first, DType::float64);
  const auto gaps = static_cast<double>(steps - 1);
  const double step = std::isfinite(last - first) ? (last - first) / gaps : last / gaps - first / gaps;
  const Tensor at = arange(steps, DType::float64);
  return where(at < steps / 2, at * step + first, (at - gaps) * step + last);
}

inline DType grid_dtype(const Scalar& start, const Scalar& end, std::optional<DType> given) {
  const DType natural = inexact_dtype(result_type(start, end));
  ARGAND_CHECK(!is_complex(natural) || is_complex(given.value_or(natural)), TypeError,
               "{} to {} needs a complex dtype, but got {}", start, end, *given);
  return given.value_or(natural);
}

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

inline Tensor sampled_kaiser(int64_t length, bool periodic, double beta, std::optional<DType> dtype) {
  return sampled_window(length, periodic, dtype, [&](const Tensor& x) {  // i0 itself overflows for a large beta.
    const Tensor peak = scalar_tensor(std::abs(beta), DType::float64);
    const Tensor argument = peak * sqrt((1 - x) * (1 + x));
    return special::i0e(argument) / special::i0e(peak) * exp(argument - peak);
  });
}

inline void add_sampled_decompositions(const Decomposer& decompose) {
  using Given = std::optional<DType>;
  using std::numbers::pi;
  decompose(op::linspace, [](const Scalar& start, const Scalar& end, int64_t steps, Given given) {
    const DType dtype = grid_dtype(start, end, given);
    const auto bound = [&](const Scalar& value) { return is_integer(dtype) ? Scalar(value.to<int64_t>()) : value; };
    return even_grid(bound(start), bound(end), steps).to(dtype);
  });
  decompose(op::logspace, [](const Scalar& start, const Scalar& end, int64_t steps, double base, Given given) {
    const DType dtype = grid_dtype(start, end, given);
    return pow(base, even_grid(start, end, steps).to(promote_types(dtype, DType::float64))).to(dtype);
  });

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
            [](int64_t length, Given dtype) { return sampled_kaiser(length, true, usual_beta, dtype); });
  decompose(op::kaiser_window_periodic, [](int64_t length, bool periodic, Given dtype) {
    return sampled_kaiser(length, periodic, usual_beta, dtype);
  });
  decompose(op::kaiser_window_beta, sampled_kaiser);
}

}  // namespace argand::detail
