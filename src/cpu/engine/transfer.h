#pragma once

// Moving a rectangle of elements between strided memory and a contiguous tile.

#include <cstddef>

#include "argand/core/dtype.h"

namespace argand::cpu {

/// `rows` by `columns` elements of a real dtype. Steps count elements.
struct Rectangle {
  std::byte* data;
  DType dtype;
  int64_t rows;
  int64_t columns;
  int64_t row_step;
  int64_t column_step;

  /// Whether it is one array whose elements are `step` apart.
  bool is_run(int64_t step = 1) const {
    return (columns == 1 || column_step == step) && (rows == 1 || row_step == columns * step);
  }
};

/// Copies between rectangles of one dtype that share no element. Those of float32 or float64 may have an im plane.
void copy_rectangle(const Rectangle& to, const Rectangle& from, std::byte* to_im = nullptr,
                    const std::byte* from_im = nullptr);

/// Copies at most `tuning::max_tile` elements into `tile`, row by row, converting them to `dtype`.
void gather(const Rectangle& from, std::byte* tile, DType dtype);
/// The reverse.
void scatter(const std::byte* tile, DType dtype, const Rectangle& to);

/// Copies at most `tuning::max_tile` elements to a rectangle of another dtype.
void convert_rectangle(const Rectangle& to, const Rectangle& from);

}  // namespace argand::cpu
