#pragma once

// The functions that are a few instructions with no rare path. `compile` writes these into its kernels.

#include "argand/complex/formulas/arithmetic.h"
#include "argand/prims/elementwise_table.h"

namespace argand::detail::formula {

// Selects, because the instructions differ between targets on NaN.
constexpr auto maximum = [](auto a, auto b) { return where((a > b) | (a != a), a, b); };
constexpr auto minimum = [](auto a, auto b) { return where((a < b) | (a != a), a, b); };

/// Calls `add(fn, body)` for each such primitive. They are not rules: a tensor's operators call them.
template <Real R, class Add>
void for_each_short_primitive(Add add) {
  add(Fn::add, [](R a, R b) { return a + b; });
  add(Fn::sub, [](R a, R b) { return a - b; });
  add(Fn::mul, [](R a, R b) { return a * b; });
  add(Fn::div, [](R a, R b) { return a / b; });
  add(Fn::fma, [](R a, R b, R c) { return fma(a, b, c); });
  add(Fn::neg, [](R x) { return -x; });
  add(Fn::abs, [](R x) { return abs(x); });
  add(Fn::sign, [](R x) { return sign(x); });
  add(Fn::copysign, [](R a, R b) { return copysign(a, b); });
  add(Fn::reciprocal, [](R x) { return 1 / x; });
  add(Fn::sqrt, [](R x) { return sqrt(x); });
  add(Fn::maximum, [](R a, R b) { return maximum(a, b); });
  add(Fn::minimum, [](R a, R b) { return minimum(a, b); });
  add(Fn::fmax, [](R a, R b) { return where((a > b) | (b != b), a, b); });
  add(Fn::fmin, [](R a, R b) { return where((a < b) | (b != b), a, b); });
  add(Fn::eq, [](R a, R b) { return a == b; });
  add(Fn::ne, [](R a, R b) { return a != b; });
  add(Fn::lt, [](R a, R b) { return a < b; });
  add(Fn::le, [](R a, R b) { return a <= b; });
  add(Fn::gt, [](R a, R b) { return a > b; });
  add(Fn::ge, [](R a, R b) { return a >= b; });
  add(Fn::isfinite, [](R x) { return isfinite(x); });
  add(Fn::signbit, [](R x) { return signbit(x); });
  add(Fn::where, [](Mask<R> mask, R a, R b) { return where(mask, a, b); });
}

/// Rows that read the same for real and complex numbers.
template <Real R, class N, class Add>
void for_each_shared_formula(Add add) {
  add(Fn::add_scaled, [](N a, N b, N alpha) { return a + b * alpha; });
  add(Fn::sub_scaled, [](N a, N b, N alpha) { return a - b * alpha; });
  add(Fn::isinf, [](N z) { return isinf(z); });
  add(Fn::isnan, [](N z) { return isnan(z); });
  add(Fn::logical_not, [](N z) { return !is_nonzero(z); });
  add(Fn::logical_and, [](N a, N b) { return is_nonzero(a) & is_nonzero(b); });
  add(Fn::logical_or, [](N a, N b) { return is_nonzero(a) | is_nonzero(b); });
  add(Fn::logical_xor, [](N a, N b) { return is_nonzero(a) ^ is_nonzero(b); });
}

/// The rows of table.h that are short.
template <Real R, class Add>
void for_each_short_formula(Add add) {
  using Z = Parts<R>;
  for_each_shared_formula<R, R>(add);
  for_each_shared_formula<R, Z>(add);
  add(Fn::abs2, [](R x) { return x * x; });
  add(Fn::square, [](R x) { return x * x; });
  add(Fn::conj, [](R x) { return x; });
  add(Fn::sgn, [](R x) { return sign(x); });
  add(Fn::angle, [](R x) { return where(x < 0, pi, where(isnan(x), x, 0)); });
  add(Fn::add, [](Z a, Z b) { return a + b; });
  add(Fn::sub, [](Z a, Z b) { return a - b; });
  add(Fn::add_scaled, [](Z a, Z b, R alpha) { return a + b * alpha; });
  add(Fn::sub_scaled, [](Z a, Z b, R alpha) { return a - b * alpha; });
  add(Fn::neg, [](Z z) { return -z; });
  add(Fn::conj, [](Z z) { return conj(z); });
  add(Fn::mul, [](Z a, Z b) { return a * b; });
  add(Fn::mul, [](Z z, R x) { return z * x; });
  add(Fn::mul, [](R x, Z z) { return z * x; });
  add(Fn::div, [](Z z, R x) { return z / x; });
  add(Fn::abs2, [](Z z) { return z.re * z.re + z.im * z.im; });
  add(Fn::square, [](Z z) { return square(z); });
  add(Fn::eq, [](Z a, Z b) { return (a.re == b.re) & (a.im == b.im); });
  add(Fn::ne, [](Z a, Z b) { return (a.re != b.re) | (a.im != b.im); });
  add(Fn::isfinite, [](Z z) { return isfinite(z); });
  add(Fn::where, [](Mask<R> mask, Z a, Z b) { return where(mask, a, b); });
}

}  // namespace argand::detail::formula
