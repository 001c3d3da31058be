#pragma once

#include <span>

#include "argand/core/tensor.h"

namespace argand::detail {

/// A parameter that takes a tensor, or a span as a 1-d one. It allocates nothing, so that tensor lives only as long as
/// it.
class TensorOrSpan {
 public:
  TensorOrSpan(Tensor given) : tensor_(std::move(given)) {}
  template <class T, std::size_t Extent>
  requires Element<std::remove_const_t<T>> TensorOrSpan(std::span<T, Extent> values) {
    point_at(values.data(), static_cast<int64_t>(values.size()), dtype_of<std::remove_const_t<T>>, std::is_const_v<T>);
  }
  TensorOrSpan(const TensorOrSpan&) = delete;
  TensorOrSpan& operator=(const TensorOrSpan&) = delete;
  ~TensorOrSpan() = default;

  const Tensor& tensor() const { return tensor_; }

 private:
  void point_at(const void* data, int64_t count, DType dtype, bool read_only);

  // Each keeps its first reference, so nothing frees it.
  Storage storage_;
  TensorImpl impl_;
  Tensor tensor_;
};

/// `tensor`, in a form that may outlive a `TensorOrSpan`.
Tensor lasting(const Tensor& tensor);

}  // namespace argand::detail
