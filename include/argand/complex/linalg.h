#pragma once

#include "argand/complex/rules.h"
#include "argand/decomp/linalg.h"

namespace argand::detail {

/// The real matrices [[X, -Y], [Y, X]] add and multiply as X + Y i does, so their exponential has that form too.
inline Tensor matrix_exp_rule(const ComplexTensor& a) {
  const int64_t n = factorised_square_size(a);
  const Tensor left = cat({a.re(), a.im()}, -2);
  const Tensor right = cat({-a.im(), a.re()}, -2);
  const Tensor parts = narrow(prims::matrix_exp(cat({left, right}, -1)), -1, 0, n);
  return complex(narrow(parts, -2, 0, n), narrow(parts, -2, n, n));
}

}  // namespace argand::detail
