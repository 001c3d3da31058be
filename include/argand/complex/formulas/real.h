#pragma once

// What formulas are written in. A formula is a template over its real type R: a tensor makes it the rule, and a
// SIMD vector the CPU's kernel. It does not branch, except through `all_lanes`, so both give the same bits.

#include <concepts>
#include <limits>

namespace argand::detail::formula {

template <class R>
concept Real = std::floating_point<typename R::Number> && requires(R x, typename R::Mask mask) {
  { fma(x, x, x) } -> std::same_as<R>;
  { where(mask, x, x) } -> std::same_as<R>;
};

template <class R>
using Mask = typename R::Mask;

/// A complex number.
template <class R>
struct Parts {
  R re;
  R im;
};

/// The sine and cosine of one angle.
template <class R>
struct Turn {
  R sin;
  R cos;
};

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
inline constexpr double pi = 3.14159265358979323846;
inline constexpr double ln2 = 0.693147180559945309417;

/// One of two constants, by the precision of R.
template <class R>
constexpr double by_precision(double for_float, double for_double) {
  return sizeof(typename R::Number) == sizeof(float) ? for_float : for_double;
}

template <class R>
inline constexpr double epsilon = std::numeric_limits<typename R::Number>::epsilon();

/// Below it in magnitude, exp is a normal number.
template <class R>
inline constexpr double exp_limit = by_precision<R>(87, 708);

template <Real R>
Mask<R> isnan(const R& x) {
  return x != x;
}

template <Real R>
Mask<R> isinf(const R& x) {
  return abs(x) == infinity;
}

template <Real R>
Parts<R> where(const Mask<R>& mask, const Parts<R>& a, const Parts<R>& b) {
  return {where(mask, a.re, b.re), where(mask, a.im, b.im)};
}

template <Real R>
Turn<R> where(const Mask<R>& mask, const Turn<R>& a, const Turn<R>& b) {
  return {where(mask, a.sin, b.sin), where(mask, a.cos, b.cos)};
}

template <class F, class... Args>
[[gnu::noinline]] auto out_of_line(F f, Args... args) {
  return f(args...);
}

/// `usual` where `ordinary` holds, and `rare(args...)` elsewhere. A vector of ordinary lanes skips `rare`.
template <class M, class Result, class F, class... Args>
Result unless_rare(const M& ordinary, const Result& usual, F rare, const Args&... args) {
  if (all_lanes(ordinary)) [[likely]]
    return usual;
  return where(ordinary, usual, out_of_line(rare, args...));
}

}  // namespace argand::detail::formula
