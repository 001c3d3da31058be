#pragma once

// Every elementwise formula. The complex rules and the CPU's kernels both come from this list.
// A call with real operands where no row has them takes the row that is complex there, with zeros for im.

#include <type_traits>

#include "argand/complex/formulas/hyperbolic.h"
#include "argand/complex/formulas/inverse.h"
#include "argand/complex/formulas/power.h"
#include "argand/prims/elementwise_table.h"

namespace argand::detail::formula {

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

/// Calls `add(fn, formula)` for each row.
template <Real R, class Add>
void for_each_formula(Add add) {
  using Z = Parts<R>;
  for_each_shared_formula<R, R>(add);
  for_each_shared_formula<R, Z>(add);

  // Real functions that are not primitives.
  add(Fn::abs2, [](R x) { return x * x; });
  add(Fn::square, [](R x) { return x * x; });
  add(Fn::conj, [](R x) { return x; });
  add(Fn::sgn, [](R x) { return sign(x); });
  add(Fn::angle, [](R x) { return where(x < 0, pi, where(isnan(x), x, 0)); });
  add(Fn::sigmoid, [](R x) {
    const R e = exp(-abs(x));
    return where(x < 0, e, 1) / (1 + e);
  });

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
  add(Fn::abs, [](Z z) { return abs(z); });
  add(Fn::abs2, [](Z z) { return z.re * z.re + z.im * z.im; });
  add(Fn::angle, [](Z z) { return atan2(z.im, z.re); });
  add(Fn::div, [](Z a, Z b) { return a / b; });
  add(Fn::reciprocal, [](Z z) { return reciprocal(z); });
  add(Fn::sgn, [](Z z) { return sgn(z); });
  add(Fn::square, [](Z z) { return square(z); });
  add(Fn::sqrt, [](Z z) { return sqrt(z); });
  add(Fn::rsqrt, [](Z z) { return rsqrt(z); });
  add(Fn::pow, [](Z z, Z w) { return pow(z, w); });
  add(Fn::whole_power, [](Z z, R n) { return whole_power(z, n); });
  add(Fn::exp, [](Z z) { return exp(z); });
  add(Fn::exp2, [](Z z) { return exp2(z); });
  add(Fn::expm1, [](Z z) { return expm1(z); });
  add(Fn::sigmoid, [](Z z) { return sigmoid(z); });
  add(Fn::log, [](Z z) { return log(z); });
  add(Fn::log2, [](Z z) { return log2(z); });
  add(Fn::log10, [](Z z) { return log10(z); });
  add(Fn::log1p, [](Z z) { return log1p(z); });
  add(Fn::sinh, [](Z z) { return sinh(z); });
  add(Fn::cosh, [](Z z) { return cosh(z); });
  add(Fn::tanh, [](Z z) { return tanh(z); });
  add(Fn::sin, [](Z z) { return over_i(sinh(times_i(z))); });
  add(Fn::cos, [](Z z) { return cosh(times_i(z)); });
  add(Fn::tan, [](Z z) { return over_i(tanh(times_i(z))); });
  add(Fn::asin, [](Z z) { return asin(z); });
  add(Fn::acos, [](Z z) { return acos(z); });
  add(Fn::atan, [](Z z) { return over_i(atanh(times_i(z))); });
  add(Fn::asinh, [](Z z) { return over_i(asin(times_i(z))); });
  add(Fn::acosh, [](Z z) { return acosh(z); });
  add(Fn::atanh, [](Z z) { return atanh(z); });
  add(Fn::eq, [](Z a, Z b) { return (a.re == b.re) & (a.im == b.im); });
  add(Fn::ne, [](Z a, Z b) { return (a.re != b.re) | (a.im != b.im); });
  add(Fn::isfinite, [](Z z) { return isfinite(z); });
  add(Fn::where, [](Mask<R> mask, Z a, Z b) { return where(mask, a, b); });
}

/// What a row takes and gives, from the signature of its lambda.
template <class F>
struct Signature : Signature<decltype(&F::operator())> {};

template <class F, class Out, class... Ins>
struct Signature<Out (F::*)(Ins...) const> {
  template <class T>
  static constexpr int planes = requires(T z) {
    z.im;
  }
  ? 2 : 1;

  /// Bit i is set if operand i is complex.
  static constexpr unsigned complex_operands = [] {
    unsigned bits = 0;
    unsigned bit = 0;
    ((bits |= (planes<Ins> - 1U) << bit++), ...);
    return bits;
  }();
  static constexpr int input_planes = (planes<Ins> + ...);

  /// Calls the formula on `read(std::type_identity<Operand>())` for each operand, in order.
  template <class Read>
  static Out call(Read read) {
    struct Caller {  // Braces fix the order of evaluation.
      explicit Caller(Ins... operands) : result(F()(operands...)) {}
      Out result;
    };
    return Caller{read(std::type_identity<Ins>())...}.result;
  }
};

}  // namespace argand::detail::formula
