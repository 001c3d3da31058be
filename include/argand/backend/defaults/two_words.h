#pragma once

// Elementary functions from arithmetic on pairs of numbers, which have twice the digits. One rounding at the end keeps
// them within 1 ULP, which a formula over the rounded exp and log would not.

#include <limits>
#include <numbers>

#include "argand/decomp/helpers.h"
#include "argand/prims/memory.h"

namespace argand::detail::two_words {

/// hi + lo, where hi is that rounded.
struct Pair {
  Pair(Tensor high, Tensor low) : hi(std::move(high)), lo(std::move(low)) {}
  Pair(const Tensor& x) : Pair(x, prims::scalar_tensor(0, x.dtype())) {}

  Tensor hi;
  Tensor lo;
};

/// The number `rounded + rest`, in the dtype of `like`.
inline Pair constant(const Tensor& like, double rounded, double rest = 0) {
  const double high = like.dtype() == DType::float32 ? static_cast<float>(rounded) : rounded;
  return {prims::scalar_tensor(high, like.dtype()), prims::scalar_tensor(rounded - high + rest, like.dtype())};
}

inline Pair ln2(const Tensor& like) { return constant(like, std::numbers::ln2, 0x1.abc9e3b39803fp-56); }
inline Pair ln10(const Tensor& like) { return constant(like, std::numbers::ln10, -0x1.f48ad494ea3e9p-53); }

inline double epsilon(const Tensor& x) { return detail::working_epsilon(x.dtype()); }

inline Pair exact_sum(const Tensor& a, const Tensor& b) {
  const Tensor sum = a + b;
  const Tensor from_b = sum - a;
  return {sum, (a - (sum - from_b)) + (b - from_b)};
}

inline Pair operator+(const Pair& a, const Pair& b) {
  const Pair sum = exact_sum(a.hi, b.hi);
  return exact_sum(sum.hi, sum.lo + (a.lo + b.lo));
}

inline Pair operator-(const Pair& a, const Pair& b) { return a + Pair(-b.hi, -b.lo); }

inline Pair operator*(const Pair& a, const Pair& b) {
  const Tensor product = a.hi * b.hi;
  return exact_sum(product, fma(a.hi, b.lo, fma(a.lo, b.hi, fma(a.hi, b.hi, -product))));
}

inline Pair operator/(const Pair& a, const Pair& b) {
  const Tensor quotient = a.hi / b.hi;
  return exact_sum(quotient, (a - b * quotient).hi / b.hi);
}

inline Pair root(const Pair& x) {
  const Tensor rounded = sqrt(x.hi);
  return exact_sum(rounded, (fma(-rounded, rounded, x.hi) + x.lo) / (2 * rounded));
}

/// The sum of x^j coefficient(j), to the last digit of a double for the arguments here.
template <class F>
Tensor series(const Tensor& x, F coefficient) {
  Tensor sum = x * coefficient(11);
  for (int j = 10; j > 0; --j) sum = (sum + coefficient(j)) * x;
  return sum + coefficient(0);
}

/// For finite, positive x = 2^k m it is k ln 2 + 2 atanh(s), where s = (m - 1) / (m + 1) is below 0.18 in magnitude.
inline Pair logarithm(const Pair& x) {
  const Tensor below = ilogb(x.hi);
  const Tensor k = where(ldexp(x.hi, -below) > std::numbers::sqrt2, below + 1, below);
  const Pair m(ldexp(x.hi, -k), ldexp(x.lo, -k));
  const Pair s = (m - constant(k, 1)) / (m + constant(k, 1));
  const Tensor square = s.hi * s.hi;
  const Pair half = s + Pair(s.hi * square * series(square, [](int j) { return 1.0 / (2 * j + 3); }));
  return half + half + ln2(k) * k;
}

/// exp(x) = 2^k (1 + rest), for x below 2^10 in magnitude.
struct Exponential {
  explicit Exponential(const Tensor& x) : k(floor(x * std::numbers::log2e + 0.5)), rest(Pair(x) - ln2(x) * k) {
    const Tensor tail = series(rest.hi, [](int j) { return 1 / std::tgamma(j + 4); });
    rest = rest + rest * rest * constant(x, 0.5) + Pair(rest.hi * rest.hi * rest.hi * tail);
  }

