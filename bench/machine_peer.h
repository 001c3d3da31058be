#pragma once

// Loops that reach the machine's limits, and what the peers are built with.

#include <cstdint>

namespace argand::bench {

/// Independent float32 multiply-adds on full vectors. Gives how many operations it did.
double run_multiply_adds();
/// Reads each of `count` floats once, from four streams.
float read_through(const float* data, std::int64_t count);

/// With its version, since Eigen 5 is several times as fast as 3.4 on some workloads.
const char* eigen_name();

}  // namespace argand::bench
