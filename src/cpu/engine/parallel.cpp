#include "cpu/engine/parallel.h"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cstring>
#include <exception>
#include <functional>
#include <span>
#include <thread>
#include <unsupported/Eigen/CXX11/ThreadPool>

#include "argand/core/check.h"
#include "argand/ops/settings.h"
#include "cpu/engine/range_watch.h"
#include "cpu/engine/scratch.h"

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

// The system may refuse a thread, as at a container's limit. The other workers then steal from its queue.
struct CountedThreads : Eigen::StlThreadEnvironment {
  EnvThread* CreateThread(std::function<void()> work) try {  // NOLINT(readability-identifier-naming)
    EnvThread* const thread = StlThreadEnvironment::CreateThread(std::move(work));
    ++*started;
    return thread;
  } catch (const std::exception&) {
    return nullptr;
  }

  int* started;
};

// Pools are never destroyed: another thread may be using one, and a forked child has lost its workers.
struct Pool {
  Pool(int size, const Pool* previous) : workers(size, CountedThreads{{}, &started}), smaller(previous) {}

  int started = 0;
  Eigen::ThreadPoolTempl<CountedThreads> workers;
  const Pool* smaller;
};

constinit std::atomic<Pool*> current_pool{};

Pool& pool_with(int workers) {
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { current_pool = nullptr; });
  for (Pool* pool = current_pool.load();;) {
    if (pool && pool->workers.NumThreads() >= workers) return *pool;
    auto* const larger = new Pool(workers, pool);
    if (current_pool.compare_exchange_strong(pool, larger)) return *larger;
    if (larger->started == workers) delete larger;  // Its destructor waits for every worker.
  }
}

// Leaves this thread holding nested buffers of these sizes.
void reserve_scratch(std::span<const int64_t> sizes) {
  if (sizes.empty()) return;
  const cpu::Scratch outer(sizes[0]);
  reserve_scratch(sizes.subspan(1));
}

constinit thread_local bool inside_parallel = false;

struct Job {
  void (*body)(const void*, int64_t, int64_t);
  const void* context;
  int64_t count;
  int64_t step;
  std::span<const int64_t> scratch;
  std::atomic<int> helpers{0};
  std::atomic<int64_t> next{0};
  std::atomic<bool> failed{false};
  std::exception_ptr failure = nullptr;
  std::atomic<unsigned> range_flags{0};  // Those of the helpers.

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

  void help() noexcept try {
    reserve_scratch(scratch);
    cpu::RangeWatch::lower();
    work();
    range_flags |= cpu::RangeWatch::flags();
  } catch (const std::bad_alloc&) {
    return;  // The other threads take its share.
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
                          const void* context, std::initializer_list<int64_t> scratch) {
  const int available = inside_parallel ? 1 : num_threads();
  const auto threads = static_cast<int>(std::min<int64_t>(available, count / grain));
  if (threads <= 1) return body(context, 0, count);
  Pool& pool = pool_with(available - 1);
  reserve_scratch(scratch);
  // Several pieces per thread let the caller take up the share of a worker that wakes late.
  const int64_t step = std::min(count / (8 * int64_t{threads}), std::max(grain, count / (64 * int64_t{threads})));
  const int helpers = std::min(threads - 1, pool.started);
  Job job{body, context, count, std::max<int64_t>(step, 1), scratch, helpers};
  for (int i = 0; i < helpers; ++i) {
    pool.workers.Schedule([&job] {
      job.help();
      job.helpers.fetch_sub(1, std::memory_order_release);
    });
  }
  job.work();
  while (job.helpers.load(std::memory_order_acquire) > 0) std::this_thread::yield();
  RangeWatch::raise(job.range_flags);
  if (job.failure) std::rethrow_exception(job.failure);
}

}  // namespace argand
