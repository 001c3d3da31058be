#pragma once

#include "argand/decomp/signal/convolve.h"
#include "argand/graph/derivatives/rules.h"
#include "argand/ops/filter.h"

namespace argand::detail::transform {

/// Correlations with the other operand: for the signal one, which exchanges the rates, and for the taps one a phase.
inline Tensor convolution_adjoint(const AdjointCall& call) {
  const Tensor& cotangent = call.cotangent();
  const Tensor other = flip(conjugate(call.arg(1 - call.position)), -1);
  const int64_t size = call.arg(call.position).size(-1);
  const int64_t last = other.size(-1) - 1;
  const auto [start, up, down] = std::tuple(call.arg<int64_t>(2), call.arg<int64_t>(4), call.arg<int64_t>(5));
  Tensor sums = new_zeros(cotangent, with_entry(cotangent.shape(), cotangent.dim() - 1, size));
  const auto correlation = [&](const Tensor& outputs, int64_t first, int64_t length, int64_t spacing, int64_t step) {
    const bool swaps = spacing == 1 && outputs.size(-1) < other.size(-1);
    return convolution_part(swaps ? other : outputs, swaps ? outputs : other, last - first, length, spacing, step);
  };
  if (cotangent.numel() == 0 || other.numel() == 0) return sums;
  if (call.position == 0) return correlation(cotangent, start, size, down, up);
  for (const Phase& phase : phases_of(start, cotangent.size(-1), size, up, down)) {
    const Tensor taps = phase.taps_in(sums);
    copy_(taps, correlation(phase.outputs_in(cotangent), phase.sample, taps.size(-1), phase.hop, 1));
  }
  return sums;
}

inline void add_signal_derivatives(const Rules& rules) {
  rules.adjoint(direct_convolution, in_each_of_two, convolution_adjoint);
  rules.adjoint(all_pole, in_first, [](const AdjointCall& call) {
    return flip(dispatch(all_pole, flip(call.cotangent(), -1), conjugate(call.arg(1))), -1);
  });
  // a * dy is dx - da * y.
  rules.derivative(all_pole, [](const DerivativeCall& call) -> Value {
    const Tensor& y = call.results[0];
    const Tensor da = call.tangent(1);
    return dispatch(all_pole, plus(call.tangent(0), da.defined() ? convolution_part(y, -da, 0, y.size(-1)) : Tensor()),
                    call.arg(1));
  });
}

}  // namespace argand::detail::transform
