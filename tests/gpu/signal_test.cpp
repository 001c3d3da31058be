#include "signal/scipy_values.h"

namespace argand::test::scipy {
namespace {

TensorList on_device(TensorList tensors) {
  for (Tensor& tensor : tensors) tensor = tensor.to(device());
  return tensors;
}

TEST(DeviceSignal, GivesSciPysValues) {
  const TensorList there = on_device(inputs());
  for (const ScipyValue& value : scipy_ops) expect_value(value, value.call(there));
  EXPECT_EQ(find_peaks(there[0][0]).device(), device());
}

TEST(DeviceSignal, HasTheHostsGradients) {
  const auto loss = [](const TensorList& in) { return sum(abs2(upfirdn(in[2], sosfilt(in[4], in[1]), {3, 2}))); };
  const auto gradient = [&](const TensorList& in) {
    return vjp(loss, in).pull_back(ones({}, DType::float64).to(in[0].device()));
  };
  const TensorList got = gradient(on_device(inputs()));
  const TensorList want = gradient(inputs());
  for (const std::size_t i : {1, 2, 4}) EXPECT_CLOSE(got[i].to(Device()), want[i], {1e4, 1});
}

TEST(DeviceSort, IsTheHostsStableSort) {
  for (const DType dtype : {DType::float16, DType::float32, DType::int64}) {
    const Tensor x = random_tensor({37, 1, 5}, DType::int8, 1, -4, 4).to(dtype);
    if (is_inexact(dtype)) x[Slice({}, {}, 9)] = nan;
    for (const int dim : {0, 1, 2}) {
      for (const bool descending : {false, true}) {
        const auto [values, indices] = sort(x.to(device()), dim, descending);
        EXPECT_SAME(values.to(Device()), sort(x, dim, descending).values);
        EXPECT_SAME(indices.to(Device()), sort(x, dim, descending).indices);
      }
    }
  }
}

}  // namespace
}  // namespace argand::test::scipy
