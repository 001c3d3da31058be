#pragma once

// At a kink the derivative is PyTorch's: 0 for abs and angle at 0, and half for each of two equal extremes.

#include "argand/graph/derivatives/rules.h"
#include "argand/prims/elementwise_row.h"

namespace argand::detail::transform {

using std::numbers::ln2;
using std::numbers::pi;

/// Operand `position` as a tensor in the precision that a result of `dtype` is computed in.
inline Tensor operand(const Call& call, std::size_t position, DType dtype) {
  if (position >= call.args.size()) return {};
  const Value& arg = call.args[position];
  const DType wide = is_complex(arg) ? complex_dtype(compute_dtype(dtype)) : real_dtype(compute_dtype(dtype));
  return arg.is_tensor() ? arg.to<Tensor>().to(wide) : scalar_tensor(arg.to<Scalar>(), wide);
}

/// 1 / sqrt(1 - x^2). The two factors keep the sign of a zero, which picks the side of a cut.
inline Tensor slope_of_asin(const Tensor& x) { return rsqrt(x.is_complex() ? -(x - 1) : 1 - x) * rsqrt(x - -1); }

/// Of sin(x) / x. Near 0 the closed form cancels, and the series is good to the last bit.
inline Tensor slope_of_sinc(const Tensor& x) {
  const Tensor is_small = abs(x) < 0.3;
  const Tensor inside = where(is_small, x, 0);
  const Tensor outside = where(is_small, 1, x);
  Tensor series = 1 - square(inside) / 130;
  for (const int divisor : {88, 54, 28, 10}) series = 1 - square(inside) * series / divisor;
  return where(is_small, inside * series / -3, (cos(outside) - sin(outside) / outside) / outside);
}

inline Tensor trigamma(const Tensor& x) {
  const Tensor reflects = x < 0;
  const Tensor tail = special::zeta(2, where(reflects, 1 - x, x));
  return where(reflects, square(pi / sin(pi * where(reflects, x - round(x), 0.5))) - tail, tail);
}

/// The change of the phase of z. Dividing twice by abs(z) keeps it in range.
inline Tensor turn_of(const Tensor& z, const Tensor& t) {
  return real_product(quotient_or(sgn(z) * imaginary_unit, abs(z), 0), t);
}

/// For y = f(x). Undefined where f is constant but for its steps.
inline Tensor unary_tangent(Fn fn, const Tensor& x, const Tensor& y, const Tensor& t) {
  constexpr double erf_slope = 2 * std::numbers::inv_sqrtpi;
  switch (fn) {
    case Fn::abs: return real_product(sgn(x), t);
    case Fn::abs2: return real_product(x, t) * 2;
    case Fn::acos: return t * -slope_of_asin(x);
    case Fn::acosh: return t * (rsqrt(x - 1) * rsqrt(x - -1));
    case Fn::angle: return x.is_complex() ? turn_of(x, t) : Tensor();
    case Fn::asin: return t * slope_of_asin(x);
    case Fn::asinh: return x.is_complex() ? t * slope_of_asin(ComplexTensor(-imag(x), real(x))) : t / hypot(x, 1);
    case Fn::atan: return t / (1 + square(x));
    case Fn::atanh: return t / ((1 - x) * (1 + x));
    case Fn::bessel_j0: return t * -special::bessel_j1(x);
    case Fn::bessel_j1: return t * (special::bessel_j0(x) - quotient_or(y, x, 0.5));
    case Fn::cbrt: return t / (3 * square(y));
    case Fn::conj: return conjugate(t);
    case Fn::cos: return t * -sin(x);
    case Fn::cosh: return t * sinh(x);
    case Fn::digamma: return t * trigamma(x);
    case Fn::erf: return t * (erf_slope * exp(-square(x)));
    case Fn::erfc: return t * (-erf_slope * exp(-square(x)));
    case Fn::erfcx: return t * (2 * x * y - erf_slope);
    case Fn::erfinv: return t * (exp(square(y)) / erf_slope);
    case Fn::exp: return t * y;
    case Fn::exp2: return t * (y * ln2);
    case Fn::expm1: return t * exp(x);
    case Fn::i0: return t * special::i1(x);
    case Fn::i0e: return t * (special::i1e(x) - sign(x) * y);
    case Fn::i1: return t * (i0(x) - quotient_or(y, x, 0.5));
    case Fn::i1e: return t * (special::i0e(x) - sign(x) * y - quotient_or(y, x, 0.5));
    case Fn::lgamma: return t * digamma(x);
    case Fn::log: return t / x;
    case Fn::log10: return t / (x * std::numbers::ln10);
    case Fn::log1p: return t / (1 + x);
    case Fn::log2: return t / (x * ln2);
    case Fn::ndtri: return t * (std::sqrt(2 * pi) * exp(square(y) / 2));
    case Fn::neg: return -t;
    case Fn::reciprocal: return t * -square(y);
    case Fn::rsqrt: return t * (-0.5 * y * square(y));
    case Fn::sgn: return x.is_complex() ? turn_of(x, t) * (y * imaginary_unit) : Tensor();
    case Fn::sigmoid: return t * (y * (1 - y));
    case Fn::sin: return t * cos(x);
    case Fn::sinh: return t * cosh(x);
    case Fn::spherical_bessel_j0: return t * slope_of_sinc(x);
    case Fn::sqrt: return t / (2 * y);
    case Fn::square: return t * (2 * x);
    case Fn::tan: return t * (1 + square(y));
    case Fn::tanh: return t * (1 - square(y));
    default: return {};
  }
}

/// The operands and the result of a call.
struct Point {
  Tensor x;
  Tensor y;
  Tensor z;
  Tensor result;
};

inline Tensor share_of_extreme(const Tensor& loses, const Tensor& ties, const Tensor& t) {
  return where(loses, 0, where(ties, t * 0.5, t));
}

inline Tensor power_tangent(const DerivativeCall& call, const Point& at, bool of_base, const Tensor& t) {
  const Tensor base = at.result.is_complex() ? at.x.to(at.result.dtype()) : at.x;
  if (!of_base) return t * where((base == 0) & (real(at.y) >= 0), 0, at.result * log(where(base == 0, 1, base)));
  if (!call.args[1].is_scalar()) return t * (at.y * pow(base, where(at.y == 0, 1, at.y) - 1));
  const auto& exponent = call.arg<Scalar>(1);
  return exponent == 0 ? Tensor() : t * (exponent * pow(base, exponent - 1));
}

/// The term of the operand at `position`, for a function of several.
inline Tensor partial_tangent(const DerivativeCall& call, const Point& at, std::size_t position, const Tensor& t) {
  const auto& [x, y, z, result] = at;
  const bool is_first = position == 0;
  const Tensor& own = is_first ? x : y;
  const Tensor& other = is_first ? y : x;
  const auto without_first = [&] {
    return refused_tangents(call.op.name() + " has no derivative for its first argument; detach() that", {t},
                            {at.result})[0];
  };
  switch (const Fn fn = call.op.elementwise()->fn) {
    case Fn::add: return is_first || call.args.size() < 3 || call.arg<Scalar>(2) == 1 ? t : t * z;
    case Fn::sub: return is_first ? t : call.args.size() < 3 ? -t : t * -z;
    case Fn::mul: return t * other;
    case Fn::div: return is_first ? t / y : t * -(result / y);
    case Fn::pow: return power_tangent(call, at, is_first, t);
    case Fn::atan2: return t * quotient_or(quotient_or(is_first ? y : -x, hypot(x, y), 0), hypot(x, y), 0);
    case Fn::hypot: return t * quotient_or(own, result, 0);
    case Fn::ldexp: return is_first ? ldexp(t, y) : t * (result * ln2);
    case Fn::copysign: return is_first ? t * (sign(x) * sign(result)) : Tensor();
    case Fn::nextafter: return is_first ? t : Tensor();
    case Fn::fmod:
    case Fn::remainder: return is_first ? t : t * round((result - x) / y);
    case Fn::maximum: return share_of_extreme(own < other, x == y, t);
    case Fn::minimum: return share_of_extreme(own > other, x == y, t);
    case Fn::fmax:
    case Fn::fmin: {
      const Tensor first_wins = (fn == Fn::fmax ? x >= y : x <= y) | isnan(y);
      return where(is_first ? first_wins : !first_wins, t, 0);
    }
    case Fn::igamma:
    case Fn::igammac:
      return is_first ? without_first() : t * (exp(xlogy(x - 1, y) - y - lgamma(x)) * (fn == Fn::igamma ? 1 : -1));
    case Fn::zeta: return is_first ? without_first() : t * (-x * special::zeta(x + 1, y));
    case Fn::fma: return position == 2 ? t : t * other;
    case Fn::addcmul: return is_first ? t : t * (position == 1 ? z : y);
    case Fn::lerp: return t * (is_first ? 1 - z : position == 1 ? z : y - x);
    case Fn::clamp: return where((x >= y) & (x <= z), t, 0);
    case Fn::nan_to_num: return where(isfinite(x), t, 0);
    default: return unary_tangent(fn, x, result, t);
  }
}

inline Value elementwise_derivative(const DerivativeCall& call) {
  const Fn fn = call.op.elementwise()->fn;
  if (fn == Fn::sincos) return {call.tangent(0) * call.results[1], call.tangent(0) * -call.results[0]};
  if (fn == Fn::where) {
    const TensorList branches = or_zeros({call.tangent(1), call.tangent(2)}, TensorList(2, call.results[0]));
    return where(call.arg(0), branches[0], branches[1]);
  }
  const auto count = static_cast<std::size_t>(row_of(fn).operands);
  if (row_of(fn).has(Trait::linear) && count == 2 && call.tangent(0).defined() && call.tangent(1).defined())
    return call.op.call(call.tangents);
  const DType dtype = call.results[0].dtype();
  const Point at{operand(call, 0, dtype), operand(call, 1, dtype), operand(call, 2, dtype),
                 in_compute_dtype(call.results[0])};
  Tensor total;
  for (std::size_t position = 0; position < count; ++position) {
    if (const Tensor t = call.tangent(position); t.defined())
      total = plus(total, partial_tangent(call, at, position, t));
  }
  return total;
}

inline LinearForms linear_forms_of(Fn fn) {
  switch (fn) {
    case Fn::neg:
    case Fn::conj:
    case Fn::div:
    case Fn::ldexp: return in_first;
    case Fn::add:
    case Fn::sub:
    case Fn::lerp: return {0b11};
    case Fn::mul: return in_each_of_two;
    case Fn::where: return {0b110};
    case Fn::fma: return {0b101, 0b110};
    case Fn::addcmul: return {0b011, 0b101};
    default: return {};
  }
}

inline Tensor elementwise_adjoint(const AdjointCall& call) {
  const Tensor& cotangent = call.cotangent();
  const std::size_t position = call.position;
  const auto at = [&](std::size_t other) { return operand(call, other, cotangent.dtype()); };
  const auto times = [&](const Tensor& factor) {
    return call.arg(position).is_complex() ? cotangent * conjugate(factor) : real_product(factor, cotangent);
  };
  const bool is_unscaled =
      position == 0 || call.args.size() < 3 ||
      (call.args[2].is_scalar() && call.op.elementwise()->fn != Fn::where && call.arg<Scalar>(2) == 1);
  switch (call.op.elementwise()->fn) {
    case Fn::neg: return -cotangent;
    case Fn::conj: return conjugate(cotangent);
    case Fn::div: return cotangent / conjugate(at(1));
    case Fn::ldexp: return ldexp(cotangent, at(1));
    case Fn::add: return is_unscaled ? cotangent : times(at(2));
    case Fn::sub: return position == 0 ? cotangent : is_unscaled ? -cotangent : times(-at(2));
    case Fn::lerp: return times(position == 0 ? 1 - at(2) : at(2));
    case Fn::where: return position == 1 ? where(call.arg(0), cotangent, 0) : where(call.arg(0), 0, cotangent);
    case Fn::addcmul: return position == 0 ? cotangent : times(at(3 - position));
    default: return position == 2 ? cotangent : times(at(1 - position));  // mul and fma.
  }
}

/// A bound has no effect on an element that is just on it.
inline Value clamp_tangent(const DerivativeCall& call, std::optional<std::size_t> low,
                           std::optional<std::size_t> high) {
  const DType dtype = call.results[0].dtype();
  Tensor value = operand(call, 0, dtype);
  Tensor tangent = call.tangent(0);
  for (const auto position : {low, high}) {
    if (!position || call.args[*position].is_none()) continue;
    const Tensor bound = operand(call, *position, dtype);
    const Tensor is_beyond = position == low ? value < bound : value > bound;
    const TensorList both = or_zeros({call.tangent(*position), tangent}, TensorList(2, call.results[0]));
    tangent = where(is_beyond, both[0], both[1]);
    value = where(is_beyond, bound, value);
  }
  return tangent;
}

inline void add_elementwise_derivatives(const Rules& rules) {
  using Call = const DerivativeCall&;
  for (const ElementwiseOp& op : elementwise_ops()) {
    if (op.in_place()) continue;
    rules.derivative(op.name, elementwise_derivative);
    if (const LinearForms forms = linear_forms_of(op.fn); forms[0] != 0)
      rules.adjoint(op.name, forms, elementwise_adjoint);
  }
  rules.registry.register_decomposition(
      define_private(rules.registry, real_product_op),
      [](const Tensor& a, const Tensor& b) { return real(a) * real(b) + imag(a) * imag(b); });
  rules.adjoint(real_product_op, in_each_of_two,
                [](const AdjointCall& call) { return call.cotangent() * call.arg(1 - call.position); });

  // The decompositions of these are right in value only.
  rules.derivative(op::relu, [](Call call) -> Value { return where(call.results[0] <= 0, 0, call.tangent(0)); });
  rules.derivative({op::clamp, op::clamp_tensor}, [](Call call) { return clamp_tangent(call, 1, 2); });
  rules.derivative({op::clamp_min, op::clamp_min_tensor}, [](Call call) { return clamp_tangent(call, 1, {}); });
  rules.derivative({op::clamp_max, op::clamp_max_tensor}, [](Call call) { return clamp_tangent(call, {}, 1); });
  rules.derivative(op::sinc, [](Call call) -> Value {
    return call.tangent(0) * (pi * slope_of_sinc(pi * in_compute_dtype(call.arg(0))));
  });
  rules.derivative(op::xlogy, [](Call call) -> Value {
    const Tensor x = operand(call, 0, call.results[0].dtype());
    const Tensor y = operand(call, 1, call.results[0].dtype());
    const Tensor safe_y = where((x == 0) & (real(y) <= 0), 1, y);
    return plus(call.tangent(0).defined() ? call.tangent(0) * log(safe_y) : Tensor(),
                call.tangent(1).defined() ? call.tangent(1) * (x / safe_y) : Tensor());
  });
}

}  // namespace argand::detail::transform
