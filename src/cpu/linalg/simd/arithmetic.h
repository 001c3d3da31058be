#pragma once

// The same operations on real packs and on `Split` ones, so that each algorithm is written once.

#include <limits>
#include <type_traits>

#include "cpu/simd/pack.h"

namespace argand::cpu::ARGAND_TARGET {

template <class V, bool Complex>
using RealOrSplit = std::conditional_t<Complex, Split<V>, V>;

/// Integers as wide as the lanes of `V`. As a mask, each is all ones or all zeros.
template <class V>
using BitsOf = decltype(V{} < V{});

template <class V>
ARGAND_INLINE BitsOf<V> bits_of(V value) {
  return __builtin_bit_cast(BitsOf<V>, value);
}

template <class V>
ARGAND_INLINE V choose(BitsOf<V> mask, V a, V b) {
  return __builtin_bit_cast(V, bits_of(b) ^ ((bits_of(a) ^ bits_of(b)) & mask));
}
template <class V>
ARGAND_INLINE Split<V> choose(BitsOf<V> mask, Split<V> a, Split<V> b) {
  return {choose(mask, a.re, b.re), choose(mask, a.im, b.im)};
}

/// re + im i, or only re, as a `Z`.
template <class Z, class V>
ARGAND_INLINE Z from_parts(V re, V im) {
  if constexpr (sizeof(Z) == sizeof(V)) {
    return re;
  } else {
    return {re, im};
  }
}

/// A real `Z` leaves `im` alone.
template <class Z, class T>
ARGAND_INLINE Z load_parts(const T* re, const T* im) {
  if constexpr (sizeof(Z) == pack_bytes) {
    return load<Z>(re);
  } else {
    return load<Pack<T>>(re, im);
  }
}
template <class Z, class T>
ARGAND_INLINE void store_parts(Z value, T* re, T* im) {
  if constexpr (sizeof(Z) == pack_bytes) {
    store(value, re);
  } else {
    store(value, re, im);
  }
}

/// c - a b.
template <class V>
ARGAND_INLINE V minus_product(V c, V a, V b) {
  return neg_mul_add(a, b, c);
}
template <class V>
ARGAND_INLINE Split<V> minus_product(Split<V> c, Split<V> a, Split<V> b) {
  return {mul_add(a.im, b.im, neg_mul_add(a.re, b.re, c.re)), neg_mul_add(a.im, b.re, neg_mul_add(a.re, b.im, c.im))};
}

template <class V>
ARGAND_INLINE V conjugated(V value) {
  return value;
}
template <class V>
ARGAND_INLINE Split<V> conjugated(Split<V> value) {
  return {value.re, -value.im};
}

/// The real part, or NaN if the imaginary one is not finite.
template <class V>
ARGAND_INLINE V checked_real(V value) {
  return value;
}
template <class V>
ARGAND_INLINE V checked_real(Split<V> value) {
  return value.re + (value.im - value.im);
}

/// |re| + |im|, by which pivots are chosen.
template <class V>
ARGAND_INLINE V pivot_size(V value) {
  return __builtin_bit_cast(V, bits_of(value) & ~bits_of(-V{}));
}
template <class V>
ARGAND_INLINE V pivot_size(Split<V> value) {
  return pivot_size(value.re) + pivot_size(value.im);
}

template <class T>
ARGAND_INLINE Pack<T> square_root(Pack<T> value) {
  if constexpr (target == Isa::portable) {
    for (int i = 0; i < width<T>; ++i) value[i] = static_cast<T>(__builtin_sqrt(value[i]));
    return value;
  } else {
    return hn::Sqrt(hn::Vec<Full<T>>{value}).raw;
  }
}

/// Divides by multiplying. Both sides are first scaled by a power of two, so that the reciprocal cannot overflow.
template <class T, bool Complex>
struct Divisor {
  using V = Pack<T>;
  using Z = RealOrSplit<V, Complex>;

  ARGAND_INLINE void set(Z value) {
    constexpr T largest_power = 1 / std::numeric_limits<T>::min();
    constexpr T infinity = std::numeric_limits<T>::infinity();
    const V size = pivot_size(value);
    const V limit = splat<V>(largest_power);
    // The exponent fields of 2^e and 2^-e add up to that of twice the limit.
    const BitsOf<V> exponent = bits_of(size < limit ? size : limit) & bits_of(splat<V>(infinity));
    scale = __builtin_bit_cast(V, bits_of(limit + limit) - exponent);
    Z scaled = value * scale;
    if constexpr (Complex) {
      const V norm = mul_add(scaled.re, scaled.re, scaled.im * scaled.im);
      reciprocal.re = scaled.re / norm;
      reciprocal.im = -scaled.im / norm;
    } else {
      reciprocal = 1 / scaled;
    }
  }

  ARGAND_INLINE Z divide(Z value) const { return value * scale * reciprocal; }

  V scale;
  Z reciprocal;
};

}  // namespace argand::cpu::ARGAND_TARGET
