// peers.py makes the very same numbers.

#include <random>

#include "support/race.h"

namespace argand::bench {

Tensor uniform(const Dims& shape, DType dtype, unsigned seed) {
  std::mt19937 bits(seed);
  std::vector<double> parts(static_cast<std::size_t>(2 * meta_tensor(shape).numel()));
  for (double& part : parts) part = static_cast<double>(bits()) * 0x1p-30 - 2;
  return copy_(empty(shape, dtype), from_blob(reinterpret_cast<std::complex<double>*>(parts.data()), shape));
}

Tensor ordinary_then_wide(DType dtype, unsigned seed) {
  const Dims half{1 << 13};
  const Tensor ordinary = uniform(half, dtype, seed);
  const Tensor exponents = uniform(half, DType::complex128, seed + 100) * (dtype == DType::complex64 ? 63 : 511);
  const auto widened = [&](Tensor (*part)(const Tensor&)) { return ldexp(part(ordinary), floor(part(exponents))); };
  return cat({ordinary, complex(widened(real), widened(imag)).to(dtype)});
}

}  // namespace argand::bench
