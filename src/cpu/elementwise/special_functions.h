#pragma once

// Special functions of a real `W`. Callers take a `W` that is wider than their result, so plain series and
// recurrences suffice: the spare digits absorb their rounding, and the spare range their overflow.

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace argand::cpu::special {

/// Where a series stops. The asymptotic ones diverge before they reach the 113 bits that long double has on Arm.
template <class W>
inline constexpr W epsilon = std::max<W>(std::numeric_limits<W>::epsilon(), 0x1p-63);
template <class W>
inline constexpr W infinity = std::numeric_limits<W>::infinity();
template <class W>
inline constexpr W not_a_number = std::numeric_limits<W>::quiet_NaN();
template <class W>
inline constexpr W pi = std::numbers::pi_v<W>;

/// The Bernoulli numbers B2, B4, ..., B16.
template <class W>
inline constexpr W bernoulli[] = {W(1) / 6,  W(-1) / 30,     W(1) / 42, W(-1) / 30,
                                  W(5) / 66, W(-691) / 2730, W(7) / 6,  W(-3617) / 510};
/// From here on, the series in those numbers reach `epsilon`.
inline constexpr int asymptotic_start = 20;

// std::lgamma writes the global signgam, which threads would race on.
inline double log_gamma(double x) {
  int sign = 0;
  return ::lgamma_r(x, &sign);
}
inline long double log_gamma(long double x) {
  int sign = 0;
  return ::lgammal_r(x, &sign);
}

template <class W>
W digamma(W x) {
  if (x == 0) return -1 / x;
  if (x < 0) {
    const W fraction = x - std::round(x);
    return fraction == 0 ? not_a_number<W> : digamma(1 - x) - pi<W> / std::tan(pi<W> * fraction);
  }
  W sum = 0;
  for (; x < asymptotic_start; x += 2) sum += (2 * x + 1) / (x * (x + 1));  // Two terms for one division.
  const W inverse = 1 / x;
  W series = 0;
#pragma GCC unroll 8
  for (int k = 8; k >= 1; --k) series = (series + bernoulli<W>[k - 1] / (2 * k)) * (inverse * inverse);
  return std::log(x) - inverse / 2 - series - sum;
}

/// The x for which erfc(x) is `rest`, which is below 1/2.
template <class W>
W inverse_erfc(W rest) {
  if (!(rest > 0)) return rest == 0 ? infinity<W> : not_a_number<W>;
  // Abramowitz and Stegun 26.2.23, good to 4.5e-4.
  const W t = std::sqrt(-2 * std::log(rest / 2));
  W x = (t - (2.515517 + t * (0.802853 + t * 0.010328)) / (1 + t * (1.432788 + t * (0.189269 + t * 0.001308)))) /
        std::numbers::sqrt2;
  for (int step = 0; step < 3; ++step) {  // Each of Halley's steps triples the digits.
    const W newton = (rest - std::erfc(x)) / (2 * std::numbers::inv_sqrtpi_v<W> * std::exp(-x * x));
    x -= newton / (1 + x * newton);
  }
  return x;
}

template <class W>
W erfcx(W x) {
  if (!(x >= asymptotic_start)) return std::exp(x * x) * std::erfc(x);
  W sum = 1;
  for (int k = 12; k > 0; --k) sum = 1 - sum * (2 * k - 1) / (2 * x * x);
  return sum * std::numbers::inv_sqrtpi_v<W> / x;
}

/// exp(-|x|) times the modified Bessel function of order 0 or 1.
template <class W>
W scaled_bessel_i(int order, W x) {
  const W size = std::abs(x);
  const bool is_small = size < 25;
  W sum = 1;
  W term = 1;
  for (int k = 1; std::abs(term) > epsilon<W> * sum; ++k) {
    term *= is_small ? size * size / (4 * k * (k + order)) : ((2 * k - 1) * (2 * k - 1) - 4 * order) / (8 * k * size);
    sum += term;
  }
  const W value =
      is_small ? sum * std::exp(-size) * (order == 1 ? size / 2 : 1) : sum / std::sqrt(2 * pi<W>) / std::sqrt(size);
  return order == 1 ? std::copysign(value, x) : value;
}

template <class W>
W bessel_i(int order, W x) {
  if (std::isinf(x)) return order == 1 ? x : infinity<W>;
  const W half = std::exp(std::abs(x) / 2);
  return scaled_bessel_i(order, x) * half * half;
}

/// The sum of (q + k)^-s over k = 0, 1, ..., by the Euler-Maclaurin formula.
template <class W>
W zeta(W s, W q) {
  if (s == 1) return infinity<W>;
  if (!(s > 1) || std::isnan(q)) return not_a_number<W>;
  if (q <= 0) {
    const W fraction = q - std::floor(q);
    if (q == std::floor(q)) return infinity<W>;
    if (s != std::floor(s) || std::isinf(s)) return not_a_number<W>;
    const W sign = std::fmod(s, W(2)) == 0 ? 1 : -1;  // The terms below zero mirror a difference of two sums.
    return zeta(s, fraction) + sign * zeta(s, std::ceil(q) - q) - sign * zeta(s, 1 - q);
  }
  const W edge = q + asymptotic_start;
  W term = std::pow(edge, -s);
  W sum = std::pow(edge, 1 - s) / (s - 1) + term / 2;
  term *= s / edge / 2;
  for (int k = 1; k <= 8 && term > 0; ++k) {
    sum += bernoulli<W>[k - 1] * term;
    term *= (s + 2 * k - 1) / edge * (s + 2 * k) / edge / ((2 * k + 1) * (2 * k + 2));
  }
  for (int k = asymptotic_start - 1; k >= 0; --k) sum += std::pow(q + k, -s);
  return sum;
}

/// t - 1 - log(t) for t = x / a, which cancels near 1.
template <class W>
W log_deficit(W a, W x) {
  const W u = (x - a) / a;
  if (std::abs(u) > W(0.1)) return u - std::log(x / a);
  W sum = 0;
  for (int k = 22; k >= 2; --k) sum = W(1) / k - u * sum;
  return u * u * sum;
}

/// x^a exp(-x) / gamma(a). For a large `a` Stirling's series takes out the terms that cancel.
template <class W>
W gamma_weight(W a, W x) {
  if (a < asymptotic_start) return std::exp(a * std::log(x) - x - log_gamma(a));
  W correction = 0;
  W power = a;
  for (int k = 1; k <= 8; ++k) correction += bernoulli<W>[k - 1] / (2 * k * (2 * k - 1)) * (power /= a * a);
  return std::sqrt(a / (2 * pi<W>)) * std::exp(-a * log_deficit(a, x) - correction);
}

/// The regularised incomplete gamma functions, which add up to 1.
template <class W>
struct GammaTails {
  W lower;
  W upper;
};

/// Temme's uniform expansion (DLMF 8.12), for an `a` so large that the series would take thousands of terms.
template <class W>
GammaTails<W> tails_by_expansion(W a, W x) {
  const W deficit = log_deficit(a, x);
  const W eta = std::copysign(std::sqrt(2 * deficit), x - a);
  if (std::abs(eta) > W(0.05)) return {W(eta > 0), W(eta < 0)};  // The smaller tail is under exp(-1250).
  const W c0 =
      W(-1) / 3 +
      eta * (W(1) / 12 +
             eta * (W(-2) / 135 + eta * (W(1) / 864 + eta * (W(1) / 2835 + eta * (W(-139) / 777600 + eta / 25515)))));
  const W c1 = W(-1) / 540 + eta * (W(-1) / 288 + eta / 378);
  const W rest = std::exp(-a * deficit) / std::sqrt(2 * pi<W> * a) * (c0 + c1 / a);
  const W z = eta * std::sqrt(a / 2);
  return {std::erfc(-z) / 2 - rest, std::erfc(z) / 2 + rest};
}

/// The upper tail for a below 1 and x below 2, where 1 - lower would cancel.
template <class W>
W small_upper_tail(W a, W x) {
  W log_factorial = log_gamma(1 + a);
  if (a < W(1e-3)) {  // 1 + a has lost a's digits, so take the Taylor series.
    static const W zetas[] = {zeta<W>(2, 1), zeta<W>(3, 1), zeta<W>(4, 1), zeta<W>(5, 1), zeta<W>(6, 1)};
    W sum = 0;
    for (int k = 6; k >= 2; --k) sum = zetas[k - 2] / k - a * sum;
    log_factorial = a * (a * sum - std::numbers::egamma_v<W>);
  }
  W sum = 0;
  W term = 1;
  for (int n = 1; n < 30; ++n) sum += (term *= -x / n) / (a + n);
  const W exponent = a * std::log(x) - log_factorial;
  return -std::expm1(exponent) - a * std::exp(exponent) * sum;
}

template <class W>
GammaTails<W> gamma_tails(W a, W x) {
  if (!(a >= 0 && x >= 0) || (a == x && (a == 0 || std::isinf(a)))) return {not_a_number<W>, not_a_number<W>};
  if (a == 0 || std::isinf(x)) return {1, 0};
  if (x == 0 || std::isinf(a)) return {0, 1};
  if (a >= W(1e6)) return tails_by_expansion(a, x);
  if (x < a + 1) {
    W sum = 1;
    W term = 1;
    for (int n = 1; term > epsilon<W> * sum; ++n) sum += term *= x / (a + n);
    const W lower = gamma_weight(a, x) * sum / a;
    return {lower, a < 1 ? small_upper_tail(a, x) : 1 - lower};
  }
  // Legendre's continued fraction, by Lentz's method.
  W b = x + 1 - a;
  W c = infinity<W>;
  W d = 1 / b;
  W fraction = d;
  for (int n = 1; n < 10'000 && std::abs(c * d - 1) > 2 * epsilon<W>; ++n) {
    b += 2;
    d = 1 / (b + n * (a - n) * d);
    c = b + n * (a - n) / c;
    fraction *= c * d;
  }
  const W upper = gamma_weight(a, x) * fraction;
  return {1 - upper, upper};
}

}  // namespace argand::cpu::special
