#include <cmath>
#include <numbers>

#include "argand/core/system.h"
#include "argand/signal/turns.h"

namespace argand::detail {

Turns Turns::of(double cycles) {
  double whole = 0;
  const double rest = std::modf(std::fmod(std::abs(cycles), 1.0) * 0x1p64, &whole);
  return Turns{static_cast<std::uint64_t>(whole), static_cast<std::uint64_t>(rest * 0x1p64)} * (cycles < 0 ? -1 : 1);
}

Turns Turns::operator+(const Turns& other) const {
  return {high + other.high + unsigned{low + other.low < low}, low + other.low};
}

Turns Turns::operator*(std::int64_t count) const {
  const auto factor = static_cast<std::uint64_t>(count);
  return {high * factor + multiply_high(low, factor) - (count < 0 ? low : 0), low * factor};
}

double Turns::radians() const {
  return static_cast<double>(static_cast<std::int64_t>(high)) * (0x1p-63 * std::numbers::pi);
}

}  // namespace argand::detail
