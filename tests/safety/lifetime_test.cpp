// Failed allocations, many threads, the end of a thread or of the program, and very large tensors.

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <thread>

#include "support/allocations.h"
#include "support/harness.h"
#include "support/setting.h"

namespace argand::test {
namespace {

using In = const Tensor&;

// Fails the first allocation of `action`, then the second, and so on until it gets through.
void fail_each_allocation(const std::string& name, const std::function<void(In, In)>& action,
                          DType dtype = DType::complex64) {
  SCOPED_TRACE(name);
  const Tensor model = random_tensor({96, 96}, dtype);
  const Tensor other = as_interleaved(random_tensor({96, 96}, DType::complex64, 2));
  action(clone(model), other);  // Plans and scratch buffers stay.
  for (int64_t nth = 1;; ++nth) {
    const Tensor self = clone(model);
    empty_cache();
    const int64_t live = live_allocations();
    fail_allocation(nth);
    bool failed = false;
    try {
      action(self, other);
    } catch (const std::bad_alloc&) {
      failed = true;
    }
    const bool was_reached = fail_allocation(0) == 0;
    empty_cache();
    const int64_t leaked = live_allocations() - live;
    ASSERT_LE(leaked, 0) << "at allocation " << nth;
    ASSERT_TRUE(!failed || equal(self, model)) << "at allocation " << nth;
    ASSERT_TRUE(was_reached || nth > 1);
    if (!was_reached) return;
  }
}

TEST(FailedAllocation, LeaksNothingAndLeavesOperandsAsTheyWere) {
  const ThreadCount one(1);
  const Setting no_compiler("ARGAND_CXX", "off");
  const std::pair<const char*, void (*)(In, In)> actions[] = {
      {"exp", [](In a, In b) { exp(a * b[0] + 2); }},
      {"overlapping add_", [](In a, In /*b*/) { add_(a, mT(a)); }},
      {"addmm_", [](In a, In b) { addmm_(a, a, b); }},
      {"masked write", [](In a, In b) { a[real(b) > 0] = 1i; }},
      {"index_add_", [](In a, In b) { index_add_(a, 0, arange(96) % 7, b); }},
      {"fft2",
       [](In /*a*/, In b) {
         fft::fft2(b, Dims{97, 100});
       }},
      {"einsum",
       [](In a, In b) {
         einsum("ij,jk,ki->i", {a, b, a});
       }},
      {"var and sort", [](In a, In /*b*/) { sort(var(a, {0})); }},
      {"by name",
       [](In a, In b) {
         call("aten::add", {a, b}, {{"alpha", 2i}});
       }},
      {"rule",
       [](In a, In b) {
         const BackendScope reference("reference");
         mul_(a, b);
       }},
      {"compile", [](In a, In b) { compile([](In x, In y) { return x * y + sum(x); }).into(a, a, b); }}};
  for (const auto& [name, action] : actions) fail_each_allocation(name, action);
  fail_each_allocation(
      "copy_ by planes", [](In a, In b) { copy_(a, -b); }, DType::complex32);
}

// Runs `check` in a new process, which has no workers yet.
void expect_in_new_process(bool (*check)()) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(std::_Exit(check() ? 0 : 1), testing::ExitedWithCode(0), "");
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
  expect_in_new_process([] { return counts_up_despite([] { empty_cache(), fail_other_threads(true); }); });
}

#ifdef __GLIBC__
TEST(NewProcess, OpsRunWhenTheSystemRefusesWorkers) {
  expect_in_new_process([] {
    return counts_up_despite([] {
      pthread_attr_t attributes;
      pthread_attr_init(&attributes);
      pthread_attr_setstacksize(&attributes, std::size_t{1} << 60);
      pthread_setattr_default_np(&attributes);
    });
  });
}
#endif

TEST(Memory, ElementwiseOpsAndFusedRegionsAllocateOnlyTheirResultAndTiles) {
  const ThreadCount one(1);
  const Tensor z = as_interleaved(random_tensor({512, 1024}, DType::complex64));
  const Tensor turned = mT(random_tensor({1024, 512}, DType::complex64, 2));
  const Tensor narrow = random_tensor({512, 1024}, DType::float16, 3);
  // The smallest temporary of the operands' shape would be 512 KiB. The cache rounds a block up by an eighth at most.
  const auto expect_lean = [](const char* name, const auto& action) {
    SCOPED_TRACE(name);
    action();  // It traces.
    empty_cache();
    const int64_t before = allocated_bytes();
    Tensor result;
    std::thread([&] { result = action(); }).join();  // A new thread has no tiles yet.
    const int64_t own = result.numel() * element_size(result.dtype());
    EXPECT_GE(allocated_bytes() - before, own);
    EXPECT_LE(allocated_bytes() - before, own + own / 8 + (448 << 10));
  };
  expect_lean("exp", [&] { return exp(z); });
  expect_lean("transposed div", [&] { return z / turned; });
  expect_lean("promoting mul", [&] { return narrow * z; });
  expect_lean("broadcast add", [&] { return turned + z[0]; });
  for (const char* const compiler : {"", "off"}) {
    const Setting setting("ARGAND_CXX", compiler);
    const auto chain = compile([](In a, In b, In c) { return exp(a * conj(b)) / (abs2(b) + c); });
    const auto energy = compile([](In a, In b) { return sum(abs2(a - b)); });
    expect_lean("region", [&] { return chain(z, turned, narrow); });
    expect_lean("region and reduction", [&] { return energy(z, turned); });
  }
}

TEST(Memory, GrowsNoFasterThanTheInput) {
  const ThreadCount one(1);
  const std::pair<const char*, void (*)(In)> actions[] = {
      {"fft of a prime length", [](In z) { fft::fft(z[Slice(0, z.numel() == 20'000 ? 19'997 : 199'999)]); }},
      {"stft", [](In z) { stft(z, 64); }},
      {"convolve", [](In z) { signal::convolve(z, z[Slice(0, z.numel() / 10)]); }},
      {"sort", [](In z) { sort(real(z)); }},
      {"var",
       [](In z) {
         var(view(z, {100, -1}), {0});
       }},
      {"index_add", [](In z) { index_add(z, 0, flip(arange(z.numel()), {0}), z); }},
      {"isin", [](In z) { isin(real(z), imag(z)); }},
      {"einsum",
       [](In z) {
         einsum("i,j,i->j", {z, z, z});
       }},
      {"lstsq", [](In z) {
         linalg::lstsq(view(z, {-1, 4}), z[Slice(0, z.numel() / 4)]);
       }}};
  for (const auto& [name, action] : actions) {
    const auto bytes_for = [run = action](int64_t count) {
      const Tensor z = random_tensor({count}, DType::complex64);
      run(z);  // Plans stay.
      empty_cache();
      const int64_t before = allocated_bytes();
      std::thread(run, z).join();  // A new thread has no tiles yet.
      return allocated_bytes() - before;
    };
    // Padding a length to a power of two may double it.
    EXPECT_LE(bytes_for(200'000), 20 * bytes_for(20'000)) << name;
  }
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

// Whether `check` holds in a forked child, which is killed if it hangs.
bool holds_in_child(const std::function<bool()>& check) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(20);
    _exit(check() ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0;
}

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

// Made before any of the library's statics and thread-locals, so destroyed after them.
struct LateUser {
  ~LateUser() {
    if (!held.defined()) return;
    const Tensor energy = sum(abs2(fft::fft(held * 2, {}, -1, "ortho")));
    if (std::abs(energy.item<double>() / static_cast<double>(held.numel()) - 4) > 1e-4) std::abort();
    std::fputs("used late\n", stderr);
  }

  Tensor held;
};

LateUser after_main;

TEST(NewProcess, TensorsAndOpsOutliveTheirThreadAndMain) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto use_late = [] {
    std::thread([] {
      thread_local LateUser after_thread;
      after_thread.held = fft::fft(eye(1, 1 << 18));
      after_main.held = clone(after_thread.held);
    }).join();
    fft::fft(after_main.held);
    std::exit(0);
  };
  EXPECT_EXIT(use_late(), testing::ExitedWithCode(0), "used late\nused late");
}

TEST(LargeTensor, HasMoreThanTwoToThe31Elements) {
  if (!std::getenv("ARGAND_TEST_LARGE")) GTEST_SKIP() << "it needs 10 GB; set ARGAND_TEST_LARGE=1";
  constexpr int64_t side = 46'349;
  constexpr int64_t count = side * side;
  static_assert(count > int64_t{1} << 31);
  const Tensor bytes = ones({count}, DType::uint8);
  bytes[count - 2] = 7;
  add_(bytes, bytes);
  EXPECT_EQ(sum(bytes).item<int64_t>(), 2 * count + 12);
  EXPECT_EQ(argmax(bytes).item<int64_t>(), count - 2);
  EXPECT_EQ(nonzero(bytes > 2).item<int64_t>(), count - 2);
  EXPECT_EQ(flip(bytes, {0})[1].item<int>(), 14);
  const Tensor turned = contiguous(mT(view(bytes, {side, side})));
  EXPECT_EQ((turned[{-2, -1}].item<int>()), 14);
  EXPECT_EQ(sum(turned, {1})[-2].item<int64_t>(), 2 * side + 12);
}

}  // namespace
}  // namespace argand::test
