#pragma once

#include "argand/decomp/helpers.h"
#include "argand/decomp/repeats.h"
#include "argand/ops/order.h"
#include "argand/ops/random.h"
#include "argand/ops/reduction.h"
#include "argand/prims/elementwise_plan.h"
#include "argand/prims/random.h"

namespace argand::detail {

inline Tensor randint_decomp(int64_t low, int64_t high, const Dims& size, const std::optional<Generator>& generator,
                             std::optional<DType> given) {
  const DType dtype = given.value_or(DType::int64);
  ARGAND_CHECK(low >= high || (fits_in(low, dtype) && fits_in(high - 1, dtype)), ValueError,
               "{} up to {} does not fit in {}; use a wider dtype", low, high, dtype);
  return prims::randint(size, {low, high, generator}).to(dtype);
}

inline Tensor multinomial_decomp(const Tensor& self, int64_t count, bool replacement,
                                 const std::optional<Generator>& generator) {
  ARGAND_CHECK(is_floating_point(self.dtype()), TypeError, "the weights are {}, but must be real floating point",
               self.dtype());
  ARGAND_CHECK((self.dim() == 1 || self.dim() == 2) && self.size(-1) > 0, ShapeError,
               "the weights are {}, but must be a vector or a matrix, with at least one in a row", self.shape());
  ARGAND_CHECK(count > 0, ValueError, "num_samples is {}, but must be positive", count);
  const int64_t needed = replacement ? 1 : count;
  ARGAND_CHECK(needed <= self.size(-1), ValueError, "cannot draw {} of {} without replacement", count, self.size(-1));
  const std::string refusal =
      fmt::format("the weights must be finite and 0 or more, and at least {} of each row positive", needed);
  require(isfinite(self) & (self >= 0), refusal);
  require(count_nonzero(self, -1) >= needed, refusal);
  const Tensor weights = self.to(DType::float64);
  const RandomOptions uniform{generator, DType::float64};
  // Of exponential waiting times with these rates, each is the shortest in proportion to its rate.
  if (!replacement) return topk(log(weights) - log(-log1p(-rand(self.shape(), uniform)) + 0x1p-54), count).indices;
  const Tensor edges = cumsum(weights / amax(weights, -1, true), -1);
  return searchsorted(edges / slice(edges, -1, -1), rand(with_entry(self.shape(), self.dim() - 1, count), uniform),
                      {.right = true});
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
    return randint_decomp(0, high, size, generator, dtype);
  });
  decompose(op::randint_low, randint_decomp);
  decompose(op::randperm, [](int64_t n, Source generator, Given given) {
    const DType dtype = given.value_or(DType::int64);
    ARGAND_CHECK(n <= 0 || fits_in(n - 1, dtype), ValueError, "{} does not fit in {}; use a wider dtype", n - 1, dtype);
    return argsort(prims::randint({n}, {0, std::numeric_limits<int64_t>::max(), generator})).to(dtype);
  });
  decompose(op::multinomial, by_slabs(multinomial_decomp, 1, last_dim));
}

}  // namespace argand::detail
