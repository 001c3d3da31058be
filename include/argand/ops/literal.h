#pragma once

// Tensors from values in the program.

#include <initializer_list>
#include <optional>
#include <vector>

#include "argand/core/blob.h"
#include "argand/dispatch/mode.h"
#include "argand/ops/copy.h"
#include "argand/prims/options.h"

namespace argand {
namespace detail {

/// A number, or braces around more literals of one shape.
struct Literal {
  template <std::convertible_to<Scalar> T>
  Literal(const T& number) : Literal(Scalar(number), 0) {}
  Literal(std::initializer_list<Literal> rows);

  Dims shape;
  std::vector<Scalar> values;

 private:
  Literal(const Scalar& number, int /*tag*/);
};

Tensor from_literal(const Literal& literal, std::optional<DType> dtype);

}  // namespace detail

/// A tensor from nested braces: `tensor({{1, 2}, {3, 4}})`. As in PyTorch, the dtype is bool, int64, float32 or
/// complex64, by the highest kind among the numbers.
template <DTypeOrOptions O = DTypeOptions>
Tensor tensor(const detail::Literal& values, const O& dtype = {}) {
  return detail::from_literal(values, detail::dtype_in(dtype));
}

/// A 1-d copy of a vector, by default in the dtype of its elements.
template <Element T, DTypeOrOptions O = DTypeOptions>
Tensor tensor(const std::vector<T>& values, const O& dtype = {}) {
  const DType wanted = detail::dtype_in(dtype).value_or(dtype_of<T>);
  if constexpr (std::same_as<T, bool>) {
    return to(tensor(std::vector<std::uint8_t>(values.begin(), values.end())), wanted);
  } else {
    if (!MetaScope::active())
      return to(from_blob(values.data(), {values.size()}), wanted, false, true).to(DeviceScope::current());
    std::vector<T> kept = values;  // A traced graph reads it later.
    const T* const data = kept.data();
    return to(from_blob(data, {values.size()}, {}, std::move(kept)), wanted, false, true).to(DeviceScope::current());
  }
}

}  // namespace argand
