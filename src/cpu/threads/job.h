#pragma once

// A caller posts its job on a board and starts on it. Whichever threads come by in time take pieces too, so the caller
// waits only for pieces that have been started. Each thread begins in a share of its own, which is the same from op to
// op, so that it finds the last op's result in its own cache.

#include <atomic>
#include <cfenv>
#include <cstdint>
#include <exception>
#include <span>

#include "argand/ops/settings.h"

namespace argand::cpu {

using std::int64_t;

struct Job {
  /// Deals the range out to `threads`.
  void cut_for(int threads);
  /// Takes pieces, first of the share of the thread with that `number`, until none is left or `leaves` is set.
  void work(int number, const std::atomic<bool>* leaves = nullptr) noexcept;
  /// The same on another thread, in the caller's floating-point modes.
  void help(int number, const std::atomic<bool>* leaves) noexcept;
  /// Whether this thread is on a piece of some job.
  static bool is_running();

  struct alignas(64) Share {
    bool has_more() const { return next.load(std::memory_order_relaxed) < end; }

    std::atomic<int64_t> next;
    int64_t end;
  };
  static constexpr int most_shares = 32;

  void (*body)(const void*, int64_t, int64_t);
  const void* context;
  int64_t count;
  int64_t step;
  std::span<const int64_t> scratch;
  std::atomic<int> seats;  ///< For so many more of the pool's workers.
  std::uint64_t ticket = 0;
  std::fenv_t modes{};
  int share_count = 0;
  Share shares[most_shares]{};
  std::atomic<bool> failed{false};
  std::exception_ptr failure = nullptr;
  std::atomic<unsigned> range_flags{0};  ///< Those of the helpers.
};

class JobBoard {
 public:
  /// Runs a job to its end. Unless a host lends its threads, `call_workers` is to wake so many.
  void run(Job& job, void (*call_workers)(int));

  bool wants_workers() const { return wanting_ != 0; }
  /// For the worker with that `number`, from 1 on: helps with a job that has a seat, if there is one.
  void help(int number, const std::atomic<bool>& leaves);
  /// For a host's thread: helps with one job, unless it is over.
  void help(std::uint64_t ticket);

  /// It returns once no call uses the host before.
  void set_host(HostThreads* host);
  bool has_host() const { return host_ != nullptr; }

 private:
  static constexpr unsigned capacity = 64;  // Callers past these work alone.

  // A visitor counts itself and then loads the job; its caller takes the job down and then waits for the visitors.
  struct alignas(64) Posting {
    std::atomic<Job*> job{};
    std::atomic<int> visitors{0};
    std::atomic<HostThreads*> host{};
    std::uint64_t uses = 0;
  };

  Posting postings_[capacity];
  std::atomic<HostThreads*> host_{};
  std::atomic<std::uint64_t> taken_{0};  // A bit for each posting.
  alignas(64) std::atomic<std::uint64_t> wanting_{0};
};

}  // namespace argand::cpu
