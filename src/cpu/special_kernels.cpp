// Rarely used real functions, one element at a time.

#include <cmath>

#include "cpu/scalar_kernel.h"

namespace argand::cpu {
namespace {

template <class T>
T next_half(T from, T toward) {
  if (std::isnan(float{from}) || std::isnan(float{toward})) return T(NAN);
  if (float{from} == float{toward}) return toward;
  T result = from;
  if (float{from} == 0) {
    result.bits = static_cast<std::uint16_t>((toward.bits & 0x8000U) | 1U);
  } else {
    result.bits =
        static_cast<std::uint16_t>((float{from} < float{toward}) == (float{from} > 0) ? from.bits + 1 : from.bits - 1);
  }
  return result;
}

template <class T>
void add_special(KernelTable& table) {
  const auto add = [&](Fn fn, auto function) { add_scalar_kernel<T>(table, fn, function); };
  add(Fn::nextafter, [](T a, T b) { return std::nextafter(a, b); });
}

}  // namespace

void add_special_kernels(KernelTable& table) {
  add_special<float>(table);
  add_special<double>(table);
  add_scalar_kernel<Float16>(table, Fn::nextafter, [](Float16 a, Float16 b) { return next_half(a, b); });
  add_scalar_kernel<BFloat16>(table, Fn::nextafter, [](BFloat16 a, BFloat16 b) { return next_half(a, b); });
}

}  // namespace argand::cpu
