#pragma once

// The strict elementwise primitives: operands have one shape and one dtype. elementwise_table.h lists them.

#include "argand/dispatch/op.h"
#include "argand/prims/elementwise_table.h"

namespace argand {

struct SinCos {
  Tensor sin;
  Tensor cos;
};

namespace detail {

/// One form of a row, in the default registry.
const OpEntry& elementwise_op(Fn fn, Form form);

/// Calls the private op of an internal formula.
template <class... Operands>
Tensor apply_formula(Fn fn, const Operands&... operands) {
  return dispatch(elementwise_op(fn, Form::internal), operands...);
}

}  // namespace detail

namespace prims {

#define ARGAND_UNARY(name, symbol, ...)                                                       \
  inline Tensor symbol(const Tensor& self) {                                                  \
    return dispatch(detail::elementwise_op(detail::Fn::name, detail::Form::primitive), self); \
  }
#define ARGAND_BINARY(name, symbol, ...)                                                             \
  inline Tensor symbol(const Tensor& self, const Tensor& other) {                                    \
    return dispatch(detail::elementwise_op(detail::Fn::name, detail::Form::primitive), self, other); \
  }
ARGAND_UNARY_PRIMITIVES(ARGAND_UNARY)
ARGAND_SPECIAL_PRIMITIVES(ARGAND_UNARY)
ARGAND_BINARY_PRIMITIVES(ARGAND_BINARY)
ARGAND_SCALED_PRIMITIVES(ARGAND_BINARY)
ARGAND_SPECIAL_BINARY_PRIMITIVES(ARGAND_BINARY)
#undef ARGAND_UNARY
#undef ARGAND_BINARY

inline Tensor fma(const Tensor& self, const Tensor& other, const Tensor& addend) {
  return dispatch(detail::elementwise_op(detail::Fn::fma, detail::Form::primitive), self, other, addend);
}
inline SinCos sincos(const Tensor& self) {
  return dispatch<SinCos>(detail::elementwise_op(detail::Fn::sincos, detail::Form::primitive), self);
}
inline Tensor where(const Tensor& pred, const Tensor& a, const Tensor& b) {
  return dispatch(detail::elementwise_op(detail::Fn::where, detail::Form::primitive), pred, a, b);
}

}  // namespace prims
}  // namespace argand
