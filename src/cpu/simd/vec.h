#pragma once

// The real type that turns a formula into a kernel: a SIMD vector. No operation lets one lane affect another.

#include <cstdint>
#include <limits>
#include <type_traits>

#include "argand/complex/formulas/real.h"
#include "cpu/simd/target.h"

namespace argand::cpu::ARGAND_TARGET {

namespace formula = detail::formula;

template <class T>
struct Vec;

/// Applies a scalar function to each lane.
template <class T, class F, class... Rest>
Vec<T> per_lane(F f, Vec<T> first, Rest... rest) {
  Vec<T> result = first;
  for (int i = 0; i < lanes<T>; ++i) result.set(i, static_cast<T>(f(first[i], rest[i]...)));
  return result;
}

template <class T>
struct Vec {
  using Number = T;
  using Raw = hn::Vec<Full<T>>;
  using Signed = hn::RebindToSigned<Full<T>>;
  using Integer = hn::TFromD<Signed>;
  /// The same bits, as signed integers.
  using Bits = hn::Vec<Signed>;

  static constexpr bool is_single = sizeof(T) == sizeof(float);
  static constexpr int fraction_bits = std::numeric_limits<T>::digits - 1;
  static constexpr int bias = std::numeric_limits<T>::max_exponent - 1;

  struct Mask {
    hn::Mask<Full<T>> raw;

    friend Mask operator&(Mask a, Mask b) { return {hn::And(a.raw, b.raw)}; }
    friend Mask operator|(Mask a, Mask b) { return {hn::Or(a.raw, b.raw)}; }
    friend Mask operator^(Mask a, Mask b) { return {hn::Xor(a.raw, b.raw)}; }
    friend Mask operator!(Mask a) { return {hn::Not(a.raw)}; }
    friend Vec where(Mask mask, Vec a, Vec b) { return hn::IfThenElse(mask.raw, a.raw, b.raw); }
    friend bool all_lanes(Mask mask) { return hn::AllTrue(Full<T>(), mask.raw); }
  };

  Vec() = default;
  Vec(Raw lanes_in) : raw(lanes_in) {}
  Vec(double number) : raw(hn::Set(Full<T>(), static_cast<T>(number))) {}

  static Vec load(const T* from) { return hn::LoadU(Full<T>(), from); }
  void store(T* to) const { hn::StoreU(raw, Full<T>(), to); }
  static Vec from_bits(Bits bits) { return hn::BitCast(Full<T>(), bits); }
  static Bits integer(Integer value) { return hn::Set(Signed(), value); }
  Bits bits() const { return hn::BitCast(Signed(), raw); }

  T operator[](int lane) const {
    T all[lanes<T>];
    store(all);
    return all[lane];
  }
  void set(int lane, T value) {
    T all[lanes<T>];
    store(all);
    all[lane] = value;
    *this = load(all);
  }

  friend Vec operator+(Vec a, Vec b) { return hn::Add(a.raw, b.raw); }
  friend Vec operator-(Vec a, Vec b) { return hn::Sub(a.raw, b.raw); }
  friend Vec operator*(Vec a, Vec b) { return hn::Mul(a.raw, b.raw); }
  friend Vec operator/(Vec a, Vec b) { return hn::Div(a.raw, b.raw); }
  friend Vec operator-(Vec a) { return hn::Neg(a.raw); }
  friend Mask operator==(Vec a, Vec b) { return {hn::Eq(a.raw, b.raw)}; }
  friend Mask operator!=(Vec a, Vec b) { return !(a == b); }  // Highway's is false for NaN on some targets.
  friend Mask operator<(Vec a, Vec b) { return {hn::Lt(a.raw, b.raw)}; }
  friend Mask operator<=(Vec a, Vec b) { return {hn::Le(a.raw, b.raw)}; }
  friend Mask operator>(Vec a, Vec b) { return b < a; }
  friend Mask operator>=(Vec a, Vec b) { return b <= a; }

  friend Vec abs(Vec a) { return hn::AndNot(hn::SignBit(Full<T>()), a.raw); }
  friend Vec copysign(Vec a, Vec b) { return hn::Or(abs(a).raw, hn::And(hn::SignBit(Full<T>()), b.raw)); }
  friend Mask signbit(Vec a) { return {hn::RebindMask(Full<T>(), hn::Lt(a.bits(), integer(0)))}; }
  friend Mask isfinite(Vec a) { return abs(a) < formula::infinity; }
  friend Vec sign(Vec a) { return where(a > 0, 1, where(a < 0, -1, 0)); }
  friend Vec sqrt(Vec a) {
    if constexpr (target != Isa::portable) return hn::Sqrt(a.raw);
    return per_lane([](T x) { return is_single ? __builtin_sqrtf(static_cast<float>(x)) : __builtin_sqrt(x); }, a);
  }

#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
  // These instructions give b if either is NaN.
  friend Vec maximum(Vec a, Vec b) { return where(a == a, hn::Max(a.raw, b.raw), a); }
  friend Vec minimum(Vec a, Vec b) { return where(a == a, hn::Min(a.raw, b.raw), a); }
#endif

  /// Exact on every target: Highway's is not fused on the portable ones.
  friend Vec fma(Vec a, Vec b, Vec c) {
    if constexpr (target != Isa::portable) {
      return hn::MulAdd(a.raw, b.raw, c.raw);
    } else if constexpr (is_single) {
      return per_lane([](T x, T y, T z) { return __builtin_fmaf(x, y, z); }, a, b, c);
    } else {
      return per_lane([](T x, T y, T z) { return __builtin_fma(x, y, z); }, a, b, c);
    }
  }

  // Highway's portable rounding loses the sign of zero.
  friend Vec floor(Vec a) {
    return target != Isa::portable ? Vec(hn::Floor(a.raw)) : per_lane([](T x) { return __builtin_floor(x); }, a);
  }
  friend Vec trunc(Vec a) {
    return target != Isa::portable ? Vec(hn::Trunc(a.raw)) : per_lane([](T x) { return __builtin_trunc(x); }, a);
  }
  friend Vec round(Vec a) {
    return target != Isa::portable ? Vec(hn::Round(a.raw)) : per_lane([](T x) { return __builtin_rint(x); }, a);
  }
  friend Vec ceil(Vec a) { return -floor(-a); }

  Raw raw;
};

}  // namespace argand::cpu::ARGAND_TARGET
