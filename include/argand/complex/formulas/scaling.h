#pragma once

// Keeping intermediate results in range, and recovering what rounding loses.

#include "argand/complex/formulas/arithmetic.h"

namespace argand::detail::formula {

/// re^2 + im^2, to within a rounding and a half.
template <Real R>
R norm(const Parts<R>& z) {
  return fma(z.re, z.re, z.im * z.im);
}

/// Whether products of a few numbers of this size, and their rounding errors, stay normal.
template <Real R>
Mask<R> is_moderate(const R& size) {
  constexpr double limit = by_precision<R>(0x1p60, 0x1p500);
  return (size > 1 / limit) & (size < limit);
}

/// ilogb, but 0 where scaling would change nothing.
template <Real R>
R exponent_of(const R& x) {
  const R exponent = ilogb(x);
  return where(isfinite(exponent), exponent, 0);
}

/// That of the larger part.
template <Real R>
R exponent_of(const Parts<R>& z) {
  return exponent_of(where(abs(z.re) > abs(z.im), z.re, z.im));
}

template <Real R>
Parts<R> ldexp(const Parts<R>& z, const R& exponent) {
  return {ldexp(z.re, exponent), ldexp(z.im, exponent)};
}

/// x * factor * 2^exponent, for a factor in range and any x.
template <Real R>
R scaled_product(const R& x, const R& factor, const R& exponent) {
  const R own = exponent_of(x);
  return ldexp(ldexp(x, -own) * factor, exponent + own);
}

/// x / divisor * 2^exponent, likewise.
template <Real R>
R scaled_quotient(const R& x, const R& divisor, const R& exponent) {
  const R own = exponent_of(x);
  return ldexp(ldexp(x, -own) / divisor, exponent + own);
}

/// ab + cd within 1.5 ULP however it cancels, by Kahan's recovery of the second product's error.
template <Real R>
R sum_of_products(const R& a, const R& b, const R& c, const R& d) {
  const R product = c * d;
  return fma(a, b, product) + fma(c, d, -product);
}

/// addend + re^2 + im^2, as if summed in triple precision (Ogita, Rump and Oishi's SumK).
template <Real R>
R norm_plus(const Parts<R>& z, const R& addend) {
  const R xx = z.re * z.re;
  const R yy = z.im * z.im;
  R terms[] = {fma(z.re, z.re, -xx), fma(z.im, z.im, -yy), yy, xx, addend};
  for (int pass = 0; pass < 2; ++pass) {
    for (int i = 1; i < 5; ++i) {  // Knuth's two-sum leaves the sum in one term and its error in the other.
      const R sum = terms[i] + terms[i - 1];
      const R taken = sum - terms[i];
      terms[i - 1] = (terms[i] - (sum - taken)) + (terms[i - 1] - taken);
      terms[i] = sum;
    }
  }
  return terms[0] + terms[1] + terms[2] + terms[3] + terms[4];
}

}  // namespace argand::detail::formula
