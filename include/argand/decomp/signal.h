#pragma once

// The ops of `argand::signal`.

#include "argand/decomp/signal/analytic.h"
#include "argand/decomp/signal/convolve.h"
#include "argand/decomp/signal/features.h"
#include "argand/decomp/signal/recursive.h"
#include "argand/decomp/signal/resample.h"
#include "argand/decomp/signal/response.h"
#include "argand/decomp/signal/wavelet.h"
#include "argand/decomp/signal/welch.h"

namespace argand::detail {

inline void add_signal_decompositions(const Decomposer& decompose) {
  add_convolve_decompositions(decompose);
  add_recursive_decompositions(decompose);
  add_feature_decompositions(decompose);
  add_resampling_decompositions(decompose);
  add_response_decompositions(decompose);
  add_welch_decompositions(decompose);
  add_wavelet_decompositions(decompose);
  add_analytic_decompositions(decompose);
}

}  // namespace argand::detail
