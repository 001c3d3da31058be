// Calls as a PyTorch user writes them, and ones that C++'s conversions must not give another meaning.

#include "support/harness.h"

namespace argand::test {
namespace {

// The call depends on `x`, so a refusal makes the expression false and is not an error.
#define EXPECT_COMPILES(wanted, ...)      \
  EXPECT_EQ(                              \
      [](const auto& x) {                 \
        return requires { __VA_ARGS__; }; \
      }(sample),                          \
      wanted)

TEST(Spelling, ConversionsDoNotPickAnotherMeaning) {
  {
    const int sample = 8;
    EXPECT_COMPILES(true, kaiser_window(x, true, 8.6));
    EXPECT_COMPILES(false, kaiser_window(x, 8.6));
    EXPECT_COMPILES(false, linspace(0, x, 0.1));
  }
  const Tensor sample = eye(2);
  EXPECT_COMPILES(true, prod(x, 1));
  EXPECT_COMPILES(false, max(x, 0.5));
  EXPECT_COMPILES(false, sort(x, true));
  EXPECT_COMPILES(false, linalg::matrix_power(x, 0.5));
  EXPECT_COMPILES(false, pad(x, {1, 1}, 0));
  EXPECT_SAME(prod(sample, {}), tensor(0.0));
  EXPECT_SAME(eye(2, {}), sample);
  EXPECT_CLOSE(hann_window(2, {}), tensor({0.0, 1.0}), {4, 1});
  EXPECT_EQ(randint(2, {3}, {}).dtype(), DType::int64);
}

TEST(Spelling, KeywordsAndBareDTypes) {
  const Tensor x = tensor({{1, 4}, {-3, 2}});
  EXPECT_SAME(sum(x, {1}, DType::float32), tensor({5.0, -1.0}));
  EXPECT_SAME(mean(x, 0, {.dtype = DType::float32}), tensor({-1.0, 3.0}));
  EXPECT_SAME(sort(x, {.descending = true}).values, tensor({{4, 1}, {2, -3}}));
  EXPECT_SAME(argsort(x, {.stable = true, .dim = 0}), tensor({{1, 1}, {0, 0}}));
  EXPECT_SAME(div(x, 2, {.rounding_mode = "floor"}), tensor({{0, 2}, {-2, 1}}));
  EXPECT_SAME(div_(clone(x), 2, {.rounding_mode = "trunc"}), tensor({{0, 2}, {-1, 1}}));
  EXPECT_SAME(linalg::diagonal(x, {.offset = 1}), tensor({4}));
  EXPECT_SAME(gradient(x, {.dim = 0})[0], tensor({{-4.0, -2.0}, {-4.0, -2.0}}));
  EXPECT_SAME(clamp(x, {}, tensor({0, 3})), tensor({{0, 3}, {-3, 2}}));
}

TEST(Spelling, OneNameWithSeveralForms) {
  const Tensor x = tensor({{1, 4}, {-3, 2}});
  EXPECT_SAME(max(x[0], x[1]), tensor({1, 4}));
  EXPECT_SAME(min(x[0], x[1]), tensor({-3, 2}));
  EXPECT_SAME(max(x, {0}).indices, tensor({0, 0}));
  EXPECT_SAME(stack(where(x > 1)), tensor({{0, 1}, {1, 1}}));
  EXPECT_SAME(tensordot(x, x), tensor(30));
  EXPECT_SAME(tensordot(x, x[0], 1), tensor({17, 5}));
  EXPECT_ERROR(ValueError, "dims is -1", tensordot(x, x, -1));
  EXPECT_SAME(column_stack({x[0], x}), tensor({{1, 1, 4}, {4, -3, 2}}));
  EXPECT_SAME(new_ones(x, {2}), tensor({1, 1}));
  EXPECT_SAME(new_full(x, {1}, 2i, DType::complex64), tensor({2i}));
}

}  // namespace
}  // namespace argand::test
