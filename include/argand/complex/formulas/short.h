#pragma once

// The functions that are a few instructions with no rare path. `compile` writes these into its kernels.

#include "argand/complex/formulas/arithmetic.h"
#include "argand/prims/elementwise_table.h"

namespace argand::detail::formula {

// Selects, because the instructions differ between targets on NaN. A real type may overload them.
template <Real R>
R maximum(const R& a, const R& b) {
  return where((a > b) | (a != a), a, b);
}

template <Real R>
R minimum(const R& a, const R& b) {
  return where((a < b) | (a != a), a, b);
}

/// x^3, with the square's rounding error put back.
template <Real R>
R cube(const R& x) {
  const R xx = x * x;
  return where(isfinite(xx * x), fma(xx, x, fma(x, x, -xx) * x), xx * x);
}

/// x^-2. With r the rounded reciprocal, it is r^2 (1 + 2 (1 - x r)).
template <Real R>
R inverse_square(const R& x) {
  const R r = 1 / x;
  const R corrected = fma(r, r, fma(-x, r, 1) * 2 * r * r);
  return where(isfinite(corrected), corrected, r * r);
}

/// One Newton step on the exact residual brings two roundings within 1 ULP.
template <Real R>
R inverse_root(const R& x) {
  const R r = 1 / sqrt(x);
  const R root = x * r;
  // An fma in software splits its factors, and a host that flushes would lose the low half of a tiny x.
  const auto is_small = x < 1;
  const R error = fma(-where(is_small, x * 0x1p60, x), where(is_small, r * 0x1p-60, r), root);
  const R residual = fma(error, r, fma(-root, r, 1));
  return where(isfinite(residual), fma(r * 0.5, residual, r), r);
}

/// Goes from whichever end is nearer, so that both are exact. `back` is the weight less one.
template <class M, class N>
N interpolate(const M& is_near_start, const N& start, const N& end, const N& weight, const N& back) {
  return where(is_near_start, start, end) + where(is_near_start, weight, back) * (end - start);
}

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
  add(Fn::rsqrt, [](R x) { return inverse_root(x); });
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
  add(Fn::addcmul, [](N a, N b, N c) { return a + b * c; });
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
  add(Fn::zeroth_power, [](R x) { return where(isnan(x), 1, 1); });  // A result takes its shape from an operand.
  add(Fn::cube, [](R x) { return cube(x); });
  add(Fn::inverse_square, [](R x) { return inverse_square(x); });
  add(Fn::clamp, [](R x, R low, R high) { return minimum(maximum(x, low), high); });
  add(Fn::lerp, [](R a, R b, R t) { return interpolate(abs(t) < 0.5, a, b, t, t - 1); });
  add(Fn::lerp, [](Z a, Z b, Z t) {
    return interpolate(t.re * t.re + t.im * t.im < 0.25, a, b, t, Z{t.re - 1, t.im});
  });
  add(Fn::nan_to_num,
      [](R x, R nan, R high, R low) { return where(isfinite(x), x, where(x > 0, high, where(x < 0, low, nan))); });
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
