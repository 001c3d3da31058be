#pragma once

#include <pthread.h>

#include <atomic>

namespace argand::gpu {

/// Remembers the process that made it. A driver's threads and connections do not survive a fork.
class Process {
 public:
  Process() {
    [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { ++forks; });
  }

  bool is_current() const { return forks == forks_then_; }

 private:
  static inline std::atomic<int> forks{0};
  int forks_then_ = forks;
};

}  // namespace argand::gpu
