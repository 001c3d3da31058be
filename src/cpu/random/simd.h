#pragma once

// What the random kernels ask of an instruction set. backend/random.h describes the stream.

#include <cstdint>

#include "cpu/engine/isa.h"

namespace argand::cpu {

/// Numbers are made this many at a time, whatever the vector width.
inline constexpr int random_block = 32;

/// What to make of the bits.
struct Distribution {
  bool is_normal;
  double first;   ///< The mean, or the lower bound.
  double second;  ///< The standard deviation, or the upper bound.
  int digits;     ///< How many bits of a uniform number the result's dtype keeps.
};

/// `philox` gives two words for each of `count` counters, a multiple of 8. `draw` gives `count` numbers, a multiple
/// of `random_block`, and uses as many bits as they take up.
ARGAND_PER_ISA(void philox(std::uint64_t seed, std::uint64_t counter, std::uint64_t* words, int count);
               template <class T> void draw(const Distribution& distribution, std::uint64_t seed, std::uint64_t counter,
                                            T* out, int count));

}  // namespace argand::cpu
