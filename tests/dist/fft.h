#pragma once

#include "dist/support.h"

namespace argand::test {

inline void expect_transform(int kind, const Sharded& x, const Tensor& whole, const fft::FftnOptions& options = {}) {
  constexpr std::array sharded{dist::fftn, dist::ifftn, dist::rfftn, dist::irfftn};
  constexpr std::array ordinary{fft::fftn, fft::ifftn, fft::rfftn, fft::irfftn};
  const Tensor expected = ordinary.begin()[kind](whole, options);
  const DType plane = real_dtype(expected.dtype());
  const double tolerance = plane == DType::float64 ? 1e-14 : plane == DType::float32 ? 2e-6 : 1e-3;
  EXPECT_TRUE(holds(sharded.begin()[kind](x, options), expected, tolerance))
      << "kind " << kind << " of " << whole.dtype() << whole.shape() << " along " << x.split().dims();
  EXPECT_TRUE(holds(x, whole)) << "the input has changed";
}

TEST(Fft, AnyShapeSplitAndOptions) {
  Chooser choose;
  for (int i = 0; i < cases(48); ++i) {
    const int kind = i % 4;
    const DType real = choose.one_of({DType::int16, DType::float16, DType::float32, DType::float64});
    const Tensor whole = choose.tensor(choose.shape(2), kind == 2 || choose.below(4) == 0 ? real : complex_dtype(real));
    fft::FftnOptions options{.norm = choose.one_of({"backward", "forward", "ortho"})};
    if (choose.below(2) == 0) options.dim = choose.dims(whole.dim(), 4);
    if (choose.below(3) == 0) {
      options.s = Dims::filled(options.dim ? options.dim->size() : 1, 0);
      for (int64_t& size : *options.s) size = choose.below(4) == 0 ? -1 : 1 + choose.below(12);
    }
    expect_transform(kind, dist::shard(world(), whole, choose.split(whole.shape())), whole, options);
  }
}

TEST(Fft, SeveralSlabs) {
  const Tensor whole = Chooser().tensor({23, 7, 4}, DType::float64);
  expect_transform(2, dist::shard(chopped(), whole, 0), whole);
  const Tensor wide = Chooser().tensor({7, 150}, DType::complex64);
  expect_transform(1, dist::shard(chopped(), wide, 1), wide);
}

TEST(Fft, OneLongTransformLeavesEachRankAPart) {
  Chooser choose;
  for (const int64_t n : {1, 3 * 4 * 7 * 3 * 4 * 7, 1009}) {
    const Tensor whole = choose.tensor({n}, DType::float64);
    const Sharded x = dist::shard(world(), whole, 0);
    for (int kind = 0; kind < (n > 1 ? 4 : 3); ++kind) expect_transform(kind, x, whole);
    EXPECT_LE(dist::fftn(x).local().numel(), n / world().size() + 1);
  }
}

TEST(Fft, TrafficFollowsTheModel) {
  const int64_t ranks = world().size();
  const int64_t side = 2 * ranks;
  const RandomOptions complex{.dtype = DType::complex64};
  const Sharded slabs = dist::randn(world(), {side, side, side}, 0, complex);
  const int64_t bytes = 8 * slabs.numel();
  expect_exchanges(1, [&] { dist::fftn(slabs); });
  EXPECT_EQ(traffic_of([&] { dist::fftn(slabs); }).bytes, bytes / ranks * (ranks - 1));
  expect_exchanges(0, [&] { dist::fftn(slabs, {.dim = {1, 2}}); });

  const Sharded filter = dist::fftn(slabs);
  const auto product = [](const Tensor& a, const Tensor& b) { return a * b; };
  expect_exchanges(
      2, [&] { EXPECT_EQ(dist::ifftn(dist::map(product, dist::fftn(slabs), filter)).offset(), slabs.offset()); });
  const Sharded real = dist::randn(world(), slabs.shape(), 0);
  expect_exchanges(2, [&] { EXPECT_EQ(dist::irfftn(dist::rfftn(real)).offset(), real.offset()); });
  EXPECT_EQ(traffic_of([&] { dist::rfftn(real); }).bytes, 8 * side * side * (ranks + 1) / ranks * (ranks - 1));

  const Sharded pencils = dist::reshard(slabs, {0, 1});
  const Dims grid = pencils.split().grid();
  const dist::Traffic both_ways =
      traffic_of([&] { EXPECT_EQ(dist::ifftn(dist::fftn(pencils)).offset(), pencils.offset()); });
  EXPECT_EQ(both_ways.exchanges, 2 * (int{grid[0] > 1} + int{grid[1] > 1}));
  EXPECT_EQ(both_ways.bytes, 2 * (bytes / grid[0] * (grid[0] - 1) + bytes / grid[1] * (grid[1] - 1)));
  EXPECT_EQ(both_ways.messages, 2 * ranks * (grid[0] + grid[1] - 2));

  const Sharded line = dist::randn(world(), {side * side}, 0, complex);
  expect_exchanges(3, [&] { dist::fftn(line); });
  EXPECT_EQ(traffic_of([&] { dist::fftn(line); }).bytes, 3 * 8 * line.numel() / ranks * (ranks - 1));
}

TEST(Fft, TheSampleOfTheDesign) {
  namespace ag = argand;
  Chooser choose;
  const Tensor x = choose.tensor({6, 5, 4}, DType::complex64);
  const Tensor h = choose.tensor({6, 5, 4}, DType::complex64);
  const Tensor qubits = choose.tensor(Dims::filled(8, 2), DType::complex64);
  const Tensor gate = choose.tensor({4, 4}, DType::complex64);
  const auto product = [](ag::Tensor a, ag::Tensor b) { return a * b; };

  ag::dist::Group group(MPI_COMM_WORLD);
  ag::dist::Sharded field = ag::dist::shard(group, x, 0), filter = ag::dist::shard(group, h, 0);
  ag::dist::Sharded smooth = ag::dist::ifftn(ag::dist::map(product, ag::dist::fftn(field), filter));
  ag::Tensor mine = smooth.local(), total = ag::dist::sum(smooth), whole = ag::dist::gather(smooth);
  ag::dist::Sharded state = ag::dist::shard(group, qubits, {0, 1});
  ag::dist::apply_matrix_(state, gate, {0, 5});

  const Tensor expected = fft::ifftn(fft::fftn(x) * h);
  EXPECT_TRUE(is_near(whole, expected, 1e-6));
  EXPECT_TRUE(is_near(total, sum(expected), 1e-5));
  EXPECT_TRUE(holds(smooth.with_local(mine), whole));
  EXPECT_TRUE(holds(state, apply_matrix(qubits, gate, {0, 5}), 1e-6));
}

}  // namespace argand::test
