#pragma once

// SLEEF's 1-ULP functions on vectors, in the forms whose lanes do not depend on each other.

#include <sleef.h>

#include "cpu/simd/vec.h"

#undef CONST  // SLEEF 3.5 leaks it.

namespace argand::cpu::ARGAND_TARGET::sleef {

#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2
#if HWY_TARGET == HWY_AVX3
#define ARGAND_SLEEF_FLOAT(name, ulp) Sleef_finz_##name##f16_##ulp##avx512f
#define ARGAND_SLEEF_DOUBLE(name, ulp) Sleef_finz_##name##d8_##ulp##avx512f
#else
#define ARGAND_SLEEF_FLOAT(name, ulp) Sleef_finz_##name##f8_##ulp##avx2
#define ARGAND_SLEEF_DOUBLE(name, ulp) Sleef_finz_##name##d4_##ulp##avx2
#endif
#define ARGAND_SLEEF(name, ulp)                                               \
  template <class T, class... Rest>                                           \
  Vec<T> name(Vec<T> x, Rest... rest) {                                       \
    using Raw = typename Vec<T>::Raw;                                         \
    if constexpr (Vec<T>::is_single) {                                        \
      return Raw{ARGAND_SLEEF_FLOAT(name, ulp)(x.raw.raw, rest.raw.raw...)};  \
    } else {                                                                  \
      return Raw{ARGAND_SLEEF_DOUBLE(name, ulp)(x.raw.raw, rest.raw.raw...)}; \
    }                                                                         \
  }
#else
// Without vectors, libm in double precision is the faster way to a correct float.
#define ARGAND_SLEEF(name, ulp)                                                                              \
  template <class T, class... Rest>                                                                          \
  Vec<T> name(Vec<T> x, Rest... rest) {                                                                      \
    if constexpr (Vec<T>::is_single) {                                                                       \
      return per_lane([](auto... lane) { return __builtin_##name(double{lane}...); }, x, rest...);           \
    } else {                                                                                                 \
      return per_lane([](auto... lane) { return Sleef_cinz_##name##d1_##ulp##purec(lane...); }, x, rest...); \
    }                                                                                                        \
  }
#endif

ARGAND_SLEEF(acos, u10)
ARGAND_SLEEF(acosh, u10)
ARGAND_SLEEF(asin, u10)
ARGAND_SLEEF(asinh, u10)
ARGAND_SLEEF(atan, u10)
ARGAND_SLEEF(atan2, u10)
ARGAND_SLEEF(atanh, u10)
ARGAND_SLEEF(cbrt, u10)
ARGAND_SLEEF(cos, u10)
ARGAND_SLEEF(cosh, u10)
ARGAND_SLEEF(erf, u10)
ARGAND_SLEEF(erfc, u15)
ARGAND_SLEEF(exp, u10)
ARGAND_SLEEF(exp2, u10)
ARGAND_SLEEF(expm1, u10)
ARGAND_SLEEF(fmod, )
ARGAND_SLEEF(hypot, u05)
ARGAND_SLEEF(log, u10)
ARGAND_SLEEF(log10, u10)
ARGAND_SLEEF(log1p, u10)
ARGAND_SLEEF(log2, u10)
ARGAND_SLEEF(pow, u10)
ARGAND_SLEEF(sin, u10)
ARGAND_SLEEF(sinh, u10)
ARGAND_SLEEF(tan, u10)
ARGAND_SLEEF(tanh, u10)

#undef ARGAND_SLEEF

}  // namespace argand::cpu::ARGAND_TARGET::sleef
