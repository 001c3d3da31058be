#pragma once

#include "dist/support.h"

namespace argand::test {

TEST(State, RandomCircuitsGiveTheAmplitudesOfOneProcess) {
  Chooser choose;
  for (int i = 0; i < cases(4); ++i) {
    const Dims shape = i % 4 == 3 ? choose.shape(1) : Dims::filled(2 + 3 * (i % 4), 2);
    const Tensor whole = choose.tensor(shape, DType::complex128);
    const Sharded state = dist::shard(world(), whole, i % 4 == 3 ? choose.split(shape) : Split{0, 1});
    for (int gate = 0; gate < 12; ++gate) {
      const Dims dims = choose.dims(shape.size(), 3);
      int64_t order = 1;
      for (const int64_t dim : dims) order *= shape[dim];
      const bool is_diagonal = gate % 3 == 0;
      const Tensor entries = choose.tensor(is_diagonal ? Dims{order} : Dims{order, order}, DType::complex128);
      is_diagonal ? dist::apply_diagonal_(state, entries, dims) : dist::apply_matrix_(state, entries, dims);
      apply_matrix_(whole, is_diagonal ? diag(entries) : entries, dims);
    }
    EXPECT_TRUE(holds(state, whole, 1e-13));
  }
}

TEST(State, AQubitThatWasSwappedInStays) {
  const int64_t ranks = world().size();
  if (ranks != 2 && ranks != 4) GTEST_SKIP() << "the model is for a power of two";
  const Sharded state = dist::randn(world(), Dims::filled(10, 2), {0, 1}, {.dtype = DType::complex64});
  const int64_t bytes = 8 * state.numel();
  expect_exchanges(0, [&] { dist::apply_diagonal_(state, tensor({1, 1, 1, -1}), {0, 1}); });
  expect_exchanges(0, [&] { dist::apply_matrix_(state, eye(4), {7, 3}); });
  const Sharded other = dist::map([](const Tensor& z) { return clone(z); }, state);
  EXPECT_EQ(traffic_of([&] { dist::apply_matrix_(state, eye(4), {0, 5}); }).bytes, bytes / 2);
  expect_exchanges(0, [&] { dist::apply_matrix_(state, eye(4), {5, 0}); });
  EXPECT_EQ(state.local().numel(), state.numel() / ranks);

  const dist::Traffic both = traffic_of([&] { dist::apply_matrix_(other, eye(4), {0, 1}); });
  EXPECT_EQ(both.exchanges, 1);
  EXPECT_EQ(both.bytes, bytes / ranks * (ranks - 1));
  // A few qubits that are in use settle.
  const auto sweep = [&] {
    for (int gate = 0; gate < 40; ++gate) dist::apply_matrix_(state, eye(2), gate % 4);
  };
  sweep();
  expect_exchanges(0, sweep);
}

TEST(State, AllRanksSampleWhatOneProcessDraws) {
  Chooser choose;
  const Generator own(static_cast<std::uint64_t>(3 + world().rank()));
  const Generator reference(3);
  for (int i = 0; i < cases(6); ++i) {
    const Dims shape = i == 0 && is_thorough() ? Dims{3, 1 << 18} : i == 1 ? Dims::filled(9, 2) : choose.shape(1);
    const Tensor whole = choose.tensor(shape, DType::complex64) * (arange(shape.back()) % 3 == 0);
    const Tensor shots =
        dist::sample_outcomes(dist::shard(i < 2 ? world() : chopped(), whole, choose.split(shape)), 50, {own});
    EXPECT_TRUE(is_near(shots, multinomial(abs2(flatten(whole).to(DType::complex128)), 50, true, {reference})));
  }
  EXPECT_EQ(dist::sample_outcomes(dist::shard(world(), ones({2}), 0), 0).shape(), Dims{0});
  EXPECT_ON_ALL(ValueError, "add up to 0, but", dist::sample_outcomes(dist::shard(world(), zeros({2, 2}), 0), 1));
}

}  // namespace argand::test
