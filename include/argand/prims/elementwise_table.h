#pragma once

// Every elementwise function, once. A row gives the strict prims:: op, the promoting and broadcasting aten:: op
// with its Scalar and in-place forms, and their typed functions. Its traits are constants of elementwise_row.h.

#include <cstdint>

// clang-format off

// X(name, primitive, traits, doc)
#define ARGAND_UNARY_PRIMITIVES(X) \
  X(abs, abs, magnitude, "The magnitude.") \
  X(acos, acos, floating, "The inverse cosine.") \
  X(acosh, acosh, floating, "The inverse hyperbolic cosine.") \
  X(asin, asin, floating, "The inverse sine.") \
  X(asinh, asinh, floating, "The inverse hyperbolic sine.") \
  X(atan, atan, floating, "The inverse tangent.") \
  X(atanh, atanh, floating, "The inverse hyperbolic tangent.") \
  X(bitwise_not, bitwise_not, bitwise, "Every bit flipped.") \
  X(cbrt, cbrt, floating, "The real cube root.") \
  X(ceil, ceil, numeric | rounds, "Rounds up to a whole number.") \
  X(cos, cos, floating, "The cosine.") \
  X(cosh, cosh, floating, "The hyperbolic cosine.") \
  X(digamma, digamma, floating, "The derivative of lgamma.") \
  X(erf, erf, floating, "The error function.") \
  X(erfc, erfc, floating, "1 - erf, accurate where it is small.") \
  X(erfinv, erf_inv, floating, "The inverse error function.") \
  X(exp, exp, floating, "e to the power of self.") \
  X(exp2, exp2, floating, "2 to the power of self.") \
  X(expm1, expm1, floating, "exp(self) - 1, accurate near zero.") \
  X(floor, floor, numeric | rounds, "Rounds down to a whole number.") \
  X(i0, bessel_i0, floating, "The modified Bessel function of the first kind and order 0.") \
  X(ilogb, ilogb, floating, "floor(log2(abs(self))) exactly, as a float; -inf at zero.") \
  X(isfinite, isfinite, predicate, "Whether it is neither infinite nor NaN.") \
  X(lgamma, lgamma, floating, "The logarithm of the gamma function's magnitude.") \
  X(log, log, floating, "The natural logarithm.") \
  X(log10, log10, floating, "The logarithm to base 10.") \
  X(log1p, log1p, floating, "log(1 + self), accurate near zero.") \
  X(log2, log2, floating, "The logarithm to base 2.") \
  X(neg, neg, numeric | involution | linear, "The negative.") \
  X(reciprocal, reciprocal, floating, "1 / self.") \
  X(round, round, numeric | rounds, "Rounds to the nearest whole number, ties to even.") \
  X(rsqrt, rsqrt, floating, "1 / sqrt(self).") \
  X(sign, sign, any | needs_sign, "-1, 0 or 1 by the sign; 0 for NaN.") \
  X(signbit, signbit, predicate | needs_sign, "Whether the sign bit is set.") \
  X(sin, sin, floating, "The sine.") \
  X(sinh, sinh, floating, "The hyperbolic sine.") \
  X(sqrt, sqrt, floating, "The principal square root.") \
  X(tan, tan, floating, "The tangent.") \
  X(tanh, tanh, floating, "The hyperbolic tangent.") \
  X(trunc, trunc, numeric | rounds, "Rounds toward zero to a whole number.")

// The same for special::name, which is aten::special_name.
#define ARGAND_SPECIAL_PRIMITIVES(X) \
  X(bessel_j0, bessel_j0, floating, "The Bessel function of the first kind and order 0.") \
  X(bessel_j1, bessel_j1, floating, "The Bessel function of the first kind and order 1.") \
  X(erfcx, erfcx, floating, "exp(self^2) erfc(self).") \
  X(i0e, bessel_i0e, floating, "exp(-abs(self)) i0(self).") \
  X(i1, bessel_i1, floating, "The modified Bessel function of the first kind and order 1.") \
  X(i1e, bessel_i1e, floating, "exp(-abs(self)) i1(self).") \
  X(ndtri, ndtri, floating, "The quantile function of the standard normal distribution.") \
  X(spherical_bessel_j0, spherical_bessel_j0, floating, "sin(self) / self, and 1 at zero.")

