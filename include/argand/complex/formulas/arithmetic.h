#pragma once

#include "argand/complex/formulas/real.h"

namespace argand::detail::formula {

template <Real R>
Parts<R> operator+(const Parts<R>& a, const Parts<R>& b) {
  return {a.re + b.re, a.im + b.im};
}

template <Real R>
Parts<R> operator-(const Parts<R>& a, const Parts<R>& b) {
  return {a.re - b.re, a.im - b.im};
}

template <Real R>
Parts<R> operator-(const Parts<R>& z) {
  return {-z.re, -z.im};
}

/// Without fma, so that it commutes and z * conj(z) is exactly real.
template <Real R>
Parts<R> operator*(const Parts<R>& a, const Parts<R>& b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

template <Real R>
Parts<R> operator*(const Parts<R>& z, const R& x) {
  return {z.re * x, z.im * x};
}

template <Real R>
Parts<R> operator/(const Parts<R>& z, const R& x) {
  return {z.re / x, z.im / x};
}

template <Real R>
Parts<R> conj(const Parts<R>& z) {
  return {z.re, -z.im};
}

template <Real R>
Parts<R> times_i(const Parts<R>& z) {
  return {-z.im, z.re};
}

template <Real R>
Parts<R> over_i(const Parts<R>& z) {
  return {z.im, -z.re};
}

/// (x - y)(x + y) does not cancel. On a diagonal it is zero even if one factor overflows.
template <Real R>
Parts<R> square(const Parts<R>& z) {
  const R& x = z.re;
  const R& y = z.im;
  return {where(abs(x) - abs(y) == 0, 0, (x - y) * (x + y)), x * y * 2};
}

template <Real R>
Mask<R> is_nonzero(const R& x) {
  return x != 0;
}

template <Real R>
Mask<R> is_nonzero(const Parts<R>& z) {
  return is_nonzero(z.re) | is_nonzero(z.im);
}

template <Real R>
Mask<R> isfinite(const Parts<R>& z) {
  return isfinite(z.re) & isfinite(z.im);
}

template <Real R>
Mask<R> isinf(const Parts<R>& z) {
  return isinf(z.re) | isinf(z.im);
}

template <Real R>
Mask<R> isnan(const Parts<R>& z) {
  return isnan(z.re) | isnan(z.im);
}

}  // namespace argand::detail::formula
