#pragma once

#include <cmath>

#include "argand/decomp/helpers.h"
#include "argand/prims/memory.h"

namespace argand::detail {

inline Tensor arange_decomp(const Scalar& start, const Scalar& end, const Scalar& step, std::optional<DType> given) {
  const DType natural = promote_types(result_type(start, end, step), DType::int64);
  const DType dtype = given.value_or(natural);
  ARGAND_CHECK(!is_complex(natural) && dtype != DType::bool_, TypeError,
               "needs real bounds and a numeric dtype, but got {} to {} by {} in {}", start, end, step, dtype);
  // The distance of two integers may not fit in int64.
  const auto between = [](int64_t a, int64_t b) {
    return static_cast<std::uint64_t>(std::max(a, b)) - static_cast<std::uint64_t>(std::min(a, b));
  };
  const std::uint64_t span = is_inexact(natural) ? 0 : between(start.to<int64_t>(), end.to<int64_t>());
  const double distance = is_inexact(natural)
                              ? end.to<double>() - start.to<double>()
                              : static_cast<double>(span) * (end.to<int64_t>() < start.to<int64_t>() ? -1 : 1);
  const double count = std::ceil(distance / step.to<double>());
  ARGAND_CHECK(
      count < 0x1p62 && distance / step.to<double>() >= 0, ValueError,
      "steps of {} do not lead from {} to {}; the bounds must be finite, and the step nonzero and toward the end", step,
      start, end);
  if (is_inexact(natural) && is_integer(dtype)) {  // As in PyTorch, start and step are truncated first.
    return prims::iota(static_cast<int64_t>(count), {start.to<int64_t>(), step.to<int64_t>(), dtype});
  }
  if (is_inexact(natural)) {  // Each element is rounded once, so errors do not add up.
    return (prims::iota(static_cast<int64_t>(count)).to(DType::float64) * step + start).to(dtype);
  }
  const auto by = step.to<int64_t>();
  const auto length = static_cast<int64_t>(span / between(0, by) + unsigned{span % between(0, by) != 0});
  return prims::iota(length,
                     {.start = start.to<int64_t>(), .step = by, .dtype = is_integer(dtype) ? dtype : DType::int64})
      .to(dtype);
}

inline void add_creation_decompositions(const Decomposer& decompose) {
  using Given = std::optional<DType>;
  decompose(op::empty,
            [](const Dims& size, Given dtype) { return prims::empty_strided(size, row_major_strides(size), dtype); });
  decompose(op::zeros, [](const Dims& size, Given dtype) { return zero_(empty(size, dtype)); });
  decompose(op::ones, [](const Dims& size, Given dtype) { return fill_(empty(size, dtype), 1); });
  decompose(op::full, [](const Dims& size, const Scalar& value, Given dtype) {
    return fill_(empty(size, dtype.value_or(result_type(value))), value);
  });
  decompose(op::empty_like, [](const Tensor& self, Given dtype) {
    return prims::empty_strided(self.shape(), dense_strides_like(self.shape(), self.strides()),
                                dtype.value_or(self.dtype()));
  });
  decompose(op::zeros_like, [](const Tensor& self, Given dtype) { return zero_(empty_like(self, dtype)); });
  decompose(op::ones_like, [](const Tensor& self, Given dtype) { return fill_(empty_like(self, dtype), 1); });
  decompose(op::full_like,
            [](const Tensor& self, const Scalar& value, Given dtype) { return fill_(empty_like(self, dtype), value); });
  decompose(op::new_empty, [](const Tensor& self, const Dims& size, Given dtype) {
    return empty(size, dtype.value_or(self.dtype()));
  });
  decompose(op::new_zeros,
            [](const Tensor& self, const Dims& size, Given dtype) { return zero_(new_empty(self, size, dtype)); });
  decompose(op::new_ones,
            [](const Tensor& self, const Dims& size, Given dtype) { return new_full(self, size, 1, dtype); });
  decompose(op::new_full, [](const Tensor& self, const Dims& size, const Scalar& value, Given dtype) {
    return fill_(new_empty(self, size, dtype), value);
  });
  decompose(op::scalar_tensor, [](const Scalar& s, Given dtype) {
    return prims::scalar_tensor(s, dtype.value_or(inexact_dtype(result_type(s))));
  });
  decompose(op::arange, [](const Scalar& end, Given dtype) { return arange_decomp(0, end, 1, dtype); });
  decompose(op::arange_start,
            [](const Scalar& start, const Scalar& end, Given dtype) { return arange_decomp(start, end, 1, dtype); });
  decompose(op::arange_step, arange_decomp);
  decompose(op::eye, [](int64_t n, Given dtype) { return eye(n, n, dtype); });
  decompose(op::eye_m, [](int64_t n, int64_t m, Given dtype) {
    Tensor result = zeros({n, m}, dtype);
    fill_(diagonal(result), 1);
    return result;
  });
}

}  // namespace argand::detail
