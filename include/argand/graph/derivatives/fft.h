#pragma once

#include "argand/graph/derivatives/rules.h"
#include "argand/prims/meta/fft.h"

namespace argand::detail::transform {

/// The primitives are the scaled ops without their third argument.
inline int64_t normalization_of(const AdjointCall& call) {
  return call.args.size() == 4 ? call.arg<int64_t>(2) : fft_unscaled;
}

/// A one-sided spectrum times `weight` in the bins that stand for two: all but the first and, for an even length, the
/// last.
inline Tensor with_pairs_weighted(const Tensor& spectrum, int64_t dim, int64_t length, double weight) {
  const Tensor weights = ones({spectrum.size(dim)}, real_dtype(spectrum.dtype()));
  slice(weights, 0, 1, (length + 1) / 2) = weight;
  return spectrum * along_dim(weights, dim, spectrum.dim());
}

inline void add_fft_derivatives(const Rules& rules) {
  rules.adjoint({prims::op::fft_c2c, scaled_fft_c2c}, in_first, [](const AdjointCall& call) {
    return dispatch(scaled_fft_c2c, call.cotangent(), call.args[1], normalization_of(call),
                    !call.args.back().to<bool>());
  });
  rules.adjoint({prims::op::fft_r2c, scaled_fft_r2c}, in_first, [](const AdjointCall& call) {
    const Dims& dims = call.arg<Dims>(1);
    if (!call.args.back().to<bool>())
      return dispatch(scaled_fft_c2c, call.cotangent(), dims, normalization_of(call), false);
    const int64_t length = call.arg(0).size(dims.back());
    return dispatch(scaled_fft_c2r, with_pairs_weighted(call.cotangent(), dims.back(), length, 0.5), dims,
                    normalization_of(call), length);
  });
  rules.adjoint({prims::op::fft_c2r, scaled_fft_c2r}, in_first, [](const AdjointCall& call) {
    const Dims& dims = call.arg<Dims>(1);
    return with_pairs_weighted(dispatch(scaled_fft_r2c, call.cotangent(), dims, normalization_of(call), true),
                               dims.back(), call.args.back().to<int64_t>(), 2);
  });
}

}  // namespace argand::detail::transform
