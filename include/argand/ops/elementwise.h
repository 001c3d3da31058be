#pragma once

// The elementwise ops, which promote and broadcast. prims/elementwise_table.h lists and documents them.
// Each has an in-place form, `name_`, and each binary one takes a number on either side.

#include "argand/prims/elementwise.h"

namespace argand {

/// The keyword argument of `add` and `sub`.
struct AlphaOptions {
  Scalar alpha = 1;
};

#define ARGAND_CALL(name, form, ...) dispatch(detail::elementwise_op(detail::Fn::name, detail::Form::form), __VA_ARGS__)
#define ARGAND_PURE_UNARY(name, ...) \
  inline Tensor name(const Tensor& self) { return ARGAND_CALL(name, tensor, self); }
#define ARGAND_UNARY(name, ...) \
  ARGAND_PURE_UNARY(name, )     \
  inline Tensor name##_(const Tensor& self) { return ARGAND_CALL(name, tensor_in_place, self); }
#define ARGAND_PURE_BINARY(name, ...)                                                                            \
  inline Tensor name(const Tensor& self, const Tensor& other) { return ARGAND_CALL(name, tensor, self, other); } \
  inline Tensor name(const Tensor& self, const Scalar& other) { return ARGAND_CALL(name, scalar, self, other); } \
  inline Tensor name(const Scalar& self, const Tensor& other) { return ARGAND_CALL(name, reflected, self, other); }
#define ARGAND_BINARY(name, ...)                                   \
  ARGAND_PURE_BINARY(name, )                                       \
  inline Tensor name##_(const Tensor& self, const Tensor& other) { \
    return ARGAND_CALL(name, tensor_in_place, self, other);        \
  }                                                                \
  inline Tensor name##_(const Tensor& self, const Scalar& other) { \
    return ARGAND_CALL(name, scalar_in_place, self, other);        \
  }
#define ARGAND_SCALED(name, ...)                                                                     \
  inline Tensor name(const Tensor& self, const Tensor& other, const AlphaOptions& options = {}) {    \
    return ARGAND_CALL(name, tensor, self, other, options.alpha);                                    \
  }                                                                                                  \
  inline Tensor name(const Tensor& self, const Scalar& other, const Scalar& alpha = 1) {             \
    return ARGAND_CALL(name, scalar, self, other, alpha);                                            \
  }                                                                                                  \
  inline Tensor name(const Scalar& self, const Tensor& other, const Scalar& alpha = 1) {             \
    return ARGAND_CALL(name, reflected, self, other, alpha);                                         \
  }                                                                                                  \
  inline Tensor name##_(const Tensor& self, const Tensor& other, const AlphaOptions& options = {}) { \
    return ARGAND_CALL(name, tensor_in_place, self, other, options.alpha);                           \
  }                                                                                                  \
  inline Tensor name##_(const Tensor& self, const Scalar& other, const Scalar& alpha = 1) {          \
    return ARGAND_CALL(name, scalar_in_place, self, other, alpha);                                   \
  }

ARGAND_UNARY_PRIMITIVES(ARGAND_UNARY)
ARGAND_UNARY_FORMULAS(ARGAND_UNARY)
ARGAND_BINARY_PRIMITIVES(ARGAND_BINARY)
ARGAND_BINARY_FORMULAS(ARGAND_BINARY)
ARGAND_SCALED_PRIMITIVES(ARGAND_SCALED)

namespace special {
ARGAND_SPECIAL_PRIMITIVES(ARGAND_PURE_UNARY)
ARGAND_SPECIAL_BINARY_PRIMITIVES(ARGAND_PURE_BINARY)
}  // namespace special

inline Tensor fma(const Tensor& self, const Tensor& other, const Tensor& addend) {
  return ARGAND_CALL(fma, tensor, self, other, addend);
}
inline Tensor fma_(const Tensor& self, const Tensor& other, const Tensor& addend) {
  return ARGAND_CALL(fma, tensor_in_place, self, other, addend);
}
inline SinCos sincos(const Tensor& self) {
  return dispatch<SinCos>(detail::elementwise_op(detail::Fn::sincos, detail::Form::tensor), self);
}
inline Tensor where(const Tensor& condition, const Tensor& self, const Tensor& other) {
  return ARGAND_CALL(where, tensor, condition, self, other);
}
inline Tensor where(const Tensor& condition, const Tensor& self, const Scalar& other) {
  return ARGAND_CALL(where, scalar, condition, self, other);
}
inline Tensor where(const Tensor& condition, const Scalar& self, const Tensor& other) {
  return ARGAND_CALL(where, reflected, condition, self, other);
}
inline Tensor where(const Tensor& condition, const Scalar& self, const Scalar& other) {
  return ARGAND_CALL(where, scalars, condition, self, other);
}

#undef ARGAND_CALL
#undef ARGAND_PURE_UNARY
#undef ARGAND_UNARY
#undef ARGAND_PURE_BINARY
#undef ARGAND_BINARY
#undef ARGAND_SCALED

}  // namespace argand
