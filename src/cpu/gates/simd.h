#pragma once

// What `apply_matrix_` asks of an instruction set.

#include "cpu/engine/matrix.h"

namespace argand::cpu {

/// The largest order of a matrix that `mix` takes, and the most places that it works on at once.
inline constexpr int most_mixed = 64;
inline constexpr int mixed_together = 4;

/// A real matrix whose index runs over `rows` vectors, and within them over the lane bits of `lane_mask`.
template <class T>
struct Mixing {
  int rows;
  int lane_mask;
  const int64_t* row_offsets;
  /// For each subset s of the mask in rising order, each input row and each output row, a vector whose lane l is the
  /// weight of the input's lane l ^ s.
  const T* weights;
  const int64_t* places;  ///< The offsets at which to apply it, and then `mixed_together` repeats of the last.
  int64_t place_count;
  bool is_planar_gate;  ///< The rows are all of re and then all of im, under a complex matrix of order 2 or 4.
};

template <class T>
struct GateKernels {
  int64_t lanes;
  /// Applies the matrix at its places from `data`, and does so `count` times, `step` apart.
  void (*mix)(const Mixing<T>& mixing, T* data, int64_t count, int64_t step);
  /// At the same places, adds to `sums`, which is laid out as the weights, each output lane of `left` times the input
  /// lane of `right`.
  void (*correlate)(const Mixing<T>& mixing, const T* left, const T* right, int64_t count, int64_t step, T* sums);
};

ARGAND_PER_ISA(template <class T> GateKernels<T> gate_kernels());

}  // namespace argand::cpu
