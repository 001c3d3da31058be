#pragma once

#include "dist/files.h"
#include "dist/support.h"

namespace argand::test {

TEST(Failure, BadArguments) {
  const Tensor whole = ones({4, 6});
  const Sharded x = dist::shard(world(), whole, 0);
  EXPECT_ON_ALL(ShapeError, "got shape [] and split [0], but", dist::shard(world(), ones({}), 0));
  EXPECT_ON_ALL(ValueError, "the grid is [5, 5], but", dist::reshard(x, Split::on_grid({0, 1}, {5, 5})));
  EXPECT_ON_ALL(ShapeError, "add up to 4", dist::reshard(x, Split::with_lengths(0, {Dims::filled(world().size(), 9)})));
  EXPECT_ON_ALL(ValueError, "use Split::on_grid", dist::from_local(world(), whole, {0, 1}));
  EXPECT_ON_ALL(NoDataError, "dist::shard: ", dist::shard(world(), meta_tensor({4}), 0));
  EXPECT_ON_ALL(TypeError, "randint gives integers", dist::randn(world(), {4}, 0, {.dtype = DType::int32}));
  EXPECT_ON_ALL(ValueError, "two groups", dist::vdot(x, dist::shard(chopped(), whole, 0)));
  EXPECT_ON_ALL(ShapeError, "got a part of shape [], but", dist::map([](const Tensor& part) { return sum(part); }, x));
  EXPECT_ON_ALL(ValueError, "widths is [1, -1], but", dist::halo(x, {1, -1}));
  EXPECT_ON_ALL(IndexError, "root is 99, but", dist::gather(x, 99));
  EXPECT_ON_ALL(ValueError, "dist::fftn: norm is 'x', but", dist::fftn(x, {.norm = "x"}));
  EXPECT_ON_ALL(ShapeError, "the diagonal must be [6], but it is [4]", dist::apply_diagonal_(x, ones({4}), 1));
  EXPECT_ON_ALL(NoDataError, "cannot be traced", compile([&](const Tensor& t) { return t + dist::sum(x); })(whole));
  EXPECT_ON_ALL(ValueError, "MPI_COMM_NULL", dist::Group{MPI_COMM_NULL});
  EXPECT_ON_ALL(ValueError, "message_bytes is 2147483648, but", dist::Group(MPI_COMM_WORLD, {int64_t{1} << 31}));
}

TEST(Failure, OnOneRankIsAnExceptionOnAll) {
  const int last = world().size() - 1;
  if (last == 0) GTEST_SKIP() << "it takes two ranks";
  const std::string there = "(on rank " + std::to_string(last) + ")";
  const Tensor whole = Chooser().tensor({8, 8}, DType::complex64);
  const Sharded x = dist::shard(world(), whole, 0);
  const int odd = is_last_rank();
  EXPECT_ON_ALL(IndexError, there, dist::reshard(x, 1 + odd));
  EXPECT_ON_ALL(ShapeError, there, dist::apply_matrix_(x, eye(8 + odd), 0));
  EXPECT_ON_ALL(ShapeError, there, dist::from_local(world(), ones({2, 3 + odd}), 0));
  EXPECT_ON_ALL(ValueError, there, dist::shard(world(), odd ? Tensor() : whole, 0));
  EXPECT_ON_ALL(std::exception, "mine",
                dist::together(world(), [&] { odd ? throw std::domain_error("mine") : dist::sum(x); }));
  EXPECT_ON_ALL(std::domain_error, "all", dist::together(world(), [] { throw std::domain_error("all"); }));

  // Each of these would do on its own.
  const std::string differ = "the same calls with the same arguments";
  EXPECT_ON_ALL(ValueError, "rank 0 has (dist::shard; float32 [3] split", dist::shard(world(), ones({3 + odd}), 0));
  EXPECT_ON_ALL(ValueError, differ, dist::reshard(x, odd));
  EXPECT_ON_ALL(ValueError, differ, dist::fftn(x, {.dim = odd}));
  EXPECT_ON_ALL(ValueError, differ, dist::apply_matrix_(x, eye(8), odd));
  EXPECT_ON_ALL(ValueError, differ, dist::halo(x, odd));
  EXPECT_ON_ALL(ValueError, differ, odd ? dist::sum(x) : dist::gather(x));
  EXPECT_ON_ALL(ValueError, differ, dist::map([&](const Tensor& z) { return odd ? abs(z) : z; }, x));
  EXPECT_TRUE(holds(x, whole));
}

// Allocations of the last rank fail one at a time, in the middle of an exchange too.
TEST(Failure, NoMemoryAtAnyPoint) {
  const Tensor whole = Chooser().tensor({4, 4, 2}, DType::complex64);
  const Sharded x = dist::shard(world(), whole, 0);
  const CommonFolder folder;
  const std::string path = folder / "x.npy";
  const std::function<void()> calls[] = {[&] { dist::fftn(x); }, [&] { dist::vector_norm(x); },
                                         [&] { dist::sample_outcomes(x, 3); }, [&] { dist::save(path, x); }};
  for (const std::function<void()>& call : calls) {
    call();
    const int64_t before = allocation_count();
    call();
    int64_t count = allocation_count() - before;
    MPI_Bcast(&count, 1, MPI_INT64_T, world().size() - 1, MPI_COMM_WORLD);
    int outcomes[2] = {};  // A failure that the library can do without is not thrown.
    for (int64_t nth = count; nth > 0; nth -= 1 + count / cases(12)) {
      try {
        if (is_last_rank()) fail_allocation(nth);
        call();
      } catch (const std::bad_alloc&) {
        ++outcomes[0];
      }
      fail_allocation(0);
    }
    outcomes[1] = outcomes[0];
    MPI_Bcast(outcomes, 1, MPI_INT, 0, MPI_COMM_WORLD);
    EXPECT_EQ(outcomes[0], outcomes[1]);
    EXPECT_GT(outcomes[0], 0);
  }
  EXPECT_TRUE(holds(dist::load(world(), path, 0), whole));
}

// Beside its operands, a call may hold its result, one more part, and the messages.
TEST(Memory, AResultAndOneMorePart) {
  if (world().size() != 4 && !is_thorough()) GTEST_SKIP() << "four ranks are the fewest with pencils";
  const int64_t limit = cache_limit();
  set_cache_limit(0);
  const dist::Group group(MPI_COMM_WORLD, {.message_bytes = 1 << 14});
  const int64_t side = 96;
  const Sharded x = dist::randn(group, {side, side, 64 * world().size()}, 0, {.dtype = DType::complex64});
  const Sharded pencils = dist::reshard(x, {0, 1});
  const Sharded line = dist::from_local(group, flatten(x.local()), 0);
  const auto parts_held = [&](const std::function<void()>& call) {
    const int64_t before = held_bytes();
    take_peak_bytes();
    call();
    return static_cast<double>(take_peak_bytes() - before) / static_cast<double>(8 * x.local().numel());
  };
  constexpr double slack = 0.4;  // Tiles, plans, and blocks that are rounded up.
  EXPECT_LT(parts_held([&] { dist::reshard(x, 1); }), 1 + slack);
  EXPECT_LT(parts_held([&] { dist::fftn(x); }), 1 + slack);
  EXPECT_LT(parts_held([&] { dist::fftn(pencils); }), 2 + slack);
  if (world().size() > 1) {
    EXPECT_LT(parts_held([&] { dist::fftn(line); }), 2 + slack);
  }
  EXPECT_LT(parts_held([&] { dist::irfftn(x); }), 2 + slack);
  EXPECT_LT(parts_held([&] { dist::vector_norm(x, 3); }), slack);
  EXPECT_LT(parts_held([&] { dist::apply_matrix_(x, eye(side), 0); }), 1.5 + slack);  // And a product's 2 MiB.
  set_cache_limit(limit);
}

}  // namespace argand::test
