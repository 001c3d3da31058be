#include "gpu/runtime/gpu.h"

#include <bit>

#include "argand/core/check.h"
#include "argand/core/kept.h"
#include "argand/core/layout.h"
#include "argand/graph/trace/tracer.h"
#include "gpu/runtime/tuning.h"
#include "jit/cache.h"

namespace argand::gpu {

Gpu::Gpu(std::string name, Hardware hardware)
    : Driver(std::move(name), hardware.description, hardware.is_gpu), hardware_(std::move(hardware)) {}

int64_t Gpu::group_size() const {
  return std::min(tuning::group_size, static_cast<int64_t>(std::bit_floor(std::uint64_t(hardware_.largest_group))));
}

Gpu::Opened& Gpu::opened() const {
  ARGAND_CHECK(
      process_.is_current(), DeviceError,
      "{} belongs to the process that this one was forked from; fork before naming any device, or start a new program",
      name());
  if (!opened_) {
    const std::lock_guard lock(opening_);
    if (!opened_) opened_ = new Opened(hardware_);
  }
  return *opened_;
}

int64_t Gpu::size_for(int64_t bytes) const {
  constexpr int64_t smallest = 512;
  return std::min(detail::block_size(std::max(bytes, smallest)), hardware_.largest_buffer);
}

const void* Gpu::new_block(int64_t size) const {
  Opened& device = opened();
  const void* const block = device.allocated + size <= hardware_.memory ? device.context->allocate(size) : nullptr;
  if (block) device.allocated += size;
  return block;
}

void Gpu::free_block(const void* block, int64_t size) const noexcept {
  if (!process_.is_current()) return;
  opened_.load()->context->release(block);
  opened_.load()->allocated -= size;
}

const void* Gpu::allocate(int64_t bytes) const {
  const Opened& device = opened();
  const void* buffer = nullptr;
  if (bytes <= hardware_.largest_buffer) {
    const int64_t size = size_for(bytes);
    buffer = detail::reuse_block(*this, size);
    if (!buffer) buffer = new_block(size);
    if (!buffer) {
      argand::empty_cache();
      buffer = new_block(size);
    }
  }
  ARGAND_CHECK(buffer, DeviceError,
               "{} has no room for {} bytes: tensors hold {} of its {}, and one plane may have {}; free some, or work "
               "in smaller pieces",
               name(), bytes, device.allocated.load(), hardware_.memory, hardware_.largest_buffer);
  return buffer;
}

void Gpu::release(const void* handle, int64_t bytes) const noexcept {
  // Freeing a buffer waits for the queue, and one step on a GPU can free many times the host's limit.
  detail::keep_block(*this, handle, size_for(bytes), is_gpu() ? hardware_.memory / 2 : 0);
}

const Kernel& Gpu::kernel(std::string_view signature, std::string_view body,
                          const std::function<std::string()>& source) const {
  Opened& device = opened();
  const std::lock_guard lock(device.building);
  if (const auto group = device.kernels.find(signature); group != device.kernels.end()) {
    if (const auto known = group->second.find(body); known != group->second.end()) return known->second;
  }
  return device.kernels[std::string(signature)].emplace(body, build(source())).first->second;
}

Kernel Gpu::build(std::string source) const {
  Context& context = *opened().context;
  const std::string key = hardware_.compiler + source;
  try {
    if (const std::optional<std::string> binary = jit::Cache().fetch(key)) return {context.load(*binary), source, true};
  } catch (const std::runtime_error&) {
    // A cache that is unusable, or an entry that the driver refuses, costs only a compilation.
  }
  const std::string binary = context.compile(source);
  void* const handle = context.load(binary);
  jit::publish_if_possible(key, binary);
  return {handle, std::move(source), false};
}

Tensor Gpu::table(int64_t key, const std::function<Tensor()>& make) const {
  struct Table {
    int64_t bytes() const { return values.numel() * element_size(values.dtype()); }
    Tensor values;
  };
  const detail::Kept<Table> kept({this, key}, [&] {
    const detail::EagerScope even_in_a_trace;
    const DeviceScope host{Device()};
    const Tensor values = make();
    const Tensor made = detail::make_tensor(values.shape(), values.dtype(), false, Device::of(this));
    for (int plane = 0; plane < detail::plane_count(values.dtype()); ++plane) {
      write(detail::plane_data(values, plane), detail::location_of(made, plane),
            values.numel() * detail::plane_size(values.dtype()));
    }
    return Table{made};
  });
  return (*kept).values;
}

}  // namespace argand::gpu
