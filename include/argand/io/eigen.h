#pragma once

// Eigen's dense matrices and arrays, both ways.

#include <Eigen/Core>
#include <memory>

#include "argand/core/blob.h"
#include "argand/core/check.h"
#include "argand/core/print.h"
#include "argand/io/strides.h"
#include "argand/ops/copy.h"

namespace argand {
namespace detail {

template <class T>
using EigenMatrix = Eigen::Matrix<std::remove_const_t<T>, Eigen::Dynamic, Eigen::Dynamic>;

template <class Dense>
inline constexpr bool is_reshaped = false;
template <class Nested, int Rows, int Columns, int Order>
inline constexpr bool is_reshaped<Eigen::Reshaped<Nested, Rows, Columns, Order>> = true;

template <class Dense, class... Keep>
Tensor on_eigen_memory(Dense& dense, Keep... owner) {
  // Eigen 3.4 leaves the inner stride out of a reshaped view's outer one.
  const Eigen::Index inner = dense.innerStride();
  const Eigen::Index outer = is_reshaped<std::remove_const_t<Dense>> ? dense.innerSize() * inner : dense.outerStride();
  const Dims strides = Dense::IsRowMajor ? Dims{outer, inner} : Dims{inner, outer};
  if constexpr (Dense::IsVectorAtCompileTime) {
    return from_blob(dense.data(), {dense.size()}, {strides[int{dense.rows() == 1}]}, std::move(owner)...);
  } else {
    return from_blob(dense.data(), {dense.rows(), dense.cols()}, strides, std::move(owner)...);
  }
}

inline Dims matrix_shape(const Tensor& tensor) {
  check_on_host(tensor, "a conversion to Eigen");
  ARGAND_CHECK(tensor.dim() == 1 || tensor.dim() == 2, ShapeError,
               "Eigen needs 1 or 2 dimensions, but got {}; reshape it", describe(tensor));
  return {tensor.size(0), tensor.dim() == 2 ? tensor.size(1) : 1};
}

}  // namespace detail

/// What `as_eigen<T>` gives.
template <class T>
using EigenMap =
    Eigen::Map<std::conditional_t<std::is_const_v<T>, const detail::EigenMatrix<T>, detail::EigenMatrix<T>>,
               Eigen::Unaligned, Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>>;

/// A view of a matrix, array, map or block, whose memory must outlive it; 1-d for a vector type. A temporary matrix
/// is moved into the tensor, and an expression or a list of indices is evaluated.
template <class Given, class Dense = std::remove_cvref_t<Given>>
requires Element<typename Dense::Scalar> Tensor from_eigen(Given&& dense) {
  using Plain = typename Dense::PlainObject;
  if constexpr ((Dense::Flags & Eigen::DirectAccessBit) != 0 && requires { dense.data(); } &&
                (std::is_lvalue_reference_v<Given> || !std::derived_from<Dense, Eigen::PlainObjectBase<Dense>>)) {
    return detail::on_eigen_memory(dense);
  } else {
    const auto owner = std::make_shared<Plain>(std::forward<Given>(dense));
    return detail::on_eigen_memory(*owner, owner);
  }
}

/// A map on the tensor's memory, for as long as the tensor lives; a column if it is 1-d. `T` is its element type,
/// const for a read-only map. Complex tensors must be interleaved.
template <class T>
requires Element<std::remove_const_t<T>> EigenMap<T> as_eigen(const Tensor& tensor) {
  const Dims shape = detail::matrix_shape(tensor);
  constexpr DType dtype = dtype_of<std::remove_const_t<T>>;
  ARGAND_CHECK(tensor.dtype() == dtype, TypeError, "as_eigen got {} for a map of {}; to_eigen converts",
               detail::describe(tensor), dtype);
  const std::optional<Dims> strides = detail::element_strides(tensor);
  ARGAND_CHECK(strides, ValueError,
               "as_eigen got a planar {}; map re() and im(), or keep an as_interleaved() copy and map that",
               detail::describe(tensor));
  if (!std::is_const_v<T>) detail::check_writable(tensor);
  return {detail::plane_data<T>(tensor),
          shape[0],
          shape[1],
          {tensor.dim() == 2 ? strides->back() : shape[0] * strides->back(), (*strides)[0]}};
}

/// A copy of any 1-d or 2-d tensor, converted to `T`. A real `T` refuses a complex tensor.
template <Element T>
Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic> to_eigen(const Tensor& tensor) {
  const Dims shape = detail::matrix_shape(tensor);
  ARGAND_CHECK(is_complex(dtype_of<T>) || !tensor.is_complex(), TypeError,
               "to_eigen got {} for a matrix of {}; pass real() or abs() of it", detail::describe(tensor), dtype_of<T>);
  detail::EigenMatrix<T> matrix(shape[0], shape[1]);
  copy_(tensor.dim() == 2 ? from_eigen(matrix) : from_eigen(matrix.col(0)), tensor);
  return matrix;
}

}  // namespace argand
