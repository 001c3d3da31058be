#pragma once

// All that the headers ask of the operating system, the processor or the compiler. impl/system.ipp is the one file that
// is not standard C++.

#include <atomic>
#include <cstddef>
#include <cstdint>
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

/// Locks the one mutex of the type `Guarded`, which a forked child never finds locked.
template <class Guarded>
class ForkSafeLock {
  // Not every library's mutex has a constant initialiser.
  static std::mutex& mutex() {
    return made_once([] { return std::mutex(); });
  }

  NoFork no_fork_;
  std::lock_guard<std::mutex> lock_{mutex()};
};

inline constexpr std::size_t huge_page = std::size_t{1} << 21;

void advise_huge_pages(void* data, std::size_t bytes);

/// Each stores the wrapped result.
bool add_overflows(std::int64_t a, std::int64_t b, std::int64_t& sum);
bool mul_overflows(std::int64_t a, std::int64_t b, std::int64_t& product);

/// The upper 64 bits of the product.
constexpr std::uint64_t multiply_high(std::uint64_t a, std::uint64_t b) {
  constexpr std::uint64_t low = 0xffffffff;
  const std::uint64_t first = (a >> 32) * (b & low) + ((a & low) * (b & low) >> 32);
  const std::uint64_t second = (a & low) * (b >> 32) + (first & low);
  return (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32);
}

/// std::lgamma, without its write to the global `signgam` where that can be had.
double log_gamma(double x);
long double log_gamma(long double x);

/// False for MinGW's, whose sine knows only 66 bits of pi, and whose fma rounds more than once.
bool c_library_is_exact();

/// As in "GNU 12.2.0".
const char* compiler_name();

}  // namespace argand::detail
