#pragma once

// Tensors as batches of matrices.

#include "argand/backend/host.h"
#include "argand/core/check.h"
#include "argand/core/layout.h"
#include "cpu/engine/tuning.h"
#include "cpu/linalg/simd.h"
#include "cpu/threads/parallel.h"

namespace argand::cpu::linalg {

/// The matrices of a tensor, by their row-major position in the batch.
template <class T>
class Stack {
 public:
  /// An item has `item_rank` dimensions. A vector is one column, and a number is one element.
  explicit Stack(const Tensor& tensor, int item_rank = 2) : tensor_(tensor), batch_rank_(tensor.dim() - item_rank) {
    if (tensor.numel() == 0) return;
    first_ = {detail::plane_data<T>(tensor), tensor.is_complex() ? detail::plane_data<T>(tensor, 1) : nullptr,
              item_rank > 0 ? tensor.strides()[batch_rank_] : 0, item_rank > 1 ? tensor.strides().back() : 0};
  }

  Matrix<T> operator[](int64_t index) const {
    int64_t offset = 0;
    for (int64_t dim = batch_rank_ - 1; index > 0; index /= tensor_.shape()[dim--])
      offset += index % tensor_.shape()[dim] * stride(dim);
    return first_.shifted(offset);
  }
  int64_t stride(int64_t dim) const { return first_.re ? tensor_.strides()[dim] : 0; }

 private:
  const Tensor& tensor_;
  int64_t batch_rank_;
  Matrix<T> first_;
};

inline int64_t matrix_count(const Tensor& a) { return detail::checked_numel(a.shape().slice(0, a.dim() - 2)); }

/// Roughly the nanoseconds that a factorisation of one matrix of `a` takes, at `speed` operations in each.
inline int64_t cost_of(const Tensor& a, double speed) {
  const auto rows = static_cast<double>(a.size(-2) + 4);
  const auto columns = static_cast<double>(a.size(-1) + 4);
  return static_cast<int64_t>(std::min(rows * columns * std::min(rows, columns) / speed, double{tuning::thread_work}));
}

using backend::MatrixFault;
using backend::refuse_matrix;

}  // namespace argand::cpu::linalg
