#pragma once

#include "dist/support.h"

namespace argand::test {

TEST(Map, OperandsBroadcastHoweverTheyAreSplit) {
  Chooser choose;
  const auto function = [](const Tensor& a, const Tensor& b, const Tensor& c, const Scalar& d) {
    return a * b + c * d;
  };
  for (int i = 0; i < cases(12); ++i) {
    const Dims shape = choose.shape();
    const auto smaller = [&] {
      Dims sizes = shape.slice(choose.below(shape.size()), shape.size());
      for (int64_t& size : sizes) size = choose.below(3) == 0 ? 1 : size;
      return choose.tensor(sizes, DType::float32);
    };
    const Tensor a = smaller();
    const Tensor b = choose.tensor(shape, DType::complex64);
    const Tensor c = smaller();
    const Sharded first = dist::shard(chopped(), a, choose.split(a.shape()));
    const Sharded second = dist::shard(chopped(), b, choose.split(shape));
    EXPECT_TRUE(holds(dist::map(function, first, second, c, 2.5), function(a, b, c, 2.5)));
  }
}

TEST(Map, TakesACompiledFunctionAndMovesTheFewest) {
  const Tensor whole = Chooser().tensor({8, 9}, DType::complex64);
  const Sharded rows = dist::shard(world(), whole, 0);
  const Sharded columns = dist::shard(world(), whole, 1);
  const auto function = [](const Tensor& a, const Tensor& b, const Tensor& c) { return a * conj(b) + c; };
  const auto fused = compile(function);
  expect_exchanges(0, [&] { EXPECT_TRUE(holds(dist::map(fused, rows, rows, rows), function(whole, whole, whole))); });
  expect_exchanges(1, [&] { EXPECT_EQ(dist::map(fused, rows, columns, columns).offset(), columns.offset()); });
}

TEST(Reductions, AreThoseOfTheWhole) {
  Chooser choose;
  for (int i = 0; i < cases(8); ++i) {
    const DType dtype = choose.one_of({DType::float16, DType::float32, DType::complex64, DType::complex128});
    const double tolerance = dtype == DType::float16 ? 2e-3 : dtype == DType::complex128 ? 1e-13 : 1e-5;
    const Tensor whole = choose.tensor(i == 0 ? Dims{301, 500} : choose.shape(1), dtype) / 64 + 0.125;
    const Tensor other = flip(whole, 0);
    const Sharded x = dist::shard(world(), whole, choose.split(whole.shape()));
    EXPECT_TRUE(is_near(dist::sum(x), sum(whole), tolerance));
    EXPECT_TRUE(is_near(dist::mean(x), mean(whole), tolerance));
    EXPECT_TRUE(
        is_near(dist::vdot(x, dist::shard(world(), other, -1)), vdot(flatten(whole), flatten(other)), tolerance));
    for (const double ord : {2.0, choose.one_of({0.5, 1.0, 3.0, -1.0, HUGE_VAL, -HUGE_VAL})}) {
      if (i > 0 || ord >= 1) {
        EXPECT_TRUE(is_near(dist::vector_norm(x, ord), linalg::vector_norm(whole, ord), tolerance)) << ord;
      }
    }
  }
}

TEST(Reductions, HardCases) {
  const auto sharded = [](const Tensor& whole) { return dist::shard(world(), whole, 0); };
  EXPECT_EQ(dist::mean(sharded(view(arange(12.0), {3, 4}))).item<double>(), 5.5);
  EXPECT_EQ(dist::amax(sharded(tensor({-3, -2, -9}))).item<int>(), -2);
  EXPECT_EQ(dist::amin(sharded(tensor({3.5, 2.5}))).item<double>(), 2.5);
  EXPECT_EQ(dist::sum(sharded(full({3}, (int64_t{1} << 60) + 1))).item<int64_t>(), (int64_t{3} << 60) + 3);
  EXPECT_TRUE(is_near(dist::sum(sharded(arange(9) > 3)), scalar_tensor(5, DType::int64)));
  EXPECT_TRUE(is_near(dist::sum(sharded(zeros({0, 2}))), zeros({})));
  EXPECT_TRUE(std::isnan(dist::amax(sharded(tensor({0.0, 1.0, std::nan(""), 3.0}))).item<double>()));
  EXPECT_EQ(dist::vector_norm(sharded(tensor({0.0, 2.0, 3.0})), 0).item<double>(), 2);
  EXPECT_DOUBLE_EQ(dist::vector_norm(sharded(full({9}, 1e200, DType::float64))).item<double>(), 3e200);
  EXPECT_ON_ALL(TypeError, "dist::amax: got complex input", dist::amax(sharded(ones({3}) * 1i)));
  EXPECT_ON_ALL(Error, "dist::amax: ", dist::amax(sharded(ones({0}))));
}

TEST(Reductions, AddInRankOrder) {
  const double terms[] = {1e17, 1, -1e17, 1, 3, 1e-9, 0.25};
  double expected = 0;
  for (int rank = 0; rank < world().size(); ++rank) expected += terms[rank % 7];
  const Sharded x = dist::from_local(world(), full({1}, terms[world().rank() % 7], DType::float64), 0);
  EXPECT_EQ(dist::sum(x).item<double>(), expected);
}

}  // namespace argand::test
