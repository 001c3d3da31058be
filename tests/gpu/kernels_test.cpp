// Reductions, indexing and random numbers, beside the CPU's in a wider dtype.

#include "gpu/watched.h"

namespace argand::test {

namespace {

TEST(DeviceReductions, FoldAnyDimensions) {
  for (const Dims& shape : {Dims{1, 1, 1}, Dims{3, 0, 2}, Dims{33, 2, 1025}, Dims{1, 40'000, 3}}) {
    const Tensor x = random_tensor(shape, DType::float32, 1, 0.5, 1);
    for (const Layout layout : {Layout::planar, Layout::strided}) {
      const Tensor moved = on_device(x, layout);
      for (const Dims& dims : {Dims{0}, Dims{1}, Dims{2}, Dims{2, 0}, Dims{0, 1, 2}}) {
        EXPECT_CLOSE(on_host(sum(moved, dims)), Array(sum(x.to(DType::float64), dims)));
        if (x.numel() == 0) continue;
        EXPECT_SAME(on_host(amax(moved, dims)), amax(x, dims));
        EXPECT_SAME(on_host(argmin(moved, dims[0])), argmin(x, dims[0]));
      }
    }
  }
}

TEST(DeviceReductions, AccumulateAsTheCpuDoes) {
  const Tensor bytes = random_tensor({70, 3}, DType::uint8, 1, 1, 255);
  EXPECT_SAME(on_host(prod(on_device(bytes), 0)), prod(bytes, 0));
  EXPECT_SAME(on_host(any(on_device(bytes) > 250, 0)), any(bytes > 250, 0));
  EXPECT_EQ(sum(on_device(ones({5000}, DType::float16))).item<int>(), 5000);
  EXPECT_EQ(prod(on_device(ones({0}))).item<int>(), 1);
  const Tensor x = zeros({2000});
  x[1234] = nan;
  EXPECT_TRUE(std::isnan(amax(on_device(x)).item<float>()));
  const Tensor z = random_tensor({50, 9}, DType::complex64);
  EXPECT_CLOSE(on_host(var(on_device(z), {0})), var(z, {0}));
}

TEST(DeviceReductions, Scan) {
  for (const Dims& shape : {Dims{1, 1}, Dims{32, 33}, Dims{2, 1100}}) {
    const Tensor x = random_tensor(shape, DType::float32, 1, 0, 1);
    const Tensor n = random_tensor(shape, DType::int64, 1, -1000, 1000);
    for (const int64_t dim : {0, 1}) {
      EXPECT_CLOSE(on_host(cumsum(on_device(x, Layout::strided), dim)), cumsum(x, dim), {1});
      EXPECT_SAME(on_host(prims::scan(on_device(n), dim, "max")), prims::scan(n, dim, "max"));
    }
  }
}

TEST(DeviceIndexing, GathersAndScatters) {
  const Tensor z = random_tensor({9, 40}, DType::complex64);
  const Tensor index = random_tensor({9, 70}, DType::int64, 1, 0, 40);
  const Tensor updates = random_tensor({9, 70}, DType::complex64, 2);
  for (const Layout layout : all_layouts) {
    const Tensor moved = on_device(z, layout);
    const Tensor positions = on_device(index, layout);
    EXPECT_SAME(on_host(gather(moved, 1, positions)), gather(z, 1, index));
    EXPECT_SAME(on_host(scatter(moved, 1, positions, on_device(updates))), scatter(z, 1, index, updates));
    EXPECT_SAME(on_host(scatter_add(moved, 1, positions, on_device(updates))), scatter_add(z, 1, index, updates));
  }
  const auto subscripts = [](const Tensor& x, const Tensor& rows) {
    x[real(x) > 1] = 0;
    return Tensor(x[rows])[real(x[rows]) < 0];
  };
  const Tensor rows = tensor({-1, 3, 3});
  EXPECT_SAME(on_host(subscripts(on_device(z), on_device(rows))), subscripts(clone(z), rows));
}

TEST(DeviceIndexing, ScattersALongLineInOrder) {
  const Tensor z = random_tensor({50, 2}, DType::complex64);
  const Tensor index = random_tensor({700, 2}, DType::int64, 1, 0, 49);
  const Tensor updates = random_tensor({700, 2}, DType::complex64, 2);
  EXPECT_SAME(on_host(scatter(on_device(z), 0, on_device(index), on_device(updates))), scatter(z, 0, index, updates));
  EXPECT_SAME(on_host(scatter_add(on_device(z), 0, on_device(index), on_device(updates))),
              scatter_add(z, 0, index, updates));
}

TEST(DeviceIndexing, RefusesAPositionOutOfRange) {
  const Tensor x = on_device(tensor({1.F, 2.F, 3.F}));
  for (const int64_t position : {int64_t{3}, int64_t{-4}, std::numeric_limits<int64_t>::min()}) {
    const Tensor index = on_device(tensor(std::vector<int64_t>{0, position, 1}));
    const std::string message = "index " + std::to_string(position) + " is out of range for size 3";
    EXPECT_ERROR(IndexError, message, gather(x, 0, index));
    EXPECT_ERROR(IndexError, message, x[index]);
    EXPECT_ERROR(IndexError, message, scatter_add_(x, 0, index, x));
  }
  EXPECT_EQ(x.to_vector<int>(), std::vector({1, 2, 3}));
}

TEST(DeviceRandom, DrawsTheCpusNumbers) {
  const auto draw = [](const Device& where) {
    const DeviceScope scope(where);
    manual_seed(0x123456789abc);
    TensorList drawn{randint(-5, int64_t{1} << 62, {1001})};
    for (const DType dtype : {DType::bfloat16, DType::float32, DType::complex128})
      drawn.push_back(prims::uniform({33, 31}, {-3, 7, dtype}));
    for (const DType dtype : {DType::complex64, DType::float64}) drawn.push_back(randn({1001}, dtype));
    return drawn;
  };
  const TensorList got = draw(device());
  const TensorList want = draw(Device());
  for (std::size_t i = 0; i < 4; ++i) EXPECT_SAME(on_host(got[i]), want[i]);
  for (std::size_t i = 4; i < got.size(); ++i) EXPECT_CLOSE(on_host(got[i]), want[i], {8, 1});
}

}  // namespace

}  // namespace argand::test
