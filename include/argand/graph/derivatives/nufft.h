#pragma once

#include "argand/decomp/nufft/plan.h"
#include "argand/graph/derivatives/rules.h"

namespace argand::detail::transform {

inline Tensor nufft_like(const RuleCall& call, const Tensor& x, bool adjoint) {
  return dispatch(planned_nufft, x, call.args[1], call.args[2], call.args[3], adjoint);
}

/// A point's move multiplies each term by -i k, or in the adjoint by i k. This is the transform's own derivative, and
/// not that of its kernel, so it keeps the tolerance.
inline Value nufft_derivative(const DerivativeCall& call) {
  const Tensor& x = call.arg(0);
  const Dims& shape = call.arg<Dims>(3);
  const bool adjoint = call.arg<bool>(4);
  const DType dtype = real_dtype(call.results[0].dtype());
  Tensor total = call.tangent(0).defined() ? nufft_like(call, call.tangent(0), adjoint) : Tensor();
  for (int64_t dim = 0; dim < shape.size() && call.tangent(1).defined(); ++dim) {
    const Tensor rates = along_dim(modes_of(shape[dim], dtype), dim, shape.size()) * imaginary_unit;
    const Tensor moves = select(call.tangent(1), 1, dim).to(dtype);
    total =
        plus(total, adjoint ? rates * nufft_like(call, moves * x, true) : moves * nufft_like(call, -rates * x, false));
  }
  return total.defined() ? Value(total) : Value();
}

inline void add_nufft_derivatives(const Rules& rules) {
  rules.derivative(planned_nufft, nufft_derivative);
  rules.adjoint(planned_nufft, in_first,
                [](const AdjointCall& call) { return nufft_like(call, call.cotangent(), !call.arg<bool>(4)); });
}

}  // namespace argand::detail::transform
