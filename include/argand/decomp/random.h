#pragma once

#include "argand/decomp/table.h"
#include "argand/ops/random.h"
#include "argand/prims/elementwise_plan.h"
#include "argand/prims/random.h"

namespace argand::detail {

inline Tensor random_integers(int64_t low, int64_t high, const Dims& size, const std::optional<Generator>& generator,
                              std::optional<DType> given) {
  const DType dtype = given.value_or(DType::int64);
  ARGAND_CHECK(low >= high || (fits_in(low, dtype) && fits_in(high - 1, dtype)), ValueError,
               "{} up to {} does not fit in {}; use a wider dtype", low, high, dtype);
  return prims::randint(size, {low, high, generator}).to(dtype);
}

inline void add_random_decompositions(const Decomposer& decompose) {
  using Source = const std::optional<Generator>&;
  using Given = std::optional<DType>;
  decompose(op::rand, [](const Dims& size, Source generator, Given dtype) {
    return prims::uniform(size, {.dtype = dtype.value_or(DType::float32), .generator = generator});
  });
  decompose(op::randn, [](const Dims& size, Source generator, Given dtype) {
    return prims::normal(size, {.dtype = dtype.value_or(DType::float32), .generator = generator});
  });
  decompose(op::rand_like, [](const Tensor& self, Source generator, Given dtype) {
    return rand(self.shape(), {generator, dtype.value_or(self.dtype())});
  });
  decompose(op::randn_like, [](const Tensor& self, Source generator, Given dtype) {
    return randn(self.shape(), {generator, dtype.value_or(self.dtype())});
  });
  decompose(op::randint, [](int64_t high, const Dims& size, Source generator, Given dtype) {
    return random_integers(0, high, size, generator, dtype);
  });
  decompose(op::randint_low, random_integers);
}

}  // namespace argand::detail
