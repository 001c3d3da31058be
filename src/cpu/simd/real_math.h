#pragma once

// The real functions that formulas call.

#include "cpu/simd/sleef.h"

namespace argand::cpu::ARGAND_TARGET {

/// Recomputes with `exact`, a scalar function, the lanes where `sound` fails.
template <class T, class F, class... Args>
Vec<T> mended(typename Vec<T>::Mask sound, Vec<T> result, F /*exact*/, Args... args) {
  return formula::unless_rare(
      sound, result, [](Args... operands) { return per_lane(F(), operands...); }, args...);
}

template <class T>
Vec<T> exp(Vec<T> x) {
  return sleef::exp(x);
}
template <class T>
Vec<T> exp2(Vec<T> x) {
  return sleef::exp2(x);
}
template <class T>
Vec<T> expm1(Vec<T> x) {
  return sleef::expm1(x);
}
template <class T>
Vec<T> log(Vec<T> x) {
  return sleef::log(x);
}
template <class T>
Vec<T> log1p(Vec<T> x) {
  return where(x > 1e30, sleef::log(x), sleef::log1p(x));
}
template <class T>
Vec<T> atan2(Vec<T> y, Vec<T> x) {
  return sleef::atan2(y, x);
}
template <class T>
Vec<T> hypot(Vec<T> x, Vec<T> y) {
  return sleef::hypot(x, y);
}
template <class T>
formula::Turn<Vec<T>> sincos(Vec<T> x) {
  return {sleef::sin(x), sleef::cos(x)};
}
template <class T>
Vec<T> ilogb(Vec<T> x) {
  return per_lane([](T a) { return __builtin_logb(a); }, x);
}
template <class T>
Vec<T> ldexp(Vec<T> x, Vec<T> e) {
  return per_lane([](T a, T b) { return a * __builtin_exp2l(b); }, x, e);
}

}  // namespace argand::cpu::ARGAND_TARGET
