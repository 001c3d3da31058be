#pragma once

// The test program replaces operator new, to count its calls and to make one fail.

#include <cstdint>

namespace argand::test {

/// The calls so far, on all threads.
std::int64_t allocation_count();
/// The bytes that they asked for.
std::int64_t allocated_bytes();
/// While `failing`, every call on any thread but this one throws std::bad_alloc.
void fail_other_threads(bool failing);
/// Makes the `nth` call from now on this thread throw std::bad_alloc; 0 calls that off. It gives how far off
/// the last such failure still was.
std::int64_t fail_allocation(std::int64_t nth);
/// The blocks that have not been freed.
std::int64_t live_allocations();
/// Their bytes.
std::int64_t held_bytes();
/// The most that they have been since the last call of this.
std::int64_t take_peak_bytes();

/// Until the end of the scope, at most `more` bytes may be held beyond those now.
class MemoryCap {
 public:
  explicit MemoryCap(std::int64_t more);
  MemoryCap(const MemoryCap&) = delete;
  MemoryCap& operator=(const MemoryCap&) = delete;
  ~MemoryCap();
};

}  // namespace argand::test
