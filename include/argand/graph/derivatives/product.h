#pragma once

#include "argand/graph/derivatives/rules.h"
#include "argand/ops/signal.h"
#include "argand/prims/product.h"

namespace argand::detail::transform {

/// A batch of matrices as one tall matrix.
inline Tensor stacked_rows(const Tensor& a) {
  return reshape(a, {checked_numel(a.shape().slice(0, a.dim() - 1)), a.size(-1)});
}

inline Tensor matmul_adjoint(const AdjointCall& call) {
  const Tensor& a = call.arg(0);
  const Tensor& b = call.arg(1);
  Tensor cotangent = b.dim() > 1 ? call.cotangent() : unsqueeze(call.cotangent(), -1);
  if (a.dim() == 1) cotangent = unsqueeze(cotangent, -2);
  // For an operand without a batch, one product also sums over the other's.
  if (call.position == 0) {
    const Tensor right = b.dim() > 1 ? b : unsqueeze(b, 1);
    return a.dim() > 2 ? matmul(cotangent, mH(right))
                       : mm(mT(stacked_rows(mT(cotangent))), conjugate(stacked_rows(mT(right))));
  }
  const Tensor left = a.dim() > 1 ? a : unsqueeze(a, 0);
  if (b.dim() > 2) return matmul(mH(left), cotangent);
  return reshape(mm(mH(stacked_rows(left)), stacked_rows(cotangent)), b.shape());
}

inline Tensor gate_adjoint(const AdjointCall& call) {
  const Dims& dims = call.arg<Dims>(2);
  if (call.position == 0) return apply_matrix_(clone(call.cotangent()), mH(call.arg(1)), dims);
  return dispatch(matrix_gradient, call.cotangent(), call.arg(0), wrap_dims(dims, call.arg(0).dim()));
}

inline void add_product_derivatives(const Rules& rules) {
  rules.adjoint({prims::op::bmm, op::mm, op::bmm, op::mv, op::matmul, op::matmul_3m}, in_each_of_two, matmul_adjoint);
  rules.adjoint(op::dot, in_each_of_two,
                [](const AdjointCall& call) { return call.cotangent() * conjugate(call.arg(1 - call.position)); });
  rules.adjoint(op::vdot, in_each_of_two, [](const AdjointCall& call) {
    return (call.position == 0 ? conjugate(call.cotangent()) : call.cotangent()) * call.arg(1 - call.position);
  });
  rules.adjoint({op::apply_matrix_, op::apply_unitary_}, in_each_of_two, gate_adjoint);
  rules.adjoint(matrix_gradient, in_each_of_two, [](const AdjointCall& call) {
    const Tensor matrix = call.position == 0 ? call.cotangent() : mH(call.cotangent());
    return apply_matrix_(clone(call.arg(1 - call.position)), matrix, call.arg<Dims>(2));
  });
  // The tangent of a unitary matrix is not unitary.
  rules.derivative(op::apply_unitary_, [](const DerivativeCall& call) -> Value {
    const auto term = [&](const Tensor& state, const Tensor& matrix) {
      return state.defined() && matrix.defined() ? apply_matrix_(clone(state), matrix, call.arg<Dims>(2)) : Tensor();
    };
    const Tensor of_state = term(call.tangent(0), call.arg(1));
    return plus(of_state, term(call.arg(0), call.tangent(1)));
  });
}

}  // namespace argand::detail::transform
