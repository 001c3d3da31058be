#include "support/allocations.h"

#include <malloc.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <new>
#include <utility>

namespace {

constinit std::atomic<std::int64_t> made{0};
constinit std::atomic<std::int64_t> freed{0};
constinit std::atomic<std::int64_t> bytes{0};
constinit std::atomic<std::int64_t> held{0};
constinit std::atomic<std::int64_t> peak{0};
constinit std::atomic<std::int64_t> ceiling{INT64_MAX};
constinit std::atomic<const void*> spared_thread{};  // Known by the address of its `countdown`.
constinit thread_local std::int64_t countdown = 0;

// A block on a huge page's boundary has a tail whose length depends on its address, so its size is noted at its end.
constexpr std::size_t huge_alignment = 1 << 20;

std::size_t& noted_size(void* memory) {
  return static_cast<std::size_t*>(memory)[malloc_usable_size(memory) / sizeof(std::size_t) - 1];
}

std::int64_t size_of(void* memory, std::size_t alignment) {
  return static_cast<std::int64_t>(memory && alignment >= huge_alignment ? noted_size(memory)
                                                                         : malloc_usable_size(memory));
}

void* allocate(std::size_t size, std::size_t alignment) {
  if (const void* const spared = spared_thread; spared && spared != &countdown) throw std::bad_alloc();
  if (size > static_cast<std::size_t>(std::max<std::int64_t>(ceiling - held, 0))) throw std::bad_alloc();
  void* memory = nullptr;
  const std::size_t note = alignment >= huge_alignment ? 2 * sizeof size : 0;
  if ((countdown > 0 && --countdown == 0) ||
      posix_memalign(&memory, std::max(alignment, sizeof(void*)), size + note) != 0)
    throw std::bad_alloc();
  if (note > 0) noted_size(memory) = size;
  ++made;
  held += size_of(memory, alignment);
  peak = std::max<std::int64_t>(peak, held);
  bytes += static_cast<std::int64_t>(size);
  return memory;
}

void release(void* memory, std::align_val_t alignment = {}) {
  if (memory) ++freed;
  held -= size_of(memory, static_cast<std::size_t>(alignment));
  std::free(memory);
}

}  // namespace

std::int64_t argand::test::allocation_count() { return made; }
std::int64_t argand::test::allocated_bytes() { return bytes; }
void argand::test::fail_other_threads(bool failing) { spared_thread = failing ? &countdown : nullptr; }
std::int64_t argand::test::live_allocations() { return made - freed; }
std::int64_t argand::test::fail_allocation(std::int64_t nth) { return std::exchange(countdown, nth); }
std::int64_t argand::test::held_bytes() { return held; }
std::int64_t argand::test::take_peak_bytes() { return peak.exchange(held); }

argand::test::MemoryCap::MemoryCap(std::int64_t more) { ceiling = held + more; }
argand::test::MemoryCap::~MemoryCap() { ceiling = INT64_MAX; }

void* operator new(std::size_t size) { return allocate(size, __STDCPP_DEFAULT_NEW_ALIGNMENT__); }
void* operator new[](std::size_t size) { return operator new(size); }
void* operator new(std::size_t size, std::align_val_t alignment) {
  return allocate(size, static_cast<std::size_t>(alignment));
}
void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept try {
  return operator new(size);
} catch (const std::bad_alloc&) {
  return nullptr;
}
void operator delete(void* memory) noexcept { release(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { release(memory); }
void operator delete[](void* memory) noexcept { release(memory); }
void operator delete[](void* memory, std::size_t /*size*/) noexcept { release(memory); }
void operator delete(void* memory, std::align_val_t alignment) noexcept { release(memory, alignment); }
void operator delete(void* memory, std::size_t /*size*/, std::align_val_t alignment) noexcept {
  release(memory, alignment);
}
