#pragma once

// Tensors from values in the program.

#include <array>
#include <initializer_list>
#include <optional>
#include <span>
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

/// A 1-d copy of a span, by default in the dtype of its elements.
template <class T, std::size_t Extent, DTypeOrOptions O = DTypeOptions>
requires Element<std::remove_const_t<T>> Tensor tensor(std::span<T, Extent> values, const O& dtype = {}) {
  using Plain = std::remove_const_t<T>;
  const Tensor source = MetaScope::active()  // A traced graph reads it later.
                            ? detail::copy_blob(values.data(), dtype_of<Plain>, std::ssize(values))
                            : from_blob(values.data(), {values.size()});
  return to(source, detail::dtype_in(dtype).value_or(dtype_of<Plain>), false, true).to(DeviceScope::current());
}

/// The same for an array.
template <Element T, std::size_t Size, DTypeOrOptions O = DTypeOptions>
Tensor tensor(const std::array<T, Size>& values, const O& dtype = {}) {
  return tensor(std::span(values), dtype);
}

/// The same for a vector.
template <Element T, DTypeOrOptions O = DTypeOptions>
Tensor tensor(const std::vector<T>& values, const O& dtype = {}) {
  if constexpr (std::same_as<T, bool>) {
    return tensor(std::vector<std::uint8_t>(values.begin(), values.end()),
                  detail::dtype_in(dtype).value_or(DType::bool_));
  } else {
    return tensor(std::span(values), dtype);
  }
}

}  // namespace argand
