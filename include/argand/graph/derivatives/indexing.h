#pragma once

#include "argand/graph/derivatives/rules.h"
#include "argand/ops/order.h"
#include "argand/prims/indexing.h"

namespace argand::detail::transform {

/// Of the elements that are stored at one position, only the last reaches the result.
inline Tensor scatter_adjoint(const AdjointCall& call) {
  const Tensor& cotangent = call.cotangent();
  const auto dim = call.arg<int64_t>(1);
  const Tensor& index = call.arg(2);
  const bool accumulates = call.arg<bool>(4);
  if (call.position == 0)
    return accumulates ? cotangent : prims::scatter_(clone(cotangent), dim, index, zeros_of(call.arg(3)), false);
  Tensor picked = prims::gather(cotangent, dim, index);
  if (accumulates) return picked;
  const Tensor turns = expand(along_dim(arange(index.size(dim)), dim, index.dim()), index.shape());
  const Tensor last_turns = prims::scatter_(zeros(cotangent.shape(), DType::int64), dim, index, turns, false);
  return where(prims::gather(last_turns, dim, index) == turns, picked, 0);
}

inline void add_indexing_derivatives(const Rules& rules) {
  rules.adjoint(prims::op::gather, in_first, [](const AdjointCall& call) {
    return prims::scatter_(zeros_like(call.arg(0)), call.arg<int64_t>(1), call.arg(2), call.cotangent(), true);
  });
  rules.adjoint(prims::op::scatter_, {0b1001}, scatter_adjoint);
  rules.derivative({prims::op::sort, op::cummax, op::cummin}, [](const DerivativeCall& call) -> Value {
    const Tensor picked = prims::gather(with_a_dim(call.tangent(0)), call.arg<int64_t>(1), with_a_dim(call.results[1]));
    return reshape(picked, call.results[0].shape());
  });
}

}  // namespace argand::detail::transform
