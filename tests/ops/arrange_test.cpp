#include "support/harness.h"

namespace argand::test {
namespace {

const Tensor& matrix() {
  static const Tensor m = tensor({{1.0, 2i, 3.0}, {4i, 5.0, 6i}});
  return m;
}

TEST(Arrange, JoinsAndRepeats) {
  const Tensor a = tensor({1, 2});
  const Tensor z = tensor({3i, 4.0});
  expect_call("aten::cat", {{a, z}}, tensor({1.0, 2.0, 3i, 4.0}));
  expect_call("aten::stack", {{a, z}, -1}, tensor({{1.0, 3i}, {2.0, 4.0}}));
  expect_call("aten::vstack", {{a, z}}, tensor({{1.0, 2.0}, {3i, 4.0}}));
  expect_call("aten::block_diag", {{a, z}}, tensor({{1.0, 2.0, 0.0, 0.0}, {0.0, 0.0, 3i, 4.0}}));
  expect_call("aten::repeat", {a, {2, 2}}, tensor({{1, 2, 1, 2}, {1, 2, 1, 2}}));
  expect_call("aten::repeat_interleave", {z, 2}, tensor({3i, 3i, 4.0, 4.0}));
  expect_call("aten::repeat_interleave", {tensor({5, 6, 7}), tensor({2, 0, 1})}, tensor({5, 5, 7}));
  EXPECT_ERROR(ShapeError, "may differ only in dimension 0", cat({zeros({1, 2}), zeros({1, 3})}));
  EXPECT_ERROR(ValueError, "needs at least one", stack({}));
  EXPECT_ERROR(ShapeError, "must be the sum of repeats", repeat_interleave(a, a, {}, {.output_size = 4}));
}

TEST(Arrange, Reorders) {
  expect_call("aten::flip", {matrix(), {0, 1}}, tensor({{6i, 5.0, 4i}, {3.0, 2i, 1.0}}));
  expect_call("aten::roll", {matrix(), {1, -4}, {0, 1}}, tensor({{5.0, 6i, 4i}, {2i, 3.0, 1.0}}));
  expect_call("aten::rot90", {matrix()}, tensor({{3.0, 6i}, {2i, 5.0}, {1.0, 4i}}));
  expect_call("aten::mH", {matrix()}, tensor({{1.0, -4i}, {-2i, 5.0}, {3.0, -6i}}));
  expect_call("aten::triu", {matrix(), 1}, tensor({{0.0, 2i, 3.0}, {0.0, 0.0, 6i}}));
  expect_call("aten::diag", {tensor({1, 2}), -1}, tensor({{0, 0, 0}, {1, 0, 0}, {0, 2, 0}}));
  expect_call("aten::select_scatter", {matrix(), tensor({8, 9}), 1, 0}, tensor({{8.0, 2i, 3.0}, {9.0, 5.0, 6i}}));
}

TEST(Arrange, KeepsATriangle) {
  const Tensor x = tensor({{1, 2, 3}, {4, 5, 6}});
  expect_call("aten::tril", {x}, tensor({{1, 0, 0}, {4, 5, 0}}));
  expect_call("aten::triu", {x, 1}, tensor({{0, 2, 3}, {0, 0, 6}}));
  expect_call("aten::triu", {mT(x), -1}, tensor({{1, 4}, {2, 5}, {0, 6}}));
  expect_call("aten::tril", {x, INT64_MAX}, x);
}

TEST(Arrange, PadsInEachMode) {
  const Tensor x = tensor({1, 2, 3});
  expect_call("aten::constant_pad_nd", {x, {2, -1}, 9}, tensor({9, 9, 1, 2}));
  expect_call("aten::pad", {x, {2, 1}, "reflect"}, tensor({3, 2, 1, 2, 3, 2}));
  expect_call("aten::pad", {x, {2, 1}, "replicate"}, tensor({1, 1, 1, 2, 3, 3}));
  expect_call("aten::pad", {x, {2, 1}, "circular"}, tensor({2, 3, 1, 2, 3, 1}));
  EXPECT_ERROR(ShapeError, "does not fit in 64 bits", pad(x, {0, std::numeric_limits<int64_t>::max()}));
  EXPECT_ERROR(ShapeError, "needs a size of at least 4", pad(x, {3, 0}, "reflect"));
}

TEST(Arrange, PiecesAreViewsAndBracesMeanAList) {
  const Tensor x = arange(5);
  expect_call("aten::tensor_split", {x, 2}, {tensor({0, 1, 2}), tensor({3, 4})});
  EXPECT_EQ(tensor_split(x, {3}).size(), 2U);
  EXPECT_EQ(tensor_split(x, 3).size(), 3U);
  zero_(split(x, 2)[1]);
  detach(x)[0] = 7;
  EXPECT_SAME(x, tensor({7, 1, 0, 0, 4}));
  expect_call("aten::meshgrid", {{tensor({1, 2}), tensor({3})}}, {tensor({{1, 2}}), tensor({{3, 3}})}, {},
              {{"indexing", "xy"}});
}

TEST(Arrange, PrimitivesAreStrict) {
  expect_call("prims::broadcast_in_dim", {tensor({1, 2}), {2, 3}, {0}}, tensor({{1, 1, 1}, {2, 2, 2}}));
  expect_call("prims::slice", {matrix(), {1, 0}, {2, 3}, {1, 2}}, tensor({{4i, 6i}}));
  expect_call("prims::as_strided_scatter", {arange(4), tensor({8, 9}), {2}, {2}, 1}, tensor({0, 8, 2, 9}));
  const Tensor x = tensor({1, 2});
  prims::resize(x, {1, 3});
  EXPECT_SAME(x, tensor({{1, 2, 0}}));
  EXPECT_EQ(prims::maximum_value(DType::float16).to<double>(), 65504);
  EXPECT_EQ(prims::minimum_value(DType::int8).to<int>(), -128);
  EXPECT_ERROR(IndexError, "bounds from 0 to 3", prims::slice_in_dim(x, 0, 4, 1, 1));
  EXPECT_ERROR(ShapeError, "cannot be viewed", prims::collapse_view(mT(matrix()), 0, 1));
}

TEST(Sampled, GridsAndWindows) {
  EXPECT_SAME(linspace(0.1, 0.7, 7, DType::float64)[-1], scalar_tensor(0.7, DType::float64));
  expect_call("aten::linspace", {0, 2i, 3}, tensor({0i, 1i, 2i}));
  expect_call("aten::logspace", {0, 2, 3}, tensor({1.0, 10.0, 100.0}));
  EXPECT_SAME(arange(-0.9, 2.1, 2.0, DType::int64), tensor({0, 2}));
  expect_call("aten::hann_window", {4}, tensor({0.0, 0.5, 1.0, 0.5}));
  expect_call("aten::hamming_window", {3, false}, tensor({0.08, 1.0, 0.08}));
  expect_call("aten::blackman_window", {4}, tensor({0.0, 0.34, 1.0, 0.34}));
  expect_call("aten::bartlett_window", {4}, tensor({0.0, 0.5, 1.0, 0.5}));
  const double edge = 1 / std::cyl_bessel_i(0, 5.0);
  expect_call("aten::kaiser_window", {3, false, 5}, tensor({edge, 1.0, edge}));
}

TEST(Random, FollowsPhilox) {
  // The published answer for a key and a counter of zero is 6627e8d5 e169c58d bc57ac4c 9b00dbd8.
  const Tensor first = rand({4}, {.generator = Generator(0)});
  EXPECT_SAME(first, tensor({0x6627e8p-24, 0xe169c5p-24, 0xbc57acp-24, 0x9b00dbp-24}));
}

TEST(Random, ASeedGivesTheSameValuesAtAnyThreadCount) {
  const auto draw = [](int threads) {
    const ThreadCount count(threads);
    manual_seed(7);
    const Tensor normal = randn({150'001}, DType::complex64);
    return normal + randint(9, {150'001});
  };
  EXPECT_SAME(draw(1), draw(3));
  EXPECT_FALSE(equal(randn({8}), randn({8})));
}

TEST(Random, HasTheRightMoments) {
  const Generator generator(3);
  for (const DType dtype : {DType::float16, DType::float32, DType::float64, DType::complex64}) {
    const Tensor z = randn({100'000}, {generator, dtype}).to(DType::complex128);
    EXPECT_LT(abs(mean(z)).item<double>(), 0.015);
    EXPECT_NEAR(var(z).item<double>(), 1, 0.02);
    EXPECT_NEAR(mean(square(abs2(z))).item<double>(), is_complex(dtype) ? 2 : 3, 0.15);
    const Tensor u = real(rand({100'000}, {generator, dtype})).to(DType::float64);
    EXPECT_NEAR(mean(u).item<double>(), 0.5, 0.005);
    EXPECT_TRUE(all((u >= 0) & (u < 1)).item<bool>());
  }
  EXPECT_TRUE(allclose(bincount(randint(-1, 2, {90'000}, {generator}) + 1), tensor({3e4, 3e4, 3e4}), 0.02));
  EXPECT_SAME(sort(randperm(100)).values, arange(100));
}

TEST(Random, MultinomialFollowsItsWeights) {
  const GeneratorOptions seeded{Generator(5)};
  const Tensor weights = tensor({0.0, 1.0, 3.0, 0.0});
  const Tensor expected = weights * 10'000;
  EXPECT_TRUE(allclose(bincount(multinomial(weights, 40'000, true, seeded), {}, 4), expected, 0.04));
  const Tensor pairs = multinomial(expand(weights, {40'000, 4}), 2, false, seeded);
  EXPECT_TRUE(allclose(bincount(select(pairs, 1, 0), {}, 4), expected, 0.04));
  EXPECT_TRUE(all(sum(pairs, 1) == 3).item<bool>());
  EXPECT_ERROR(ValueError, "at least 3 of each row positive", multinomial(weights, 3));
  EXPECT_ERROR(ValueError, "0 or more", multinomial(tensor({1.0, -1.0}), 1));
  EXPECT_ERROR(ValueError, "needs low < high", randint(0, {2}));
}

TEST(Arrange, AScatteredPartTakesTheDTypeOfSelf) {
  expect_call("aten::slice_scatter", {tensor({1, 2, 3}), tensor({7.5}), 0, 2}, tensor({1, 2, 7}));
  EXPECT_ERROR(TypeError, "cannot hold values of complex64", select_scatter(zeros({2}), tensor(1i), 0, 0));
}

}  // namespace
}  // namespace argand::test
