#pragma once

// How a call of a kernel falls into parts that need nothing of each other, so that `compile` can run it by slabs.

#include <vector>

#include "argand/core/shape.h"

namespace argand::backend {

struct Independence {
  /// For an op on one tensor of `rank` dimensions that works along `dims`, and whose result keeps or lacks those.
  static Independence beside(const Dims& dims, int64_t rank, int64_t result_rank, const Dims& method = {}) {
    Independence made{{}, method};
    for (const int64_t dim : detail::other_dims(dims, rank))
      made.cuts.push_back({result_rank == rank ? dim : std::ssize(made.cuts), dim});
    return made;
  }

  /// Each is a way to cut the call: a dimension of the result and then of each tensor argument, or -1 for an argument
  /// that every part needs whole.
  std::vector<Dims> cuts;
  /// Whatever the kernel chooses by sizes and strides, and its rounding depends on. A call is cut only into parts for
  /// which this is the same, and takes over a conjugate only if this stays the same.
  Dims method = {};
};

}  // namespace argand::backend
