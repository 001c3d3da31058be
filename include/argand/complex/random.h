#pragma once

#include <numbers>

#include "argand/decomp/helpers.h"
#include "argand/prims/random.h"

namespace argand::detail {

inline Tensor uniform_rule(const Dims& shape, const Scalar& low, const Scalar& high, DType dtype,
                           const std::optional<Generator>& generator) {
  const prims::UniformOptions part{low.to<double>(), high.to<double>(), real_dtype(dtype), generator};
  const Tensor re = prims::uniform(shape, part);
  return is_complex(dtype) ? ComplexTensor(re, prims::uniform(shape, part)) : re;
}

inline Tensor normal_rule(const Dims& shape, const Scalar& mean, const Scalar& deviation, DType dtype,
                          const std::optional<Generator>& generator) {
  ARGAND_CHECK(is_complex(dtype), TypeError, "a complex mean or std needs a complex dtype, but got {}", dtype);
  const double spread = deviation.to<double>() / std::numbers::sqrt2;
  const Tensor re = prims::normal(shape, {mean.real(), spread, real_dtype(dtype), generator});
  return ComplexTensor(re, prims::normal(shape, {mean.imag(), spread, real_dtype(dtype), generator}));
}

}  // namespace argand::detail
