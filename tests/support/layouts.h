#pragma once

#include <string_view>

#include "argand/dispatch/value.h"

namespace argand::test {

enum class Layout { planar, interleaved, strided };

inline constexpr Layout all_layouts[] = {Layout::planar, Layout::interleaved, Layout::strided};
inline constexpr std::string_view layout_names[] = {"planar", "interleaved", "strided"};

/// A copy with the same elements. `strided` is permuted, with gaps and an offset.
Tensor with_layout(const Tensor& tensor, Layout layout);

/// `value` with `f` applied to each tensor in it.
template <class F>
Value map_tensors(const Value& value, F f) {
  if (value.is_tensor()) return f(value.to<Tensor>());
  if (value.kind() != Value::Kind::tensors) return value;
  TensorList list;
  for (const Tensor& tensor : value.tensors()) list.push_back(tensor.defined() ? f(tensor) : tensor);
  return list;
}

}  // namespace argand::test
