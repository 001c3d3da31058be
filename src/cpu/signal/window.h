#pragma once

#include "argand/core/scratch.h"
#include "cpu/signal/line.h"
#include "cpu/signal/simd.h"

namespace argand::cpu {

inline int64_t whole_vectors(int64_t count) { return detail::ceil_div(count, most_lanes) * most_lanes; }

template <class T>
void clear(Matrix<T> row, int64_t first, int64_t last) {
  for (T* const plane : {row.re, row.im}) {
    if (plane) std::fill(plane + first, plane + last, T{0});
  }
}

/// The samples of a filter: each row of x, after its history or else zeros, and before zeros.
struct Windows {
  int64_t rows() const {
    int64_t count = 1;
    for (int64_t dim = 0; dim + 1 < out.dim(); ++dim) count *= out.shape()[dim];
    return count;
  }
  Line line(const Tensor& tensor, int64_t row) const { return Line::of(tensor, out.shape(), row); }

  /// The `count` samples from position `first`, which may lie outside x on both sides.
  template <class T>
  void fill(Matrix<T> window, int64_t row, int64_t first, int64_t count) const {
    const int64_t before = std::clamp<int64_t>(-first, 0, count);
    const int64_t end = std::clamp(x.size(-1) - first, before, count);
    history ? line(*history, row).read(history->size(-1) + first, before, window) : clear(window, 0, before);
    line(x, row).read(first + before, end - before, window.shifted(before));
    clear(window, end, count);
  }

  /// Moves the history on by x, through working memory of that size.
  template <class T>
  void pass(int64_t bytes) const {
    const detail::Scratch scratch(bytes);
    T* memory = scratch.data<T>();
    const int64_t kept = history->size(-1);
    const Matrix<T> window = take_row(memory, kept, x.is_complex());
    for (int64_t row = 0; row < rows(); ++row) {
      fill(window, row, x.size(-1) - kept, kept);
      line(*history, row).write(0, kept, window);
    }
  }

  const Tensor& out;  ///< The other tensors broadcast to its rows.
  const Tensor& x;
  const Tensor* history;
};

}  // namespace argand::cpu
