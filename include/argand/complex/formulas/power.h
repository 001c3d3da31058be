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

/// z^|n| by repeated squaring.
template <Real R>
Parts<R> repeated_product(Parts<R> factor, const R& n) {
  R rest = floor(abs(n) * 0.5);
  Parts<R> product = where(abs(n) == 2 * rest, Parts<R>{1, 0}, factor);
  for (int reach = 2; reach <= max_whole_power && !all_lanes(rest == 0); reach *= 2) {
    const R bits = rest;
    rest = floor(bits * 0.5);
    factor = {(factor.re - factor.im) * (factor.re + factor.im), factor.re * factor.im * 2};
    product = where(bits == 2 * rest, product, fused_product(product, factor));
  }
  return product;
}

/// z^n for a whole n up to `max_whole_power` in magnitude. Near the ends of the range, z is first brought near 1.
template <Real R>
Parts<R> whole_power(const Parts<R>& z, const R& n) {
  const auto inverted_if_negative = [](const Parts<R>& product, const R& power) {
    return unless_rare(
        power >= 0, product, [](const Parts<R>& w) { return reciprocal(w); }, product);
  };
  const auto by_scaling = [=](const Parts<R>& base, const R& power) {
    const R exponent = exponent_of(base);
    const Parts<R> product = inverted_if_negative(repeated_product(ldexp(base, -exponent), power), power);
    return where(power == 1, base, ldexp(product, exponent * power));
  };
  const Parts<R> plain = repeated_product(z, n);
  return unless_rare(is_moderate(abs(plain.re) + abs(plain.im)), inverted_if_negative(plain, n), by_scaling, z, n);
}

}  // namespace argand::detail::formula
