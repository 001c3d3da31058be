#pragma once

#include <atomic>

#include "argand/decomp/helpers.h"
#include "argand/prims/memory.h"

namespace argand::detail {

/// Checks a call of `copy_`, and gives `src` in the shape of `self`. As in NumPy, extra leading ones are dropped.
inline Tensor source_for(const Tensor& self, const Tensor& src) {
  check_writable(self);
  if (static constinit std::atomic<bool> has_warned;
      src.is_complex() && !self.is_complex() && self.dtype() != DType::bool_ && !has_warned.exchange(true))
    warn(fmt::format("storing {} as {} drops the imaginary parts; take real(z) if that is meant", src.dtype(),
                     self.dtype()));
  if (src.shape() == self.shape()) return src;
  Dims shape = src.shape();
  Dims strides = src.strides();
  while (shape.size() > self.dim() && shape[0] == 1) {
    shape.erase(0);
    strides.erase(0);
  }
  ARGAND_CHECK(broadcast_shapes(self.shape(), shape) == self.shape(), ShapeError,
               "a source of shape {} does not broadcast to the destination's {}", src.shape(), self.shape());
  for (int64_t dim = 0; dim < shape.size(); ++dim) strides[dim] *= int64_t{shape[dim] != 1};
  return make_view(src, self.shape(), concat(Dims::filled(self.dim() - shape.size(), 0), strides));
}

inline void add_copy_decompositions(const Decomposer& decompose) {
  decompose.core(op::copy_, [](const Tensor& self, const Tensor& src, bool /*non_blocking*/) {
    source_for(self, src);
    return self;
  });
  decompose(op::copy_, [](const Tensor& self, const Tensor& src, bool /*non_blocking*/) {
    return prims::copy_to(self, source_for(self, src));
  });
  decompose(op::copy,
            [](const Tensor& self, const Tensor& src, bool /*non_blocking*/) { return copy_(empty_like(self), src); });
  decompose(op::clone, [](const Tensor& self) { return copy_(empty_like(self), self); });
  decompose(op::contiguous, [](const Tensor& self) {
    return self.is_contiguous() ? self : copy_(empty(self.shape(), self.dtype()), self);
  });
  decompose(op::to_dtype, [](const Tensor& self, DType dtype, bool /*non_blocking*/, bool copy) {
    return self.dtype() == dtype && !copy ? self : copy_(empty_like(self, dtype), self);
  });
  decompose(op::to_other, [](const Tensor& self, const Tensor& other, bool non_blocking, bool copy) {
    return to(self, other.dtype(), non_blocking, copy);
  });
  decompose(op::fill_scalar_, [](const Tensor& self, const Scalar& value) {
    return copy_(self, prims::scalar_tensor(value, self.dtype()));
  });
  decompose(op::fill_tensor_, [](const Tensor& self, const Tensor& value) {
    ARGAND_CHECK(value.dim() == 0, ShapeError, "value has shape {}, but must be 0-d; copy_ broadcasts", value.shape());
    return copy_(self, value);
  });
  decompose(op::fill_scalar, [](const Tensor& self, const Scalar& value) { return fill_(empty_like(self), value); });
  decompose(op::fill_tensor, [](const Tensor& self, const Tensor& value) { return fill_(empty_like(self), value); });
  decompose(op::zero_, [](const Tensor& self) { return fill_(self, 0); });
  decompose(op::item, [](const Tensor& self) {
    ARGAND_CHECK(self.numel() == 1, ShapeError, "got {}, but needs exactly one element; index it, or use to_vector()",
                 describe(self));
    check_has_data(self, "the number");
    return read_element(self.to(Device()), 0);
  });
}

}  // namespace argand::detail
