#pragma once

// Householder reflections keep the small values of a graded matrix only if its large rows and columns come first.

#include <numeric>
#include <utility>

#include "cpu/linalg/elimination.h"

namespace argand::cpu::linalg {

/// The positions from 0 up to `count`, in ascending order of `key`.
template <class Key>
void sort_positions(int32_t* order, int64_t count, const Key& key) {
  std::iota(order, order + count, 0);
  std::sort(order, order + count, [&](int32_t i, int32_t j) { return std::pair(key(i), i) < std::pair(key(j), j); });
}

/// Whether all is zero below diagonal `lowest` and above diagonal `highest`. The main one is 0.
template <class T>
bool is_banded(Matrix<T> a, int64_t rows, int64_t columns, int64_t lowest, int64_t highest) {
  for (int64_t column = 0; column < columns; ++column) {
    for (int64_t row = 0; row < rows; ++row) {
      if ((column - row < lowest || column - row > highest) && get(a, row, column) != T{0}) return false;
    }
  }
  return true;
}

/// An order of the rows of a finite matrix: by descending size if they are graded, and otherwise as they are.
template <class T>
class RowOrder {
 public:
  RowOrder(Matrix<T> a, int64_t count, int64_t columns) : count_(count), order_(count) {
    const Buffer<T> sizes(count);
    T least = std::numeric_limits<T>::infinity();
    for (int64_t i = 0; i < count; ++i) {
      sizes[i] = largest_part(a.at(i, 0), 1, columns);
      is_graded_ |= sizes[i] > least * 256;
      if (sizes[i] > 0) least = std::min(least, sizes[i]);
    }
    if (is_graded_) sort_positions(order_.data(), count, [&](int32_t i) { return -sizes[i]; });
  }

  void apply(Matrix<T> a, int64_t columns) const { move(a, columns, false); }
  void undo(Matrix<T> a, int64_t columns) const { move(a, columns, true); }

 private:
  void move(Matrix<T> a, int64_t columns, bool back) const {
    if (!is_graded_) return;
    const Workspace<T> column(count_, 1, a.im);
    for (int64_t j = 0; j < columns; ++j) {
      copy<T>(a.at(0, j), column, count_, 1);
      for (int64_t i = 0; i < count_; ++i) set(a, back ? order_[i] : i, j, get<T>(column, back ? i : order_[i]));
    }
  }

  int64_t count_;
  Buffer<int32_t> order_;
  bool is_graded_ = false;
};

/// Cheap, and true of nearly every matrix in which a large row or column follows a small one.
template <class T>
bool has_graded_diagonal(Matrix<T> a, int64_t n) {
  T least = std::numeric_limits<T>::infinity();
  for (int64_t i = 0; i < n; ++i) {
    const T size = pivot_size(get(a, i, i));
    if (size == 0 || size > least * 256) return true;
    least = std::min(least, size);
  }
  return false;
}

}  // namespace argand::cpu::linalg
