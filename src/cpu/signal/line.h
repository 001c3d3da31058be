#pragma once

// Moving runs of a tensor's elements to and from planar working memory, with no allocation.

#include <algorithm>

#include "argand/core/layout.h"
#include "cpu/engine/matrix.h"
#include "cpu/engine/transfer.h"
#include "cpu/engine/tuning.h"

namespace argand::cpu {

template <class T>
void copy_between(const Matrix<const T>& from, const Matrix<T>& to, int64_t rows, int64_t columns) {
  ARGAND_ACTIVE(copy_matrix(from, to, rows, columns));
}

/// The elements of a tensor that start `offset` real elements from its first, and lie `step` apart.
struct Line {
  /// Row `index` along the last dimension, counted in a shape that the tensor's other dimensions broadcast to.
  static Line of(const Tensor& tensor, const Dims& shape, int64_t index) {
    int64_t offset = 0;
    for (int64_t back = 2; back <= tensor.dim() && index > 0; index /= shape[shape.size() - back++]) {
      const int64_t dim = tensor.dim() - back;
      offset += index % tensor.shape()[dim] * tensor.strides()[dim];
    }
    return {tensor, offset, tensor.strides().back()};
  }

  /// Converts `count` elements from `first` into `row`, which is complex if the tensor is. A real one gives im = 0.
  template <class T>
  void read(int64_t first, int64_t count, Matrix<T> row) const {
    if (count <= 0) return;
    if (real_dtype(tensor.dtype()) == dtype_of<T>) return copy_between<T>(own<T>(first), row, 1, count);
    if (row.im && !tensor.is_complex()) std::fill_n(row.im, count, T{0});
    for_each_tile(first, count, row, [](const Rectangle& run, std::byte* tile) { gather(run, tile, dtype_of<T>); });
  }

  /// The reverse. `row` is complex exactly if the tensor is.
  template <class T>
  void write(int64_t first, int64_t count, Matrix<T> row) const {
    if (count <= 0) return;
    if (real_dtype(tensor.dtype()) == dtype_of<T>) return copy_between<T>(row, own<T>(first), 1, count);
    for_each_tile(first, count, row, [](const Rectangle& run, std::byte* tile) { scatter(tile, dtype_of<T>, run); });
  }

  /// The elements from `first`, where they are. The planes must have the type `T`.
  template <class T>
  Matrix<T> own(int64_t first) const {
    return Matrix<T>{detail::plane_data<T>(tensor), tensor.is_complex() ? detail::plane_data<T>(tensor, 1) : nullptr, 0,
                     step}
        .shifted(offset + first * step);
  }

  const Tensor& tensor;
  int64_t offset;
  int64_t step;

 private:
  template <class T, class Move>
  void for_each_tile(int64_t first, int64_t count, Matrix<T> row, Move move) const {
    const DType dtype = real_dtype(tensor.dtype());
    for (int plane = 0; plane < detail::plane_count(tensor.dtype()); ++plane) {
      for (int64_t at = 0; at < count; at += tuning::max_tile) {
        std::byte* const data =
            detail::plane_data(tensor, plane) + (offset + (first + at) * step) * element_size(dtype);
        move({data, dtype, 1, std::min(tuning::max_tile, count - at), 0, step},
             reinterpret_cast<std::byte*>((plane == 0 ? row.re : row.im) + at));
      }
    }
  }
};

/// Takes a planar row of `size` elements from the front of working memory.
template <class T>
Matrix<T> take_row(T*& memory, int64_t size, bool is_complex) {
  T* const re = std::exchange(memory, memory + (is_complex ? 2 : 1) * size);
  return {re, is_complex ? re + size : nullptr, 0, 1};
}

}  // namespace argand::cpu
