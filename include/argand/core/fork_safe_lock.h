#pragma once

#include <pthread.h>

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

}  // namespace argand::detail
