#include "cpu/parallel.h"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cstring>
#include <exception>
#include <thread>
#include <unsupported/Eigen/CXX11/ThreadPool>

#include "argand/core/check.h"
#include "argand/ops/settings.h"

namespace argand {
namespace {

constexpr int max_threads = 1024;

constinit std::atomic<int> thread_count{0};  // 0 until it is first needed.

int default_thread_count() {
  if (const char* const setting = std::getenv("ARGAND_NUM_THREADS"); setting && *setting) {
    int count = 0;
    const char* const end = setting + std::strlen(setting);
    ARGAND_CHECK(std::from_chars(setting, end, count).ptr == end && count >= 1 && count <= max_threads, ValueError,
                 "ARGAND_NUM_THREADS is '{}', but must be a whole number from 1 to {}", setting, max_threads);
    return count;
  }
#ifdef __linux__
  if (cpu_set_t allowed; sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return std::clamp(static_cast<int>(std::thread::hardware_concurrency()), 1, max_threads);
}

// Pools are never destroyed: another thread may be using one, and a forked child has lost its workers.
struct Pool {
  Eigen::ThreadPool workers;
  const Pool* smaller;
};

constinit std::atomic<Pool*> current_pool{};

Eigen::ThreadPool& pool_with(int workers) {
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { current_pool = nullptr; });
  for (Pool* pool = current_pool.load();;) {
    if (pool && pool->workers.NumThreads() >= workers) return pool->workers;
    auto* const larger = new Pool{Eigen::ThreadPool(workers), pool};
    if (current_pool.compare_exchange_strong(pool, larger)) return larger->workers;
    delete larger;
  }
}

constinit thread_local bool inside_parallel = false;

struct Job {
  void (*body)(const void*, int64_t, int64_t);
  const void* context;
  int64_t count;
  int64_t step;
  std::atomic<int> helpers{0};
  std::atomic<int64_t> next{0};
  std::atomic<bool> failed{false};
  std::exception_ptr failure = nullptr;

  void work() noexcept {
    inside_parallel = true;
    try {
      for (int64_t first = 0; (first = next.fetch_add(step)) < count;)
        body(context, first, std::min(first + step, count));
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
    inside_parallel = false;
  }
};

}  // namespace

int num_threads() {
  if (int unset = 0; thread_count.load(std::memory_order_relaxed) == 0)
    thread_count.compare_exchange_strong(unset, default_thread_count());
  return thread_count.load(std::memory_order_relaxed);
}

void set_num_threads(int count) {
  ARGAND_CHECK(count >= 1 && count <= max_threads, ValueError, "got {} threads, but needs 1 to {}", count, max_threads);
  thread_count = count;
}

void cpu::run_in_parallel(int64_t count, int64_t grain, void (*body)(const void*, int64_t, int64_t),
                          const void* context) {
  const int available = inside_parallel ? 1 : num_threads();
  const auto threads = static_cast<int>(std::min<int64_t>(available, count / grain));
  if (threads <= 1) return body(context, 0, count);
  Eigen::ThreadPool& pool = pool_with(available - 1);
  // Several pieces per thread let the caller take up the share of a worker that wakes late.
  Job job{
      body, context, count,
      std::max<int64_t>(std::min(count / (8 * int64_t{threads}), std::max(grain, count / (64 * int64_t{threads}))), 1)};
  job.helpers = threads - 1;
  for (int i = 1; i < threads; ++i) {
    pool.Schedule([&job] {
      job.work();
      job.helpers.fetch_sub(1, std::memory_order_release);
    });
  }
  job.work();
  while (job.helpers.load(std::memory_order_acquire) > 0) std::this_thread::yield();
  if (job.failure) std::rethrow_exception(job.failure);
}

}  // namespace argand
