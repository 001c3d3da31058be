#include "machine_peer.h"

#include <Eigen/Core>

namespace argand::bench {
namespace {

constexpr int lanes = __BIGGEST_ALIGNMENT__ / sizeof(float);
using Vector = float __attribute__((vector_size(lanes * sizeof(float)), aligned(sizeof(float))));

volatile float unknown = 0.5F;  // Keeps the compiler from doing the work.

}  // namespace

double run_multiply_adds() {
  constexpr int chains = 12;
  constexpr int steps = 100'000;
  const Vector factor = Vector{} + unknown;
  Vector values[chains];
  for (Vector& value : values) value = Vector{} + unknown;
  for (int step = 0; step < steps; ++step) {
#pragma GCC unroll 12
    for (Vector& value : values) value = value * factor + factor;
  }
  Vector total = {};
  for (const Vector& value : values) total += value;
  for (int lane = 0; lane < lanes; ++lane) unknown = total[lane] / (2 * chains);
  return 2.0 * chains * steps * lanes;
}

float read_through(const float* data, std::int64_t count) {
  constexpr int streams = 4;
  const std::int64_t length = count / streams / (2 * lanes) * (2 * lanes);
  Vector sums[2 * streams] = {};
  for (std::int64_t at = 0; at < length; at += 2 * lanes) {
#pragma GCC unroll 8
    for (int i = 0; i < 2 * streams; ++i)
      sums[i] += *reinterpret_cast<const Vector*>(data + i / 2 * length + at + i % 2 * lanes);
  }
  float total = 0;
  for (const Vector& sum : sums) {
    for (int lane = 0; lane < lanes; ++lane) total += sum[lane];
  }
  return total;
}

const char* eigen_name() {
#ifdef EIGEN_VERSION_STRING
  return "Eigen " EIGEN_VERSION_STRING;
#else
  return "Eigen 3." EIGEN_MAKESTRING(EIGEN_MAJOR_VERSION) "." EIGEN_MAKESTRING(EIGEN_MINOR_VERSION);
#endif
}

}  // namespace argand::bench
