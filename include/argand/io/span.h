#pragma once

// std::span both ways, with no copy.

#include <span>

#include "argand/core/blob.h"

namespace argand {

/// A 1-d tensor on the span's memory, which must outlive it. A span of const gives a read-only tensor.
template <class T, std::size_t Extent>
Tensor from_span(std::span<T, Extent> values) {
  return from_blob(values.data(), {values.size()});
}

/// The elements in row-major order, for as long as the tensor lives. It throws where `data<T>()` does.
template <class T>
std::span<T> as_span(const Tensor& tensor) {
  return {tensor.data<T>(), static_cast<std::size_t>(tensor.numel())};
}

}  // namespace argand
