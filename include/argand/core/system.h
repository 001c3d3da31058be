#pragma once

// All that the headers ask of the operating system.

#include <pthread.h>
#include <sys/mman.h>

#include <atomic>
#include <cstddef>
#include <mutex>
#include <new>

namespace argand::detail {

/// A fork waits for every one of these to end, so that the child inherits nothing half done. They nest, and do not wait
/// for each other.
class NoFork {
 public:
  NoFork();
  NoFork(const NoFork&) = delete;
  NoFork& operator=(const NoFork&) = delete;
  ~NoFork();

 private:
  bool holds_;
};

/// Locks the one mutex of the type `Guarded`, which a forked child never finds locked.
template <class Guarded>
class ForkSafeLock {
  static inline constinit std::mutex mutex;
  NoFork no_fork_;
  std::lock_guard<std::mutex> lock_{mutex};
};

template <class T, class Make>
[[gnu::noinline, gnu::cold]] T* make_first(std::atomic<T*>& known, Make make) {
  const NoFork no_fork;
  alignas(T) static std::byte room[sizeof(T)];  // NOLINT(bugprone-sizeof-expression)
  static T* const value = new (room) T(make());
  known.store(value, std::memory_order_release);
  return value;
}

/// What `make`, a lambda, gave at the first call. Unlike a static variable it is never destroyed, since ops may run
/// after main, and a forked child never waits for a thread of its parent to make it.
template <class Make, class T = std::invoke_result_t<Make>>
[[gnu::always_inline]] inline T& made_once(Make make) {
  static constinit std::atomic<T*> known{};
  T* const value = known.load(std::memory_order_acquire);
  return *(value ? value : make_first(known, make));
}

inline constexpr std::size_t huge_page = std::size_t{1} << 21;

inline void advise_huge_pages([[maybe_unused]] void* data, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  madvise(data, bytes, MADV_HUGEPAGE);
#endif
}

}  // namespace argand::detail
