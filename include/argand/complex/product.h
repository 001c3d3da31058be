#pragma once

#include "argand/complex/rules.h"
#include "argand/decomp/product.h"

namespace argand::detail {

/// (a + bi)(c + di) = (ac - bd) + ((a + b)(c + d) - ac - bd) i.
inline Tensor matmul_3m_rule(const Tensor& self, const Tensor& other) {
  if (!self.is_complex() || !other.is_complex()) return matmul(self, other);
  const DType dtype = promote_types(self.dtype(), other.dtype());
  const ComplexTensor x = self.to(compute_dtype(dtype));
  const ComplexTensor y = other.to(compute_dtype(dtype));
  const Tensor ac = matmul(x.re(), y.re());
  const Tensor bd = matmul(x.im(), y.im());
  return ComplexTensor(ac - bd, matmul(x.re() + x.im(), y.re() + y.im()) - ac - bd).to(dtype);
}

}  // namespace argand::detail
