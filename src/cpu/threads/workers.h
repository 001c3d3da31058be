#pragma once

#include <pthread.h>
#include <semaphore.h>

#include <atomic>
#include <mutex>

#include "argand/ops/settings.h"
#include "cpu/threads/job.h"

namespace argand::cpu {

using detail::max_threads;

/// Argand's own threads, which help with the jobs of a board. They start when they are first called for.
class Workers {
 public:
  /// Has `count` of them look at the board, as far as they are free and the system lets them start.
  void call(int count, JobBoard& board);
  /// Ends those past `most`, each after the piece that it is on, and starts no more than that from now on.
  void limit_to(int most);

 private:
  enum class State { helping, looking, asleep };

  struct alignas(64) Worker {
    bool start(JobBoard& jobs, int place);
    void run();
    /// False if it is busy.
    bool wake();

    JobBoard* board = nullptr;
    int number = 0;
    pthread_t thread{};
    sem_t alarm{};
    std::atomic<State> state{State::helping};
    std::atomic<bool> leaves{false};
  };

  Worker workers_[max_threads - 1];
  std::atomic<int> size_{0};
  std::mutex resizing_;
  int forbidden_ = 0;  // The places at the end that may have no worker.
};

}  // namespace argand::cpu
