// The pool, beside a host that has threads, limits and children of its own.

#include <pthread.h>
#include <sys/resource.h>

#include <future>
#include <latch>
#include <thread>

#include "cpu/threads/cores.h"
#include "cpu/threads/parallel.h"
#include "support/allocations.h"
#include "support/folder.h"
#include "support/harness.h"
#include "support/process.h"
#include "support/setting.h"

namespace argand::test {
namespace {

using In = const Tensor&;

bool large_op_works() { return sum(exp(zeros({1 << 20}))).item<int>() == 1 << 20; }

// A job with a piece for each of `threads`, none of which ends before all have begun and `then` has run on each.
void meet_on(int threads, const std::function<void()>& then) {
  std::latch all(threads);
  cpu::parallel_for(threads, 2 * cpu::tuning::thread_work, [&](int64_t /*first*/, int64_t /*last*/) {
    all.arrive_and_wait();
    then();
  });
}

TEST(Threads, ShareInputsPlansTheRegistryAndACompiledFunction) {
  const ThreadCount three(3);
  const Tensor x = random_tensor({60, 1000}, DType::complex64);
  const auto chain = [](In z, Scalar gain) { return sum(abs2(fft::fft(exp(z) * gain)), {0}); };
  const auto compiled = compile(chain);
  const Tensor spectrum = chain(x, 2);
  const Tensor gram = matmul(x, mT(x));
  const Generator generator(1);
  Registry registry;
  std::vector<std::thread> threads;
  for (int t = 0; t < 8; ++t) {
    threads.emplace_back([&, t] {
      for (int i = 0; i < 4; ++i) {
        const std::string name = "test::twice_" + std::to_string(4 * t + i);
        registry.define(name + "(Tensor self) -> Tensor");
        registry.register_kernel(name, "cpu", [](In self) { return self + self; });
        register_simple(registry, name);
        EXPECT_SAME(registry.call(name, {x[i]}).to<Tensor>(), x[i] * 2);
        EXPECT_SAME(compiled(x, 2), spectrum);
        EXPECT_SAME(matmul(x, mT(x)), gram);
        EXPECT_CLOSE(fft::ifft(fft::fft(x[{0, Slice(0, 900 + t)}])), x[{0, Slice(0, 900 + t)}], {16, 2});
        EXPECT_EQ(randn({9}, {.generator = generator}).numel(), 9);
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
}

// Adds 2 to each element 20 times, on three threads, after `hinder` has run.
bool counts_up_despite(void (*hinder)()) {
  const Setting no_compiler("ARGAND_CXX", "off");
  set_num_threads(1);
  const Tensor x = zeros({1 << 21});
  const auto step = compile([](In y) { return y * 2 - y + 1; });
  step.into(x, x);
  set_num_threads(3);
  hinder();
  for (int i = 0; i < 20; ++i) step.into(x, add_(x, 1));
  set_num_threads(1);
  return equal(x, full_like(x, 41));
}

TEST(NewProcess, AWorkerWithoutMemoryLeavesItsShareToTheOthers) {
  EXPECT_IN_NEW_PROCESS([] { return counts_up_despite([] { empty_cache(), fail_other_threads(true); }); });
}

#ifdef __GLIBC__
TEST(NewProcess, OpsRunWhenTheSystemRefusesWorkers) {
  EXPECT_IN_NEW_PROCESS([] {
    return counts_up_despite([] {
      pthread_attr_t attributes;
      pthread_attr_init(&attributes);
      pthread_attr_setstacksize(&attributes, std::size_t{1} << 60);
      pthread_setattr_default_np(&attributes);
    });
  });
}
#endif

TEST(Threads, AShortOpDoesNotWaitForWorkersThatALongOneHolds) {
  const ThreadCount three(3);
  std::latch held(3);
  std::latch may_end(1);
  const std::jthread long_op([&] { meet_on(3, [&] { held.count_down(), may_end.wait(); }); });
  held.wait();
  std::future<bool> short_op = std::async(std::launch::async, large_op_works);
  EXPECT_EQ(short_op.wait_for(std::chrono::seconds(60)), std::future_status::ready);
  may_end.count_down();
  EXPECT_TRUE(short_op.get());
}

TEST(Threads, TakeEachItemOnce) {
  for (const int threads : {2, 3, 7, 40}) {
    const ThreadCount asked(threads);
    for (const int64_t count : {2, 5, 39, 41, 1000, 100'003}) {
      std::vector<std::atomic<int>> visits(count);
      cpu::parallel_for(count, 2 * cpu::tuning::thread_work, [&](int64_t first, int64_t last) {
        for (int64_t i = first; i < last; ++i) ++visits.at(i);
      });
      EXPECT_EQ(std::count(visits.begin(), visits.end(), 1), count) << threads;
    }
  }
}

TEST(Threads, ShareShortJobsOnlyInAStreak) {
  const ThreadCount two(2);
  const auto is_cut = [] {
    std::atomic<int> pieces = 0;
    cpu::parallel_for(2, 2 * cpu::tuning::awake_thread_work, [&](int64_t /*first*/, int64_t /*last*/) { ++pieces; });
    return pieces > 1;
  };
  for (int i = 0; i < 3; ++i) {
    std::this_thread::sleep_for(std::chrono::nanoseconds(cpu::tuning::spin_time));
    EXPECT_FALSE(is_cut());
  }
  int calls_left = 10'000'000;
  while (!is_cut()) ASSERT_GT(--calls_left, 0);
}

TEST(Threads, AreNoMoreThanWereAskedFor) {
  const ThreadCount one(1);
  for (const int count : {2, 3, 8, 32, 5, 32, 1}) {
    set_num_threads(count);
    meet_on(count, [] {});
    EXPECT_TRUE(has_workers_up_to(count - 1));
    EXPECT_EQ(worker_count(), count - 1);
  }
}

TEST(Threads, ServeMoreCallersThanTheBoardHolds) {
  const ThreadCount two(2);
  constexpr int callers = 70;
  std::latch all(callers);
  std::atomic<int64_t> done = 0;
  std::vector<std::jthread> threads(callers);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      cpu::parallel_for(2, 2 * cpu::tuning::thread_work, [&](int64_t first, int64_t last) {
        if (first == 0) all.arrive_and_wait();
        done += last - first;
      });
    });
  }
  threads.clear();
  EXPECT_EQ(done, 2 * callers);
}

// Sets the host's threads until the end of the scope.
template <class Lend>
struct Lent final : HostThreads {
  explicit Lent(Lend how) : lend_by(how) { set_host_threads(this); }
  Lent(const Lent&) = delete;
  Lent& operator=(const Lent&) = delete;
  ~Lent() override { set_host_threads(nullptr); }
  void lend(int count, Task task) noexcept override { lend_by(count, task); }

  Lend lend_by;
};

TEST(Threads, MayBeLentByTheHostAtOnceLateOrNever) {
  const ThreadCount three(3);
  ASSERT_TRUE(large_op_works());
  {
    std::vector<std::jthread> started;
    const Lent queue([&](int count, HostThreads::Task task) {
      while (count-- > 0) started.emplace_back(task);
    });
    meet_on(3, [] {});
    EXPECT_TRUE(large_op_works());
    EXPECT_TRUE(has_workers_up_to(0));
  }
  {
    const Lent team([](int /*count*/, HostThreads::Task task) {
      const std::jthread second(task);
      task();
    });
    meet_on(2, [] {});
    EXPECT_TRUE(large_op_works());
  }
  std::vector<HostThreads::Task> late;
  {
    const Lent busy([&](int /*count*/, HostThreads::Task task) { late.push_back(task); });
    EXPECT_TRUE(large_op_works());
  }
  ASSERT_FALSE(late.empty());
  meet_on(3, [&] { late[0](); });
}

cpu_set_t own_cores() {
  cpu_set_t cores;
  sched_getaffinity(0, sizeof cores, &cores);
  return cores;
}

int own_core_count() {
  const cpu_set_t cores = own_cores();
  return CPU_COUNT(&cores);
}

void pin_this_thread() {
  cpu_set_t one{};
  CPU_SET(static_cast<std::size_t>(sched_getcpu()), &one);
  sched_setaffinity(0, sizeof one, &one);
}

TEST(NewProcess, ThePoolFollowsTheProcessAndNotAPinnedThread) {
  const Setting unset("ARGAND_NUM_THREADS", "");
  EXPECT_IN_NEW_PROCESS([] {
    const cpu_set_t all = own_cores();
    const int expected = cpu::quota_in_cores(CPU_COUNT(&all));
    std::atomic<int> unpinned = 0;
    std::jthread([&] {
      pin_this_thread();
      if (num_threads() == expected)
        meet_on(expected, [&] { unpinned += own_core_count() == CPU_COUNT(&all) ? 1 : 0; });
    }).join();
    pin_this_thread();
    const int alone = num_threads();
    sched_setaffinity(0, sizeof all, &all);
    return unpinned >= expected - 1 && alone == 1 && num_threads() == expected;
  });
}

TEST(Threads, HeedTheQuotaOfAControlGroup) {
  const auto quota = [](const char* groups, std::initializer_list<std::pair<std::string, const char*>> files) {
    const Folder root;
    const auto put = [&](const std::string& name, const char* text) {
      std::filesystem::create_directories(std::filesystem::path(root / name).parent_path());
      root.write(name, text);
    };
    put("proc/self/cgroup", groups);
    for (const auto& [name, text] : files) put("sys/fs/cgroup/" + name, text);
    return cpu::quota_in_cores(64, root / "");
  };
  EXPECT_EQ(quota("", {}), 64);
  EXPECT_EQ(quota("0::/\n", {{"cpu.max", "max 100000\n"}}), 64);
  EXPECT_EQ(quota("0::/\n", {{"cpu.max", "150000 100000\n"}}), 2);
  EXPECT_EQ(quota("0::/a/b:c\n", {{"a/cpu.max", "300000 100000\n"}, {"a/b:c/cpu.max", "800000 100000\n"}}), 3);
  EXPECT_EQ(quota("0::/a/b\n", {{"a/cpu.max", "max 100000\n"}, {"a/b/cpu.max", "1000 100000\n"}}), 1);
  const char* const old = "5:cpuset:/\n4:cpu,cpuacct:/docker/1f\n0::/\n";
  EXPECT_EQ(quota(old, {{"cpu/cpu.cfs_quota_us", "400000\n"}, {"cpu/cpu.cfs_period_us", "100000\n"}}), 4);
  EXPECT_EQ(quota(old, {{"cpu/cpu.cfs_quota_us", "-1\n"}, {"cpu/cpu.cfs_period_us", "100000\n"}}), 64);
}

#ifndef ARGAND_SANITIZED
TEST(NewProcess, OpsRunWithNoAddressSpaceForWorkers) {
  EXPECT_IN_NEW_PROCESS([] {
    set_num_threads(1);
    const Tensor x = exp_(zeros({1 << 21}));
    const rlimit limit{static_cast<rlim_t>(process_bytes(false)) + (1 << 20), RLIM_INFINITY};
    setrlimit(RLIMIT_AS, &limit);
    set_num_threads(32);
    return sum(log_(x)).item<float>() == 0 && worker_count() == 0;
  });
}
#endif

TEST(Threads, AForkedChildKeepsWorking) {
  const ThreadCount two(2);
  const Tensor x = zeros({1 << 20});
  ASSERT_EQ(sum(exp(x)).item<int>(), 1 << 20);
  EXPECT_TRUE(holds_in_child([&] { return sum(exp(x)).item<int>() == 1 << 20; }));
  EXPECT_ERROR(ValueError, "needs 1 to 1024", set_num_threads(0));
}

TEST(Threads, AForkedChildFindsNoLockHeld) {
  const Setting no_compiler("ARGAND_CXX", "off");
  const auto twice = compile([](In x) { return x + x; });
  twice(ones({3}));
  const std::function<bool()> lock_users[] = {[&] { return twice.report().traces == 1; },
                                              [] { return default_registry().find("aten::exp") != nullptr; },
                                              [] { return cached_bytes() >= 0; }};
  for (const auto& use_lock : lock_users) {
    ASSERT_TRUE(use_lock());
    const std::jthread busy([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) use_lock();
    });
    for (int i = 0; i < 20; ++i) ASSERT_TRUE(holds_in_child(use_lock));
  }
}

#ifndef ARGAND_SANITIZED  // A sanitizer's own allocator does not survive such a fork.
TEST(Threads, AForkedChildCompilesWhateverItsParentWasLoading) {
  const auto works = [](int64_t size) {
    const Tensor x = ones({size});
    return equal(compile([](In y) { return y * y + y; })(x), x * 2);
  };
  ASSERT_TRUE(works(2));
  const std::jthread busy([&](const std::stop_token& stop) {
    for (int64_t size = 2; !stop.stop_requested(); ++size) works(size);
  });
  for (int i = 0; i < 100; ++i) ASSERT_TRUE(holds_in_child([&] { return works(7); }));
}

TEST(NewProcess, AForkedChildDoesNotWaitForItsParentsFirstOp) {
  EXPECT_IN_NEW_PROCESS([] {
    std::latch started(1);
    const std::jthread first([&] { started.count_down(), large_op_works(); });
    started.wait();
    usleep(500);
    return holds_in_child(large_op_works);
  });
}
#endif

}  // namespace
}  // namespace argand::test
