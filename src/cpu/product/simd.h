#pragma once

// What `gemm` asks of an instruction set. Each kernel runs on one thread, and needs m, n and k of 1 or more.

#include "cpu/product/gemm.h"

namespace argand::cpu {

/// The rows of C that the micro-kernel holds in registers.
inline constexpr int tile_rows = 6;
/// The most terms that are summed in registers before they are added to C.
template <class T>
inline constexpr int64_t depth_block = 1024 / sizeof(T);
/// The longest row that `dot` and `combine_rows` take.
template <class T>
inline constexpr int64_t row_block = 8192 / sizeof(T);

template <class T>
struct PackedKernel {
  int64_t tile_columns;
  int64_t block_columns;
  int64_t work_elements;
  /// Any product of at most `block_columns` columns.
  void (*run)(const Product<T>& product, T* work);
};

template <class T>
struct ProductKernels {
  int64_t lanes;
  PackedKernel<T> (*packed)(const Product<T>& product);
  /// The sum of a b, or of conj(a) b, over the first rows of two matrices, both real or both complex.
  Factor<T> (*dot)(Matrix<const T> a, Matrix<const T> b, int64_t count, bool conjugate_a);
  /// A product with m of 1, both real or both complex, where B's rows are arrays.
  void (*combine_rows)(const Product<T>& product);
  /// Row-major C = A B for a matrix in each lane, both real or both complex. `work` has room for all three.
  void (*across_batch)(const Product<T>& product, const Batch& batch, T* work);
  /// Sets the first `rows` by `columns` of C to alpha `sums` + beta C. The rows of `sums` are planar arrays.
  void (*update)(Matrix<const T> sums, Matrix<T> c, int64_t rows, int64_t columns, Factor<T> alpha, Factor<T> beta);
};

ARGAND_PER_ISA(template <class T> ProductKernels<T> product_kernels());

}  // namespace argand::cpu
