#pragma once

#include "argand/decomp/helpers.h"
#include "argand/prims/memory.h"

namespace argand::detail {

inline Tensor copy_to_rule(const Tensor& destination, const Tensor& given) {
  ARGAND_CHECK(destination.shape() == given.shape(), ShapeError, "a is {} and b is {}, but they must have one shape",
               destination.shape(), given.shape());
  check_writable(destination);
  if (!destination.is_complex())
    return prims::copy_to(destination, destination.dtype() == DType::bool_ ? given != 0 : real(given));
  // Writing re must not change what im is copied from.
  const Tensor source = may_overlap(destination, given) ? clone(given) : given;
  const Tensor im = source.is_complex()
                        ? imag(source)
                        : expand(prims::scalar_tensor(0, real_dtype(destination.dtype())), source.shape());
  const Tensor destination_im = imag(destination);
  prims::copy_to(real(destination), real(source));
  prims::copy_to(destination_im, im);
  return destination;
}

inline Tensor scalar_tensor_rule(const Scalar& s, std::optional<DType> given) {
  const DType dtype = given.value_or(s.dtype());
  if (is_complex(dtype))
    return ComplexTensor(prims::scalar_tensor(s.real(), real_dtype(dtype)),
                         prims::scalar_tensor(s.imag(), real_dtype(dtype)));
  return dtype == DType::bool_ ? prims::scalar_tensor(s.to<bool>(), dtype)
                               : prims::scalar_tensor(s.to<double>(), dtype);
}

}  // namespace argand::detail
