#pragma once

// The special functions of one number, for the host.

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "argand/core/element.h"
#include "argand/core/system.h"
#include "argand/math/near_zeros.h"

namespace argand::math {

using std::ceil, std::copysign, std::cos, std::erf, std::erfc, std::exp, std::expm1, std::fabs, std::floor, std::fmod,
    std::isinf, std::log, std::pow, std::round, std::sin, std::sqrt, std::tan;

template <class Wide>
struct Special {
  // The asymptotic series diverge before they reach the 113 bits that long double has on Arm.
  static constexpr Wide epsilon = std::max<Wide>(std::numeric_limits<Wide>::epsilon(), 0x1p-63);
  static constexpr Wide infinity = std::numeric_limits<Wide>::infinity();
  static constexpr Wide not_a_number = std::numeric_limits<Wide>::quiet_NaN();
  static constexpr Wide pi = std::numbers::pi_v<Wide>;
  static constexpr Wide inverse_root_pi = std::numbers::inv_sqrtpi_v<Wide>;
  static constexpr Wide euler_gamma = std::numbers::egamma_v<Wide>;

  static Wide log_gamma(Wide x) { return detail::log_gamma(x); }

#include "argand/math/special.cl"
};

template <class T, class Wide, class Quad>
T digamma(T x) {
  const Wide value = Special<Wide>::real_digamma(x);
  const Wide error = 4 * Special<Wide>::epsilon;
  return fabs(value) * std::numeric_limits<T>::epsilon() < error ? T(near_zeros::digamma<Quad>(x)) : T(value);
}

/// std::nextafter for halves too.
template <class T>
T next_after(T from, T toward) {
  if constexpr (detail::Half<T>) {
    if (std::isnan(float{from}) || std::isnan(float{toward})) return T(NAN);
    if (float{from} == float{toward}) return toward;
    T result = from;
    if (float{from} == 0) {
      result.bits = static_cast<std::uint16_t>((toward.bits & 0x8000U) | 1U);
    } else {
      result.bits = static_cast<std::uint16_t>((float{from} < float{toward}) == (float{from} > 0) ? from.bits + 1
                                                                                                  : from.bits - 1);
    }
    return result;
  } else {
    return static_cast<T>(std::nextafter(from, toward));
  }
}

}  // namespace argand::math
