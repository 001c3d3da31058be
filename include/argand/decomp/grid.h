#pragma once

// Evenly spaced numbers between two ends.

#include <algorithm>
#include <cmath>
#include <utility>

#include "argand/decomp/helpers.h"
#include "argand/ops/pointwise.h"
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
  const double unit = !std::isfinite(last - first)                           ? 2
                      : std::max(std::abs(first), std::abs(last)) < 0x1p-900 ? 0x1p-200
                                                                             : 1;
  const double step = (last / unit - first / unit) / gaps;
  const Tensor at = arange(steps, DType::float64);
  const Tensor grid = where(at < steps / 2, at * step + first / unit, (at - gaps) * step + last / unit);
  return unit == 1 ? grid : grid * unit;
}

/// The floors of the `gaps` + 1 points from `first` to `last`, which are 0-d and int64, and whether each is rounded.
/// It is exact: a product may wrap around, but then the sum does too.
inline std::pair<Tensor, Tensor> integer_grid(const Tensor& first, const Tensor& last, int64_t gaps) {
  ARGAND_CHECK(gaps <= 3'000'000'000, ValueError, "got {} intervals, but integers allow at most 3 billion", gaps);
  const Tensor at = arange(gaps + 1);
  const Tensor rests = at * (remainder(last, gaps) - remainder(first, gaps));
  const Tensor carries = floor_divide(rests, gaps);
  return {first + at * (floor_divide(last, gaps) - floor_divide(first, gaps)) + carries, rests != carries * gaps};
}

/// linspace for integers, rounded toward zero.
inline Tensor truncated_grid(int64_t first, int64_t last, int64_t steps) {
  if (steps <= 1) return full_like(even_grid(0, 0, steps), first, DType::int64);
  const auto [whole, has_fraction] =
      integer_grid(scalar_tensor(first, DType::int64), scalar_tensor(last, DType::int64), steps - 1);
  return whole + (has_fraction & (whole < 0));
}

/// Whether a logspace has only whole powers of a whole number, all of which fit in int64.
inline bool has_whole_powers(double first, double last, int64_t steps, double base) {
  const auto is_whole = [](double x) { return x == std::trunc(x); };
  return steps > 1 && is_whole(base) && is_whole(first) && is_whole((last - first) / static_cast<double>(steps - 1)) &&
         std::min(first, last) >= 0 && std::abs(base) >= 2 &&
         std::pow(std::abs(base), std::max({first, last, 1.0})) < 0x1p63;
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
    return (is_integer(dtype) ? truncated_grid(start.to<int64_t>(), end.to<int64_t>(), steps)
                              : even_grid(start, end, steps))
        .to(dtype);
  });
  decompose(op::logspace, [](const Scalar& start, const Scalar& end, int64_t steps, double base, Given given) {
    const DType dtype = grid_dtype(start, end, given);
    if (is_integer(dtype) && has_whole_powers(start.to<double>(), end.to<double>(), steps, base))
      return pow(static_cast<int64_t>(base), linspace(start, end, steps, DType::int64)).to(dtype);
    return pow(base, even_grid(start, end, steps).to(promote_types(dtype, DType::float64))).to(dtype);
  });
}

}  // namespace argand::detail
