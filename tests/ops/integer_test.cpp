// Integers past 2^53, which a double would round.

#include "support/harness.h"

namespace argand::test {
namespace {

using In = const Tensor&;

constexpr int64_t big = (int64_t{1} << 62) + 1;
constexpr int64_t top = std::numeric_limits<int64_t>::max();

// Each op either moves with its input, or does not see the move. Small integers give the expected values.
TEST(Integers, AnOffsetLosesNoDigit) {
  using Call = std::function<Tensor(In, int64_t)>;
  const Call moving[] = {
      [](In x, int64_t at) { return clamp(x, at - 3, at + 5); },
      [](In x, int64_t at) { return where(x > at, x, at + 1); },
      [](In x, int64_t at) { return masked_fill(x, x < at, at + 3); },
      [](In x, int64_t at) {
        return constant_pad_nd(x, {1, 1}, at + 1);
      },
      [](In x, int64_t at) { return index_fill(x, 0, tensor({1}), at + 1); },
      [](In x, int64_t at) { return full_like(x, at + 1); },
      [](In, int64_t at) { return arange(at - 3, at + 8, 2); },
      [](In, int64_t at) { return linspace(at + 1, at + 40, 17, DType::int64); },
      [](In x, int64_t) {
        return cat({sort(x).values, cummax(x, 0).values, unique(x), topk(x, 3).values});
      },
      [](In x, int64_t) {
        return stack({median(x), amin(x), kthvalue(x, 4).values, nansum(x[0])});
      },
      [](In x, int64_t) {
        return cat({round(x), floor(x), trunc(x), nan_to_num(x), pow(x, 1), round(x, {.decimals = 2})});
      },
      [](In x, int64_t) {
        return cat({floor_divide(x, 1), div(x, 1, {"trunc"}), addcmul(x, x * 0 + 2, x * 0 + 3)});
      },
      [](In x, int64_t) {
        return cat({mv(eye(12, x.dtype()), x), signal::convolve(x, tensor({1}))});
      },
  };
  const Call unmoved[] = {
      [](In x, int64_t) { return isclose(x, flip(x, {0}), 0, 2); },
      [](In x, int64_t) {
        return stack({isin(x, slice(x, 0, 0, 3)), x == x[0], x <= x[1]});
      },
      [](In x, int64_t at) {
        return stack({searchsorted(sort(x).values, at + 2), argmax(x)});
      },
      [](In x, int64_t at) {
        return cat({histc(x, 7), histc(x, 5, at - 4, at + 7), diff(x)});
      },
      [](In x, int64_t) {
        return cat({gradient(x)[0],
                    gradient(ones({12}) * arange(12), {.spacing = TensorList{x[0] + arange(12) * 3}, .dim = 0})[0]});
      },
      [](In x, int64_t) {
        return stack({trapezoid(arange(12), x), cov(x), corrcoef(view(x, {2, 6}))[0][1]});
      },
  };
  for (unsigned seed = 1; seed < 4; ++seed) {
    const Tensor x = random_tensor({12}, DType::int64, seed, -9, 9);
    for (const Call& call : moving) EXPECT_SAME(call(x + big, big) - big, call(x, 0)) << &call - moving;
    for (const Call& call : unmoved) EXPECT_SAME(call(x + big, big), call(x, 0)) << &call - unmoved;
  }
}

TEST(Integers, RoundToTheEvenMultiple) {
  const auto rounded = [](In x, int64_t decimals) { return round(x, {.decimals = decimals}); };
  EXPECT_SAME(rounded(tensor({big + 44, 15, 25, -15, -25, -26}), -1),
              tensor({4611686018427387950, 20, 20, -20, -20, -30}));
  EXPECT_SAME(rounded(tensor({big}), -18), tensor({5'000'000'000'000'000'000}));
  EXPECT_SAME(rounded(tensor({big}), -top - 1), tensor({0}));
}

TEST(Integers, SpanTheWholeRange) {
  EXPECT_SAME(isclose(tensor({big, top}), tensor({big + 1, -top}), 0, 0), tensor({false, false}));
  EXPECT_SAME(isclose(tensor({top}), tensor({-top}), 0, 5), tensor({false}));
  EXPECT_SAME(linspace(-top, top, 5, DType::int64), tensor({-top, -top / 2, 0, top / 2, top}));
  EXPECT_SAME(histc(tensor({-top, -1, 0, top}), 2), tensor({2, 2}));
  EXPECT_EQ(logspace(0, 39, 40, 3, DType::int64)[-1].item<int64_t>(), 4052555153018976267);
  EXPECT_ERROR(ValueError, "do not lead from", arange(big + 2, big));
}

}  // namespace
}  // namespace argand::test
