#pragma once

#include <cmath>

#include "argand/core/check.h"
#include "argand/core/layout.h"
#include "argand/prims/meta/define.h"
#include "argand/prims/random.h"

namespace argand::detail {

inline Tensor random_floats_meta(const Dims& shape, DType dtype) {
  ARGAND_CHECK(is_inexact(dtype), TypeError,
               "dtype is {}, but must be floating point or complex; randint gives integers", dtype);
  return meta_tensor(shape, dtype);
}

inline void add_random_primitives(Registry& registry) {
  using Source = const std::optional<Generator>&;
  define_core(registry, prims::op::uniform, [](const Dims& shape, double low, double high, DType dtype, Source) {
    const bool finite =
        visit_float_type(dtype, [&]<class T>(T /*type*/) { return std::isfinite(convert<T>(high) - convert<T>(low)); });
    ARGAND_CHECK(low <= high && finite, ValueError,
                 "got low {} and high {}, but needs low <= high and a finite range in {}", low, high, dtype);
    return random_floats_meta(shape, dtype);
  });
  define_core(registry, prims::op::normal,
              [](const Dims& shape, const Scalar& /*mean*/, double deviation, DType dtype, Source) {
                ARGAND_CHECK(deviation >= 0, ValueError, "std is {}, but must be 0 or more", deviation);
                return random_floats_meta(shape, dtype);
              });
  define_core(registry, prims::op::randint, [](const Dims& shape, int64_t low, int64_t high, Source) {
    ARGAND_CHECK(low < high, ValueError, "got low {} and high {}, but needs low < high", low, high);
    return meta_tensor(shape, DType::int64);
  });
}

}  // namespace argand::detail
