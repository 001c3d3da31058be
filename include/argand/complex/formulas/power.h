#pragma once

#include "argand/complex/formulas/exponential.h"
#include "argand/complex/formulas/logarithm.h"
#include "argand/complex/formulas/quotient.h"
#include "argand/prims/elementwise_table.h"

namespace argand::detail::formula {

template <Real R>
Parts<R> fused_product(const Parts<R>& a, const Parts<R>& b) {
  return {fma(a.re, b.re, -(a.im * b.im)), fma(a.re, b.im, a.im * b.re)};
}

/// exp(w log z). Anything to the power 0 is 1, and 0 to a power with a positive real part is 0.
template <Real R>
Parts<R> pow(const Parts<R>& z, const Parts<R>& w) {
  const Parts<R> exponent = fused_product(w, log(z));
  const auto at_limits = [](const Parts<R>& base, const Parts<R>& power, const Parts<R>& computed) {
    return where(is_nonzero(power), where(is_nonzero(base) | !(power.re > 0), computed, Parts<R>{0, 0}),
                 Parts<R>{1, 0});
  };
  const Parts<R> result = exp(exponent);
  return unless_rare(isfinite(exponent.re), result, at_limits, z, w, result);
}

/// z^n for a whole n up to `max_whole_power` in magnitude, by repeated squaring of z brought near 1.
template <Real R>
Parts<R> whole_power(const Parts<R>& z, const R& n) {
  const R exponent = exponent_of(z);
  Parts<R> factor = ldexp(z, -exponent);
  Parts<R> product{1, 0};
  R bits = abs(n);
  for (int reach = 1; reach <= max_whole_power && !all_lanes(bits == 0); reach *= 2) {
    const R rest = floor(bits * 0.5);
    product = where(bits == 2 * rest, product, fused_product(product, factor));
    factor = square(factor);
    bits = rest;
  }
  product = unless_rare(
      n >= 0, product, [](const Parts<R>& w) { return reciprocal(w); }, product);
  return where(n == 1, z, ldexp(product, exponent * n));
}

}  // namespace argand::detail::formula
