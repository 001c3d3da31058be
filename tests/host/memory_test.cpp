// What ops allocate, and the one budget for what is kept.

#include <latch>
#include <thread>

#include "support/allocations.h"
#include "support/harness.h"
#include "support/setting.h"

namespace argand::test {
namespace {

using In = const Tensor&;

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
    EXPECT_LE(allocated_bytes() - before, own + own / 8 + (500 << 10));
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

// Work that leaves blocks, scratch, plans and an arena behind.
struct Leftovers {
  void operator()(int64_t rows) const {
    const Tensor x = slice(input, 0, 0, rows);
    filter.into(slice(output, 0, 0, rows), x);
    fft::fft(flatten(x)[Slice(0, 1000 * rows + 1)]);
    matmul(x.to(DType::complex32), mT(x).to(DType::complex32));
  }

  Tensor input = random_tensor({64, 4096}, DType::complex64);
  Tensor output = empty_like(input);
  Compiled<Tensor(Tensor)> filter = [](In z) { return abs2(fft::fft(z)) * z; };
};

TEST(Budget, CountsAllThatIsKeptAndEmptyCacheReturnsIt) {
  const ThreadCount three(3);
  const Leftovers work;
  for (int64_t rows = 1; rows <= 64; rows += 9) work(rows);  // The graphs stay.
  empty_cache();
  const int64_t before = held_bytes();
  std::latch has_worked(1);
  std::latch may_end(1);
  const std::jthread idle([&] { work(64), has_worked.count_down(), may_end.wait(); });
  has_worked.wait();
  std::jthread(work, 55).join();
  for (int64_t rows = 1; rows <= 64; rows += 9) work(rows);
  const auto kept = static_cast<double>(held_bytes() - before);
  EXPECT_GT(kept, 8 << 20);
  EXPECT_NEAR(static_cast<double>(cached_bytes()), kept, kept / 20);
  empty_cache();
  EXPECT_EQ(cached_bytes(), 0);
  EXPECT_LE(held_bytes() - before, 16 << 10);
  may_end.count_down();
}

TEST(Budget, HoldsAtAnyLimit) {
  const ThreadCount two(2);
  const Leftovers work;
  work(64);
  const Tensor want = clone(work.output);
  const int64_t usual = cache_limit();
  for (const int64_t limit : {0, 1000, 1 << 17, 3 << 20}) {
    set_cache_limit(limit);
    zero_(work.output);
    for (const int64_t rows : {64, 3, 64}) {
      work(rows);
      EXPECT_LE(cached_bytes(), limit);
    }
    EXPECT_SAME(work.output, want);
  }
  set_cache_limit(usual);
}

TEST(Budget, GivesWayBeforeAnAllocationFails) {
  const ThreadCount one(1);
  const Tensor z = random_tensor({100'003}, DType::complex64);
  const Tensor out = empty_like(z);
  const auto compiled = compile([](In x) { return fft::fft(x); });
  compiled.into(out, z);
  const std::function<void()> actions[] = {[&] { fft::fft(z); }, [&] { compiled.into(out, z); }, [&] { sort(real(z)); },
                                           [&] { linalg::eigh(eye(300)); }};
  for (const auto& action : actions) {
    // The first allocations may fit, so that a later one is the one to fail.
    for (const int64_t room : {1 << 16, 1 << 20, 3 << 20}) {
      empty_cache();
      empty({1 << 24});
      const MemoryCap cap(room);
      EXPECT_NO_THROW(action());
    }
  }
}

}  // namespace
}  // namespace argand::test
