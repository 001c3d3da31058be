#include "argand/core/system.h"

namespace argand::detail {
namespace {

// It prefers readers, so one may take it twice.
pthread_rwlock_t fork_lock = PTHREAD_RWLOCK_INITIALIZER;

[[gnu::constructor(101)]] void make_forks_wait() {
  pthread_atfork([] { pthread_rwlock_wrlock(&fork_lock); }, [] { pthread_rwlock_unlock(&fork_lock); },
                 [] { pthread_rwlock_init(&fork_lock, nullptr); });
}

}  // namespace

// It is refused only to the thread that is forking, which may call ops from a handler of its own.
NoFork::NoFork() : holds_(pthread_rwlock_rdlock(&fork_lock) == 0) {}

NoFork::~NoFork() {
  if (holds_) pthread_rwlock_unlock(&fork_lock);
}

}  // namespace argand::detail
