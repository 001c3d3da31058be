#include "support/harness.h"

namespace argand::test {
namespace {

TEST(Distribution, QuantilesInterpolateBetweenSortedEntries) {
  const Tensor x = tensor({{8.0, 1.0, 4.0, 2.0}, {0.0, nan, 1.0, 2.0}});
  expect_call("aten::quantile", {x, tensor({0.0, 0.5, 1.0}), 1}, tensor({{1.0, nan}, {3.0, nan}, {8.0, nan}}));
  EXPECT_SAME(quantile(x, 0.25, -1, true), tensor({{1.75}, {nan}}));
  for (const auto& [method, want] :
       {std::pair{"lower", 4.0}, {"higher", 8.0}, {"nearest", 4.0}, {"midpoint", 6.0}, {"linear", 5.0}}) {
    EXPECT_SAME(quantile(x[0], 0.75, {}, false, {method}), tensor(want)) << method;
  }
  EXPECT_SAME(quantile(tensor({1.0, inf}), 1), tensor(inf));
  EXPECT_ERROR(ValueError, "from 0 to 1", quantile(x, tensor(50.0)));
  EXPECT_ERROR(ShapeError, "needs an element", quantile(zeros({0}), 0.5));
  expect_call("aten::kthvalue", {x, 3}, {tensor({4.0, 2.0}), tensor({2, 3})});
  EXPECT_ERROR(IndexError, "from 1 to 4", kthvalue(x, 0));
}

TEST(Distribution, TheLastBinIncludesItsEnd) {
  expect_call("aten::histc", {tensor({-1.0, 0.0, 1.0, 1.5, 3.0, 4.0, nan}), 3, 0, 3}, tensor({1.0, 2.0, 1.0}));
  expect_call("aten::histc", {tensor({2, 3, 6, 6}), 2}, tensor({2, 2}));
  EXPECT_SAME(histc(full({2}, 7.0), 3), tensor({0.0, 2.0, 0.0}));
  EXPECT_SAME(histc(tensor({0.1}), 1, 0, 0.1), tensor({1.0}));
  EXPECT_ERROR(ValueError, "not finite", histc(tensor({0.0, inf})));
}

TEST(Distribution, NanIsInNoSetAndNoMean) {
  const Tensor x = tensor({{3.0, nan}, {1.0, 3.0}});
  expect_call("aten::isin", {x, tensor({nan, 3.0, 7.0})}, tensor({{true, false}, {false, true}}));
  EXPECT_SAME(isin(tensor({1, 2}), zeros({0}), {.invert = true}), tensor({true, true}));
  EXPECT_SAME(unique(x), tensor({1.0, 3.0, nan}));
  EXPECT_SAME(unique(zeros({0})), zeros({0}));
  expect_call("aten::nanmean", {x, 1}, tensor({3.0, 2.0}));
  expect_call("aten::std_mean", {tensor({1i, 3i, 5i})}, {tensor(2.0), tensor(3i)});
}

}  // namespace
}  // namespace argand::test
