#include "support/samples.h"

#include <numbers>

#include "support/harness.h"

namespace argand::test {

Tensor hard_samples(int64_t count, DType dtype, unsigned seed, bool special) {
  std::mt19937_64 bits(seed);
  const bool single = real_dtype(dtype) == DType::float32;
  const double digits = single ? 24 : 53;
  const double top = single ? 127.99 : 1023.99;
  const auto uniform = [&](double low, double high) {
    return low + (high - low) * static_cast<double>(bits() >> 11) * 0x1p-53;
  };
  const auto sign = [&] { return bits() % 2 == 0 ? 1.0 : -1.0; };
  const auto power = [&](double low, double high) { return sign() * std::exp2(uniform(low, high)); };
  const auto part = [&]() -> double {
    switch (bits() % (special ? 12 : 10)) {
      case 0: return power(-top - digits, top);
      case 1: return power(-digits, digits);
      case 2: return sign() + power(-digits - 2, -1);
      case 3: return std::round(uniform(-40, 40)) * std::numbers::pi / 2 + power(-digits, -3);
      case 4: return sign() * top * std::numbers::ln2 * uniform(0.97, bits() % 2 == 0 ? 1.02 : 2.2);
      case 5:
        return bits() % 2 == 0
                   ? sign() * 0.0
                   : sign() * std::exp2(bits() % 2 == 0 ? uniform(top - 2, top) : uniform(-top - digits, 4 - top));
      case 6: return power(-4, 6);
      case 10: return sign() * inf;
      case 11: return bits() % 2 == 0 ? nan : sign() * 0.0;
      default: return uniform(-2, 2);
    }
  };
  std::vector<std::complex<double>> values(static_cast<std::size_t>(count));
  for (std::complex<double>& value : values) {
    value = bits() % 8 == 0 ? std::polar(1 + power(-digits - 8, -2), uniform(-4, 4)) - static_cast<double>(bits() % 2)
                            : std::complex{part(), part()};
  }
  return tensor(values, dtype);
}

}  // namespace argand::test
