#pragma once

// The real functions that formulas call, each within 1 ULP. Ordinary lanes take a short path that inlines into
// the formula, several times faster than a call of SLEEF, which serves the rare ones. That path needs fast fma,
// so the portable target goes without. The polynomials are minimax fits.

#include "cpu/elementwise/simd/exponent.h"
#include "cpu/elementwise/simd/sleef.h"

namespace argand::cpu::ARGAND_TARGET {

using formula::by_precision;
using formula::unless_rare;

inline constexpr bool has_fast_fma = target != Isa::portable;

/// Recomputes with `Exact`, a scalar function, the lanes where `sound` fails.
template <class T, class Exact, class... Args>
Vec<T> mended(typename Vec<T>::Mask sound, Vec<T> result, Exact /*function*/, Args... args) {
  return unless_rare(
      sound, result, [](Args... operands) { return per_lane(Exact(), operands...); }, args...);
}

/// ln 2 in two parts, the first short enough that its product with any exponent is exact.
template <class T>
inline constexpr double ln2_head = by_precision<Vec<T>>(0x1.62e4p-1, 0x1.62e42fefa4p-1);
template <class T>
inline constexpr double ln2_tail = by_precision<Vec<T>>(0x1.7f7d1cp-20, -0x1.8432a1b0e2634p-43);

/// e^x = two_to_k (1 + head + tail).
template <class T>
struct SplitExp {
  explicit SplitExp(Vec<T> x) {
    const Vec<T> rounded = fma(x, 1 / formula::ln2, rounder<T>);
    const Vec<T> k = rounded - rounder<T>;
    const Vec<T> low = k * -ln2_tail<T>;
    two_to_k = power_of_two(rounded);
    head = fma(k, -ln2_head<T>, x);
    const Vec<T> r = head + low;
    Vec<T> series;  // (e^r - 1 - r - r^2 / 2) / r^3 for abs(r) <= ln(2) / 2, to 2^-31 and 2^-61 of expm1(r).
    if constexpr (Vec<T>::is_single) {
      series = polynomial(r, {0.16666666F, 0.041666485F, 0.008333409F, 0.001393297F, 0.0001982936F});
    } else {
      series = polynomial(r, {0.16666666666666674, 0.04166666666666659, 0.008333333333323803, 0.0013888888888937468,
                              0.00019841269881206626, 2.480158720505884e-05, 2.755724873148318e-06,
                              2.755738374643268e-07, 2.51075783449733e-08, 2.087929716703135e-09});
    }
    tail = fma(r * r, fma(series, r, 0.5), low);
  }

  Vec<T> two_to_k;
  Vec<T> head;
  Vec<T> tail;
};

template <class T>
Vec<T> exp(Vec<T> x) {
  const auto anywhere = [](Vec<T> a) {  // SLEEF overflows a little early.
    return mended(
        !((a > 709.78) & (a < 709.79)), sleef::exp(a), [](T x1) { return __builtin_exp(x1); }, a);
  };
  if constexpr (!has_fast_fma) return anywhere(x);
  const SplitExp<T> e(x);
  return unless_rare(abs(x) < formula::exp_limit<Vec<T>>, fma(e.head + e.tail, e.two_to_k, e.two_to_k), anywhere, x);
}

template <class T>
Vec<T> expm1(Vec<T> x) {
  const auto anywhere = [](Vec<T> a) { return sleef::expm1(a); };
  if constexpr (!has_fast_fma) return anywhere(x);
  const SplitExp<T> e(x);
  // Both roundings of (2^k - 1) + 2^k head are recovered and added to the tail.
  const Vec<T> base = e.two_to_k - 1;
  const Vec<T> sum = fma(e.two_to_k, e.head, base);
  const Vec<T> lost = fma(e.two_to_k, e.head, base - sum) + ((e.two_to_k - base) - 1);
  return unless_rare(abs(x) < formula::exp_limit<Vec<T>>, copysign(sum + fma(e.two_to_k, e.tail, lost), x), anywhere,
                     x);
}

template <class T>
Vec<T> exp2(Vec<T> x) {
  return sleef::exp2(x);
}

template <class T>
Vec<T> ldexp(Vec<T> x, Vec<T> exponent) {
  const auto anywhere = [](Vec<T> value, Vec<T> k) {
    const Vec<T> whole = where(k > 0, floor(k), ceil(k));
    const Vec<T> scaled = scale(value, whole);
    return where(k == whole, scaled, scaled * exp2(k - whole));
  };
  const Vec<T> rounded = exponent + rounder<T>;
  return unless_rare((rounded - rounder<T> == exponent) & (abs(exponent) < Vec<T>::bias), x * power_of_two(rounded),
                     anywhere, x, exponent);
}

/// The k for which x / 2^k lies in [3/4, 3/2), as bits of a float and as a number.
template <class T>
struct SplitLog {
  using V = Vec<T>;