// X(name, traits, doc): no primitive, but a formula over them.
#define ARGAND_UNARY_FORMULAS(X) \
  X(abs2, magnitude, "The squared magnitude, re^2 + im^2.") \
  X(angle, phase, "The phase, from -pi to pi.") \
  X(conj, any | involution, "The complex conjugate, as a new tensor.") \
  X(isinf, predicate, "Whether it, or either part, is infinite.") \
  X(isnan, predicate, "Whether it, or either part, is NaN.") \
  X(logical_not, predicate, "Whether it is zero.") \
  X(sgn, any, "self / abs(self), and 0 at zero.") \
  X(sigmoid, floating, "1 / (1 + exp(-self)).") \
  X(square, numeric, "self times itself.")

// X(name, primitive, traits, overload, doc), where overload is ATen's suffix for two tensors.
#define ARGAND_BINARY_PRIMITIVES(X) \
  X(atan2, atan2, floating, "", "The angle of the point (other, self).") \
  X(bitwise_and, bitwise_and, bitwise, ".Tensor", "The bits set in both.") \
  X(bitwise_left_shift, shift_left, integer, ".Tensor", "Shifts left; 0 if the count is negative or too large.") \
  X(bitwise_or, bitwise_or, bitwise, ".Tensor", "The bits set in either.") \
  X(bitwise_right_shift, shift_right_arithmetic, integer, ".Tensor", "Shifts right, copying the sign bit in.") \
  X(bitwise_right_shift_logical, shift_right_logical, integer, ".Tensor", "Shifts right, with zeros coming in.") \
  X(bitwise_xor, bitwise_xor, bitwise, ".Tensor", "The bits set in just one.") \
  X(copysign, copysign, floating | needs_sign, ".Tensor", "The magnitude of self with the sign of other.") \
  X(div, div, quotient | divides | ignores_one, ".Tensor", "The quotient. Integers become float32, but the primitive truncates them.") \
  X(eq, eq, predicate, ".Tensor", "self == other.") \
  X(fmax, fmax, any | compares, "", "The larger, ignoring a NaN.") \
  X(fmin, fmin, any | compares, "", "The smaller, ignoring a NaN.") \
  X(fmod, fmod, numeric | rounds | divides | iterates, ".Tensor", "The remainder with the sign of self.") \
  X(gcd, gcd, integer, "", "The greatest common divisor.") \
  X(ge, ge, predicate | compares, ".Tensor", "self >= other.") \
  X(gt, gt, predicate | compares, ".Tensor", "self > other.") \
  X(hypot, hypot, floating, "", "sqrt(self^2 + other^2), without overflow on the way.") \
  X(igamma, igamma, floating, "", "The regularised lower incomplete gamma function.") \
  X(igammac, igammac, floating, "", "The regularised upper incomplete gamma function.") \
  X(ldexp, ldexp, floating, ".Tensor", "self times 2^other, rounded once if other is whole.") \
  X(le, le, predicate | compares, ".Tensor", "self <= other.") \
  X(lt, lt, predicate | compares, ".Tensor", "self < other.") \
  X(maximum, maximum, any | compares, "", "The larger; NaN if either is.") \
  X(minimum, minimum, any | compares, "", "The smaller; NaN if either is.") \
  X(mul, mul, any | bilinear | ignores_one, ".Tensor", "The product.") \
  X(ne, ne, predicate, ".Tensor", "self != other.") \
  X(nextafter, nextafter, floating | keeps_halves, "", "The next representable number after self, toward other.") \
  X(pow, pow, numeric | iterates | raises, ".Tensor", "self to the power of exponent.") \
  X(remainder, remainder, numeric | rounds | divides | iterates, ".Tensor", "The remainder with the sign of other.")

