#pragma once

#include "argand/core/tensor.h"

namespace argand::detail {

/// `narrow` with no allocation and no checks, for a tensor that lives only as long as this.
class Narrowed {
 public:
  Narrowed(const Tensor& base, int64_t first, int64_t count, int64_t dim = -1);
  Narrowed(const Narrowed&) = delete;
  Narrowed& operator=(const Narrowed&) = delete;
  ~Narrowed() = default;

  const Tensor& operator*() const { return tensor_; }

 private:
  TensorImpl impl_;  // It keeps its first reference, so nothing frees it.
  Tensor tensor_;
};

}  // namespace argand::detail
