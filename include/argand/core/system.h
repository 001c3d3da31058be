#pragma once

// All that the headers ask of the operating system.

#include <pthread.h>
#include <sys/mman.h>

#include <cstddef>
#include <mutex>

namespace argand::detail {

/// Locks the one mutex of the type `Guarded`. A fork holds each such mutex, so that the child never inherits one
/// mid-update. It takes them in any order, so no thread may ask for one while it holds another.
template <class Guarded>
[[nodiscard]] std::unique_lock<std::mutex> fork_safe_lock() {
  static constinit std::mutex mutex;
  const auto unlock = [] { mutex.unlock(); };
  [[maybe_unused]] static const int registered = pthread_atfork([] { mutex.lock(); }, unlock, unlock);
  return std::unique_lock(mutex);
}

inline constexpr std::size_t huge_page = std::size_t{1} << 21;

inline void advise_huge_pages([[maybe_unused]] void* data, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  madvise(data, bytes, MADV_HUGEPAGE);
#endif
}

}  // namespace argand::detail
