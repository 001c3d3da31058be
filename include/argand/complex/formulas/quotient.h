#pragma once

// Moduli, quotients and roots. Far from 1, operands are scaled by a power of two first (Priest's method).

#include "argand/complex/formulas/scaling.h"

namespace argand::detail::formula {

template <Real R>
R abs(const Parts<R>& z) {
  const R squared = norm(z);
  const auto anywhere = [](const Parts<R>& w) { return hypot(w.re, w.im); };
  const auto ordinary = is_moderate(squared);
  if (all_lanes(ordinary)) return sqrt(squared);
  return unless_rare(ordinary | !is_nonzero(z), sqrt(squared), anywhere, z);
}

template <Real R>
Parts<R> textbook_quotient(const Parts<R>& a, const Parts<R>& b) {
  return Parts<R>{sum_of_products(a.re, b.re, a.im, b.im), sum_of_products(a.im, b.re, -a.re, b.im)} / norm(b);
}

/// C's Annex G: what a / b is where the formula gives NaN for a zero or an infinite operand.
template <Real R>
Parts<R> limit_of_quotient(const Parts<R>& a, const Parts<R>& b, const Parts<R>& computed) {
  const auto direction = [](const Parts<R>& z) {
    const auto unit = [&](const R& part) { return where(isinf(z), copysign(where(isinf(part), 1, 0), part), part); };
    return Parts<R>{unit(z.re), unit(z.im)};
  };
  const Parts<R> toward = direction(a) * conj(direction(b));
  const Parts<R> vanishing{copysign(R(0), toward.re), copysign(R(0), toward.im)};
  const Parts<R> finite =
      where(isinf(a) & isfinite(b), toward * R(infinity), where(isinf(b) & isfinite(a), vanishing, computed));
  return where(is_nonzero(b), finite, a * copysign(R(infinity), b.re));
}

template <Real R>
Parts<R> operator/(const Parts<R>& a, const Parts<R>& b) {
  const auto anywhere = [](const Parts<R>& x, const Parts<R>& y) {
    const R up = exponent_of(x);
    const R down = exponent_of(y);
    return limit_of_quotient(x, y, ldexp(textbook_quotient(ldexp(x, -up), ldexp(y, -down)), up - down));
  };
  const R size = abs(a.re) + abs(a.im);
  return unless_rare(is_moderate(norm(b)) & is_moderate(where(size == 0, 1, size)), textbook_quotient(a, b), anywhere,
                     a, b);
}

template <Real R>
Parts<R> reciprocal(const Parts<R>& z) {
  const auto anywhere = [](const Parts<R>& w) {
    const R exponent = exponent_of(w);
    const R squared = norm(ldexp(w, -exponent));
    return limit_of_quotient<R>(
        {1, 0}, w, {scaled_quotient(w.re, squared, -2 * exponent), scaled_quotient(-w.im, squared, -2 * exponent)});
  };
  const R squared = norm(z);
  return unless_rare(is_moderate(squared), conj(z) / squared, anywhere, z);
}

template <Real R>
Parts<R> sgn(const Parts<R>& z) {
  const auto anywhere = [](const Parts<R>& w) {
    const Parts<R> scaled = ldexp(w, -exponent_of(w));
    return where(is_nonzero(w), scaled / sqrt(norm(scaled)), w);
  };
  const R squared = norm(z);
  return unless_rare(is_moderate(squared), z / sqrt(squared), anywhere, z);
}

/// A square root from the magnitudes of its larger and smaller part; the sign of re says which is which (Kahan).
template <Real R>
Parts<R> root_from(const Parts<R>& z, const R& larger, const R& smaller) {
  const auto left = z.re < 0;
  return {where(left, smaller, larger), copysign(where(left, larger, smaller), z.im)};
}

/// z = 4^half_exponent w, with the modulus of w and the larger part of its root.
template <Real R>
struct ScaledRoot {
  explicit ScaledRoot(const Parts<R>& z)
      : half_exponent(floor(exponent_of(z) * 0.5)),
        modulus(sqrt(norm(ldexp(z, -2 * half_exponent)))),
        larger(sqrt((modulus + ldexp(abs(z.re), -2 * half_exponent)) * 0.5)) {}

  R half_exponent;
  R modulus;
  R larger;
};

template <Real R>
Parts<R> sqrt(const Parts<R>& z) {
  const auto anywhere = [](const Parts<R>& w) {
    const ScaledRoot<R> scaled(w);
    const R larger = where(isinf(w), infinity, ldexp(scaled.larger, scaled.half_exponent));
    return root_from(w, larger, where(isinf(w.im), infinity, where(larger == 0, 0, abs(w.im) / (larger + larger))));
  };
  const R squared = norm(z);
  const R larger = sqrt((sqrt(squared) + abs(z.re)) * 0.5);
  return unless_rare(is_moderate(squared), root_from(z, larger, abs(z.im) / (larger + larger)), anywhere, z);
}

/// conj(sqrt(z)) / abs(z), divided before scaling back.
template <Real R>
Parts<R> rsqrt(const Parts<R>& z) {
  const auto anywhere = [](const Parts<R>& w) {
    const ScaledRoot<R> scaled(w);
    const R larger = ldexp(scaled.larger / scaled.modulus, -scaled.half_exponent);
    const R smaller = scaled_quotient(abs(w.im), 2 * scaled.larger * scaled.modulus, -3 * scaled.half_exponent);
    return conj(root_from(w, where(isinf(w), 0, where(is_nonzero(w), larger, infinity)), where(isinf(w), 0, smaller)));
  };
  const R squared = norm(z);
  const R modulus = sqrt(squared);
  const R larger = sqrt((modulus + abs(z.re)) * 0.5);
  return unless_rare(is_moderate(squared), conj(root_from(z, larger / modulus, abs(z.im) / (2 * larger * modulus))),
                     anywhere, z);
}

}  // namespace argand::detail::formula
