#pragma once

// Exact work on exponents, and what the elementary functions share.

#include "cpu/simd/vec.h"

namespace argand::cpu::ARGAND_TARGET {

/// Adding it rounds a small number to a whole one, which the low bits of the sum then hold.
template <class T>
inline constexpr double rounder = formula::by_precision<Vec<T>>(0x1.8p23, 0x1.8p52);

/// 2^k, from k + rounder, for k in the normal range.
template <class T>
Vec<T> power_of_two(Vec<T> k_plus_rounder) {
  return Vec<T>::from_bits(hn::Add(hn::ShiftLeft<Vec<T>::fraction_bits>(k_plus_rounder.bits()), Vec<T>(1).bits()));
}

/// The biased exponent of a number that is not negative, less `bias`.
template <class T>
Vec<T> exponent_field(typename Vec<T>::Bits bits) {
  const hn::RebindToUnsigned<Full<T>> tag;
  const auto field = hn::ShiftRight<Vec<T>::fraction_bits>(hn::BitCast(tag, bits));
  return Vec<T>(hn::Or(hn::BitCast(Full<T>(), field), Vec<T>(rounder<T>).raw)) - (rounder<T> + Vec<T>::bias);
}

template <class T>
Vec<T> ilogb(Vec<T> x) {
  const Vec<T> size = abs(x);
  const auto subnormal = size < std::numeric_limits<T>::min();
  const Vec<T> exponent = exponent_field<T>((size * where(subnormal, 0x1p64, 1)).bits()) - where(subnormal, 64, 0);
  return where(size == 0, -formula::infinity, where(isfinite(size), exponent, size));
}

/// x * 2^k for any whole k, rounded once.
template <class T>
Vec<T> scale(Vec<T> x, Vec<T> k) {
  using V = Vec<T>;
  const auto in_two_steps = [](V value, V exponent) {
    const V half = trunc(exponent * 0.5);
    return value * power_of_two(half + rounder<T>) * power_of_two(exponent - half + rounder<T>);
  };
  const auto far = [](V value, V exponent) {  // With the value brought to [1, 2), only the last step can round.
    constexpr double limit = 1.5 * V::bias;
    const V own = where(isfinite(value) & (value != 0), ilogb(value), 0);
    const V total = own + exponent;
    const decltype(in_two_steps) apply;
    const V result = apply(apply(value, -own), where(total > limit, limit, where(total < -limit, -limit, total)));
    return where(exponent == exponent, result, exponent);
  };
  return formula::unless_rare(abs(k) < V::bias, x * power_of_two(k + rounder<T>), far, x, k);
}

/// The polynomial with these coefficients, lowest first. Even and odd terms run side by side, to shorten the chain.
template <class T, int Count>
Vec<T> polynomial(Vec<T> x, const T (&coefficients)[Count]) {
  constexpr int step = Count > 4 ? 2 : 1;
  const Vec<T> power = step == 2 ? x * x : x;
  Vec<T> sums[step];
#pragma GCC unroll 32
  for (int i = Count - 1; i >= 0; --i) {
    sums[i % step] = i >= Count - step ? Vec<T>(coefficients[i]) : fma(sums[i % step], power, coefficients[i]);
  }
  return step == 2 ? fma(sums[step - 1], x, sums[0]) : sums[0];
}

}  // namespace argand::cpu::ARGAND_TARGET
