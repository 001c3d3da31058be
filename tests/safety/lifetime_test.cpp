// Failed allocations, the end of a thread or of the program, and very large tensors.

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
