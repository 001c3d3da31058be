#pragma once

// The primitives that make tensors and move elements. Every other copy and conversion comes down to these.

#include "argand/dispatch/op.h"
#include "argand/prims/options.h"

namespace argand::prims {

namespace ARGAND_PER_MODULE op {
inline constinit Op copy_to{"prims::copy_to(Tensor(a!) a, Tensor b) -> Tensor(a!)",
                            "Copies b, of the same shape and any dtype, into a, as if b were read first."};
inline constinit Op empty_strided{"prims::empty_strided(int[] shape, int[] strides, *, ScalarType dtype) -> Tensor",
                                  "Uninitialised memory with the given strides."};
inline constinit Op scalar_tensor{"prims::scalar_tensor(Scalar s, *, ScalarType? dtype=None) -> Tensor",
                                  "A 0-d tensor of the number."};
inline constinit Op iota{"prims::iota(int length, *, int start, int step, ScalarType dtype) -> Tensor",
                         "The integers start, start + step, and so on."};
}  // namespace op

struct IotaOptions {
  int64_t start = 0;
  int64_t step = 1;
  DType dtype = DType::int64;
};

inline Tensor copy_to(const Tensor& a, const Tensor& b) { return dispatch(op::copy_to, a, b); }
template <DTypeOrOptions O = DTypeOptions>
Tensor empty_strided(const Dims& shape, const Dims& strides, const O& dtype) {
  return dispatch(op::empty_strided, shape, strides, detail::dtype_in(dtype).value_or(DType::float32));
}
template <DTypeOrOptions O = DTypeOptions>
Tensor scalar_tensor(const Scalar& s, const O& dtype = {}) {
  return dispatch(op::scalar_tensor, s, detail::dtype_in(dtype));
}
inline Tensor iota(int64_t length, const IotaOptions& options = {}) {
  return dispatch(op::iota, length, options.start, options.step, options.dtype);
}

}  // namespace argand::prims
