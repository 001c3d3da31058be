#pragma once

// What linear algebra asks of an instruction set. Each kernel runs on one thread.

#include "cpu/product/gemm.h"

namespace argand::cpu::linalg {

using std::int32_t;

/// A planar array. `im` is null for a real one.
template <class T>
struct Column {
  T* re;
  T* im;
};

/// Columns x and y become c x + s y and c y - s x.
template <class T>
struct Rotation {
  int32_t x;
  int32_t y;
  T c;
  T s;
};

/// Column x and the next, y, become c x + s y and c y - conj(s) x.
template <class T>
struct Mixing {
  int64_t x;
  T c;
  Factor<T> s;
};

/// Which part of a matrix is read.
struct Triangle {
  bool upper = false;
  bool unit = false;  ///< The diagonal counts as ones.
};

/// Matrices that lie `step` elements apart.
template <class T>
struct Run {
  Matrix<T> first = {};
  int64_t step = 0;

  [[gnu::always_inline]] Matrix<T> operator[](int64_t index) const { return first.shifted(index * step); }
};

enum class Method { lu, solve, solve_triangular, cholesky };

/// `count` problems of one shape. `a` is `rows` by `columns`, and `b` is `rows` by `right_sides`.
template <class T>
struct Problems {
  Method method = Method::lu;
  Triangle triangle = {};
  int64_t count = 0;
  int64_t rows = 0;
  int64_t columns = 0;
  int64_t right_sides = 0;
  Run<T> a = {};
  Run<T> b = {};
  Run<T> result = {};        ///< The factors or the solution. That of a failed problem is NaN, unless the method is lu.
  Run<int32_t> pivots = {};  ///< For lu: a column of rows, counted from 1.
  Run<int32_t> info = {};    ///< 0, or the first unusable pivot, counted from 1.
};

template <class T>
struct Kernels {
  int64_t lanes;
  /// y -= factor x.
  void (*subtract_multiple)(Column<T> y, Column<T> x, int64_t count, Factor<T> factor);
  /// x /= divisor, which may be as small or large as `T` allows.
  void (*divide)(Column<T> x, int64_t count, Factor<T> divisor);
  /// Applies rotations, in order, to a real column-major matrix. `rows` is a multiple of the lanes.
  void (*rotate)(Matrix<T> matrix, int64_t rows, const Rotation<T>* rotations, int64_t count);
  /// The same for a real or complex matrix of any rows and steps. Each element gets the same bits wherever it lies.
  void (*mix_neighbours)(const Matrix<T>& matrix, int64_t rows, const Mixing<T>* mixings, int64_t count);
  /// Small square problems, one in each lane. `work` has room for `a` and `b` in every lane. Gives whether all succeed.
  bool (*across_batch)(const Problems<T>& problems, T* work);
};

}  // namespace argand::cpu::linalg

namespace argand::cpu {

ARGAND_PER_ISA(template <class T> linalg::Kernels<T> linalg_kernels());

}  // namespace argand::cpu
