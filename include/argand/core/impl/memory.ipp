#include <algorithm>
#include <bit>
#include <new>

#include "argand/core/check.h"
#include "argand/core/memory.h"
#include "argand/core/system.h"

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>

#include "argand/core/driver.h"
#else
#define ASAN_POISON_MEMORY_REGION(address, size) void()
#define ASAN_UNPOISON_MEMORY_REGION(address, size) void()
#endif

namespace argand {
namespace {

using detail::huge_page;

struct Block {
  std::byte* data;
  std::size_t size;
};

using detail::block_size;

std::align_val_t alignment_for(std::size_t size) {
  return std::align_val_t{size >= 2 * huge_page ? huge_page : detail::cache_line};
}

std::byte* new_block(std::size_t size) {
  void* const data = ::operator new(size, alignment_for(size));
  if (size >= 2 * huge_page) detail::advise_huge_pages(data, size);
  return static_cast<std::byte*>(data);
}

void delete_block(Block block) { ::operator delete(block.data, alignment_for(block.size)); }

// Trivially destructible, so tensors may outlive main.
struct BlockCache {
  static constexpr int capacity = 128;

  Block blocks[capacity] = {};  // Oldest first.
  int count = 0;
  int64_t bytes = 0;
  int64_t limit = int64_t{1} << 30;

  Block take(int index) {
    const Block block = blocks[index];
    std::copy(blocks + index + 1, blocks + count--, blocks + index);
    bytes -= static_cast<int64_t>(block.size);
    ASAN_UNPOISON_MEMORY_REGION(block.data, block.size);
    return block;
  }

  void shrink_to(int64_t most_bytes) {
    while (bytes > most_bytes || count == capacity) delete_block(take(0));
  }
};

constinit BlockCache block_cache;

auto lock_cache() { return detail::fork_safe_lock<BlockCache>(); }

}  // namespace

std::size_t detail::block_size(int64_t bytes) {
  const auto wanted = static_cast<std::size_t>(bytes);
  const std::size_t step = std::bit_floor(wanted) / 8;
  return (wanted + step - 1) & ~(step - 1);
}

int64_t cached_bytes() {
  const auto lock = lock_cache();
  return block_cache.bytes;
}

int64_t cache_limit() {
  const auto lock = lock_cache();
  return block_cache.limit;
}

void set_cache_limit(int64_t bytes) {
  ARGAND_CHECK(bytes >= 0, ValueError, "the cache limit is {} bytes, but must be 0 or more", bytes);
  const auto lock = lock_cache();
  block_cache.limit = bytes;
  block_cache.shrink_to(bytes);
}

void empty_cache() {
  for (const backend::Driver* driver = detail::newest_driver.load(); driver; driver = driver->older())
    driver->empty_cache();
  const auto lock = lock_cache();
  block_cache.shrink_to(0);
}

std::byte* detail::acquire_block(int64_t bytes) {
  const std::size_t size = block_size(bytes);
  {
    const auto lock = lock_cache();
    for (int index = block_cache.count - 1; index >= 0; --index) {  // The newest is likeliest to be warm.
      if (block_cache.blocks[index].size == size) return block_cache.take(index).data;
    }
  }
  try {
    return new_block(size);
  } catch (const std::bad_alloc&) {
    empty_cache();
    return new_block(size);
  }
}

void detail::release_block(std::byte* block, int64_t bytes) noexcept {
  const std::size_t size = block_size(bytes);
  const auto lock = lock_cache();
  const int64_t room = block_cache.limit - static_cast<int64_t>(size);
  if (room < 0) return delete_block({block, size});
  block_cache.shrink_to(room);
  ASAN_POISON_MEMORY_REGION(block, size);
  block_cache.blocks[block_cache.count++] = {block, size};
  block_cache.bytes += static_cast<int64_t>(size);
}

}  // namespace argand
