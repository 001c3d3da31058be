#pragma once

// Next to a zero of a function its terms cancel, so there they are summed again in a type `Quad` of over 100 bits. That
// arithmetic runs in software, and is rarely needed.

#include <cmath>
#include <numbers>

namespace argand::math::near_zeros {

/// 2 atanh(s), for abs(s) up to 1/3.
template <class Quad>
Quad log_of_ratio(Quad s) {
  Quad sum = 0;
  for (int k = 73; k > 0; k -= 2) sum = Quad{1} / k + s * s * sum;
  return 2 * s * sum;
}

template <class Quad>
Quad logarithm(Quad x) {
  const int exponent = std::ilogb(static_cast<double>(x));
  const Quad power = std::ldexp(1.0, exponent);
  return exponent * log_of_ratio(Quad{1} / 3) + log_of_ratio((x - power) / (x + power));
}

/// pi / tan(pi x), for abs(x) up to 1/2.
template <class Quad>
Quad pi_cotangent(Quad x) {
  const Quad angle = (Quad{std::numbers::pi} + 0x1.1a62633145c07p-53 - 0x1.f1976b7ed8fbcp-109) * x;
  Quad cosine = 1;
  Quad sinc = 1;
  for (int k = 38; k > 0; k -= 2) {
    cosine = 1 - cosine * angle * angle / (k * (k - 1));
    sinc = 1 - sinc * angle * angle / (k * (k + 1));
  }
  return cosine / (x * sinc);
}

template <class Quad>
double digamma(double given) {
  constexpr int numerators[] = {1, -1, 1, -1, 1, -691, 1, -3617};  // Of B(2k) / 2k.
  constexpr int denominators[] = {12, 120, 252, 240, 132, 32760, 12, 8160};
  Quad x = given < 0 ? 1 - Quad{given} : Quad{given};
  Quad sum = given < 0 ? pi_cotangent<Quad>(given - std::round(given)) : 0;
  for (; static_cast<double>(x) < 100; x = x + 2) sum = sum + (2 * x + 1) / (x * (x + 1));
  Quad series = 0;
  for (int k = 7; k >= 0; --k) series = (series + Quad(numerators[k]) / denominators[k]) / (x * x);
  return static_cast<double>(logarithm(x) - 1 / (2 * x) - series - sum);
}

/// The Bessel function of order 0 or 1, by Miller's recurrence from high orders down. It takes about abs(x) steps.
template <class Quad>
double bessel_j(int order, double x) {
  const Quad two_over_x = 2 / Quad{x};
  Quad above = 0;
  Quad value = 1;
  Quad even_orders = 0;  // J0 + 2 J2 + 2 J4 + ... = 1.
  for (int k = static_cast<int>(std::abs(x) + 22 * std::cbrt(std::abs(x))) + 20; k > 0; --k) {
    if (k % 2 == 0) even_orders = even_orders + value;
    const Quad below = k * two_over_x * value - above;
    above = value;
    value = below;
  }
  return static_cast<double>((order == 0 ? value : above) / (value + 2 * even_orders));
}

}  // namespace argand::math::near_zeros
