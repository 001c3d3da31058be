#pragma once

// The complex rules of the ops that are not elementwise. An op that is not here or in a family's own table
// takes complex input through its decomposition.

#include "argand/complex/rules.h"
#include "argand/decomp/reduction.h"
#include "argand/prims/meta/memory.h"

namespace argand::detail {

inline Tensor copy_planes(const Tensor& destination, const Tensor& given) {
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

inline Tensor complex_scalar_tensor(const Scalar& s, std::optional<DType> given) {
  const DType dtype = given.value_or(s.dtype());
  if (is_complex(dtype))
    return ComplexTensor(prims::scalar_tensor(s.real(), real_dtype(dtype)),
                         prims::scalar_tensor(s.imag(), real_dtype(dtype)));
  return dtype == DType::bool_ ? prims::scalar_tensor(s.to<bool>(), dtype)
                               : prims::scalar_tensor(s.to<double>(), dtype);
}

inline void add_complex_rules(Registry& registry) {
  register_complex(registry, prims::op::copy_to, copy_planes);
  register_complex(registry, prims::op::scalar_tensor, complex_scalar_tensor);
  register_error(registry, prims::op::iota, "it counts in integers; convert its result with to()");

  register_simple(registry, {"prims::sum", "aten::sum"});

  register_error(registry, {"prims::amax", "prims::amin", "aten::amax", "aten::amin"},
                 "complex numbers have no order; use abs(z) or real(z)");
}

}  // namespace argand::detail
