#pragma once

// Random tensors. A seed gives the same values at any thread count; see `Generator` and `manual_seed`.

#include "argand/dispatch/op.h"

namespace argand {

namespace ARGAND_PER_MODULE op {
inline constinit Op rand{"aten::rand(int[] size, *, Generator? generator=None, ScalarType? dtype=None) -> Tensor",
                         "Uniform in [0, 1); in each part if complex."};
inline constinit Op randn{"aten::randn(int[] size, *, Generator? generator=None, ScalarType? dtype=None) -> Tensor",
                          "Normal with mean 0 and variance 1; half of it in each part if complex."};
inline constinit Op rand_like{
    "aten::rand_like(Tensor self, *, Generator? generator=None, ScalarType? dtype=None) -> Tensor",
    "rand in self's shape and dtype."};
inline constinit Op randn_like{
    "aten::randn_like(Tensor self, *, Generator? generator=None, ScalarType? dtype=None) -> Tensor",
    "randn in self's shape and dtype."};
inline constinit Op randint{
    "aten::randint(int high, int[] size, *, Generator? generator=None, ScalarType? dtype=None) -> Tensor",
    "Uniform integers in [0, high), int64 by default."};
inline constinit Op randint_low{
    "aten::randint.low(int low, int high, int[] size, *, Generator? generator=None, ScalarType? dtype=None) -> "
    "Tensor",
    "Uniform integers in [low, high), int64 by default."};
inline constinit Op randperm{"aten::randperm(int n, *, Generator? generator=None, ScalarType? dtype=None) -> Tensor",
                             "0 to n - 1 in random order, int64 by default."};
inline constinit Op multinomial{
    "aten::multinomial(Tensor self, int num_samples, bool replacement=False, *, Generator? generator=None) -> Tensor",
    "Positions drawn in proportion to the weights in a vector, or in each row of a matrix."};
}  // namespace op

struct GeneratorOptions {
  std::optional<Generator> generator = {};
};

struct RandomOptions {
  std::optional<Generator> generator = {};
  std::optional<DType> dtype = {};
};

inline Tensor rand(const Dims& size, const RandomOptions& options = {}) {
  return dispatch(op::rand, size, options.generator, options.dtype);
}
Tensor rand(const Dims& size, std::same_as<DType> auto dtype) { return dispatch(op::rand, size, std::nullopt, dtype); }
inline Tensor randn(const Dims& size, const RandomOptions& options = {}) {
  return dispatch(op::randn, size, options.generator, options.dtype);
}
Tensor randn(const Dims& size, std::same_as<DType> auto dtype) {
  return dispatch(op::randn, size, std::nullopt, dtype);
}
inline Tensor rand_like(const Tensor& self, const RandomOptions& options = {}) {
  return dispatch(op::rand_like, self, options.generator, options.dtype);
}
Tensor rand_like(const Tensor& self, std::same_as<DType> auto dtype) {
  return dispatch(op::rand_like, self, std::nullopt, dtype);
}
inline Tensor randn_like(const Tensor& self, const RandomOptions& options = {}) {
  return dispatch(op::randn_like, self, options.generator, options.dtype);
}
Tensor randn_like(const Tensor& self, std::same_as<DType> auto dtype) {
  return dispatch(op::randn_like, self, std::nullopt, dtype);
}
inline Tensor randint(int64_t high, const Dims& size, const RandomOptions& options = {}) {
  return dispatch(op::randint, high, size, options.generator, options.dtype);
}
Tensor randint(int64_t high, const Dims& size, std::same_as<DType> auto dtype) {
  return dispatch(op::randint, high, size, std::nullopt, dtype);
}
template <std::integral I>
Tensor randint(int64_t low, I high, const Dims& size, const RandomOptions& options = {}) {
  return dispatch(op::randint_low, low, static_cast<int64_t>(high), size, options.generator, options.dtype);
}
template <std::integral I>
Tensor randint(int64_t low, I high, const Dims& size, std::same_as<DType> auto dtype) {
  return dispatch(op::randint_low, low, static_cast<int64_t>(high), size, std::nullopt, dtype);
}
inline Tensor randperm(int64_t n, const RandomOptions& options = {}) {
  return dispatch(op::randperm, n, options.generator, options.dtype);
}
Tensor randperm(int64_t n, std::same_as<DType> auto dtype) { return dispatch(op::randperm, n, std::nullopt, dtype); }
inline Tensor multinomial(const Tensor& self, int64_t num_samples, bool replacement = false,
                          const GeneratorOptions& options = {}) {
  return dispatch(op::multinomial, self, num_samples, replacement, options.generator);
}

}  // namespace argand
