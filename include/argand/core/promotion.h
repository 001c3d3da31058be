#pragma once

#include "argand/core/tensor.h"

namespace argand::detail {

/// PyTorch's promotion. Operands rank as tensors with dimensions, then 0-d tensors, then scalars; one of a
/// lower rank counts only if its kind is higher.
class Promotion {
 public:
  Promotion& add(const Tensor& tensor) { return add(tensor.dim() > 0 ? 0 : 1, tensor.dtype()); }
  Promotion& add(const Scalar& scalar) {
    const DType dtype = scalar.dtype();
    return add(2, is_complex(dtype) ? DType::complex64 : is_floating_point(dtype) ? DType::float32 : dtype);
  }

  DType result() const { return combine(ranks_[0], combine(ranks_[1], ranks_[2])); }

 private:
  Promotion& add(int rank, DType dtype) {
    ranks_[rank] = promote_types(ranks_[rank], dtype);
    return *this;
  }

  static DType combine(DType higher, DType lower) {
    if (kind_of(higher) >= kind_of(lower)) return higher;
    return is_floating_point(higher) ? complex_dtype(higher) : lower;
  }

  DType ranks_[3] = {};  // bool is the identity of promotion.
};

}  // namespace argand::detail

namespace argand {

/// The dtype that an op on these tensors and scalars promotes to.
template <class... Operands>
DType result_type(const Operands&... operands) {
  detail::Promotion promotion;
  (promotion.add(operands), ...);
  return promotion.result();
}

}  // namespace argand
