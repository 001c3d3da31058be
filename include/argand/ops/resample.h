#pragma once

// Changes of the sample rate, with the conventions of ops/filter.h.

#include "argand/ops/filter.h"

namespace argand::signal {

namespace ARGAND_PER_MODULE op {
inline constinit Op upfirdn{"argand::signal_upfirdn(Tensor h, Tensor x, int up=1, int down=1, int dim=-1) -> Tensor",
                            "Every down-th entry of the convolution of h with x, whose samples are put up apart."};
inline constinit Op resample_poly{
    "argand::signal_resample_poly(Tensor x, int up, int down, int dim=-1, *, Tensor? taps=None) -> Tensor",
    "x at up / down times its rate, through a low-pass filter whose delay is taken out."};
inline constinit Op resample{"argand::signal_resample(Tensor x, int num, int dim=-1) -> Tensor",
                             "num samples of one period, by cutting or padding its spectrum."};
inline constinit Op decimate{
    "argand::signal_decimate(Tensor x, int q, int? n=None, str ftype=\"iir\", int dim=-1, bool zero_phase=True) -> "
    "Tensor",
    "Every q-th sample after a low-pass filter of order n: Chebyshev's, or for \"fir\" a windowed sinc."};
}  // namespace op

struct UpfirdnOptions {
  int64_t up = 1;
  int64_t down = 1;
  int64_t dim = -1;
};

struct ResamplePolyOptions {
  int64_t dim = -1;
  /// With a gain of 1, at `up` times the rate of x once the ratio is in its lowest terms. By default a Kaiser window
  /// with a beta of 5, over 20 samples of the lower rate.
  std::optional<Tensor> taps = {};
};

struct DecimateOptions {
  std::optional<int64_t> n = {};  ///< By default 8, or for "fir" 20 q.
  std::string ftype = "iir";
  int64_t dim = -1;
  bool zero_phase = true;
};

template <class = void>
Tensor upfirdn(const Tensor& h, const Tensor& x, const UpfirdnOptions& options = {}) {
  return dispatch(op::upfirdn, h, x, options.up, options.down, options.dim);
}
template <class = void>
Tensor resample_poly(const Tensor& x, int64_t up, int64_t down, const ResamplePolyOptions& options = {}) {
  return dispatch(op::resample_poly, x, up, down, options.dim, options.taps);
}
template <class = void>
Tensor resample(const Tensor& x, int64_t num, const DimOptions& options = {}) {
  return dispatch(op::resample, x, num, options.dim);
}
template <class = void>
Tensor decimate(const Tensor& x, int64_t q, const DecimateOptions& options = {}) {
  return dispatch(op::decimate, x, q, options.n, options.ftype, options.dim, options.zero_phase);
}

}  // namespace argand::signal
