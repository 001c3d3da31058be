#include "support/locks.h"

#ifdef ARGAND_SANITIZED

std::optional<std::int64_t> argand::test::lock_count() { return {}; }

#else

#include <dlfcn.h>
#include <pthread.h>

namespace {

constinit thread_local std::int64_t count = 0;

}  // namespace

std::optional<std::int64_t> argand::test::lock_count() { return count; }

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int pthread_mutex_lock(pthread_mutex_t* mutex) noexcept {
  using Lock = int (*)(pthread_mutex_t*);
  static const auto lock = reinterpret_cast<Lock>(dlsym(RTLD_NEXT, "pthread_mutex_lock"));
  ++count;
  return lock(mutex);
}

#endif
