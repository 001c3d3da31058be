#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

#include "argand/core/system.h"

namespace argand::math {

/// A finite angle of 1/2 or more as `count` quarter turns and a `rest` of at most pi/4, to the last digit of that
/// (Payne and Hanek, 1983).
struct QuarterTurns {
  explicit QuarterTurns(double angle) {
    // The bits of 1 / (2 pi), from 64 places before the point.
    constexpr std::uint64_t bits[] = {0x0000000000000000, 0x28be60db9391054a, 0x7f09d5f47d4d3770, 0x36d8a5664f10e410,
                                      0x7f9458eaf7aef158, 0x6dc91b8e909374b8, 0x01924bba82746487, 0x3f877ac72c4a69cf,
                                      0xba208d7d4baed121, 0x3a671c09ad17df90, 0x4e64758e60d4ce7d, 0x272117e2ef7e4a0e,
                                      0xc7fe25fff7816603, 0xfbcbc462d6829b47, 0xdb4d9fb3c9f2c26d, 0xd3d18fd9a797fa8b,
                                      0x5d49eeb1faf97c5e, 0xcf41ce7de294a4ba, 0x9afed7ec47e35742, 0x1580cc11bf1edaea};
    const int exponent = std::ilogb(angle) - 52;
    const auto whole = static_cast<std::uint64_t>(std::ldexp(angle, -exponent));
    const auto word = [&](int index) {  // Earlier bits give whole turns.
      const int at = exponent + 64 * (index + 1);
      return bits[at / 64] << at % 64 | bits[at / 64 + 1] >> 1 >> (63 - at % 64);
    };
    const std::uint64_t low = whole * word(2);
    const std::uint64_t middle = whole * word(1) + detail::multiply_high(whole, word(2));
    const std::uint64_t high =
        whole * word(0) + detail::multiply_high(whole, word(1)) + unsigned{middle < whole * word(1)};
    count = static_cast<int>((high + (std::uint64_t{1} << 61)) >> 62);
    const auto leading = static_cast<long double>(static_cast<std::int64_t>(high << 2)) / 4;
    rest = (leading + middle * 0x1p-64L + low * 0x1p-128L) * 0x1p-63L * std::numbers::pi_v<long double>;
  }

  /// Of the angle plus `more` quarter turns.
  long double sine(int more = 0) const {
    return ((count + more) % 2 == 0 ? std::sin(rest) : std::cos(rest)) * ((count + more) % 4 < 2 ? 1 : -1);
  }

  int count;
  long double rest;
};

}  // namespace argand::math
