#pragma once

// How the random primitives use a `Generator`, so that every backend draws the same numbers. Philox4x32-10 (Salmon et
// al., "Parallel random numbers: as easy as 1, 2, 3") turns the seed and a counter into 16 bytes, and the elements take
// those in order.

#include <optional>

#include "argand/core/generator.h"
#include "argand/core/shape.h"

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

  std::uint64_t seed;
  std::uint64_t counter;  ///< The first.
};

/// How many bits of a uniform number a floating-point dtype keeps.
constexpr int digits_of(DType dtype) {
  return dtype == DType::float16 ? 11 : dtype == DType::bfloat16 ? 8 : dtype == DType::float32 ? 24 : 53;
}

}  // namespace argand::backend
