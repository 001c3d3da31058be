#pragma once

#include <type_traits>
#include <utility>

#include "argand/core/tensor.h"

namespace argand {
namespace detail {

Tensor borrow_blob(const void* data, DType dtype, bool read_only, const Dims& shape, const OptionalDims& strides,
                   Owner owner);
/// A vector with a copy of an array. No code of the caller frees it, so it may outlive a plugin.
Tensor copy_blob(const void* data, DType dtype, int64_t count);

}  // namespace detail

/// A tensor on the caller's memory, with no copy; complex data stays interleaved. `strides` count elements of
/// `T` and default to row-major. A pointer to const gives a read-only tensor.
template <class T>
requires Element<std::remove_const_t<T>> Tensor from_blob(T* data, const Dims& shape,
                                                          const OptionalDims& strides = {}) {
  return detail::borrow_blob(data, dtype_of<std::remove_const_t<T>>, std::is_const_v<T>, shape, strides, {});
}

/// The same, keeping `owner` (a `shared_ptr`, a moved vector, ...) alive until the last view is gone.
template <class T, std::move_constructible Keep>
requires Element<std::remove_const_t<T>> Tensor from_blob(T* data, const Dims& shape, const OptionalDims& strides,
                                                          Keep owner) {
  return detail::borrow_blob(data, dtype_of<std::remove_const_t<T>>, std::is_const_v<T>, shape, strides,
                             {new Keep(std::move(owner)), [](void* kept) { delete static_cast<Keep*>(kept); }});
}

}  // namespace argand
