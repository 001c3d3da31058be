#pragma once

// How the random primitives use a `Generator`, so that every backend draws the same numbers. Philox4x32-10 (Salmon et
// al., "Parallel random numbers: as easy as 1, 2, 3") turns the seed and a counter into 16 bytes, and the elements take
// those in order.

#include <array>
#include <cmath>
#include <optional>

#include "argand/core/generator.h"
#include "argand/core/shape.h"
#include "argand/core/system.h"

namespace argand::backend {

/// Numbers are drawn this many at a time. Of normal ones, the first half of a block gives radii and the second angles.
inline constexpr int random_block = 32;

/// The counters that `count` elements of `bytes` each take.
constexpr std::uint64_t counters_for(int64_t count, int64_t bytes) {
  return static_cast<std::uint64_t>(detail::ceil_div(count, random_block) * (random_block * bytes / 16));
}

struct RandomStream {
  /// Takes the counters of a result from a generator, or from the default one.
  RandomStream(const std::optional<Generator>& given, int64_t count, int64_t bytes) {
    const Generator& generator = given ? *given : default_generator();
    seed = generator.seed();
    counter = generator.advance(counters_for(count, bytes));
  }

  /// The 16 bytes of counter number `index` of the result, as two words.
  std::array<std::uint64_t, 2> words(std::uint64_t index) const {
    using Half = std::uint32_t;
    Half x[] = {Half(counter + index), Half((counter + index) >> 32), 0, 0};
    for (Half round = 0; round < 10; ++round) {
      const std::uint64_t first = x[0] * std::uint64_t{0xd2511f53};
      const std::uint64_t second = x[2] * std::uint64_t{0xcd9e8d57};
      x[0] = Half(second >> 32) ^ x[1] ^ (Half(seed) + round * 0x9e3779b9U);
      x[2] = Half(first >> 32) ^ x[3] ^ (Half(seed >> 32) + round * 0xbb67ae85U);
      x[1] = Half(second);
      x[3] = Half(first);
    }
    return {x[0] | std::uint64_t{x[1]} << 32, x[2] | std::uint64_t{x[3]} << 32};
  }

  /// The leading `digits` bits of the element at `place`, where each takes `width` bits, as a fraction.
  double fraction(std::uint64_t place, unsigned width, int digits) const {
    const std::uint64_t bit = place * width;
    return std::ldexp(static_cast<double>(words(bit / 128)[bit / 64 % 2] << (64 - width - bit % 64) >> (64 - digits)),
                      -digits);
  }

  /// The element at `place`, of 16 bytes, as a fraction of `range`. The bias is under 2^-64.
  std::uint64_t below(std::uint64_t place, std::uint64_t range) const {
    const auto [low, high] = words(place);
    const std::uint64_t middle = range * high;
    return detail::multiply_high(range, high) + unsigned{middle + detail::multiply_high(range, low) < middle};
  }

  std::uint64_t seed;
  std::uint64_t counter;  ///< The first.
};

/// How many bits of a uniform number a floating-point dtype keeps.
constexpr int digits_of(DType dtype) {
  return dtype == DType::float16 ? 11 : dtype == DType::bfloat16 ? 8 : dtype == DType::float32 ? 24 : 53;
}

}  // namespace argand::backend
