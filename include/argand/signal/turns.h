#pragma once

#include <cstdint>

namespace argand::detail {

/// A fraction of a turn in 128-bit fixed point, which wraps around.
struct Turns {
  static Turns of(double cycles);

  Turns operator+(const Turns& other) const;
  Turns operator*(std::int64_t count) const;
  /// From -pi to pi.
  double radians() const;

  std::uint64_t high = 0;
  std::uint64_t low = 0;
};

}  // namespace argand::detail
