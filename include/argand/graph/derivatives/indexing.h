#pragma once

#include "argand/graph/derivatives/rules.h"
#include "argand/ops/indexing.h"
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

/// As in PyTorch, the row of `padding_idx` stays as it is, and a row's gradient may be the mean over its uses.
inline Value embedding_derivative(const DerivativeCall& call) {
  const Tensor& indices = call.arg(1);
  Tensor rows = call.tangent(0);
  if (call.arg<bool>(3)) {
    const Tensor uses =
        index_add(zeros({rows.size(0)}, DType::int64), 0, flatten(indices), ones({indices.numel()}, DType::int64));
    rows = rows / unsqueeze(maximum(uses, 1), 1);
  }
  const auto padding = call.arg<int64_t>(2);
  return padding < 0 ? embedding(rows, indices) : where(unsqueeze(indices == padding, -1), 0, embedding(rows, indices));
}

inline void add_indexing_derivatives(const Rules& rules) {
  rules.derivative(op::embedding, embedding_derivative);
  rules.adjoint(op::embedding, in_first, [](const AdjointCall& call) {
    return index_add_(zeros_like(call.arg(0)), 0, flatten(call.arg(1)),
                      reshape(call.cotangent(), {-1, call.arg(0).size(1)}));
  });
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
