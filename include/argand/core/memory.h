#pragma once

// The cache of large blocks. Reusing them avoids page faults, which cost up to ten times the arithmetic.

#include <cstddef>

#include "argand/core/dtype.h"

namespace argand {

/// The bytes that freed tensors have left in the cache.
int64_t cached_bytes();
/// The most that the cache may hold: 1 GiB unless set. The oldest blocks leave first.
int64_t cache_limit();
void set_cache_limit(int64_t bytes);
/// Returns every cached block to the system, those of devices too.
void empty_cache();

namespace detail {

inline constexpr int64_t cache_line = 64;
/// Smaller blocks come straight from the heap, which recycles them well.
inline constexpr int64_t smallest_cached_block = int64_t{1} << 16;

/// Eight sizes per power of two, so that similar requests share blocks and at most an eighth is wasted.
std::size_t block_size(int64_t bytes);

std::byte* acquire_block(int64_t bytes);
void release_block(std::byte* block, int64_t bytes) noexcept;

}  // namespace detail
}  // namespace argand
