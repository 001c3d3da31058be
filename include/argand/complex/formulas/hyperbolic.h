#pragma once

// The circular functions are these, turned by i.

#include "argand/complex/formulas/exponential.h"

namespace argand::detail::formula {

/// Real sinh and cosh from one m = expm1(abs(x)): (m + m / (m + 1)) / 2 and 1 + m^2 / (2 (m + 1)).
template <Real R>
Turn<R> sinh_and_cosh(const R& x) {
  const R m = expm1(abs(x));
  const R ratio = m / (m + 1);
  return {copysign(0.5 * (m + ratio), x), fma(0.5 * m, ratio, 1)};
}

/// (sinh x cos y, cosh x sin y) if `Odd`, and otherwise (cosh x cos y, sinh x sin y).
template <bool Odd, Real R>
Parts<R> hyperbolic(const Parts<R>& z) {
  const auto anywhere = [](const Parts<R>& w, const Parts<R>& computed) {
    const Parts<R> half_exp = huge_exp(abs(w.re), sincos(w.im), -1);
    const R sign = copysign(R(1), w.re);
    const Parts<R> huge = Odd ? Parts<R>{half_exp.re * sign, half_exp.im} : Parts<R>{half_exp.re, half_exp.im * sign};
    const Parts<R> result = where(abs(w.re) >= exp_limit<R>, huge, computed);
    // A zero factor keeps its product zero, whatever the other is.
    const R im = where(w.im == 0, Odd ? w.im : w.im * sign, result.im);
    return Odd ? Parts<R>{where(w.re == 0, w.re, result.re), im} : Parts<R>{result.re, where(w.re == 0, w.re, im)};
  };
  const Turn<R> real = sinh_and_cosh(z.re);
  const Turn<R> turn = sincos(z.im);
  const Parts<R> usual{(Odd ? real.sin : real.cos) * turn.cos, (Odd ? real.cos : real.sin) * turn.sin};
  return unless_rare((abs(z.re) < exp_limit<R>)&isfinite(z.im), usual, anywhere, z, usual);
}

template <Real R>
Parts<R> sinh(const Parts<R>& z) {
  return hyperbolic<true>(z);
}

template <Real R>
Parts<R> cosh(const Parts<R>& z) {
  return hyperbolic<false>(z);
}

/// With m = expm1(2 abs(x)) and e = m + 1, it is (m (m + 2), 4e sin y cos y) / (m^2 + 4e cos^2 y): nothing cancels.
template <Real R>
Parts<R> tanh(const Parts<R>& z) {
  const auto far_out = [](const Parts<R>& w) {
    const Turn<R> turn = sincos(where(isinf(w.re) & !isfinite(w.im), 0, w.im));
    const R im = 4 * turn.sin * turn.cos * exp(-2 * abs(w.re));
    return Parts<R>{where(isnan(im), im, copysign(R(1), w.re)), where(w.im == 0, w.im, im)};
  };
  const R m = expm1(2 * abs(z.re));
  const Turn<R> turn = sincos(z.im);
  const R scaled_cos = fma(m, 4, 4) * turn.cos;
  const Parts<R> numerator{copysign(fma(m, m, m + m), z.re), scaled_cos * turn.sin};
  const Parts<R> usual = numerator / fma(m, m, scaled_cos * turn.cos);
  return unless_rare(abs(z.re) < by_precision<R>(20, 170), Parts<R>{where(z.re == 0, z.re, usual.re), usual.im},
                     far_out, z);
}

}  // namespace argand::detail::formula
