#pragma once

// The other primitives that follow from the rest.

#include <numbers>

#include "argand/decomp/helpers.h"
#include "argand/ops/shape.h"
#include "argand/prims/indexing.h"
#include "argand/prims/linalg.h"
#include "argand/prims/memory.h"
#include "argand/prims/random.h"

namespace argand::detail {

inline Tensor iota_default(int64_t length, int64_t start, int64_t step, DType dtype) {
  return ((prims::scan(ones({length}, DType::int64), 0, "sum") - 1) * step + start).to(dtype);
}

/// By Box and Muller.
inline Tensor normal_default(const Dims& shape, double mean, double deviation, DType dtype,
                             const std::optional<Generator>& generator) {
  const auto uniform = [&] { return prims::uniform(shape, {.dtype = compute_dtype(dtype), .generator = generator}); };
  const Tensor radius = sqrt(-2 * log(1 - uniform()));
  return (radius * cos(2 * std::numbers::pi * uniform()) * deviation + mean).to(dtype);
}

inline Tensor amin_default(const Tensor& input, const OptionalDims& dims, std::optional<DType> dtype) {
  const auto reversed = [](const Tensor& x) { return is_inexact(x.dtype()) ? -x : ~x; };
  return reversed(prims::amax(reversed(input.to(dtype.value_or(input.dtype()))), dims));
}

inline Tensor wrap_index_default(const Tensor& index, int64_t size) {
  prims::check((index >= -size) & (index < size),
               fmt::format("index {{value}} is out of range for size {}, which allows {} to {}", size, -size, size - 1),
               {.error = "IndexError", .value = index});
  return contiguous(where(index < 0, index + size, index));
}

/// Each true element goes to its rank, counted from 1, and the others to place 0.
inline Tensor nonzero_default(const Tensor& mask) {
  const Tensor ranks = prims::scan(mask.to(DType::int64), 0, "sum");
  const int64_t count = mask.numel() > 0 ? ranks[-1].item<int64_t>() : 0;
  const Tensor places = empty({count + 1}, DType::int64);
  return clone(slice(prims::scatter_(places, 0, where(mask, ranks, 0), prims::iota(mask.numel()), false), 0, 1));
}

inline Tensor lu_permutation_default(const Tensor& pivots, int64_t rows) {
  const Tensor others = pivots.to(DType::int64) - 1;
  prims::check(
      (others >= 0) & (others < rows),
      fmt::format("got the pivot {{value}}, but pivots count rows from 1 to {}, as lu_factor gives them", rows),
      {.error = "IndexError", .value = pivots});
  Tensor order = copy_(empty(with_entry(pivots.shape(), pivots.dim() - 1, rows), DType::int64), prims::iota(rows));
  for (int64_t row = 0; row < pivots.size(-1); ++row) {
    const Tensor other = narrow(others, -1, row, 1);
    const Tensor moved = prims::gather(order, -1, other);
    prims::scatter_(order, -1, other, narrow(order, -1, row, 1), false);
    copy_(narrow(order, -1, row, 1), moved);
  }
  return order;
}

inline TensorList solve_default(const Tensor& a, const Tensor& b, bool check_errors) {
  const auto [lu, pivots, info] = prims::lu_factor(a, check_errors);
  const Tensor rows = expand(unsqueeze(prims::lu_permutation(pivots, a.size(-1)), -1), b.shape());
  const Tensor lower = prims::solve_triangular(lu, prims::gather(b, -2, rows), false, true, false).result;
  return {prims::solve_triangular(lu, lower, true, false, false).result, info};
}

inline void add_other_defaults(Registry& registry) {
  const auto add = [&](const Op& op, const Function& body) {
    registry.register_decomposition(op, [body](const Call& call) {
      (*call.op.meta_function())(call);  // For its checks.
      return body(call);
    });
  };
  add(prims::op::iota, iota_default);
  add(prims::op::normal, normal_default);
  add(prims::op::amin, amin_default);
  add(prims::op::wrap_index, wrap_index_default);
  add(prims::op::nonzero, nonzero_default);
  add(prims::op::lu_permutation, lu_permutation_default);
  add(prims::op::solve, solve_default);
  add(prims::op::svdvals, [](const Tensor& a) { return prims::svd(a, {.full_matrices = false}).S; });
}

}  // namespace argand::detail
