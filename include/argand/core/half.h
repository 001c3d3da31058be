#pragma once

#include <bit>
#include <cstdint>

namespace argand {

/// IEEE binary16. It only stores: arithmetic happens in float.
struct Float16 {
  std::uint16_t bits;

  Float16() = default;
  /// Rounds to nearest, ties to even.
  explicit constexpr Float16(float value) : bits(narrow(std::bit_cast<std::uint32_t>(value))) {}

  constexpr operator float() const {
    const std::uint32_t magnitude = (bits & 0x7fffU) << 13;
    // Scaling by 2^112 rebases the exponent, and normalises a subnormal on the way.
    const std::uint32_t wide = magnitude >= 0x0f800000U
                                   ? magnitude | 0x7f800000U
                                   : std::bit_cast<std::uint32_t>(std::bit_cast<float>(magnitude) * 0x1p112F);
    return std::bit_cast<float>(wide | (bits & 0x8000U) << 16);
  }

 private:
  static constexpr std::uint16_t narrow(std::uint32_t wide) {
    const std::uint32_t magnitude = wide & 0x7fffffffU;
    std::uint32_t result = 0;
    if (magnitude >= 0x47800000U) {  // 2^16 and up.
      result = magnitude > 0x7f800000U ? 0x7e00U : 0x7c00U;
    } else if (magnitude < 0x38800000U) {  // Subnormal: adding 1/2 rounds to a multiple of 2^-24.
      result = std::bit_cast<std::uint32_t>(std::bit_cast<float>(magnitude) + 0.5F) - 0x3f000000U;
    } else {
      result = (magnitude - 0x38000000U + 0xfffU + (magnitude >> 13 & 1U)) >> 13;
    }
    return static_cast<std::uint16_t>(result | (wide >> 16 & 0x8000U));
  }
};

/// The upper half of a float. It only stores: arithmetic happens in float.
struct BFloat16 {
  std::uint16_t bits;

  BFloat16() = default;
  /// Rounds to nearest, ties to even.
  explicit constexpr BFloat16(float value) : bits(narrow(std::bit_cast<std::uint32_t>(value))) {}

  constexpr operator float() const { return std::bit_cast<float>(std::uint32_t{bits} << 16); }

 private:
  static constexpr std::uint16_t narrow(std::uint32_t wide) {
    const bool is_nan = (wide & 0x7fffffffU) > 0x7f800000U;
    return static_cast<std::uint16_t>((is_nan ? wide | 0x400000U : wide + 0x7fffU + (wide >> 16 & 1U)) >> 16);
  }
};

}  // namespace argand
