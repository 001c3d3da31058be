// Rarely used real functions, one element at a time.

#include "argand/math/special.h"

#include <cmath>

#include "cpu/elementwise/scalar_kernel.h"

namespace argand::cpu {
namespace {

using math::Special;
using std::fabs;

#ifdef __SIZEOF_FLOAT128__
using Quad = __float128;
#else
using Quad = long double;
#endif

// The C library's error is a rounding of the amplitude, about 0.8 / sqrt(x). Nearer a zero, more digits are needed.
template <class T>
T bessel_j(int order, T x) {
  const double value = order == 0 ? ::j0(x) : ::j1(x);
  const double share = value * value * fabs(x);
  if (!(fabs(x) > 2 && share < (sizeof(T) == sizeof(float) ? 0x1p-54 : 0x1p-10))) return T(value);
  return share < 0x1p-26 && fabs(x) < 1e4 ? T(math::near_zeros::bessel_j<Quad>(order, x))
                                          : T(order == 0 ? ::j0l(x) : ::j1l(x));
}

template <class T, class Wide>
void add_special(KernelTable& table) {
  const auto add = [&](Fn fn, auto function) { add_scalar_kernel<T>(table, fn, function); };
  using S = Special<Wide>;
  add(Fn::nextafter, [](T a, T b) { return std::nextafter(a, b); });
  add(Fn::digamma, [](T x) { return math::digamma<T, Wide, Quad>(x); });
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

double inverse_erfc(double rest, bool for_float32) {
  if (for_float32) return Special<double>::inverse_erfc(rest);
  return static_cast<double>(Special<long double>::inverse_erfc(rest));
}

double log_gamma(double x) { return Special<double>::log_gamma(x); }

void add_special_kernels(KernelTable& table) {
  add_special<float, double>(table);
  add_special<double, long double>(table);
  add_scalar_kernel<double>(table, Fn::lgamma, [](double x) { return double(Special<long double>::log_gamma(x)); });
  add_scalar_kernel<Float16>(table, Fn::nextafter, [](Float16 a, Float16 b) { return math::next_after(a, b); });
  add_scalar_kernel<BFloat16>(table, Fn::nextafter, [](BFloat16 a, BFloat16 b) { return math::next_after(a, b); });
}

}  // namespace argand::cpu
