#include "gpu/runtime/pool.h"

#include <algorithm>

#include "argand/core/memory.h"
#include "gpu/runtime/tuning.h"

namespace argand::gpu {

int64_t Pool::size_for(int64_t bytes) const {
  constexpr int64_t smallest = 512;
  return std::min(static_cast<int64_t>(detail::block_size(std::max(bytes, smallest))), hardware_.largest_buffer);
}

const void* Pool::take(int64_t bytes) {
  if (bytes > hardware_.largest_buffer) return nullptr;
  const int64_t size = size_for(bytes);
  const std::lock_guard lock(mutex_);
  const auto allocate = [&] {
    return used_bytes_ + kept_bytes_ + size <= hardware_.memory ? context_.allocate(size) : nullptr;
  };
  const void* buffer = nullptr;
  if (const auto kept = kept_.extract(size)) {
    buffer = kept.mapped();
    kept_bytes_ -= size;
  } else if (buffer = allocate(); !buffer) {
    release_kept();
    buffer = allocate();
  }
  if (buffer) used_bytes_ += size;
  return buffer;
}

void Pool::give_back(const void* buffer, int64_t bytes) noexcept {
  const int64_t size = size_for(bytes);
  const std::lock_guard lock(mutex_);
  used_bytes_ -= size;
  if (kept_bytes_ + size > hardware_.memory / tuning::cache_divisor) return context_.release(buffer);
  kept_.emplace(size, buffer);
  kept_bytes_ += size;
}

void Pool::clear() {
  const std::lock_guard lock(mutex_);
  release_kept();
}

int64_t Pool::in_use() {
  const std::lock_guard lock(mutex_);
  return used_bytes_;
}

void Pool::release_kept() {
  for (const auto& [size, buffer] : kept_) context_.release(buffer);
  kept_.clear();
  kept_bytes_ = 0;
}

}  // namespace argand::gpu
