#pragma once

#include <algorithm>
#include <cstdint>

namespace argand::detail {

struct Quotient {
  std::int64_t whole;
  std::int64_t rest;  ///< From 0 up to the divisor.
};

/// (a b + c) / d, where a b may overflow. An estimate of the quotient leaves a small rest, which wrapping sums get
/// exactly.
inline Quotient divide_product(std::int64_t a, std::int64_t b, std::int64_t c, std::int64_t d) {
  const auto bits = [](std::int64_t value) { return static_cast<std::uint64_t>(value); };
  const auto real = [](std::int64_t value) { return static_cast<double>(value); };
  const auto estimate = static_cast<std::int64_t>((real(a) * real(b) + real(c)) / real(d));
  const auto left = static_cast<std::int64_t>(bits(a) * bits(b) + bits(c) - bits(estimate) * bits(d));
  const std::int64_t more = left / d - std::int64_t{left % d < 0};
  return {estimate + more, left - more * d};
}

/// When the outputs of a stream fall, in whole fractions of an input sample, so that they never drift. An output is
/// made with the sample at or before its time.
struct Pace {
  Quotient time_of(std::int64_t output) const { return divide_product(output, step, next, unit); }
  std::int64_t outputs_of(std::int64_t samples) const {
    return std::max<std::int64_t>(-divide_product(-samples, unit, next, step).whole, 0);
  }
  void pass(std::int64_t samples) {
    const Quotient ahead = divide_product(-samples, unit, next, step);
    next = ahead.rest + std::max<std::int64_t>(ahead.whole, 0) * step;
  }

  std::int64_t unit = 1;  ///< A sample,
  std::int64_t step = 1;  ///< the time between outputs,
  std::int64_t next = 0;  ///< and that of the next output, from the start of the next block.
};

}  // namespace argand::detail
