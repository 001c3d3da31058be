#pragma once

#include "argand/complex/formulas/scaling.h"

namespace argand::detail::formula {

/// 2^shift e^x (cos y, sin y) for x at or past `exp_limit`. e^x alone would overflow where a part need not,
/// so x gives up a number that is within half an ULP of k ln 2, and k joins the exponent last.
template <Real R>
Parts<R> huge_exp(const R& x, const Turn<R>& turn, double shift) {
  constexpr double k = by_precision<R>(235, 1799);
  constexpr double k_ln2 = by_precision<R>(0x1.45c778p+7, 0x1.37be319ba0da4p+10);
  constexpr double surely_infinite = by_precision<R>(240, 1900);
  const R rest = exp(where(x > surely_infinite, surely_infinite, x) - k_ln2);
  const Parts<R> result{scaled_product(turn.cos, rest, R(k + shift)), scaled_product(turn.sin, rest, R(k + shift))};
  return {where(isinf(x) & isnan(turn.cos), x, result.re), result.im};
}

template <Real R>
Parts<R> exp(const Parts<R>& z) {
  const auto anywhere = [](const R& x, const R& y) {
    const Turn<R> turn = sincos(where((x == -infinity) & !isfinite(y), 0, y));
    const Parts<R> result = where(x >= exp_limit<R>, huge_exp(x, turn, 0), Parts<R>{turn.cos, turn.sin} * exp(x));
    return Parts<R>{result.re, where(y == 0, y, result.im)};  // Real input stays real, even if it is NaN.
  };
  const Turn<R> turn = sincos(z.im);
  return unless_rare(abs(z.re) < exp_limit<R>, Parts<R>{turn.cos, turn.sin} * exp(z.re), anywhere, z.re, z.im);
}

template <Real R>
Parts<R> exp2(const Parts<R>& z) {
  // The angle y ln 2 is carried as two numbers.
  const R angle = z.im * ln2;
  const R low = fma(z.im, by_precision<R>(-0x1.05c61p-29, 0x1.abc9e3b39803fp-56), fma(z.im, ln2, -angle));
  const Turn<R> turn = sincos(angle);
  const auto small = abs(low) < by_precision<R>(0x1p-13, 0x1p-27);
  const Turn<R> nudge = unless_rare(
      small, Turn<R>{low, 1}, [](const R& by) { return sincos(by); }, low);
  const Parts<R> unit{fma(-turn.sin, nudge.sin, turn.cos * nudge.cos),
                      where(z.im == 0, z.im, fma(turn.cos, nudge.sin, turn.sin * nudge.cos))};
  const auto anywhere = [](const R& x, const Parts<R>& direction) {
    const R whole = floor(x);
    return ldexp(direction * exp2(where(isinf(x), 0, x - whole)), whole);
  };
  return unless_rare(abs(z.re) < by_precision<R>(126, 1022), unit * exp2(z.re), anywhere, z.re, unit);
}

/// Near the zeros of the function, e^x cos y - 1 is expm1(x) cos y - sin^2 y / (1 + cos y).
template <Real R>
Parts<R> expm1(const Parts<R>& z) {
  const auto anywhere = [](const Parts<R>& w) {
    const Parts<R> whole = exp(w);
    return Parts<R>{whole.re - 1, whole.im};
  };
  const Turn<R> turn = sincos(z.im);
  const R e = exp(z.re);
  const R near = fma(expm1(z.re), turn.cos, -(turn.sin * turn.sin) / (1 + turn.cos));
  const R re = where((turn.cos > 0.5) & (abs(z.re) < 1), near, fma(e, turn.cos, -1));
  return unless_rare(abs(z.re) < exp_limit<R>, Parts<R>{re, e * turn.sin}, anywhere, z);
}

/// With e = exp(-abs(x)), it is (1 + e cos y, e sin y) / d for x >= 0 and (e (e + cos y), e sin y) / d otherwise,
/// where d is the first pair's norm. Near a pole the sums go through expm1 and 1 + cos y = sin^2 y / (1 - cos y).
template <Real R>
Parts<R> sigmoid(const Parts<R>& z) {
  const Turn<R> turn = sincos(z.im);
  const R e = exp(-abs(z.re));
  const R e_less_1 = expm1(-abs(z.re));
  const R cos_plus_1 = turn.sin * turn.sin / (1 - turn.cos);
  const auto near_pole = (turn.cos < -0.5) & (e > 0.5);
  const Parts<R> divisor{where(near_pole, fma(e_less_1, turn.cos, cos_plus_1), fma(e, turn.cos, 1)), e * turn.sin};
  const R left = e * where(near_pole, e_less_1 + cos_plus_1, e + turn.cos);
  return Parts<R>{where(z.re < 0, left, divisor.re), divisor.im} / norm(divisor);
}

}  // namespace argand::detail::formula
