#pragma once

#include "argand/complex/formulas/scaling.h"

namespace argand::detail::formula {

/// log(abs(z)), accurate next to the unit circle too.
template <Real R>
R log_modulus(const Parts<R>& z) {
  const auto anywhere = [](const Parts<R>& w) {
    const R exponent = exponent_of(w);
    const R far = fma(exponent, ln2, 0.5 * log(norm(ldexp(w, -exponent))));
    return where(isinf(w), infinity, where(abs(norm(w) - 1) < 0.5, 0.5 * log1p(norm_plus(w, R(-1))), far));
  };
  // The norm as a sum of two numbers: log(head + tail) is log(head) + tail / head.
  const auto re_leads = abs(z.re) > abs(z.im);
  const R large = where(re_leads, z.re, z.im);
  const R small = where(re_leads, z.im, z.re);
  const R lead = large * large;
  const R head = fma(small, small, lead);
  const R tail = fma(small, small, lead - head) + fma(large, large, -lead);
  return unless_rare(is_moderate(head) & (abs(head - 1) > 32 * epsilon<R>), 0.5 * (log(head) + tail / head), anywhere,
                     z);
}

template <Real R>
Parts<R> log(const Parts<R>& z) {
  return {log_modulus(z), atan2(z.im, z.re)};
}

/// z times a constant that is given as a sum of two numbers.
template <Real R>
Parts<R> times_constant(const Parts<R>& z, double head, double tail) {
  const auto part = [&](const R& x) { return where(isinf(x) | (x == 0), x, fma(x, head, x * tail)); };
  return {part(z.re), part(z.im)};
}

template <Real R>
Parts<R> log2(const Parts<R>& z) {
  return times_constant(log(z), 0x1.71547652b82fep+0, by_precision<R>(0x1.4ae0cp-26, 0x1.777d0ffda0d24p-56));
}

template <Real R>
Parts<R> log10(const Parts<R>& z) {
  return times_constant(log(z), 0x1.bcb7b1526e50ep-2, by_precision<R>(-0x1.5b235ep-27, 0x1.95355baaafad3p-57));
}

/// 1 + x is exact or harmless outside the disc where abs(1 + z)^2 - 1 = 2x + x^2 + y^2 is summed instead.
template <Real R>
Parts<R> log1p(const Parts<R>& z) {
  const Parts<R> shifted{1 + z.re, z.im};
  const auto near = (z.re > -0.5) & (norm(z) < 0x1p40);
  const auto elsewhere = [](const Parts<R>& w) { return log_modulus(w); };
  return {unless_rare(near, 0.5 * log1p(norm_plus(z, 2 * z.re)), elsewhere, shifted), atan2(shifted.im, shifted.re)};
}

}  // namespace argand::detail::formula
