// Calls that may not wait: blocks of any length, spans, and `prepare`.

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <csignal>
#include <thread>

#include "support/allocations.h"
#include "support/arguments.h"
#include "support/harness.h"
#include "support/locks.h"
#include "support/process.h"
#include "support/setting.h"

namespace argand::test {
namespace {

using In = const Tensor&;

using Samples = std::span<const float>;

Tensor soften(In x, Scalar gain) { return tanh(x * (gain / 2)) + mean(x * x); }

TEST(RealTime, HundredsOfLengthsAreTracedOnce) {
  const ThreadCount one(1);
  const auto compiled = compile(soften);
  const std::vector<float> in = random_tensor({600}, DType::float32).to_vector<float>();
  std::vector<float> out(600);
  const auto sweep = [&] {
    for (std::size_t n = 1; n <= 600; ++n) compiled.into(std::span(out).first(n), Samples(in).first(n), 0.5);
  };
  sweep();
  const std::pair before(allocation_count(), lock_count());
  sweep();
  EXPECT_EQ(std::pair(allocation_count(), lock_count()), before);
  EXPECT_EQ(compiled.report().traces, 600);
  EXPECT_SAME(tensor(out), soften(tensor(in), 0.5));
}

TEST(RealTime, AFunctionThatOutgrowsItsGraphsStartsAnew) {
  const auto compiled = compile([](In x) { return x + 1; });
  const int64_t before = held_bytes();
  int64_t when_full = 0;
  testing::internal::CaptureStderr();
  for (int64_t n = 1; n <= 2100; ++n) {
    ASSERT_EQ(sum(compiled(ones({n}))).item<int64_t>(), 2 * n);
    if (n == 1024) when_full = held_bytes() - before;
  }
  EXPECT_NE(testing::internal::GetCapturedStderr().find("pad to fewer"), std::string::npos);
  EXPECT_LT(held_bytes() - before, when_full);
}

TEST(RealTime, SpansStandForAnyTensor) {
  std::vector<std::complex<float>> z{{1, 2}, {3, 4}};
  std::array<float, 2> re{};
  const Tensor im = zeros({2});
  const auto split = compile([](const ComplexTensor& x, In w) { return std::pair(x.re() * w, x.im()); });
  split.into({std::span(re), im}, std::span(z), tensor({10.0, 100.0}));
  EXPECT_EQ(re, (std::array{10.0F, 300.0F}));
  EXPECT_SAME(im, tensor({2.0, 4.0}));
  const auto turn = compile([](In x) { return flip(x, {0}) * 1i; });
  turn.into(std::span(z), std::span(z));
  EXPECT_SAME(tensor(z), tensor({-4.0 + 3i, -2.0 + 1i}));
  compile([&] { turn.into(std::span(z), std::span(z)); })();
  EXPECT_SAME(tensor(z), tensor({-1.0 - 2i, -3.0 - 4i}));
  turn.into(std::span(z).first(0), Samples());
  EXPECT_ERROR(ValueError, "read-only", turn.into(std::span(std::as_const(z)), im));
  EXPECT_ERROR(ShapeError, "never resizes", turn.into(std::span(z).first(1), std::span(z)));
}

TEST(RealTime, PreparingChangesNothing) {
  const Tensor state = ones({8});
  const Tensor out = full({8}, 7.0);
  const Tensor x = arange(8.0);
  const Generator generator(3);
  const auto step = compile([&](In block) {
    const Tensor noise = rand(block.shape(), {.generator = generator}) + rand(block.shape());
    return add_(state, sum(block) + 1)[0] * noise * index_select(state, 0, (block[0] - 1).to(DType::int64));
  });
  const std::uint64_t offset = default_generator().offset();
  step.prepare(1, 8, out, x);
  step.prepare(4, 8, out, x);
  EXPECT_SAME(state, ones({8}));
  EXPECT_SAME(out, full({8}, 7.0));
  EXPECT_EQ(generator.offset() + default_generator().offset(), offset);
  step.into(out[Slice(0, 2)], x[Slice(3, 5)]);
  EXPECT_SAME(state, full({8}, 9.0));
  EXPECT_EQ(step.report().traces, 8);
  EXPECT_ERROR(ValueError, "the lengths 9 to 8", step.prepare(9, 8, out, x));
  EXPECT_ERROR(ShapeError, "no tensor whose last dimension", step.prepare(1, 7, out, x));
}

TEST(RealTime, AnyPreparedOpAllocatesNothing) {
  const Setting no_compiler("ARGAND_CXX", "off");
  int prepared = 0;
  for (const OpEntry& op : default_registry()) {
    if (op.name() == "prims::resize") continue;  // It points its argument at new memory.
    for (int i = 0; i < calls_per_op(12); ++i) {
      const std::vector<Value> args = random_arguments(op, i);
      const detail::BoxedCompiled compiled(detail::boxed_body([&](Args traced) { return op.call(traced); }));
      try {
        const Value results =
            detail::map_tensors(compiled.call(args), [](In x) { return empty(x.shape(), x.dtype()); });
        const TensorList outs(results.tensors().begin(), results.tensors().end());
        const auto has_length = [](In x) { return x.defined() && x.dim() > 0; };
        const std::span<const Tensor> some =
            args.empty() || (!outs.empty() && has_length(outs[0])) ? outs : args[0].tensors();
        if (outs.empty() || some.empty() || !has_length(some[0]) || outs[0].dim() > 6) continue;
        // A graded matrix needs more than zeros do.
        if (to_string(compiled.passes(args)[0].graph).find("svd") != std::string::npos) continue;
        compiled.prepare(some[0].size(-1), some[0].size(-1), args, outs);
        const int64_t before = allocation_count();
        compiled.call(args, outs);
        const int64_t made = allocation_count() - before;
        EXPECT_EQ(made, 0) << describe_call(op, args);
        ++prepared;
      } catch (const Error&) {
        continue;
      }
    }
  }
  EXPECT_GT(prepared, 1000);
}

TEST(RealTime, AFadingSignalNeedsNoAllocationEither) {
  const auto levels = [](In x) {
    return stack({linalg::vector_norm(x), argand::std(x), mean(x * 1e10), prod(x), logsumexp(x, 0)});
  };
  const auto compiled = compile(levels);
  const Tensor out = empty({5});
  compiled.prepare(0, 9, out, empty({9}));
  for (const double scale : {1.0, 1e-25, 1e28}) {
    for (const int64_t length : {0, 1, 2, 9}) {
      const Tensor x = random_tensor({length}, DType::float32, 1, 1, 3) * scale;
      const int64_t before = allocation_count();
      compiled.into(out, x);
      EXPECT_EQ(allocation_count(), before) << scale << ' ' << length;
      EXPECT_SAME(out, levels(x));
    }
  }
}

std::atomic<int> system_calls = 0;

// From now on this thread's system calls are counted instead of made, but for the one that ends the process.
bool trap_system_calls() {
  std::signal(SIGSYS, [](int /*signal*/) { ++system_calls; });
  sock_filter rules[] = {{BPF_LD | BPF_W | BPF_ABS, 0, 0, offsetof(seccomp_data, nr)},
                         {BPF_JMP | BPF_JEQ | BPF_K, 2, 0, SYS_rt_sigreturn},
                         {BPF_JMP | BPF_JEQ | BPF_K, 1, 0, SYS_exit_group},
                         {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_TRAP},
                         {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW}};
  const sock_fprog filter{std::size(rules), rules};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
}

// The allocations, locks and system calls of a callback, as bits 0 to 2, on a thread that has called no op, after all
// that is kept has been freed. A child runs it, since the trap stays.
int waits_of(const std::function<void()>& callback) {
  const pid_t child = fork();
  if (child == 0) {
    empty_cache();
    std::thread([&] {
      if (!trap_system_calls()) _exit(8);
      const std::pair before(allocation_count(), lock_count());
      callback();
      _exit((allocation_count() != before.first ? 1 : 0) | (lock_count() != before.second ? 2 : 0) |
            (system_calls > 0 ? 4 : 0));
    }).join();
  }
  int status = -1;
  waitpid(child, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

class Prepared : public testing::Test {
 protected:
  void SetUp() override {
    if (!lock_count() || waits_of([] {}) == 8) GTEST_SKIP() << "system calls cannot be trapped here";
    ASSERT_EQ(waits_of([] { getppid(); }), 4);
    ASSERT_EQ(waits_of([] { empty({1 << 15}); }) & 3, 3);
  }

  ThreadCount three_{3};
  std::vector<float> in_ = random_tensor({1 << 19}, DType::float32).to_vector<float>();
  std::vector<float> out_ = in_;
};

TEST_F(Prepared, AFunctionNeverWaits) {
  const Tensor taps = random_tensor({9}, DType::float32);
  const auto chain = [&](In x, Scalar gain) {
    const Tensor filtered = real(fft::ifft(fft::fft(x) * gain)) + signal::convolve(x, taps, "same");
    return soften(filtered, gain) * cumsum(x, 0) + dot(x, x) + sort(x).values;
  };
  const auto compiled = compile(chain);
  const auto block = [&](auto&& action, std::size_t n) {
    action(std::span(out_).first(n), Samples(in_).first(n), 0.5);
  };
  block([&](auto... args) { compiled.prepare(1, 300, args...); }, 300);
  block([&](auto... args) { compiled.prepare(1 << 19, 1 << 19, args...); }, 1 << 19);
  const auto into = [&](auto... args) { compiled.into(args...); };
  EXPECT_EQ(waits_of([&] {
              block(into, 1 << 19);
              for (std::size_t n = 1; n <= 300; ++n) block(into, n);
            }),
            0);
  block(into, 77);
  EXPECT_SAME(tensor(out_)[Slice(0, 77)], chain(tensor(in_)[Slice(0, 77)], 0.5));
  EXPECT_EQ(compiled.report().traces, 301);
}

TEST_F(Prepared, StreamsNeverWait) {
  const Tensor taps = random_tensor({200}, DType::float32);
  signal::Fir fir(taps, 3);
  signal::Rotator rotator(0.1, 1);
  std::vector<std::complex<float>> turned(in_.size());
  fir.prepare(Samples(in_));
  rotator.prepare(Samples(in_));
  const auto run = [&](std::size_t n) {
    rotator.into(std::span(turned).first(n), Samples(in_).first(n));
    return fir.into(std::span(out_), Samples(in_).first(n));
  };
  EXPECT_EQ(waits_of([&] {
              for (const std::size_t n : {0, 1, 1 << 19, 37}) run(n), fir.reset(), rotator.set_frequency(0.2);
            }),
            0);
  const Tensor x = tensor(in_)[Slice(0, 300)];
  run(300);
  EXPECT_SAME(tensor(turned)[Slice(0, 300)], signal::Rotator(0.1, 1)(x));
  signal::Fir copy = fir;
  fir.reset();
  EXPECT_EQ(run(300), 100);
  signal::Fir plain(taps, 3);
  EXPECT_SAME(tensor(out_)[Slice(0, 100)], plain(x));
  fir.reset();
  EXPECT_SAME(fir(x), tensor(out_)[Slice(0, 100)]);
  EXPECT_SAME(copy(x), plain(x));
}

}  // namespace
}  // namespace argand::test
