#pragma once

#include "argand/decomp/helpers.h"

namespace argand::detail {

/// Checks the operands of `complex` and `polar`, and gives the dtype of their result.
inline DType dtype_from_parts(const Tensor& a, const Tensor& b) {
  const DType dtype = complex_dtype(a.dtype());
  ARGAND_CHECK(a.dtype() == b.dtype() && real_dtype(dtype) == a.dtype(), TypeError,
               "got {} and {}, but both must be float16, both float32 or both float64", a.dtype(), b.dtype());
  return dtype;
}

inline void check_complex(const Tensor& self) {
  ARGAND_CHECK(self.is_complex(), TypeError, "got {}, but needs a complex tensor; convert it with to(DType::{})",
               describe(self), complex_dtype(self.dtype()));
}

inline void add_parts_decompositions(const Decomposer& decompose) {
  decompose(op::real, [](const Tensor& self) { return plane_of(self, 0); });
  decompose(op::imag, [](const Tensor& self) {
    check_complex(self);
    return plane_of(self, 1);
  });
  decompose(op::complex, [](const Tensor& re, const Tensor& im) {
    const ComplexTensor result = empty(broadcast_shapes(re.shape(), im.shape()), dtype_from_parts(re, im));
    result.re() = re;
    result.im() = im;
    return Tensor(result);
  });
  decompose(op::polar, [](const Tensor& magnitude, const Tensor& phase) {
    const DType dtype = dtype_from_parts(magnitude, phase);
    const DType wide = compute_dtype(phase.dtype());
    const SinCos turn = sincos(phase.to(wide));
    return ComplexTensor(magnitude.to(wide) * turn.cos, magnitude.to(wide) * turn.sin).to(dtype);
  });
  decompose(op::view_as_real, [](const Tensor& self) {
    check_complex(self);
    const Tensor paired = has_paired_planes(self) ? self : as_interleaved(self);
    return make_view(plane_of(paired, 0), concat(paired.shape(), 2), concat(paired.strides(), 1));
  });
  decompose(op::view_as_complex, [](const Tensor& self) {
    dtype_from_parts(self, self);
    ARGAND_CHECK(self.dim() > 0 && self.shape().back() == 2, ShapeError,
                 "got shape {}, but the last dimension must be 2, for re and im", self.shape());
    return Tensor(ComplexTensor(select(self, -1, 0), select(self, -1, 1)));
  });
  decompose(op::as_interleaved, [](const Tensor& self) {
    check_complex(self);
    return self.is_interleaved()
               ? self
               : copy_(view_as_complex(empty(concat(self.shape(), 2), real_dtype(self.dtype()))), self);
  });
}

}  // namespace argand::detail
