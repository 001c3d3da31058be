// The real primitives for float32 and float64.

#include "cpu/elementwise/simd/kernel.h"

namespace argand::cpu::ARGAND_TARGET {
namespace {

// SLEEF overflows early in several functions. libm's long double decides every lane where it does.
template <class T, class F, class... Args>
Vec<T> unless_infinite(Vec<T> result, F exact, Args... args) {
  return mended(!formula::isinf(result), result, exact, args...);
}

// For an odd function with slope 1 at zero. Where it rounds to x, SLEEF can be a whole ULP away.
template <class T>
Vec<T> unless_tiny(Vec<T> x, Vec<T> result) {
  return where(abs(x) < by_precision<Vec<T>>(0x1p-13, 0x1p-28), x, result);
}

template <class T>
Vec<T> fmod(Vec<T> a, Vec<T> b) {
  const Vec<T> rest = sleef::fmod(a, b);  // NaN if the quotient overflows.
  return mended(
      isfinite(rest), rest, [](T x, T y) { return __builtin_fmod(x, y); }, a, b);
}

template <class T>
void add_exact(const KernelAdder<T>& add) {
  using V = Vec<T>;
  formula::for_each_short_primitive<V>(KernelAdder<T, true>{add.table});
  add(Fn::ceil, [](V x) { return ceil(x); });
  add(Fn::floor, [](V x) { return floor(x); });
  add(Fn::round, [](V x) { return round(x); });
  add(Fn::trunc, [](V x) { return trunc(x); });
  add(Fn::ilogb, [](V x) { return ilogb(x); });
  add(Fn::fmod, [](V a, V b) { return fmod(a, b); });
  add(Fn::remainder, [](V a, V b) {
    const V rest = fmod(a, b);
    return where(rest == 0, copysign(0, b), where(signbit(rest) ^ signbit(b), rest + b, rest));
  });
}

template <class T>
void add_elementary(const KernelAdder<T>& add) {
  using V = Vec<T>;
  add(Fn::cbrt, [](V x) { return sleef::cbrt(x); });
  add(Fn::hypot, [](V a, V b) { return hypot(a, b); });
  add(Fn::exp, [](V x) { return exp(x); });
  add(Fn::exp2, [](V x) { return exp2(x); });
  add(Fn::expm1, [](V x) { return expm1(x); });
  add(Fn::ldexp, [](V x, V exponent) { return ldexp(x, exponent); });
  add(Fn::log, [](V x) { return log(x); });
  add(Fn::log1p, [](V x) { return log1p(x); });
  add(Fn::log2, [](V x) { return sleef::log2(x); });
  add(Fn::log10, [](V x) { return sleef::log10(x); });
  add(Fn::pow, [](V a, V b) {
    return unless_infinite(
        sleef::pow(a, b), [](T x, T y) { return __builtin_pow(x, y); }, a, b);
  });
  add(Fn::sincos, [](V x) { return sincos(x); });
  add(Fn::sin, [](V x) { return sincos(x).sin; });
  add(Fn::cos, [](V x) { return sincos(x).cos; });
  add(Fn::tan, [](V x) { return unless_tiny(x, sleef::tan(x)); });
  add(Fn::asin, [](V x) { return sleef::asin(x); });
  add(Fn::acos, [](V x) { return sleef::acos(x); });
  add(Fn::atan, [](V x) { return atan2(x, V(1)); });
  add(Fn::atan2, [](V a, V b) { return atan2(a, b); });
  add(Fn::sinh, [](V x) {
    return unless_infinite(
        unless_tiny(x, sleef::sinh(x)), [](T a) { return __builtin_sinhl(a); }, x);
  });
  add(Fn::cosh, [](V x) {
    return unless_infinite(
        sleef::cosh(x), [](T a) { return __builtin_coshl(a); }, x);
  });
  add(Fn::tanh, [](V x) { return unless_tiny(x, sleef::tanh(x)); });
  add(Fn::asinh, [](V x) {
    return unless_infinite(
        unless_tiny(x, sleef::asinh(x)), [](T a) { return __builtin_asinhl(a); }, x);
  });
  add(Fn::acosh, [](V x) {
    return unless_infinite(
        sleef::acosh(x), [](T a) { return __builtin_acoshl(a); }, x);
  });
  add(Fn::atanh, [](V x) { return unless_tiny(x, sleef::atanh(x)); });
  add(Fn::erf, [](V x) { return sleef::erf(x); });
}

template <class T>
void add_all(KernelTable& table) {
  add_exact<T>({table});
  add_elementary<T>({table});
  formula::for_each_short_formula<Vec<T>>(KernelAdder<T, true>{table});
}

}  // namespace

void add_real_kernels(KernelTable& table) {
  add_all<float>(table);
  add_all<double>(table);
}

}  // namespace argand::cpu::ARGAND_TARGET