  explicit SplitLog(V x) {
    const auto raised = hn::Add(x.bits(), hn::Sub(V(1).bits(), V(0.75).bits()));
    k = exponent_field<T>(raised);
    two_to_minus_k =
        V::from_bits(hn::Sub(hn::Add(V(1).bits(), V(1).bits()), hn::And(raised, V(formula::infinity).bits())));
  }

  /// k ln 2 + log(1 + f). With s = f / (2 + f), log(1 + f) = 2 atanh(s) = f - f^2/2 + s (f^2/2 + s^2 P(s^2)).
  V finish(V f) const {
    const V s = f / (2 + f);
    const V z = s * s;
    const V half_square = f * 0.5 * f;
    V series;  // To 2^-28 and 2^-62.
    if constexpr (V::is_single) {
      series = polynomial(z, {0.6666695F, 0.39957803F, 0.3036103F});
    } else {
      series = polynomial(z, {0.666666666666666, 0.4000000000005604, 0.28571428555983897, 0.22222224278808492,
                              0.18181666933764198, 0.15391077445318746, 0.13174178015971932, 0.13839131621363993});
    }
    return fma(k, ln2_head<T>, f + (fma(s, fma(z, series, half_square), k * ln2_tail<T>) - half_square));
  }

  static constexpr double largest = by_precision<V>(0x1p125, 0x1p1021);

