// A write touches only its own elements, and says so if it drops a part of them.

#include <sys/mman.h>

#include <thread>

#include "support/harness.h"

namespace argand::test {
namespace {

using In = const Tensor&;

// Rows 0 and 2 lie in pages that may be written, and row 1 in one that faults.
TEST(Writes, LeaveTheOtherElementsUntouched) {
  constexpr int64_t row_bytes = 1 << 16;
  void* const memory = mmap(nullptr, 3 * row_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  ASSERT_EQ(mprotect(static_cast<char*>(memory) + row_bytes, row_bytes, PROT_READ), 0);
  const auto check = [&]<class T>(T /*type*/) {
    const Tensor rows = from_blob(static_cast<T*>(memory), {3, row_bytes / sizeof(T)});
    const Tensor at = tensor({0, 2, 2});
    const Tensor mask = expand(tensor({{true}, {false}, {true}}), rows.shape());
    const auto writes = [&](In x) {
      zero_(slice(x, 0, 0, {}, 2));
      masked_fill_(x, contiguous(mask), 1);
      masked_scatter_(mT(x), mT(mask), full({x.numel()}, 2, x.dtype()));
      mT(x)[mT(mask)] += 1;
      mT(x)[{tensor({5, 6, 7}), at}] = 9;
      index_add_(x, 0, at, ones_like(x));
      index_put_(mT(x), {tensor({4}), at}, ones({}, x.dtype()), true);
    };
    const Tensor want = tensor({{4, 5, 10, 4}, {0, 0, 0, 0}, {5, 7, 5, 11}}, rows.dtype());
    writes(rows);
    EXPECT_SAME(slice(rows, 1, 3, 7), want);
  };
  check(float());
  check(Float16());
  check(std::int8_t());
  check(std::complex<double>());
  munmap(memory, 3 * row_bytes);
}

TEST(Writes, OfTwoThreadsToOneViewAllLand) {
  const Tensor x = mT(zeros({20, 30}));
  const auto write = [&](int64_t parity) {
    for (int64_t i = parity; i < 600; i += 2) x[{tensor({i / 20}), tensor({i % 20})}] = 1;
  };
  std::thread other(write, 0);
  write(1);
  other.join();
  EXPECT_SAME(x, ones({30, 20}));
}

TEST(Writes, ByIndexFindTheirPlacesInAnyView) {
  const TensorList indices{Tensor(), tensor({{2}, {0}}), tensor({1, -1, 0})};
  const auto put = [&](In x, In values) { return index(index_put_(x, indices, values, true), indices); };
  for (const Layout layout : all_layouts) {
    for (const Dims& order : {Dims{0, 2, 1, 3}, {3, 2, 1, 0}, {1, 3, 0, 2}}) {
      const auto make = [&] {
        return slice(permute(with_layout(random_tensor({3, 4, 5, 3}, DType::complex64), layout), order), 1, {}, {}, -1);
      };
      const Tensor plain = contiguous(make());
      const Tensor values = random_tensor(index(plain, indices).shape(), DType::complex64, 2);
      const Tensor want = put(plain, values);
      for (const bool compiled : {false, true}) {
        const Tensor x = make();
        EXPECT_SAME(compiled ? compile(put)(x, values) : put(x, values), want);
        EXPECT_SAME(x, plain);
      }
    }
  }
}

TEST(NewProcess, WarnsOnceOfStoringComplexAsReal) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto store = [](bool by_mask) {
    const Tensor x = zeros({2});
    for (int i = 0; i < 2; ++i) by_mask ? x[x < 1] = tensor(3.0 + 1i) : void(x[i] = tensor(3.0 + 1i));
    std::_Exit(sum(x).item<int>());
  };
  for (const bool by_mask : {false, true})
    EXPECT_EXIT(store(by_mask), testing::ExitedWithCode(6),
                "^argand: warning: storing complex64 as float32 drops[^\n]*\n$");
}

}  // namespace
}  // namespace argand::test