  /// exp(x) and exp(-x), both over 2^k.
  Pair up() const { return rest + constant(k, 1); }
  Pair down() const { return Pair(ldexp(1, -2 * k)) / up(); }

  Tensor k;
  Pair rest;
};

inline Tensor log_over(const Tensor& x, const Pair& log_of_base) {
  return where((x > 0) & isfinite(x), (logarithm(x) / log_of_base).hi, log(x));
}

/// `f`, for an odd function that starts as x and is given for |x|.
inline Tensor odd(const Tensor& x, const Tensor& f) {
  return where(abs(x) < std::sqrt(epsilon(x)) / 4, x, copysign(f, x));
}

/// log(x + sqrt(x^2 + addend)), for x from 0 on.
inline Tensor inverse_hyperbolic(const Tensor& x, double addend) {
  const Tensor near = logarithm(Pair(x) + root(Pair(x) * x + constant(x, addend))).hi;
  return where(isfinite(x), where(x > 1 / epsilon(x), (logarithm(x) + ln2(x)).hi, near), x);
}

inline Tensor log2_of(const Tensor& x) { return log_over(x, ln2(x)); }
inline Tensor log10_of(const Tensor& x) { return log_over(x, ln10(x)); }

inline Tensor log1p_of(const Tensor& x) {
  const Tensor inside = where(abs(x) < epsilon(x) / 4, x, logarithm(constant(x, 1) + x).hi);
  return where((x > -1) & isfinite(x), inside, log(1 + x));
}

inline Tensor asinh_of(const Tensor& x) { return odd(x, inverse_hyperbolic(abs(x), 1)); }
inline Tensor acosh_of(const Tensor& x) { return where(x > 1, inverse_hyperbolic(x, -1), sqrt(x - 1)); }

inline Tensor atanh_of(const Tensor& x) {
  const Pair above = constant(x, 1) + abs(x);
  const Pair below = constant(x, 1) - abs(x);
  return odd(x, where(below.hi > 0, logarithm(above / below).hi, log((1 + abs(x)) / (1 - abs(x)))) / 2);
}

// Past it these overflow, or are level, in any dtype.
inline constexpr double exponential_limit = 720;

inline Tensor expm1_of(const Tensor& x) {
  const Exponential e(minimum(maximum(x, -40), exponential_limit));
  return copysign(ldexp((e.rest + (constant(x, 1) - ldexp(1, -e.k))).hi, e.k), x);
}

inline Tensor sinh_of(const Tensor& x) {
  const Exponential e(minimum(abs(x), exponential_limit));
  return odd(x, ldexp((e.up() - e.down()).hi, e.k - 1));
}

inline Tensor cosh_of(const Tensor& x) {
  const Exponential e(minimum(abs(x), exponential_limit));
  return ldexp((e.up() + e.down()).hi, e.k - 1);
}

inline Tensor tanh_of(const Tensor& x) {
  const Exponential e(minimum(abs(x), exponential_limit));
  return odd(x, ((e.up() - e.down()) / (e.up() + e.down())).hi);
}

/// One Newton step, from a root of |x| scaled to between 1 and 8.
inline Tensor cbrt_of(const Tensor& x) {
  const Tensor k = floor(ilogb(x) / 3);
  const Tensor m = ldexp(abs(x), -3 * k);
  const Tensor y = exp(log(m) / 3);
  return where(isfinite(k), copysign(ldexp(y - (Pair(y) * y * y - m).hi / (3 * y * y), k), x), x);
}

inline Tensor hypot_of(const Tensor& a, const Tensor& b) {
  const Tensor k = ilogb(maximum(abs(a), abs(b)));
  const Tensor x = ldexp(a, -k);
  const Tensor y = ldexp(b, -k);
  const Tensor special = where(isinf(a) | isinf(b), std::numeric_limits<double>::infinity(), abs(a) + abs(b));
  return where(isfinite(k), ldexp(root(Pair(x) * x + Pair(y) * y).hi, k), special);
}

}  // namespace argand::detail::two_words
