#pragma once

#include "dist/support.h"

namespace argand::test {

TEST(Sharding, AnySplitKeepsTheValues) {
  Chooser choose;
  for (int i = 0; i < cases(26); ++i) {
    const Tensor whole = choose.tensor(choose.shape(), all_dtypes[i % std::ssize(all_dtypes)]);
    const Sharded x = dist::shard(chopped(), whole, choose.split(whole.shape()));
    EXPECT_TRUE(holds(x, whole));
    EXPECT_TRUE(is_near(dist::gather(x), whole));
    const Sharded moved = dist::reshard(x, choose.split(whole.shape()));
    EXPECT_TRUE(holds(moved, whole));
    const Split grid = Split::on_grid(moved.split().dims(), moved.split().grid());
    const Tensor root = dist::gather(dist::from_local(chopped(), moved.local(), grid), world().size() - 1);
    EXPECT_TRUE(is_last_rank() ? is_near(root, whole) : testing::AssertionResult(root.numel() == 0));
  }
}

TEST(Sharding, LongerPartsComeFirstAndAreCopies) {
  const Tensor whole = arange(5);
  const Sharded x = dist::shard(world(), whole, -1);
  const Tensor expected = clone(tensor_split(whole, world().size()).at(static_cast<std::size_t>(world().rank())));
  zero_(whole);
  EXPECT_TRUE(is_near(x.local(), expected));
  EXPECT_EQ(x.offset()[0], expected.numel() > 0 ? expected[0].item<int64_t>() : 5);
}

TEST(Sharding, AFunctionGetsTheIndicesInTheWhole) {
  const auto place = [](const TensorList& at) { return at[0] * 15 + at[1] * 3 + at[2]; };
  EXPECT_TRUE(holds(dist::from_function(world(), {4, 5, 3}, {2, 0}, place), view(arange(60), {4, 5, 3})));
  const auto constant = [](const TensorList& /*at*/) { return ones({}); };
  EXPECT_TRUE(holds(dist::from_function(world(), {4, 5}, 1, constant), ones({4, 5})));
}

TEST(Sharding, RandomTensorsAreThoseOfOneProcess) {
  Chooser choose;
  const Generator own(world().rank() == 0 ? 7 : 8);
  const Generator reference(7);
  for (int i = 0; i < cases(14); ++i) {
    const Dims shape = i == 0 ? Dims{3, 30011} : i == 1 ? Dims{3001, 23} : choose.shape();
    const DType dtype = all_dtypes[6 + i % 7];
    EXPECT_TRUE(
        holds(dist::randn(world(), shape, choose.split(shape), {own, dtype}), randn(shape, {reference, dtype})));
    EXPECT_TRUE(holds(dist::rand(world(), shape, -1, {own, dtype}), rand(shape, {reference, dtype})));
  }
  EXPECT_EQ(own.offset(), reference.offset());
}

TEST(Sharding, AHaloHasTheNeighboursOrZerosOrWrapsAround) {
  Chooser choose;
  for (int i = 0; i < cases(16); ++i) {
    const bool periodic = i % 2 == 0;
    const Tensor whole = choose.tensor(choose.shape(1), DType::complex64);
    const Sharded x = dist::shard(i % 4 < 2 ? world() : chopped(), whole, choose.split(whole.shape()));
    Dims widths;
    Tensor expected = whole;
    for (int64_t dim = 0; dim < x.dim(); ++dim) {
      widths.push_back(choose.below(x.dim() > 2 ? 2 : 5));
      const Tensor at = arange(x.local().size(dim) + 2 * widths[dim]) + (x.offset()[dim] - widths[dim]);
      const Tensor is_inside = (at >= 0) & (at < whole.size(dim));
      expected = index_select(expected, dim, at % whole.size(dim));
      if (!periodic) mul_(movedim(expected, dim, -1), is_inside);
    }
    EXPECT_TRUE(is_near(dist::halo(x, widths, {periodic}), expected));
  }
}

TEST(Sharding, TrafficFollowsTheModel) {
  const int64_t ranks = world().size();
  const int64_t side = 4 * ranks;
  const Sharded x = dist::randn(world(), {side, side}, 0);
  const int64_t bytes = 4 * side * side;
  const dist::Traffic transposed = traffic_of([&] { dist::reshard(x, 1); });
  EXPECT_EQ(transposed.bytes, bytes / ranks * (ranks - 1));
  EXPECT_EQ(transposed.messages, ranks * (ranks - 1));
  EXPECT_EQ(traffic_of([&] { dist::gather(x); }).bytes, bytes * (ranks - 1));
  EXPECT_EQ(traffic_of([&] { dist::halo(x, {2, 0}); }).bytes, 2 * (ranks - 1) * 2 * side * 4);
  expect_exchanges(1, [&] { dist::halo(x, 1, {.periodic = true}); });
  expect_exchanges(0, [&] { dist::sum(dist::reshard(x, Split::on_grid({1, 0}, {1, ranks}))); });

  const dist::Traffic before = chopped().traffic();
  dist::gather(dist::randn(chopped(), {96 * ranks}, 0));
  EXPECT_EQ(chopped().traffic().messages - before.messages, 4 * (ranks - 1));
}

TEST(Sharding, AGroupMayBePartOfTheWorld) {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, world().rank() % 2, 0, &half);
  const dist::Group group(half);
  MPI_Comm_free(&half);
  const Tensor whole = arange(9) * (1 + world().rank() % 2);
  EXPECT_TRUE(is_near(dist::gather(dist::shard(group, whole, 0)), whole));
}

}  // namespace argand::test
