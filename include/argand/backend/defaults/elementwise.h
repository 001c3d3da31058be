#pragma once

// The elementwise primitives that follow from the others. None of these may lead back to itself.

#include <limits>

#include "argand/backend/defaults/two_words.h"
#include "argand/complex/by_primitives.h"
#include "argand/core/float_mode.h"

namespace argand::detail {

/// A body of tensors in the dtype that the call computes in, as the decomposition of a primitive.
template <class... Operands>
Function planned(Tensor (*body)(const Operands&...)) {
  return [body](const Call& call) -> Value {
    const KeepingSubnormals subnormals;
    const ElementwisePlan plan(*call.op.elementwise(), call.args);
    const auto operand = [&](std::size_t i) { return call.args[i].to<Tensor>().to(plan.compute); };
    if constexpr (sizeof...(Operands) == 1) {
      return as_planned(plan, body(operand(0)));
    } else {
      return as_planned(plan, body(operand(0), operand(1)));
    }
  };
}

inline int64_t bits_of(const Tensor& x) { return 8 * element_size(x.dtype()); }

inline Tensor all_ones(const Tensor& like) {
  return prims::scalar_tensor(like.dtype() == DType::uint8 ? 255 : -1, like.dtype());
}

inline Tensor round_default(const Tensor& x) {
  if (!is_inexact(x.dtype())) return floor(x);
  const double whole = 1 / two_words::epsilon(x);  // From here on there are no fractions.
  return where(abs(x) < whole, copysign(abs(x) + whole - whole, x), x);
}

inline Tensor remainder_default(const Tensor& a, const Tensor& b) {
  const Tensor rest = fmod(a, b);
  const Tensor moved = where((rest != 0) & ((rest < 0) ^ (b < 0)), rest + b, rest);
  return is_inexact(a.dtype()) ? copysign(moved, b) : moved;
}

/// Euclid's, which takes under 1.5 steps for each bit.
inline Tensor gcd_default(const Tensor& first, const Tensor& second) {
  Tensor a = first;
  Tensor b = second;
  for (int64_t step = 0; step < bits_of(a) * 3 / 2 + 2; ++step) {
    const Tensor is_done = b == 0;
    b = fmod(std::exchange(a, where(is_done, a, b)), where(is_done, 1, b));
  }
  return abs(a);
}

inline Tensor shift_right_logical_default(const Tensor& x, const Tensor& count) {
  return where((count < 0) | (count >= bits_of(x)), 0, (x >> count) & ~(all_ones(x) << (bits_of(x) - count)));
}

inline void add_elementwise_defaults(Registry& registry) {
  using T = const Tensor&;
  const auto add = [&](Fn fn, const Function& body) {
    registry.register_decomposition(std::string("prims::") + row_of(fn).primitive, body);
  };
  const auto unary = [&](Fn fn, Tensor (*body)(T)) { add(fn, planned(body)); };
  const auto binary = [&](Fn fn, Tensor (*body)(T, T)) { add(fn, planned(body)); };

  for (const Fn fn : {Fn::reciprocal, Fn::rsqrt, Fn::maximum, Fn::minimum, Fn::fmax, Fn::fmin})
    add(fn, by_simpler_primitives);
  binary(Fn::gt, [](T a, T b) { return b < a; });
  binary(Fn::le, [](T a, T b) { return (a < b) ^ (a == b); });
  binary(Fn::ge, [](T a, T b) { return b <= a; });
  binary(Fn::ne, [](T a, T b) { return ~(a == b); });
  unary(Fn::bitwise_not, [](T x) { return x ^ all_ones(x); });
  binary(Fn::bitwise_or, [](T a, T b) { return a ^ b ^ (a & b); });
  binary(Fn::bitwise_right_shift_logical, shift_right_logical_default);

  unary(Fn::neg, [](T x) { return x * all_ones(x); });
  binary(Fn::sub, [](T a, T b) { return a + -b; });
  unary(Fn::abs, [](T x) { return where(signbit(x), -x, x); });
  binary(Fn::copysign, [](T a, T b) { return where(signbit(a) ^ signbit(b), -a, a); });
  unary(Fn::sign, [](T x) { return where(x < 0, all_ones(x), (x > 0).to(x.dtype())); });
  unary(Fn::isfinite, [](T x) { return is_inexact(x.dtype()) ? x - x == 0 : eq(x, x); });
  unary(Fn::ceil, [](T x) { return -floor(-x); });
  unary(Fn::trunc, [](T x) { return where(x < 0, ceil(x), floor(x)); });
  unary(Fn::round, round_default);
  binary(Fn::remainder, remainder_default);
  binary(Fn::gcd, gcd_default);

  unary(Fn::atan, [](T x) { return atan2(x, 1); });
  unary(Fn::exp2, [](T x) { return pow(2, x); });
  unary(Fn::spherical_bessel_j0, [](T x) { return where(x == 0, 1, where(isinf(x), 0, sin(x) / x)); });
  add(Fn::sincos, [](T x) { return TensorList{prims::sin(x), prims::cos(x)}; });

  unary(Fn::log2, two_words::log2_of);
  unary(Fn::log10, two_words::log10_of);
  unary(Fn::log1p, two_words::log1p_of);
  unary(Fn::expm1, two_words::expm1_of);
  unary(Fn::sinh, two_words::sinh_of);
  unary(Fn::cosh, two_words::cosh_of);
  unary(Fn::tanh, two_words::tanh_of);
  unary(Fn::asinh, two_words::asinh_of);
  unary(Fn::acosh, two_words::acosh_of);
  unary(Fn::atanh, two_words::atanh_of);
  unary(Fn::cbrt, two_words::cbrt_of);
  binary(Fn::hypot, two_words::hypot_of);
}

}  // namespace argand::detail
