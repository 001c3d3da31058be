#pragma once

// Loops that reach the machine's limits.

#include <cstdint>

namespace argand::bench {

/// Independent float32 multiply-adds on full vectors. Gives how many operations it did.
double run_multiply_adds();
/// Reads each of `count` floats once, from four streams.
float read_through(const float* data, std::int64_t count);

}  // namespace argand::bench
