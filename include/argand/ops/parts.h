#pragma once

// Between complex tensors, their planes, and interleaved memory.

#include "argand/core/complex_tensor.h"
#include "argand/dispatch/op.h"

namespace argand {

namespace ARGAND_PER_MODULE op {
inline constinit Op real{"aten::real(Tensor(a) self) -> Tensor(a)", "A view of the real parts."};
inline constinit Op imag{"aten::imag(Tensor(a) self) -> Tensor(a)", "A view of a complex tensor's imaginary parts."};
inline constinit Op complex{"aten::complex(Tensor real, Tensor imag) -> Tensor",
                            "A new complex tensor from its parts, broadcast."};
inline constinit Op polar{"aten::polar(Tensor abs, Tensor angle) -> Tensor",
                          "A new complex tensor from magnitudes and phases."};
inline constinit Op view_as_real{
    "aten::view_as_real(Tensor(a) self) -> Tensor(a)",
    "re and im as a last dimension of 2: a view of interleaved input, a copy of planar input."};
inline constinit Op view_as_complex{"aten::view_as_complex(Tensor(a) self) -> Tensor(a)",
                                    "A view of a last dimension of 2 as re and im."};
inline constinit Op as_interleaved{
    "aten::as_interleaved(Tensor(a) self) -> Tensor(a)",
    "self if it lies in memory as a row-major array of std::complex, or else such a copy."};
}  // namespace op

inline Tensor real(const Tensor& self) { return dispatch(op::real, self); }
inline Tensor imag(const Tensor& self) { return dispatch(op::imag, self); }
inline ComplexTensor complex(const Tensor& real, const Tensor& imag) { return dispatch(op::complex, real, imag); }
inline ComplexTensor polar(const Tensor& abs, const Tensor& angle) { return dispatch(op::polar, abs, angle); }
inline Tensor view_as_real(const Tensor& self) { return dispatch(op::view_as_real, self); }
inline ComplexTensor view_as_complex(const Tensor& self) { return dispatch(op::view_as_complex, self); }
inline ComplexTensor as_interleaved(const Tensor& self) { return dispatch(op::as_interleaved, self); }
/// The split form of interleaved data, with no copy: a complex tensor as it is, or a real one whose last dimension
/// holds (re, im).
inline ComplexTensor from_interleaved(const Tensor& self) {
  return self.is_complex() ? ComplexTensor(self) : view_as_complex(self);
}

}  // namespace argand
