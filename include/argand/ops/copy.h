#pragma once

// Copies and conversions. Converting complex to real keeps the real part.

#include "argand/dispatch/op.h"

namespace argand {

namespace ARGAND_PER_MODULE op {
inline constinit Op clone{"aten::clone(Tensor self) -> Tensor",
                          "A dense planar copy, with its dimensions in self's memory order."};
inline constinit Op contiguous{"aten::contiguous(Tensor(a) self) -> Tensor(a)",
                               "self if it is row-major and planar, or else such a copy."};
inline constinit Op to_dtype{
    "aten::to.dtype(Tensor(a) self, ScalarType dtype, bool non_blocking=False, bool copy=False) -> Tensor(a)",
    "self if it has the dtype and copy is false, or else a converted copy."};
inline constinit Op to_other{
    "aten::to.other(Tensor(a) self, Tensor other, bool non_blocking=False, bool copy=False) -> Tensor(a)",
    "self in the dtype of other."};
inline constinit Op copy{"aten::copy(Tensor self, Tensor src, bool non_blocking=False) -> Tensor",
                         "A copy of src in self's shape and dtype."};
inline constinit Op copy_{"aten::copy_(Tensor self, Tensor src, bool non_blocking=False) -> Tensor",
                          "Overwrites self with src, broadcast and converted."};
inline constinit Op fill_scalar{"aten::fill.Scalar(Tensor self, Scalar value) -> Tensor",
                                "A tensor like self, full of value."};
inline constinit Op fill_tensor{"aten::fill.Tensor(Tensor self, Tensor value) -> Tensor",
                                "A tensor like self, full of the 0-d value."};
inline constinit Op fill_scalar_{"aten::fill_.Scalar(Tensor self, Scalar value) -> Tensor",
                                 "Sets every element to value."};
inline constinit Op fill_tensor_{"aten::fill_.Tensor(Tensor self, Tensor value) -> Tensor",
                                 "Sets every element to the 0-d value."};
inline constinit Op zero_{"aten::zero_(Tensor self) -> Tensor", "Sets every element to zero."};
inline constinit Op item{"aten::item(Tensor self) -> Scalar", "The only element."};
}  // namespace op

inline Tensor clone(const Tensor& self) { return dispatch(op::clone, self); }
inline Tensor contiguous(const Tensor& self) { return dispatch(op::contiguous, self); }
inline Tensor to(const Tensor& self, DType dtype, bool non_blocking = false, bool copy = false) {
  return dispatch(op::to_dtype, self, dtype, non_blocking, copy);
}
inline Tensor to(const Tensor& self, const Tensor& other, bool non_blocking = false, bool copy = false) {
  return dispatch(op::to_other, self, other, non_blocking, copy);
}
inline Tensor copy(const Tensor& self, const Tensor& src, bool non_blocking = false) {
  return dispatch(op::copy, self, src, non_blocking);
}
inline Tensor copy_(const Tensor& self, const Tensor& src, bool non_blocking = false) {
  return dispatch(op::copy_, self, src, non_blocking);
}
inline Tensor fill(const Tensor& self, const Scalar& value) { return dispatch(op::fill_scalar, self, value); }
inline Tensor fill(const Tensor& self, const Tensor& value) { return dispatch(op::fill_tensor, self, value); }
inline Tensor fill_(const Tensor& self, const Scalar& value) { return dispatch(op::fill_scalar_, self, value); }
inline Tensor fill_(const Tensor& self, const Tensor& value) { return dispatch(op::fill_tensor_, self, value); }
inline Tensor zero_(const Tensor& self) { return dispatch(op::zero_, self); }
inline Scalar item(const Tensor& self) { return dispatch<Scalar>(op::item, self); }

}  // namespace argand
