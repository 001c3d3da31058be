#pragma once

// What gridding asks of an instruction set. A tile and its margin are a local array of (re, im) pairs, so the cells of
// a footprint's row are neighbours, and their weights come twice each.

#include "cpu/engine/matrix.h"

namespace argand::cpu {

/// The points that are weighed at a time, in whole groups.
inline constexpr int64_t gridding_chunk = 64;
inline constexpr int64_t weighed_together = 8;
/// The width of a strip, a part of a tile whose rows are aligned vectors.
inline constexpr int64_t strip_cells = 8;

/// Some points of one tile.
template <class T>
struct Chunk {
  int64_t dims;
  int64_t width;
  int64_t span;  ///< Twice the width, in whole vectors. The weights past that are 0.
  int64_t row_step;
  int64_t plane_step;
  int64_t count;
  const int64_t* starts;  ///< Of each footprint in the tile.
  const int64_t* shifts;  ///< So many of the zeros before its last weights come first.
  const T* weights;       ///< [dims, gridding_chunk, span]
};

template <class T>
struct GriddingKernels {
  int64_t lanes;
  /// [count, span] from the polynomials [terms, span].
  void (*weigh)(const T* polynomials, int64_t terms, int64_t span, const T* offsets, int64_t count, T* weights);
  void (*interpolate)(const Chunk<T>& chunk, const T* tile, T* pairs);
  void (*spread)(const Chunk<T>& chunk, T* tile, const T* pairs);
  /// Copies rows of whole vectors, or adds them.
  void (*move_rows)(Matrix<const T> from, Matrix<T> to, int64_t rows, int64_t columns, bool adds);
  /// Adds rows of pairs to planar rows.
  void (*add_pairs)(Matrix<const T> from, Matrix<T> to, int64_t rows, int64_t columns);
};

ARGAND_PER_ISA(template <class T> GriddingKernels<T> gridding_kernels());

}  // namespace argand::cpu
