#pragma once

// A real filter as its zeros and poles, which stay accurate at orders where its polynomials do not.

#include <complex>

#include "argand/signal/design/iir.h"

namespace argand::detail::design {

using Complex = std::complex<double>;
/// A real root has an im of exactly 0, and any other is listed with its conjugate.
using Roots = std::vector<Complex>;

struct Filter {
  Roots zeros;
  Roots poles;
  double gain = 1;  ///< Of an analog filter, that at frequency 0; of a digital one, the first coefficient.
};

/// The analog low-pass filter of a family, with its cutoff at 1.
Filter prototype(const IirFamily& family, int64_t order);
/// The order, not rounded, at which a family's prototype meets its two levels at 1 and at `stop`.
double order_needed(const IirFamily& family, double stop);
/// Where its cutoff then lies, for a whole order.
double cutoff_needed(const IirFamily& family, int64_t order);

/// Each pair of poles gets the nearest zeros. The sharpest pair comes last, and the gain goes in the first section.
Tensor sections_of(Filter digital);

}  // namespace argand::detail::design
