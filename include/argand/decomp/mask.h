#pragma once

// Ops that read or write where a mask is true.

#include "argand/decomp/gather.h"
#include "argand/decomp/repeats.h"
#include "argand/ops/arrange.h"
#include "argand/ops/order.h"
#include "argand/prims/elementwise_plan.h"

namespace argand::detail {

inline constinit Op masked_copy_{
    "argand::_masked_copy_(Tensor(a!) self, Tensor mask, Tensor src) -> Tensor(a!)",
    "For one shape and dtype, and no overlap. A kernel leaves the other elements untouched."};

inline void check_mask(const Tensor& mask) {
  ARGAND_CHECK(mask.dtype() == DType::bool_, TypeError, "the mask is {}, but must be bool; compare it with 0",
               mask.dtype());
}

template <bool in_place>
Tensor put_where(const Tensor& self, const Tensor& mask, const Tensor& values) {
  check_mask(mask);
  if (!in_place) return where(mask, values, self);
  check_in_place(self, broadcast_shapes(self.shape(), mask.shape()), self.dtype());
  const auto apart = [&](const Tensor& input) {
    return expand(may_overlap(self, input) ? clone(input) : input, self.shape());
  };
  return dispatch(masked_copy_, self, apart(mask), apart(values));
}

template <bool in_place>
Tensor masked_fill_tensor_decomp(const Tensor& self, const Tensor& mask, const Tensor& value) {
  return put_where<in_place>(self, mask, as_fill_value(self, value));
}

template <bool in_place>
Tensor masked_fill_decomp(const Tensor& self, const Tensor& mask, const Scalar& value) {
  return put_where<in_place>(self, mask, scalar_tensor(value, self.dtype()));
}

template <bool in_place>
Tensor masked_scatter_decomp(const Tensor& self, const Tensor& mask, const Tensor& source) {
  check_mask(mask);
  const Tensor values = flatten(storable_in(self, source));
  const Dims shape = broadcast_shapes(self.shape(), mask.shape());
  const Tensor picked = flatten(expand(mask, shape));
  const Tensor count = cumsum(picked, 0);
  require(slice(count, 0, -1) <= values.numel(),
          fmt::format("source has {} elements, but needs one for each true one of the mask", values.numel()),
          {"ShapeError"});
  // Position 0 serves the elements that come before the first true one.
  return put_where<in_place>(self, mask, view(index_select(constant_pad_nd(values, {1, 0}), 0, count), shape));
}

inline void add_mask_decompositions(const Decomposer& decompose) {
  using Operand = const Tensor&;
  decompose.private_core(
      masked_copy_, [](Operand self, Operand /*mask*/, Operand /*src*/) { return self; },
      [](Operand self, Operand mask, Operand src) { return copy_(self, where(mask, src, self)); });
  decompose(op::masked_fill_tensor, masked_fill_tensor_decomp<false>);
  decompose(op::masked_fill, masked_fill_decomp<false>);
  decompose(op::masked_fill_, masked_fill_decomp<true>);
  decompose(op::masked_fill_tensor_, masked_fill_tensor_decomp<true>);
  decompose(op::masked_scatter, masked_scatter_decomp<false>);
  decompose(op::masked_scatter_, masked_scatter_decomp<true>);
  decompose(op::masked_select, [](Operand self, Operand mask) {
    check_mask(mask);
    const TensorList both = broadcast_tensors({self, mask});
    const Tensor positions = flat_nonzero(both[1]);
    return is_inflated(both[0]) ? take(both[0], positions) : index_select(flatten(both[0]), 0, positions);
  });
}

}  // namespace argand::detail
