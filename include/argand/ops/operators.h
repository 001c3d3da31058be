#pragma once

// The C++ operators, with Python's meanings: `/` is true division, and `%` has the divisor's sign.

#include "argand/ops/elementwise.h"

namespace argand {

#define ARGAND_OPERATOR(symbol, name)                                                    \
  inline Tensor operator symbol(const Tensor& a, const Tensor& b) { return name(a, b); } \
  inline Tensor operator symbol(const Tensor& a, const Scalar& b) { return name(a, b); } \
  inline Tensor operator symbol(const Scalar& a, const Tensor& b) { return name(a, b); }
// A temporary `Selection` is a copy, so its result has to be written back.
#define ARGAND_ASSIGNING(symbol, assigning, name)                                              \
  ARGAND_OPERATOR(symbol, name)                                                                \
  inline Tensor operator assigning(const Tensor& a, const Tensor& b) { return name##_(a, b); } \
  inline Tensor operator assigning(const Tensor& a, const Scalar& b) { return name##_(a, b); } \
  inline void operator assigning(Selection&& a, const Tensor& b) {                             \
    const Tensor changed = name##_(a, b);                                                      \
    std::move(a) = changed;                                                                    \
  }                                                                                            \
  inline void operator assigning(Selection&& a, const Scalar& b) {                             \
    const Tensor changed = name##_(a, b);                                                      \
    std::move(a) = changed;                                                                    \
  }

ARGAND_ASSIGNING(+, +=, add)
ARGAND_ASSIGNING(-, -=, sub)
ARGAND_ASSIGNING(*, *=, mul)
ARGAND_ASSIGNING(/, /=, div)
ARGAND_ASSIGNING(%, %=, remainder)
ARGAND_ASSIGNING(&, &=, bitwise_and)
ARGAND_ASSIGNING(|, |=, bitwise_or)
ARGAND_ASSIGNING(^, ^=, bitwise_xor)
ARGAND_ASSIGNING(<<, <<=, bitwise_left_shift)
ARGAND_ASSIGNING(>>, >>=, bitwise_right_shift)
ARGAND_OPERATOR(==, eq)
ARGAND_OPERATOR(!=, ne)
ARGAND_OPERATOR(<, lt)
ARGAND_OPERATOR(<=, le)
ARGAND_OPERATOR(>, gt)
ARGAND_OPERATOR(>=, ge)

#undef ARGAND_OPERATOR
#undef ARGAND_ASSIGNING

inline Tensor operator-(const Tensor& a) { return neg(a); }
inline Tensor operator~(const Tensor& a) { return bitwise_not(a); }
inline Tensor operator!(const Tensor& a) { return logical_not(a); }

}  // namespace argand
