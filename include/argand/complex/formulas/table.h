#pragma once

// Every elementwise formula. The complex rules and the CPU's kernels both come from this list.
// A call with real operands where no row has them takes the row that is complex there, with zeros for im.

#include "argand/complex/formulas/hyperbolic.h"
#include "argand/complex/formulas/inverse.h"
#include "argand/complex/formulas/power.h"
#include "argand/complex/formulas/short.h"
#include "argand/complex/formulas/signature.h"

namespace argand::detail::formula {

/// Calls `add(fn, formula)` for each row.
template <Real R, class Add>
void for_each_long_formula(Add add) {
  using Z = Parts<R>;
  add(Fn::sigmoid, [](R x) {
    const R e = exp(-abs(x));
    return where(x < 0, e, 1) / (1 + e);
  });
  add(Fn::abs, [](Z z) { return abs(z); });
  add(Fn::angle, [](Z z) { return atan2(z.im, z.re); });
  add(Fn::div, [](Z a, Z b) { return a / b; });
  add(Fn::reciprocal, [](Z z) { return reciprocal(z); });
  add(Fn::sgn, [](Z z) { return sgn(z); });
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
}

template <Real R, class Add>
void for_each_formula(Add add) {
  for_each_short_formula<R>(add);
  for_each_long_formula<R>(add);
}

}  // namespace argand::detail::formula
