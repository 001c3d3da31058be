#pragma once

// The real type that turns a formula into a rule: each operation is a call of a primitive.

#include "argand/complex/formulas/real.h"
#include "argand/ops/view.h"
#include "argand/prims/elementwise.h"
#include "argand/prims/memory.h"

namespace argand::detail {

/// A tensor, or a constant that takes the dtype and shape of the tensors that it meets.
struct Symbol {
  Tensor tensor;
  double constant = 0;
};

/// Calls the primitive of `fn`. `fallback` is the dtype if all operands are constants.
[[gnu::noinline]] inline Value call_primitive(Fn fn, DType fallback, std::initializer_list<const Symbol*> operands) {
  Dims shape;
  DType dtype = fallback;
  for (const Symbol* const operand : operands) {
    if (!operand->tensor.defined()) continue;
    if (operand->tensor.dim() > 0) shape = operand->tensor.shape();
    if (fn != Fn::where || operand != *operands.begin()) dtype = operand->tensor.dtype();
  }
  Value args[3];
  std::size_t count = 0;
  for (const Symbol* const operand : operands) {
    const Tensor tensor = operand->tensor.defined() ? operand->tensor : prims::scalar_tensor(operand->constant, dtype);
    args[count++] = tensor.shape() == shape ? tensor : expand(tensor, shape);
  }
  return elementwise_op(fn, Form::primitive).call({args, count});
}

[[gnu::noinline]] inline Symbol apply_primitive(Fn fn, DType fallback, std::initializer_list<const Symbol*> operands) {
  return {call_primitive(fn, fallback, operands).to<Tensor>()};
}

template <class T>
struct RealTensor : Symbol {
  using Number = T;
  using R = const RealTensor&;

  struct Mask : Symbol {
    using M = const Mask&;

    friend Mask operator&(M a, M b) { return {apply(Fn::bitwise_and, a, b)}; }
    friend Mask operator|(M a, M b) { return {apply(Fn::bitwise_or, a, b)}; }
    friend Mask operator^(M a, M b) { return {apply(Fn::bitwise_xor, a, b)}; }
    friend Mask operator!(M a) { return {apply(Fn::bitwise_not, a)}; }
    friend RealTensor where(M mask, R a, R b) { return apply(Fn::where, mask, a, b); }
    /// Never true: a rule does not read elements, so it takes every path and selects.
    friend constexpr bool all_lanes(M /*mask*/) { return false; }
  };

  RealTensor(Symbol symbol) : Symbol(std::move(symbol)) {}
  RealTensor(double number) : Symbol{{}, static_cast<T>(number)} {}

  template <class... Operands>
  static Symbol apply(Fn fn, const Operands&... operands) {
    return apply_primitive(fn, dtype_of<T>, {&operands...});
  }

  friend RealTensor operator+(R a, R b) { return apply(Fn::add, a, b); }
  friend RealTensor operator-(R a, R b) { return apply(Fn::sub, a, b); }
  friend RealTensor operator*(R a, R b) { return apply(Fn::mul, a, b); }
  friend RealTensor operator/(R a, R b) { return apply(Fn::div, a, b); }
  friend RealTensor operator-(R a) { return apply(Fn::neg, a); }
  friend Mask operator==(R a, R b) { return {apply(Fn::eq, a, b)}; }
  friend Mask operator!=(R a, R b) { return {apply(Fn::ne, a, b)}; }
  friend Mask operator<(R a, R b) { return {apply(Fn::lt, a, b)}; }
  friend Mask operator<=(R a, R b) { return {apply(Fn::le, a, b)}; }
  friend Mask operator>(R a, R b) { return {apply(Fn::gt, a, b)}; }
  friend Mask operator>=(R a, R b) { return {apply(Fn::ge, a, b)}; }
  friend Mask signbit(R a) { return {apply(Fn::signbit, a)}; }
  friend Mask isfinite(R a) { return {apply(Fn::isfinite, a)}; }

  friend RealTensor abs(R a) { return apply(Fn::abs, a); }
  friend RealTensor sign(R a) { return apply(Fn::sign, a); }
  friend RealTensor sqrt(R a) { return apply(Fn::sqrt, a); }
  friend RealTensor floor(R a) { return apply(Fn::floor, a); }
  friend RealTensor exp(R a) { return apply(Fn::exp, a); }
  friend RealTensor exp2(R a) { return apply(Fn::exp2, a); }
  friend RealTensor expm1(R a) { return apply(Fn::expm1, a); }
  friend RealTensor log(R a) { return apply(Fn::log, a); }
  friend RealTensor log1p(R a) { return apply(Fn::log1p, a); }
  friend RealTensor ilogb(R a) { return apply(Fn::ilogb, a); }
  friend RealTensor maximum(R a, R b) { return apply(Fn::maximum, a, b); }
  friend RealTensor minimum(R a, R b) { return apply(Fn::minimum, a, b); }
  friend RealTensor ldexp(R a, R b) { return apply(Fn::ldexp, a, b); }
  friend RealTensor copysign(R a, R b) { return apply(Fn::copysign, a, b); }
  friend RealTensor atan2(R a, R b) { return apply(Fn::atan2, a, b); }
  friend RealTensor hypot(R a, R b) { return apply(Fn::hypot, a, b); }
  friend RealTensor fma(R a, R b, R c) { return apply(Fn::fma, a, b, c); }
  friend formula::Turn<RealTensor> sincos(R a) {
    const auto both = call_primitive(Fn::sincos, dtype_of<T>, {&a}).template to<SinCos>();
    return {Symbol{both.sin}, Symbol{both.cos}};
  }
};

}  // namespace argand::detail
