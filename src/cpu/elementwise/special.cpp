// Rarely used real functions, one element at a time.

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "cpu/elementwise/near_zeros.h"
#include "cpu/elementwise/scalar_kernel.h"

namespace argand::cpu {
namespace {

using std::ceil, std::copysign, std::erfc, std::exp, std::expm1, std::fabs, std::floor, std::fmod, std::isinf, std::log,
    std::pow, std::round, std::sin, std::sqrt, std::tan;

template <class Wide>
struct Special {
  // The asymptotic series diverge before they reach the 113 bits that long double has on Arm.
  static constexpr Wide epsilon = std::max<Wide>(std::numeric_limits<Wide>::epsilon(), 0x1p-63);
  static constexpr Wide infinity = std::numeric_limits<Wide>::infinity();
  static constexpr Wide not_a_number = std::numeric_limits<Wide>::quiet_NaN();
  static constexpr Wide pi = std::numbers::pi_v<Wide>;
  static constexpr Wide inverse_root_pi = std::numbers::inv_sqrtpi_v<Wide>;
  static constexpr Wide euler_gamma = std::numbers::egamma_v<Wide>;

  // std::lgamma writes the global signgam, which threads would race on.
  static Wide log_gamma(Wide x) {
    int sign = 0;
    if constexpr (std::same_as<Wide, double>) {
      return ::lgamma_r(x, &sign);
    } else {
      return ::lgammal_r(x, &sign);
    }
  }

#include "math/special.cl"
};

template <class T, class Wide>
T digamma(T x) {
  const Wide value = Special<Wide>::real_digamma(x);
  const Wide error = 4 * Special<Wide>::epsilon;
  return fabs(value) * std::numeric_limits<T>::epsilon() < error ? T(near_zeros::digamma(x)) : T(value);
}

// The C library's error is a rounding of the amplitude, about 0.8 / sqrt(x). Nearer a zero, more digits are needed.
template <class T>
T bessel_j(int order, T x) {
  const double value = order == 0 ? ::j0(x) : ::j1(x);
  const double share = value * value * fabs(x);
  if (!(fabs(x) > 2 && share < (sizeof(T) == sizeof(float) ? 0x1p-54 : 0x1p-10))) return T(value);
  return share < 0x1p-26 && fabs(x) < 1e4 ? T(near_zeros::bessel_j(order, x)) : T(order == 0 ? ::j0l(x) : ::j1l(x));
}

template <class T>
T next_half(T from, T toward) {
  if (std::isnan(float{from}) || std::isnan(float{toward})) return T(NAN);
  if (float{from} == float{toward}) return toward;
  T result = from;
  if (float{from} == 0) {
    result.bits = static_cast<std::uint16_t>((toward.bits & 0x8000U) | 1U);
  } else {
    result.bits =
        static_cast<std::uint16_t>((float{from} < float{toward}) == (float{from} > 0) ? from.bits + 1 : from.bits - 1);
  }
  return result;
}

template <class T, class Wide>
void add_special(KernelTable& table) {
  const auto add = [&](Fn fn, auto function) { add_scalar_kernel<T>(table, fn, function); };
  using S = Special<Wide>;
  add(Fn::nextafter, [](T a, T b) { return std::nextafter(a, b); });
  add(Fn::lgamma, [](T x) { return T(S::log_gamma(x)); });
  add(Fn::digamma, [](T x) { return digamma<T, Wide>(x); });
  add(Fn::erfcx, [](T x) { return T(S::real_erfcx(x)); });
  add(Fn::i0, [](T x) { return T(S::real_i0(x)); });
  add(Fn::i1, [](T x) { return T(S::real_i1(x)); });
  add(Fn::i0e, [](T x) { return T(S::real_i0e(x)); });
  add(Fn::i1e, [](T x) { return T(S::real_i1e(x)); });
  add(Fn::bessel_j0, [](T x) { return bessel_j(0, x); });
  add(Fn::bessel_j1, [](T x) { return bessel_j(1, x); });
  add(Fn::spherical_bessel_j0, [](T x) { return T(S::real_spherical_bessel_j0(x)); });
  add(Fn::zeta, [](T a, T b) { return T(S::real_zeta(a, b)); });
  add(Fn::igamma, [](T a, T b) { return T(S::real_igamma(a, b)); });
  add(Fn::igammac, [](T a, T b) { return T(S::real_igammac(a, b)); });
}

}  // namespace

double inverse_erfc(double rest) { return static_cast<double>(Special<long double>::inverse_erfc(rest)); }

void add_special_kernels(KernelTable& table) {
  add_special<float, double>(table);
  add_special<double, long double>(table);
  add_scalar_kernel<Float16>(table, Fn::nextafter, [](Float16 a, Float16 b) { return next_half(a, b); });
  add_scalar_kernel<BFloat16>(table, Fn::nextafter, [](BFloat16 a, BFloat16 b) { return next_half(a, b); });
}

}  // namespace argand::cpu
