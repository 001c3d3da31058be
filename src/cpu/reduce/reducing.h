#pragma once

// The ops whose kernel is one call of `reduce`, so that a fused region can end in them.

#include "argand/dispatch/op.h"
#include "cpu/engine/loop.h"

namespace argand::cpu {

struct Reducing {
  /// These give false if a hazard struck. The op's decomposition then has the right result.
  bool run(const Tensor& out, const Tensor& input) const;
  bool run(const Tensor& out, const Loop& producer) const;

  Fold fold;
  Dims dims;
  unsigned hazards = 0;  ///< The events of a `RangeWatch` that spoil the result.
  double divisor = 1;
};

/// What a call asks of `reduce`, if that is the kernel of its op.
std::optional<Reducing> reducing_of(const OpEntry& op, Args args);

/// Divides an array of float32 or float64.
void divide_array(std::byte* array, DType dtype, int64_t count, double divisor);

}  // namespace argand::cpu
