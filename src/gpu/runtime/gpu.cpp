#include "gpu/runtime/gpu.h"

#include "argand/core/check.h"
#include "argand/core/layout.h"
#include "gpu/runtime/tuning.h"
#include "jit/cache.h"

namespace argand::gpu {

Gpu::Gpu(std::string name, Hardware hardware)
    : Driver(std::move(name), hardware.description, hardware.is_gpu), hardware_(std::move(hardware)) {}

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

const void* Gpu::allocate(int64_t bytes) const {
  Pool& pool = opened().pool;
  if (const void* const buffer = pool.take(bytes)) return buffer;
  drop_tables();
  const void* const buffer = pool.take(bytes);
  ARGAND_CHECK(buffer, DeviceError,
               "{} has no room for {} bytes: tensors hold {} of its {}, and one plane may have {}; free some, or work "
               "in smaller pieces",
               name(), bytes, pool.in_use(), hardware_.memory, hardware_.largest_buffer);
  return buffer;
}

void Gpu::release(const void* handle, int64_t bytes) const noexcept {
  if (process_.is_current()) opened_.load()->pool.give_back(handle, bytes);
}

void Gpu::empty_cache() const {
  if (!process_.is_current() || !opened_) return;
  drop_tables();
  opened().pool.clear();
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

void Gpu::launch(const Kernel& kernel, int64_t items, std::span<std::uint64_t> arguments) const {
  Opened& device = opened();
  const std::lock_guard lock(device.launching);
  device.context->launch(kernel.handle, items, arguments);
}

Tensor Gpu::table(const std::string& key, const std::function<Tensor()>& make) const {
  Opened& device = opened();
  std::unique_lock lock(device.tabling);
  if (const auto known = device.tables.find(key); known != device.tables.end()) return known->second;
  lock.unlock();  // An allocation may drop the tables.
  const Tensor values = make();
  Tensor made = detail::make_tensor(values.shape(), values.dtype(), false, Device::of(this));
  const int64_t bytes = values.numel() * detail::plane_size(values.dtype());
  for (int plane = 0; plane < detail::plane_count(values.dtype()); ++plane)
    write(detail::plane_data(values, plane), detail::location_of(made, plane), bytes);
  lock.lock();
  if (device.table_bytes > hardware_.memory / tuning::table_divisor) {
    device.tables.clear();
    device.table_bytes = 0;
  }
  if (device.tables.emplace(key, made).second) device.table_bytes += bytes * detail::plane_count(values.dtype());
  return made;
}

void Gpu::drop_tables() const {
  Opened& device = opened();
  const std::lock_guard lock(device.tabling);
  device.tables.clear();
  device.table_bytes = 0;
}

}  // namespace argand::gpu
