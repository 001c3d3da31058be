// Rarely used real functions, one element at a time.

#include <cmath>

#include "cpu/elementwise/scalar_kernel.h"
#include "cpu/elementwise/special_functions.h"

namespace argand::cpu {
namespace {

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
  add(Fn::nextafter, [](T a, T b) { return std::nextafter(a, b); });
  add(Fn::lgamma, [](T x) { return T(special::log_gamma(Wide{x})); });
  add(Fn::digamma, [](T x) { return T(special::digamma<Wide>(x)); });
  add(Fn::erfcx, [](T x) { return T(special::erfcx<Wide>(x)); });
  add(Fn::i0, [](T x) { return T(special::bessel_i<Wide>(0, x)); });
  add(Fn::i1, [](T x) { return T(special::bessel_i<Wide>(1, x)); });
  add(Fn::i0e, [](T x) { return T(special::scaled_bessel_i<Wide>(0, x)); });
  add(Fn::i1e, [](T x) { return T(special::scaled_bessel_i<Wide>(1, x)); });
  add(Fn::bessel_j0, [](T x) { return T(::j0(x)); });
  add(Fn::bessel_j1, [](T x) { return T(::j1(x)); });
  add(Fn::spherical_bessel_j0, [](T x) { return T(x == 0 ? 1 : std::isinf(x) ? 0 : std::sin(Wide{x}) / x); });
  add(Fn::zeta, [](T s, T q) { return T(special::zeta<Wide>(s, q)); });
  add(Fn::igamma, [](T a, T x) { return T(special::gamma_tails<Wide>(a, x).lower); });
  add(Fn::igammac, [](T a, T x) { return T(special::gamma_tails<Wide>(a, x).upper); });
}

}  // namespace

double inverse_erfc(double rest) { return static_cast<double>(special::inverse_erfc<long double>(rest)); }

void add_special_kernels(KernelTable& table) {
  add_special<float, double>(table);
  add_special<double, long double>(table);
  add_scalar_kernel<Float16>(table, Fn::nextafter, [](Float16 a, Float16 b) { return next_half(a, b); });
  add_scalar_kernel<BFloat16>(table, Fn::nextafter, [](BFloat16 a, BFloat16 b) { return next_half(a, b); });
}

}  // namespace argand::cpu
