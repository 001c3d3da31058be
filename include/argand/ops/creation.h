#pragma once

// Factories. The dtype is float32 unless it is given, or follows from a tensor or a number.

#include "argand/dispatch/op.h"
#include "argand/prims/options.h"

namespace argand {

namespace ARGAND_PER_MODULE op {
inline constinit Op empty{"aten::empty.memory_format(int[] size, *, ScalarType? dtype=None) -> Tensor",
                          "Uninitialised memory."};
inline constinit Op zeros{"aten::zeros(int[] size, *, ScalarType? dtype=None) -> Tensor", "All zeros."};
inline constinit Op ones{"aten::ones(int[] size, *, ScalarType? dtype=None) -> Tensor", "All ones."};
inline constinit Op full{"aten::full(int[] size, Scalar fill_value, *, ScalarType? dtype=None) -> Tensor",
                         "All fill_value."};
inline constinit Op empty_like{"aten::empty_like(Tensor self, *, ScalarType? dtype=None) -> Tensor",
                               "Uninitialised memory, laid out like self."};
inline constinit Op zeros_like{"aten::zeros_like(Tensor self, *, ScalarType? dtype=None) -> Tensor",
                               "Zeros, laid out like self."};
inline constinit Op ones_like{"aten::ones_like(Tensor self, *, ScalarType? dtype=None) -> Tensor",
                              "Ones, laid out like self."};
inline constinit Op full_like{"aten::full_like(Tensor self, Scalar fill_value, *, ScalarType? dtype=None) -> Tensor",
                              "fill_value, laid out like self."};
inline constinit Op new_zeros{"aten::new_zeros(Tensor self, int[] size, *, ScalarType? dtype=None) -> Tensor",
                              "Zeros in self's dtype."};
inline constinit Op new_ones{"aten::new_ones(Tensor self, int[] size, *, ScalarType? dtype=None) -> Tensor",
                             "Ones, by default of self's dtype."};
inline constinit Op new_full{
    "aten::new_full(Tensor self, int[] size, Scalar fill_value, *, ScalarType? dtype=None) -> Tensor",
    "fill_value everywhere, by default in self's dtype."};
inline constinit Op new_empty{"aten::new_empty(Tensor self, int[] size, *, ScalarType? dtype=None) -> Tensor",
                              "Uninitialised elements, by default of self's dtype."};
inline constinit Op scalar_tensor{"aten::scalar_tensor(Scalar s, *, ScalarType? dtype=None) -> Tensor",
                                  "A 0-d tensor of the number."};
inline constinit Op arange{"aten::arange(Scalar end, *, ScalarType? dtype=None) -> Tensor", "0, 1, ... below end."};
inline constinit Op arange_start{"aten::arange.start(Scalar start, Scalar end, *, ScalarType? dtype=None) -> Tensor",
                                 "start, start + 1, ... below end."};
inline constinit Op arange_step{
    "aten::arange.start_step(Scalar start, Scalar end, Scalar step=1, *, ScalarType? dtype=None) -> Tensor",
    "start, start + step, ... short of end."};
inline constinit Op eye{"aten::eye(int n, *, ScalarType? dtype=None) -> Tensor", "The identity matrix."};
inline constinit Op eye_m{"aten::eye.m(int n, int m, *, ScalarType? dtype=None) -> Tensor",
                          "An n by m matrix with ones on its diagonal."};
}  // namespace op

template <DTypeOrOptions O = DTypeOptions>
Tensor empty(const Dims& size, const O& dtype = {}) {
  return dispatch(op::empty, size, detail::dtype_in(dtype));
}
template <DTypeOrOptions O = DTypeOptions>
Tensor zeros(const Dims& size, const O& dtype = {}) {
  return dispatch(op::zeros, size, detail::dtype_in(dtype));
}
template <DTypeOrOptions O = DTypeOptions>
Tensor ones(const Dims& size, const O& dtype = {}) {
  return dispatch(op::ones, size, detail::dtype_in(dtype));
}
template <DTypeOrOptions O = DTypeOptions>
Tensor full(const Dims& size, const Scalar& fill_value, const O& dtype = {}) {
  return dispatch(op::full, size, fill_value, detail::dtype_in(dtype));
}
template <DTypeOrOptions O = DTypeOptions>
Tensor empty_like(const Tensor& self, const O& dtype = {}) {
  return dispatch(op::empty_like, self, detail::dtype_in(dtype));
}
template <DTypeOrOptions O = DTypeOptions>
Tensor zeros_like(const Tensor& self, const O& dtype = {}) {
  return dispatch(op::zeros_like, self, detail::dtype_in(dtype));
}
template <DTypeOrOptions O = DTypeOptions>
Tensor ones_like(const Tensor& self, const O& dtype = {}) {
  return dispatch(op::ones_like, self, detail::dtype_in(dtype));
}
template <DTypeOrOptions O = DTypeOptions>
Tensor full_like(const Tensor& self, const Scalar& fill_value, const O& dtype = {}) {
  return dispatch(op::full_like, self, fill_value, detail::dtype_in(dtype));
}
template <DTypeOrOptions O = DTypeOptions>
Tensor new_zeros(const Tensor& self, const Dims& size, const O& dtype = {}) {
  return dispatch(op::new_zeros, self, size, detail::dtype_in(dtype));
}
template <DTypeOrOptions O = DTypeOptions>
Tensor new_ones(const Tensor& self, const Dims& size, const O& dtype = {}) {
  return dispatch(op::new_ones, self, size, detail::dtype_in(dtype));
}
template <DTypeOrOptions O = DTypeOptions>
Tensor new_full(const Tensor& self, const Dims& size, const Scalar& fill_value, const O& dtype = {}) {
  return dispatch(op::new_full, self, size, fill_value, detail::dtype_in(dtype));
}
template <DTypeOrOptions O = DTypeOptions>
Tensor new_empty(const Tensor& self, const Dims& size, const O& dtype = {}) {
  return dispatch(op::new_empty, self, size, detail::dtype_in(dtype));
}
template <DTypeOrOptions O = DTypeOptions>
Tensor scalar_tensor(const Scalar& s, const O& dtype = {}) {
  return dispatch(op::scalar_tensor, s, detail::dtype_in(dtype));
}
template <DTypeOrOptions O = DTypeOptions>
Tensor arange(const Scalar& end, const O& dtype = {}) {
  return dispatch(op::arange, end, detail::dtype_in(dtype));
}
template <DTypeOrOptions O = DTypeOptions>
Tensor arange(const Scalar& start, const Scalar& end, const O& dtype = {}) {
  return dispatch(op::arange_start, start, end, detail::dtype_in(dtype));
}
template <DTypeOrOptions O = DTypeOptions>
Tensor arange(const Scalar& start, const Scalar& end, const Scalar& step, const O& dtype = {}) {
  return dispatch(op::arange_step, start, end, step, detail::dtype_in(dtype));
}
template <DTypeOrOptions O = DTypeOptions>
Tensor eye(int64_t n, const O& dtype = {}) {
  return dispatch(op::eye, n, detail::dtype_in(dtype));
}
template <DTypeOrOptions O = DTypeOptions>
Tensor eye(int64_t n, detail::StrictInteger m, const O& dtype = {}) {
  return dispatch(op::eye_m, n, m.value, detail::dtype_in(dtype));
}

}  // namespace argand
