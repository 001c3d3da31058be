#pragma once

// The matrix product by raw pointer, for kernels.

#include "../engine/matrix.h"  // Relative, so that tests can include this file.

namespace argand::cpu {

template <class T>
struct Factor {
  T re = 0;
  T im = 0;
};

/// C = alpha A B + beta C, where A is m by k and B is k by n. C is complex exactly if A or B is, and shares no
/// element with them. A beta of 0 does not read C.
template <class T>
struct Product {
  int64_t m = 0;
  int64_t n = 0;
  int64_t k = 0;
  Matrix<const T> a = {};
  Matrix<const T> b = {};
  Matrix<T> c = {};
  Factor<T> alpha = {1, 0};
  Factor<T> beta = {0, 0};
  bool conjugate_a = false;
  bool conjugate_b = false;
  bool three_multiplications = false;  ///< Allows the method of `matmul_3m`.
};

/// Products of one shape, whose matrices lie the given numbers of real elements apart.
struct Batch {
  int64_t count = 1;
  int64_t a_step = 0;
  int64_t b_step = 0;
  int64_t c_step = 0;
};

/// For float and double. It picks the kernel that suits the shape, and uses threads where they pay; their number
/// changes no bit.
template <class T>
void gemm(Product<T> product, Batch batch = {});

/// Equal for two products that round alike, such as a whole and a part of its rows or its batch. A and B must start at
/// different addresses, but no element is touched.
template <class T>
int64_t gemm_method(Product<T> product, Batch batch);

/// The most `Scratch` that `gemm` takes for a single product by four multiplications.
template <class T>
int64_t packed_work_bytes();

}  // namespace argand::cpu