// The same for the ops whose aten:: form takes alpha.
#define ARGAND_SCALED_PRIMITIVES(X) \
  X(add, add, any | linear, ".Tensor", "The sum. The aten:: form multiplies other by alpha first.") \
  X(sub, sub, numeric | linear | ignores_zero, ".Tensor", "The difference. The aten:: form multiplies other by alpha first.")

#define ARGAND_SPECIAL_BINARY_PRIMITIVES(X) \
  X(zeta, zeta, floating, "", "The Hurwitz zeta function.")

// X(name, traits, doc)
#define ARGAND_BINARY_FORMULAS(X) \
  X(logical_and, predicate, "Whether both are nonzero.") \
  X(logical_or, predicate, "Whether either is nonzero.") \
  X(logical_xor, predicate, "Whether just one is nonzero.")

// X(name, operands, traits, doc): primitives with signatures of their own.
#define ARGAND_OTHER_PRIMITIVES(X) \
  X(fma, 3, floating, "self * other + addend, rounded once.") \
  X(sincos, 1, floating | gives_two, "The sine and the cosine, for about the cost of one.") \
  X(where, 3, any | has_condition, "self where condition holds, and other elsewhere.")

// X(name, operands, parameters): what some calls of other ops come down to. One with parameters is a private op, which
// lets a decomposition make one pass.
#define ARGAND_INTERNAL_FORMULAS(X) \
  X(add_scaled, 3, nullptr) \
  X(sub_scaled, 3, nullptr) \
  X(whole_power, 2, nullptr) \
  X(zeroth_power, 1, nullptr) \
  X(cube, 1, nullptr) \
  X(inverse_square, 1, nullptr) \
  X(addcmul, 3, "Tensor self, Tensor tensor1, Tensor tensor2") \
  X(clamp, 3, "Tensor self, Scalar min, Scalar max") \
  X(lerp, 3, "Tensor self, Tensor end, Tensor weight") \
  X(nan_to_num, 4, "Tensor self, Scalar nan, Scalar posinf, Scalar neginf") \
  X(copy, 1, nullptr)

namespace argand::detail {

/// An elementwise function.
enum class Fn : std::uint8_t {
#define ARGAND_ROW(name, ...) name,
  ARGAND_UNARY_PRIMITIVES(ARGAND_ROW)
  ARGAND_SPECIAL_PRIMITIVES(ARGAND_ROW)
  ARGAND_UNARY_FORMULAS(ARGAND_ROW)
  ARGAND_BINARY_PRIMITIVES(ARGAND_ROW)
  ARGAND_SCALED_PRIMITIVES(ARGAND_ROW)
  ARGAND_SPECIAL_BINARY_PRIMITIVES(ARGAND_ROW)
  ARGAND_BINARY_FORMULAS(ARGAND_ROW)
  ARGAND_OTHER_PRIMITIVES(ARGAND_ROW)
  ARGAND_INTERNAL_FORMULAS(ARGAND_ROW)
#undef ARGAND_ROW
};
// clang-format on

inline constexpr int fn_count = static_cast<int>(Fn::copy) + 1;
inline constexpr int max_operands = 4;

/// The ops that a row gives. `reflected` has the number first; only `where` has `scalars`.
enum class Form : std::uint8_t {
  primitive,
  tensor,
  scalar,
  reflected,
  scalars,
  internal,
  tensor_in_place,
  scalar_in_place
};

inline constexpr int form_count = static_cast<int>(Form::scalar_in_place) + 1;

/// The largest exponent that `whole_power` takes.
inline constexpr int max_whole_power = 64;

}  // namespace argand::detail
