#pragma once

// The random primitives. With no generator they draw from `default_generator()`.

#include "argand/dispatch/op.h"

namespace argand::prims {

namespace ARGAND_PER_MODULE op {
inline constinit Op uniform{
    "prims::_uniform_helper(int[] shape, *, Scalar low, Scalar high, ScalarType dtype, Generator? generator=None) "
    "-> Tensor",
    "Uniform numbers from low up to but not including high."};
inline constinit Op normal{
    "prims::normal(int[] shape, *, Scalar mean, Scalar std, ScalarType dtype, Generator? generator=None) -> Tensor",
    "Normal numbers. Complex ones are circular, with half the variance in each part."};
inline constinit Op randint{"prims::randint(int[] shape, *, int low, int high, Generator? generator=None) -> Tensor",
                            "Uniform int64 numbers from low up to but not including high."};
}  // namespace op

struct UniformOptions {
  Scalar low = 0;
  Scalar high = 1;
  DType dtype = DType::float32;
  std::optional<Generator> generator = {};
};

struct NormalOptions {
  Scalar mean = 0;
  Scalar std = 1;
  DType dtype = DType::float32;
  std::optional<Generator> generator = {};
};

struct RandintOptions {
  int64_t low = 0;
  int64_t high = 2;
  std::optional<Generator> generator = {};
};

inline Tensor uniform(const Dims& shape, const UniformOptions& options = {}) {
  return dispatch(op::uniform, shape, options.low, options.high, options.dtype, options.generator);
}
inline Tensor normal(const Dims& shape, const NormalOptions& options = {}) {
  return dispatch(op::normal, shape, options.mean, options.std, options.dtype, options.generator);
}
inline Tensor randint(const Dims& shape, const RandintOptions& options = {}) {
  return dispatch(op::randint, shape, options.low, options.high, options.generator);
}

}  // namespace argand::prims
