#pragma once

// The inverse circular and hyperbolic functions.

#include "argand/complex/formulas/logarithm.h"
#include "argand/complex/formulas/quotient.h"

namespace argand::detail::formula {

/// Hull, Fairgrieve and Tang's method, for x and y not negative. With a the mean distance of z from 1 and -1,
/// it gives re = sqrt(a^2 - x^2) and im = acosh(a), writing a - x and a - 1 as sums of positive terms.
template <Real R>
Parts<R> arcsine_kernel(const R& x, const R& y) {
  constexpr double limit = by_precision<R>(0x1p24, 0x1p100);
  const auto anywhere = [](const R& u, const R& v) {
    // Next to the real axis, a is the larger of 1 and x, and y stays outside the roots that its square would
    // underflow in. Only at x = 1 does it matter to first order.
    const R gap = abs(1 - u);
    const R right = sqrt(gap * (1 + u));
    const R inside = v / right;
    const R outside = log1p(gap + right);
    const Parts<R> flat = where(u == 1, Parts<R>{sqrt(v), sqrt(v)},
                                where(u < 1, Parts<R>{right, inside}, Parts<R>{v * (u / right), outside}));
    // Far out, acosh(a) is log(2 abs(z)).
    const Parts<R> far{where(u == 0, 1, v), log_modulus(Parts<R>{u, v}) + ln2};
    return where((u < limit) & (v < 1), flat, far);
  };
  const R gap = abs(x - 1);
  const R yy = y * y;
  const R to_left = sqrt(fma(x + 1, x + 1, yy));
  const R to_right = sqrt(fma(gap, gap, yy));
  const R a = 0.5 * (to_left + to_right);
  const R left_excess = yy / (to_left + (x + 1));
  const R right_sum = to_right + gap;
  const R smaller = 0.5 * (left_excess + yy / right_sum);
  const R larger = 0.5 * (left_excess + right_sum);
  const R a_less_1 = where(x < 1, smaller, larger);
  const Parts<R> usual{sqrt(where(x < 1, larger, smaller) * (a + x)), log1p(a_less_1 + sqrt(a_less_1 * (a + 1)))};
  return unless_rare((a < limit) & (y > by_precision<R>(0x1p-48, 0x1p-200)), usual, anywhere, x, y);
}

template <Real R>
Parts<R> asin(const Parts<R>& z) {
  const Parts<R> kernel = arcsine_kernel(abs(z.re), abs(z.im));
  return {atan2(z.re, kernel.re), copysign(kernel.im, z.im)};
}

template <Real R>
Parts<R> acos(const Parts<R>& z) {
  const Parts<R> kernel = arcsine_kernel(abs(z.re), abs(z.im));
  return {atan2(kernel.re, z.re), copysign(kernel.im, -z.im)};
}

template <Real R>
Parts<R> acosh(const Parts<R>& z) {
  const Parts<R> turned = acos(z);
  return {abs(turned.im), copysign(turned.re, z.im)};
}

/// (log1p(4x / ((1 - x)^2 + y^2)) / 4, atan2(2y, 1 - x^2 - y^2) / 2) for x not negative.
template <Real R>
Parts<R> atanh(const Parts<R>& z) {
  constexpr double limit = by_precision<R>(0x1p28, 0x1p60);
  const auto at_limits = [](const Parts<R>& w, const Parts<R>& computed) {
    const Parts<R> at_pole{copysign(0.5 * (ln2 - log(abs(w.im))), w.re), computed.im};
    const R re = where(isinf(w) | (w.re == 0), copysign(R(0), w.re), reciprocal(w).re);
    const Parts<R> far{
        re, where(isinf(w.im) | (isinf(w.re) & !isnan(w.im)) | !isnan(w), copysign(R(pi / 2), w.im), not_a_number)};
    return where(norm(w) < 2, at_pole, far);
  };
  const R x = abs(z.re);
  const R distance = norm(Parts<R>{1 - x, z.im});
  const Parts<R> usual{copysign(0.25 * log1p(4 * x / distance), z.re), 0.5 * atan2(2 * z.im, 0 - norm_plus(z, R(-1)))};
  return unless_rare((distance < limit * limit) & (distance > 1 / (limit * limit)), usual, at_limits, z, usual);
}

}  // namespace argand::detail::formula
