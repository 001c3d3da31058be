#pragma once

// What the families of the derivative table share. A rule is ordinary tensor code for real and complex input alike,
// and linear in its tangents. An op that is linear in each of its arguments needs only its adjoint, and an op with
// neither gets its derivative through its decomposition.

#include <numbers>

#include "argand/decomp/reduction.h"
#include "argand/graph/transform/movement.h"
#include "argand/graph/transform/op_call.h"
#include "argand/ops/arrange.h"
#include "argand/ops/pointwise.h"
#include "argand/ops/product.h"
#include "argand/ops/shape.h"

namespace argand::detail::transform {

/// Which arguments an op is linear in: see `Implementation::linear_forms`.
using LinearForms = std::array<unsigned, 2>;
inline constexpr LinearForms in_first{0b1};
inline constexpr LinearForms in_each_of_two{0b01, 0b10};

struct Rules {
  void derivative(const OpNames& ops, Value (*rule)(const DerivativeCall&)) const {
    const auto body = [rule](const Call& call) { return rule(static_cast<const DerivativeCall&>(call)); };
    registry.fill(ops, SlotKind::derivative, "", {body}, {.exact_overload = true});
  }
  void adjoint(const OpNames& ops, LinearForms forms, Tensor (*rule)(const AdjointCall&)) const {
    const auto body = [rule](const Call& call) { return Value(rule(static_cast<const AdjointCall&>(call))); };
    registry.fill(ops, SlotKind::adjoint, "", {.function = body, .linear_forms = forms}, {.exact_overload = true});
  }

  Registry& registry;
};

inline constexpr std::complex<double> imaginary_unit{0, 1};

inline constinit Op real_product_op{"argand::_real_product(Tensor a, Tensor b) -> Tensor",
                                    "Re(conj(a) b), for each pair."};

inline Tensor real_product(const Tensor& a, const Tensor& b) {
  return a.is_complex() && b.is_complex() ? dispatch(real_product_op, a, b) : real(a) * real(b);
}

inline Tensor conjugate(const Tensor& x) { return x.is_complex() ? conj(x) : x; }

/// `a / b`, and `limit` where b is 0. Its own derivative has no NaN there.
inline Tensor quotient_or(const Tensor& a, const Tensor& b, const Scalar& limit) {
  const Tensor is_zero = b == 0;
  return where(is_zero, limit, a / where(is_zero, 1, b));
}

}  // namespace argand::detail::transform
