#pragma once

// An associative op of two tensors, applied to any number of them.

#include <span>

#include "argand/core/error.h"
#include "argand/dispatch/registry.h"

namespace argand {

namespace detail {
template <class Combine>
Tensor fold_halves(const Combine& combine, std::span<const Tensor> tensors) {
  if (tensors.size() == 1) return tensors[0];
  const Tensor left = fold_halves(combine, tensors.first(tensors.size() / 2));
  return combine(left, fold_halves(combine, tensors.subspan(tensors.size() / 2)));
}
}  // namespace detail

/// `fold(matmul, {a, b, c, d})` is `matmul(matmul(a, b), matmul(c, d))`. The order of the operands is kept, and the
/// tree is balanced, so rounding errors grow with the logarithm of their number. One tensor gives itself.
template <std::invocable<const Tensor&, const Tensor&> Combine = Tensor (*)(const Tensor&, const Tensor&)>
Tensor fold(Combine combine, const TensorList& tensors) {
  if (tensors.empty()) throw ValueError("fold got no tensors, but needs at least one");
  return detail::fold_halves(combine, tensors);
}

/// The same for an op by name: `fold("aten::add", {a, b, c})`.
inline Tensor fold(std::string_view name, const TensorList& tensors) {
  return fold([name](const Tensor& a, const Tensor& b) { return call(name, {a, b}).to<Tensor>(); }, tensors);
}

}  // namespace argand
