#pragma once

// Evenly spaced numbers between two ends.

#include <cmath>

#include "argand/decomp/helpers.h"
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

inline void add_grid_decompositions(const Decomposer& decompose) {
  using Given = std::optional<DType>;
  decompose(op::linspace, [](const Scalar& start, const Scalar& end, int64_t steps, Given given) {
    const DType dtype = grid_dtype(start, end, given);
    const auto bound = [&](const Scalar& value) { return is_integer(dtype) ? Scalar(value.to<int64_t>()) : value; };
    return even_grid(bound(start), bound(end), steps).to(dtype);
  });
  decompose(op::logspace, [](const Scalar& start, const Scalar& end, int64_t steps, double base, Given given) {
    const DType dtype = grid_dtype(start, end, given);
    return pow(base, even_grid(start, end, steps).to(promote_types(dtype, DType::float64))).to(dtype);
  });
}

}  // namespace argand::detail
