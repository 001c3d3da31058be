#pragma once

// One budget for all the memory that is kept between calls: freed blocks, whose page faults would cost up to ten times
// the arithmetic, working memory, FFT plans, and the buffers and tables of devices.

#include <cstddef>

#include "argand/core/dtype.h"

namespace argand {

/// The bytes that are kept.
int64_t cached_bytes();
/// The most that may be kept: unless set, 1 GiB and the buffers of up to half a GPU. What was used longest ago leaves
/// first.
int64_t cache_limit();
void set_cache_limit(int64_t bytes);
/// Returns all of it to the system, but for what a call on another thread is using.
void empty_cache();

namespace detail {

inline constexpr int64_t cache_line = 64;
/// Smaller blocks come straight from the heap, which recycles them well.
inline constexpr int64_t smallest_cached_block = int64_t{1} << 16;

/// Eight sizes per power of two, so that similar requests share blocks and at most an eighth is wasted.
int64_t block_size(int64_t bytes);

/// Where blocks come from. It lives as long as the process.
class BlockSource {
 public:
  virtual void free_block(const void* block, int64_t size) const noexcept = 0;

 protected:
  ~BlockSource() = default;
};

/// A kept block of just that size, or null.
const void* reuse_block(const BlockSource& source, int64_t size);
/// Keeps a block if the budget allows, and otherwise frees it. Until a limit is set, blocks of up to `spare_room` bytes
/// in all do not count.
void keep_block(const BlockSource& source, const void* block, int64_t size, int64_t spare_room = 0) noexcept;

/// The same for the host's memory, in any size.
std::byte* acquire_block(int64_t bytes);
void release_block(std::byte* block, int64_t bytes) noexcept;

}  // namespace detail
}  // namespace argand