  V k;
  V two_to_minus_k;
};

template <class T>
Vec<T> log(Vec<T> x) {
  const auto anywhere = [](Vec<T> a) { return sleef::log(a); };
  if constexpr (!has_fast_fma) return anywhere(x);
  const SplitLog<T> split(x);
  return unless_rare((x > 1 / split.largest) & (x < split.largest), split.finish(fma(x, split.two_to_minus_k, -1)),
                     anywhere, x);
}

template <class T>
Vec<T> log1p(Vec<T> x) {
  // SLEEF 3.5 overflows near the top, where the 1 has long been lost.
  const auto anywhere = [](Vec<T> a) { return where(a > 1e30, sleef::log(a), sleef::log1p(a)); };
  if constexpr (!has_fast_fma) return anywhere(x);
  const SplitLog<T> split(1 + x);
  const Vec<T> f = fma(x, split.two_to_minus_k, split.two_to_minus_k - 1);  // Exact.
  return unless_rare((x > -1) & (x < split.largest), copysign(split.finish(f), x), anywhere, x);
}

template <class T>
Vec<T> hypot(Vec<T> x, Vec<T> y) {
  return sleef::hypot(x, y);
}

template <class T>
formula::Turn<Vec<T>> sincos(Vec<T> x) {
  using V = Vec<T>;
  const auto anywhere = [](V a) { return formula::Turn<V>{sleef::sin(a), sleef::cos(a)}; };
  if constexpr (!has_fast_fma) return anywhere(x);
  // abs(x) = k pi/2 + r + low, with pi/2 in three parts.
  constexpr double second = by_precision<V>(0x1.777a5cp-25, -0x1.1a62633145c07p-54);
  const V size = abs(x);
  const V rounded = fma(size, 2 / formula::pi, rounder<T>);
  const V k = rounded - rounder<T>;
  const V rough = fma(k, -formula::pi / 2, size);
  const V r = fma(k, second, rough);
  const V low = fma(k, by_precision<V>(0x1.ee59dap-50, 0x1.f1976b7ed8fbcp-110), fma(k, second, rough - r));
  const V z = r * r;
  V odd;  // For abs(r) <= pi/4: the sine to 2^-28 and 2^-58, and the cosine to 2^-32 and 2^-63.
  V even;
  if constexpr (V::is_single) {
    odd = polynomial(z, {-0.16666655F, 0.008332167F, -0.00019515658F});
    even = polynomial(z, {0.041666646F, -0.0013887353F, 2.4436611e-05F});
  } else {
    odd = polynomial(z, {-0.1666666666666663, 0.008333333333322144, -0.00019841269829581649, 2.7557313610298413e-06,
                         -2.5050744877905427e-08, 1.5896003596326298e-10});
    even = polynomial(z, {0.041666666666666595, -0.0013888888888873758, 2.4801587289243443e-05, -2.755731428048027e-07,
                          2.0875713141402022e-09, -1.135910550050701e-11});
  }
  const V minus_half = r * -0.5;
  const V lead = fma(minus_half, r, 1);
  const V sine = r + fma(z * r, odd, low * lead);
  const V cosine = lead + fma(z * z, even, fma(-r, low, fma(minus_half, r, 1 - lead)));

  // Bit 0 of k swaps the two, and bit 1 turns the signs.
  constexpr int top = 8 * sizeof(T) - 1;
  const V swap = V::from_bits(hn::ShiftLeft<top>(rounded.bits()));
  const V turn = V::from_bits(hn::ShiftLeft<top - 1>(rounded.bits()));
  const auto flip = [](V value, V a, V b) {
    return V(hn::Xor(value.raw, hn::And(hn::Xor(a.raw, b.raw), V(-0.0).raw)));
  };
  const formula::Turn<V> usual{flip(where(signbit(swap), cosine, sine), turn, x),
                               flip(where(signbit(swap), sine, cosine), turn, swap)};
  // Next to a multiple of pi/2, `low` would not be exact.
  return unless_rare((size < by_precision<V>(0x1p15, 0x1p40)) & (abs(r) >= k * formula::epsilon<V>), usual, anywhere,
                     x);
}

template <class T>
Vec<T> atan2(Vec<T> y, Vec<T> x) {
  using V = Vec<T>;
  // A tiny angle is the quotient itself, which SLEEF misses by over 1 ULP where it is subnormal.
  const auto anywhere = [](V a, V b) { return where((b > 0) & (abs(a / b) < 0x1p-40), a / b, sleef::atan2(a, b)); };
  if constexpr (!has_fast_fma) return anywhere(y, x);
  const V small = hn::Min(abs(x).raw, abs(y).raw);
  const V large = hn::Max(abs(y).raw, abs(x).raw);  // In this order, a NaN reaches one of the two.
  // Past 1/2, atan(small / large) = pi/4 + atan((small - large) / (small + large)), whose numerator is exact.
  const auto past_half = small + small > large;
  const V added = hn::IfThenElseZero(past_half.raw, small.raw);
  const V numerator = small - hn::IfThenElseZero(past_half.raw, large.raw);
  const V denominator = large + added;
  const V inverse = 1 / denominator;
  const V t = numerator * inverse;
  const V low = fma(-t, (large - denominator) + added, fma(-t, denominator, numerator)) * inverse;
  const V z = t * t;
  V series;  // For abs(t) <= 1/2, to 2^-27 and 2^-57.
  if constexpr (V::is_single) {
    series = polynomial(z, {-0.33333236F, 0.1999432F, -0.14176138F, 0.10165381F, -0.051414043F});
  } else {
    series = polynomial(z, {-0.33333333333332993, 0.19999999999905632, -0.1428571427658926, 0.11111110667808778,
                            -0.09090896435523108, 0.07692076713193445, -0.06663837550238286, 0.05858471168793248,
                            -0.051227319096281414, 0.04188442537636325, -0.027464638036783215, 0.010136726692961201});
  }
  const V tail = fma(z, fma(t, series, -low), low);

  // The angle is eighths * pi/4 + atan(t) up to its sign, where the octant gives 0, -2, -4 or 2 eighths.
  const V octant = where(abs(y) > abs(x), copysign(2, -x), V(hn::IfThenElseZero(signbit(x).raw, V(-4).raw)));
  const V eighths = octant + hn::IfThenElseZero(past_half.raw, V(1).raw);
  const V base = eighths * by_precision<V>(0x1.921fbp-1, 0x1.921fb54442d18p-1);  // Exact.
  const V sum = base + t;
  const V angle = sum + (fma(eighths, by_precision<V>(0x1.5110b4p-23, 0x1.1a62633145c07p-55), (base - sum) + t) + tail);
  constexpr double limit = by_precision<V>(0x1p48, 0x1p400);
  const auto ordinary = (large < limit) & (where(small == 0, large, small) > 1 / limit);
  return unless_rare(ordinary, copysign(angle, y), anywhere, y, x);
}

}  // namespace argand::cpu::ARGAND_TARGET
