// Blocks of the host's memory.

#include <bit>
#include <new>

#include "argand/core/kept.h"
#include "argand/core/system.h"

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size) void()
#define ASAN_UNPOISON_MEMORY_REGION(address, size) void()
#endif

namespace argand::detail {
namespace {

class Heap final : public BlockSource {
 public:
  static void* new_block(std::size_t size) {
    void* const data = ::operator new(size, alignment_for(size));
    if (size >= 2 * huge_page) advise_huge_pages(data, size);
    return data;
  }

  void free_block(const void* block, int64_t size) const noexcept override {
    ASAN_UNPOISON_MEMORY_REGION(block, static_cast<std::size_t>(size));
    ::operator delete(const_cast<void*>(block), alignment_for(static_cast<std::size_t>(size)));
  }

 private:
  static std::align_val_t alignment_for(std::size_t size) {
    return std::align_val_t{size >= 2 * huge_page ? huge_page : cache_line};
  }
};

constinit const Heap heap;

}  // namespace

int64_t block_size(int64_t bytes) {
  const auto wanted = static_cast<std::uint64_t>(bytes);
  const std::uint64_t step = std::bit_floor(wanted) / 8;
  return static_cast<int64_t>((wanted + step - 1) & ~(step - 1));
}

std::byte* acquire_block(int64_t bytes) {
  const auto size = static_cast<std::size_t>(block_size(bytes));
  const void* block = reuse_block(heap, block_size(bytes));
  if (!block) block = giving_way([&] { return Heap::new_block(size); });
  ASAN_UNPOISON_MEMORY_REGION(block, size);
  return static_cast<std::byte*>(const_cast<void*>(block));
}

void release_block(std::byte* block, int64_t bytes) noexcept {
  ASAN_POISON_MEMORY_REGION(block, static_cast<std::size_t>(block_size(bytes)));
  keep_block(heap, block, block_size(bytes));
}

}  // namespace argand::detail
