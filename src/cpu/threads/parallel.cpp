// How many threads an op gets, and the pool's life in its process.

#include "cpu/threads/parallel.h"

#include <algorithm>
#include <chrono>
#include <memory>

#include "argand/core/check.h"
#include "argand/core/scratch.h"
#include "argand/core/system.h"
#include "cpu/threads/cores.h"
#include "cpu/threads/workers.h"

namespace argand {
namespace {

using cpu::max_threads;
using Clock = std::chrono::steady_clock;

// Trivially destructible, so ops may run after main.
struct Pool {
  cpu::JobBoard board;
  cpu::Workers workers;
  std::atomic<int> cores{0};  // 0 until they are first counted.
  std::atomic<Clock::time_point> counted_at{};
  std::mutex setting;
};

constinit Pool pool;
constinit int most_threads = max_threads;  // Under `Pool::setting`.

// A forked child has neither the workers, nor the host's threads, nor the callers of the jobs.
[[gnu::constructor(101)]] void start_anew_in_children() {
  pthread_atfork(nullptr, nullptr, [] { std::construct_at(&pool); });
}

// For dlclose, which takes the workers' code away. Later ops run on their own thread.
[[gnu::destructor(101)]] void end_workers() { pool.workers.limit_to(0); }

int count_cores() {
  const int quota = detail::made_once([] { return cpu::quota_in_cores(max_threads); });
  const cpu_set_t cores = cpu::cores_of_process();
  pool.counted_at = Clock::now();
  return pool.cores = std::min(CPU_COUNT(&cores), quota);
}

// A job among those of one thread that follow each other so closely that workers would not fall asleep between them.
class Streak {
 public:
  explicit Streak(Clock::time_point now) : now_(now) {
    if (now_ - last_ended > std::chrono::nanoseconds(cpu::tuning::spin_time / 2)) began = now_;
  }
  Streak(const Streak&) = delete;
  Streak& operator=(const Streak&) = delete;
  ~Streak() { last_ended = Clock::now(); }

  // Whether waking workers once is little beside the work so far.
  bool is_long() const { return now_ - began > std::chrono::nanoseconds(4 * cpu::tuning::thread_work); }

 private:
  static inline constinit thread_local Clock::time_point began{};
  static inline constinit thread_local Clock::time_point last_ended{};
  Clock::time_point now_;
};

// It makes a change of the settings, and then ends the workers that those leave no room for.
template <class Change>
void change_settings(Change change) {
  const std::lock_guard lock(pool.setting);
  change();
  pool.workers.limit_to(pool.board.has_host() ? 0 : most_threads - 1);
}

}  // namespace

int num_threads() { return detail::asked_threads() > 0 ? detail::asked_threads() : count_cores(); }

void set_num_threads(int count) {
  change_settings([&] {
    detail::ask_for_threads(count);
    most_threads = count;
  });
}

void set_host_threads(HostThreads* threads) {
  change_settings([&] { pool.board.set_host(threads); });
}

void HostThreads::Task::operator()() const noexcept { pool.board.help(ticket_); }

int cpu::usable_threads() {
  if (Job::is_running() || detail::ReserveScope::active()) return 1;
  if (const int asked = detail::asked_threads()) return asked;
  const int cores = pool.cores.load(std::memory_order_relaxed);
  return cores > 0 ? cores : count_cores();
}

void cpu::run_in_parallel(int64_t count, int64_t cost, void (*body)(const void*, int64_t, int64_t), const void* context,
                          std::initializer_list<int64_t> scratch) {
  if (Job::is_running() || detail::ReserveScope::active()) return body(context, 0, count);
  const Clock::time_point now = Clock::now();
  // The process may have been moved, or its threads pinned for a while.
  if (detail::asked_threads() == 0 && now - pool.counted_at.load() > std::chrono::seconds(1)) count_cores();
  const Streak streak(now);
  const int64_t grain =
      items_in(streak.is_long() && !pool.board.has_host() ? tuning::awake_thread_work : tuning::thread_work, cost);
  const auto threads = static_cast<int>(std::min<int64_t>(usable_threads(), count / grain));
  if (threads <= 1) return body(context, 0, count);
  const detail::ScratchHold ready(scratch);
  // Several pieces per thread let the caller take up the share of a worker that wakes late.
  const int64_t step = std::min(count / (8 * int64_t{threads}), std::max(grain, count / (64 * int64_t{threads})));
  Job job{body, context, count, std::max<int64_t>(step, 1), scratch, threads - 1};
  job.cut_for(threads);
  pool.board.run(job, [](int helpers) { pool.workers.call(helpers, pool.board); });
  if (job.failure) std::rethrow_exception(job.failure);
}

}  // namespace argand
