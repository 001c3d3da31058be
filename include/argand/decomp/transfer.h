#pragma once

// Copies between devices. What crosses is the block of memory of a dense tensor; each side does its own converting and
// rearranging.

#include "argand/core/driver.h"
#include "argand/decomp/copy.h"
#include "argand/prims/shape.h"

namespace argand::detail {

inline constinit Op upload_{"argand::upload_(Tensor self, Tensor src, bool non_blocking) -> Tensor",
                            "Copies a tensor of the host to one on a device that is laid out alike."};
inline constinit Op download_{"argand::download_(Tensor self, Tensor src, bool non_blocking) -> Tensor",
                              "The reverse of upload_."};
inline constinit Op copy_across_{"argand::copy_across_(Tensor self, Tensor src, bool non_blocking) -> Tensor",
                                 "copy_ between two devices."};
inline constinit Op wait_for_device{"argand::wait() -> ()", "Waits for the queue of the current device."};

/// Whether each plane fills a range of memory.
inline bool has_dense_planes(const Tensor& tensor) {
  const Dims dense = dense_strides_like(tensor.shape(), tensor.strides());
  for (int64_t dim = 0; dim < tensor.dim(); ++dim) {
    if (tensor.shape()[dim] > 1 && tensor.strides()[dim] != dense[dim]) return false;
  }
  return true;
}

inline bool is_laid_out_like(const Tensor& a, const Tensor& b) {
  return a.dtype() == b.dtype() && a.shape() == b.shape() && a.strides() == b.strides();
}

inline Tensor empty_on(const Device& device, const Tensor& model) {
  const DeviceScope scope(device);
  return prims::empty_strided(model.shape(), dense_strides_like(model.shape(), model.strides()), model.dtype());
}

inline Tensor copy_across_decomp(const Tensor& self, const Tensor& src, bool non_blocking) {
  source_for(self, src);
  if (self.numel() == 0) return self;
  if (!src.device().is_host()) {
    const Tensor dense = has_dense_planes(src) ? src : clone(src);
    const Tensor mirror = self.device().is_host() && is_laid_out_like(self, dense) ? self : empty_on(Device(), dense);
    const bool may_go_on = non_blocking && mirror.is_same(self);
    if (!may_go_on) {
      const DeviceScope scope(src.device());
      dispatch<Value>(wait_for_device);
    }
    dispatch(download_, mirror, dense, may_go_on);
    return mirror.is_same(self) ? self : copy_(self, mirror);
  }
  const bool is_direct = self.shape() == src.shape() && has_dense_planes(self);
  const Tensor target = is_direct ? self : new_empty(self, src.shape());
  dispatch(upload_, target, is_laid_out_like(src, target) ? src : copy_(empty_on(Device(), target), src), non_blocking);
  return is_direct ? self : copy_(self, target);
}

inline Tensor device_put_decomp(const Tensor& a, bool non_blocking, const std::optional<std::string>& device) {
  return dispatch(op::copy_, empty_on(device ? Device(*device) : a.device(), a), a, non_blocking);
}

inline void add_transfer_decompositions(const Decomposer& decompose) {
  Registry& registry = decompose.registry;
  for (const Op* const each : {&upload_, &download_, &copy_across_}) {
    const OpEntry& entry = registry.define(each->schema(), each->doc(), {.is_private = true, .purity = Purity::pure});
    entry.crossing().op = &entry;
    if (each == &copy_across_) registry.at(argand::op::copy_.name()).crossing().op = &entry;
  }
  registry.define(wait_for_device.schema(), wait_for_device.doc(), {.is_private = true});
  registry.register_meta({upload_, download_},
                         [](const Tensor& self, const Tensor& /*src*/, bool /*non_blocking*/) { return self; });
  registry.register_meta(wait_for_device, [] {});
  registry.register_decomposition(copy_across_, copy_across_decomp);
  decompose(prims::op::device_put, device_put_decomp);
}

}  // namespace argand::detail
