#pragma once

// Taps, as float64 vectors. `firwin` is an op, in ops/response.h.

#include <string>

#include "argand/core/tensor.h"
#include "argand/ops/frequencies.h"

namespace argand::signal {

struct KaiserEstimate {
  int64_t numtaps;
  double beta;
};

struct RemezOptions {
  std::vector<double> weight = {};  ///< Of the error in each band; 1 by default.
  /// "hilbert" and "differentiator" give odd taps. The latter's `desired` are slopes, for each cycle per sample.
  std::string type = "bandpass";
  int64_t grid_density = 16;
  double fs = 1;  ///< As in SciPy, this puts Nyquist at 0.5.
};

}  // namespace argand::signal

namespace argand::detail {

signal::KaiserEstimate estimate_kaiser(double attenuation, double width, double fs);
Tensor equiripple_taps(int64_t numtaps, const std::vector<double>& bands, const std::vector<double>& desired,
                       const signal::RemezOptions& options);
Tensor root_raised_cosine_taps(int64_t numtaps, double samples_per_symbol, double rolloff);

}  // namespace argand::detail

namespace argand::signal {

/// The arguments of `firwin` for errors `ripple` decibels down in both bands, and a transition of that `width`.
template <class = void>
KaiserEstimate kaiserord(double ripple, double width, const RateOptions& options = {}) {
  return detail::estimate_kaiser(ripple, width, options.fs);
}

/// The taps with the least largest error. `bands` has two edges for each of the gains in `desired`.
template <class = void>
Tensor remez(int64_t numtaps, const std::vector<double>& bands, const std::vector<double>& desired,
             const RemezOptions& options = {}) {
  return detail::equiripple_taps(numtaps, bands, desired, options);
}

/// A pulse of unit energy that is its own matched filter. `rolloff` is the excess bandwidth, from 0 to 1.
template <class = void>
Tensor root_raised_cosine(int64_t numtaps, double samples_per_symbol, double rolloff) {
  return detail::root_raised_cosine_taps(numtaps, samples_per_symbol, rolloff);
}

}  // namespace argand::signal
