#pragma once

// What `gemm` asks of an instruction set. Each kernel runs on one thread, and needs m, n and k of 1 or more.

#include "argand/core/system.h"
#include "cpu/product/gemm.h"

namespace argand::cpu {

/// The rows of C that the micro-kernel holds in registers.
inline constexpr int tile_rows = 6;
/// The same for `direct`.
inline constexpr int direct_rows = 4;
/// The most terms that are summed in registers before they are added to C.
template <class T>
inline constexpr int64_t depth_block = 1024 / sizeof(T);
/// The longest row that `combine_rows` takes, and `dots` unless the rows of both are arrays, and alike.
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
  /// The sums of a b, or of conj(a) b, for the first row of A and each of `rows` rows of B, both real or both complex.
  void (*dots)(const Matrix<const T>& a, const Matrix<const T>& b, int64_t rows, int64_t count, bool conjugate_a, T* re,
               T* im);
  /// C = A B, both real or both complex, where A's rows and B's columns are arrays, all planar or all interleaved.
  void (*dot_tiles)(const Product<T>& product);
  /// A product with m of 1, both real or both complex, where B's rows are arrays.
  void (*combine_rows)(const Product<T>& product);
  /// C = A B, both real or both complex. B and C have planar rows of 16 bytes or more, and C has `direct_rows` or more.
  void (*direct)(const Product<T>& product, const Batch& batch);
  /// Row-major C = A B for a matrix in each lane, both real or both complex. `work` has room for all three.
  void (*across_batch)(const Product<T>& product, const Batch& batch, T* work);
  /// Sets the first `rows` by `columns` of C to alpha `sums` + beta C. The rows of `sums` are planar arrays.
  void (*update)(Matrix<const T> sums, Matrix<T> c, int64_t rows, int64_t columns, Factor<T> alpha, Factor<T> beta);
};

ARGAND_PER_ISA(template <class T> ProductKernels<T> product_kernels());

/// Those of the instruction set in use.
template <class T>
const ProductKernels<T>& active_products() {
  return detail::made_once([] { return ARGAND_ACTIVE(product_kernels<T>)(); });
}

}  // namespace argand::cpu
