#pragma once

// a b + c with one rounding, from plain arithmetic (Boldo and Melquiond, 2008). A subnormal double may be rounded
// twice.

#include <bit>
#include <cmath>
#include <cstdint>

namespace argand::math {

inline double error_of_sum(double a, double b) {
  const double from_b = (a + b) - a;
  return (a - ((a + b) - from_b)) + (b - from_b);
}

/// Rounded so that a later rounding to fewer bits is right.
inline double sum_to_odd(double a, double b) {
  const double error = error_of_sum(a, b);
  const bool is_even = std::bit_cast<std::uint64_t>(a + b) % 2 == 0;
  return is_even && std::abs(error) > 0 ? std::nextafter(a + b, error * INFINITY) : a + b;
}

inline float fused(float a, float b, float c) { return static_cast<float>(sum_to_odd(double{a} * b, c)); }

inline double fused(double a, double b, double c) {
  if (!std::isfinite(a) || !std::isfinite(b) || a == 0 || b == 0) return a * b + c;
  if (c == 0) return a * b;
  const int exponent = std::ilogb(a) + std::ilogb(b);
  const double x = std::ldexp(a, -std::ilogb(a));
  const double y = std::ldexp(b, -std::ilogb(b));
  const double size = std::ldexp(std::abs(c), -exponent);
  if (!(size < 0x1p110)) return c;
  const double z = std::copysign(std::fmax(size, 0x1p-200), c);
  const auto upper = [](double value) { return std::rint(value * 0x1p25) * 0x1p-25; };
  const double xh = upper(x);
  const double yh = upper(y);
  const volatile double product = x * y;
  const double rest = ((xh * yh - product) + xh * (y - yh) + (x - xh) * yh) + (x - xh) * (y - yh);
  return std::ldexp((z + product) + sum_to_odd(error_of_sum(z, product), rest), exponent);
}

}  // namespace argand::math
