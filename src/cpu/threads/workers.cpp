#include "cpu/threads/workers.h"

#include <algorithm>
#include <chrono>
#include <csignal>
#include <utility>

#include "cpu/engine/tuning.h"
#include "cpu/threads/cores.h"

namespace argand::cpu {

// A thread inherits the signals, cores and priority of whichever starts it, and should have none of those.
bool Workers::Worker::start(JobBoard& jobs, int place) {
  number = place + 1;
  if (!std::exchange(board, &jobs)) sem_init(&alarm, 0, 0);
  leaves = false;
  sigset_t blocked;
  sigset_t before;
  sigfillset(&blocked);
  for (const int own : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGPROF}) sigdelset(&blocked, own);
  pthread_sigmask(SIG_BLOCK, &blocked, &before);
  const auto enter = [](void* self) -> void* { return static_cast<Worker*>(self)->run(), nullptr; };
  const bool has_started = pthread_create(&thread, nullptr, enter, this) == 0;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (!has_started) return false;
  pthread_setname_np(thread, "argand");
  const cpu_set_t cores = cores_of_process();
  pthread_setaffinity_np(thread, sizeof cores, &cores);
  int policy = 0;
  sched_param priority{};
  if (pthread_getschedparam(thread, &policy, &priority) == 0 && std::exchange(priority.sched_priority, 0) > 0)
    pthread_setschedparam(thread, SCHED_OTHER, &priority);
  return true;
}

void Workers::Worker::run() {
  const auto is_needed = [&] { return board->wants_workers() || leaves; };
  while (!leaves) {
    state = State::helping;
    board->help(number, leaves);
    state = State::looking;
    const auto end = std::chrono::steady_clock::now() + std::chrono::nanoseconds(tuning::spin_time);
    while (!is_needed() && std::chrono::steady_clock::now() < end) continue;
    state = State::asleep;
    // Whoever changes that state posts the alarm, unless it is this thread.
    if (is_needed() && state.exchange(State::looking) == State::asleep) continue;
    while (sem_wait(&alarm) != 0) continue;
  }
}

bool Workers::Worker::wake() {
  State seen = State::asleep;
  if (state.compare_exchange_strong(seen, State::looking)) sem_post(&alarm);
  return seen != State::helping;
}

void Workers::call(int count, JobBoard& board) {
  int missing = count;
  for (int i = 0, size = size_; i < size && missing > 0; ++i) missing -= int{workers_[i].wake()};
  if (missing == 0) return;
  const std::unique_lock lock(resizing_, std::try_to_lock);
  if (!lock) return;
  const int most = std::min(count, max_threads - 1 - forbidden_);
  while (size_ < most && workers_[size_].start(board, size_)) ++size_;
}

void Workers::limit_to(int most) {
  const std::lock_guard lock(resizing_);
  forbidden_ = max_threads - 1 - most;
  for (int i = most; i < size_; ++i) {
    workers_[i].leaves = true;
    workers_[i].wake();
  }
  while (size_ > most) pthread_join(workers_[--size_].thread, nullptr);
}

}  // namespace argand::cpu
