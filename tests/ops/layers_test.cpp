#include "support/harness.h"

namespace argand::test {
namespace {

using In = const Tensor&;

// 2 sin(k n^2), for n = 1, 2, ...
Tensor wave(const Dims& shape, int k) {
  return view(2 * sin(k * square(arange(1, detail::checked_numel(shape) + 1, DType::float64))), shape);
}

// PyTorch 2.10 gave the figures: the result against wave 7, and the gradient of that against wave 5.
void expect_layer(const std::function<Tensor(In)>& layer, const Dims& shape, double result, double gradient) {
  const Tensor x = wave({2, 4, 5, 6}, 1);
  const auto found = value_and_grad([&](In input) {
    const Tensor output = layer(input);
    EXPECT_EQ(output.shape(), shape);
    return sum(output * wave(shape, 7));
  })(x);
  EXPECT_NEAR(found.value.item<double>(), result, 1e-11);
  EXPECT_NEAR(sum(found.gradient * wave(x.shape(), 5)).item<double>(), gradient, 1e-11);
}

const Dims whole{2, 4, 5, 6};

TEST(Layers, LinearAndActivations) {
  expect_layer(
      [](In x) {
        return linear(x, wave({3, 6}, 2), wave({3}, 3));
      },
      {2, 4, 5, 3}, 19.06541691169378, 53.234629543217935);
  expect_layer([](In x) { return gelu(x); }, whole, 2.711232012480978, -14.290489461539721);
  expect_layer([](In x) { return gelu(x, {"tanh"}); }, whole, 2.711337534408101, -14.289582208267873);
  expect_layer([](In x) { return silu(x); }, whole, 3.58674079019068, -11.858529269008182);
  expect_layer([](In x) { return leaky_relu(x, 0.2); }, whole, 3.076291160112744, -17.75633342588079);
  expect_call("aten::silu", {tensor({1. + 2i})}, tensor({0.21453795200909553 + 2.4462694344259037i}));
  expect_call("aten::linear", {tensor({1i, 2}), tensor({{1i, 1}})}, tensor({1. + 0i}));
  expect_call("argand::modrelu", {tensor({3. + 4i, 0.5i, 0}), tensor(-1.0)}, tensor({2.4 + 3.2i, 0, 0}));
}

TEST(Layers, Normalisation) {
  expect_layer(
      [](In x) {
        return layer_norm(x, {5, 6}, wave({5, 6}, 2), wave({5, 6}, 3), 0.1);
      },
      whole, 53.87718546746784, -13.484690251950383);
  const Tensor means = wave({4}, 4);
  const Tensor variances = abs(wave({4}, 6));
  expect_layer([&](In x) { return batch_norm(x, wave({4}, 2), wave({4}, 3), means, variances, false); }, whole,
               165.12133386719398, -26.28510555292841);
  expect_layer([&](In x) { return batch_norm(x, wave({4}, 2), {}, means, variances, true, 0.25); }, whole,
               11.865628489889463, -4.311010129555026);
  EXPECT_CLOSE(
      means, tensor({-1.1408172330665933, -0.456496180510571, -1.4376055618456245, 1.3855561744771308}, DType::float64),
      {64});
  EXPECT_CLOSE(variances,
               tensor({0.9790895033005195, 1.792184927629388, 1.3394833929045333, 2.023130497904697}, DType::float64),
               {64});
  EXPECT_ERROR(ValueError, "no running statistics", batch_norm(wave({2, 4}, 1), {}, {}, {}, {}, false));
  EXPECT_ERROR(ShapeError, "2 or more values", batch_norm(wave({1, 4}, 1), {}, {}, {}, {}, true));
  EXPECT_ERROR(ShapeError, "last sizes of", layer_norm(wave({2, 4}, 1), {2}));
}

TEST(Layers, WhiteningGivesTheCovarianceOfItsWeight) {
  const Tensor z = complex(wave({50, 2}, 1) + 3, wave({50, 2}, 1) + 0.2 * wave({50, 2}, 2));
  const Tensor weight = wave({2, 2, 2}, 3);
  const Tensor bias = tensor({1i, 2}, DType::complex128);
  const Tensor means = zeros({2}, DType::complex128);
  const Tensor covariances = zeros({2, 2, 2}, DType::float64);
  const Tensor out = whitening_batch_norm(z, weight, bias, means, covariances, true, 1, 0);
  EXPECT_CLOSE(mean(out, 0), bias, {1e3, 1});
  for (const int channel : {0, 1}) {
    const auto parts = [&](In each) { return mT(view_as_real(each[{Slice(), channel}])); };
    EXPECT_CLOSE(cov(parts(out), {.correction = 0}), mm(weight[channel], mT(weight[channel])), {1e4, 1});
    EXPECT_CLOSE(covariances[channel], cov(parts(z)), {64});
  }
  EXPECT_CLOSE(whitening_batch_norm(z, weight, bias, means, covariances * 0.98, false, 1, 0), out, {1e4, 1});
  EXPECT_TRUE(all(isfinite(whitening_batch_norm((real(z) * (300. + 100i)).to(DType::complex64), {}, {}, {}, {}, true)))
                  .item<bool>());
}

TEST(Layers, MaxPooling) {
  expect_layer([](In x) { return max_pool2d(x, 2); }, {2, 4, 2, 3}, 7.037564740903912, 13.491533089667781);
  expect_layer(
      [](In x) {
        return max_pool2d(x, {3, 2}, {2, 3}, 1, {1, 2}, true);
      },
      {2, 4, 3, 3}, 0.3697738388502714, -20.402357655580694);
  expect_layer(
      [](In x) {
        return max_pool2d(view(x, {2, 5, 24}), {2, 11}, 3, {0, 4});
      },
      {2, 2, 8}, 19.038006821159765, 16.391054717605716);
  expect_call("aten::max_pool2d", {tensor({{{nan, 1, 2, 3}}}), Dims{1, 2}}, tensor({{{nan, 3}}}));
  expect_call("aten::max_pool2d", {tensor({{{-5}}}), 2, 2, 1}, tensor({{{-5}}}));
}

TEST(Layers, Attention) {
  const Tensor mask = wave({5, 7}, 4) > 0;
  mask[2] = false;
  expect_layer([](In x) { return scaled_dot_product_attention(x, x * x, x); }, whole, 7.158502688734654,
               45.3140531727717);
  expect_layer(
      [](In x) {
        return scaled_dot_product_attention(x, x, x, wave({5, 5}, 4));
      },
      whole, 15.269292939000353, -30.714299615989763);
  expect_layer(
      [](In x) {
        return scaled_dot_product_attention(x, wave({2, 4, 7, 6}, 2), wave({2, 4, 7, 3}, 3), {}, 0, true, {0.3});
      },
      {2, 4, 5, 3}, 32.887139353169076, 11.130763265577347);
  expect_layer(
      [&](In x) {
        return scaled_dot_product_attention(x, wave({2, 2, 7, 6}, 2), wave({2, 2, 7, 3}, 3), mask, 0, false,
                                            {.enable_gqa = true});
      },
      {2, 4, 5, 3}, 22.55143757170493, -11.060754417601414);
}

TEST(Layers, DropoutKeepsBothPartsOrNeither) {
  const Tensor z = full({10000}, 3. + 6i);
  const Tensor out = dropout(z, 0.25, true, {Generator(1)});
  EXPECT_TRUE(all((out == 0) | (out == 4. + 8i)).item<bool>());
  EXPECT_NEAR(sum(out == 0).item<double>(), 2500, 200);
  EXPECT_SAME(dropout(z, 0.25, false), z);
  EXPECT_SAME(dropout(z, 1, true), zeros_like(z));
  EXPECT_ERROR(ValueError, "from 0 to 1", dropout(z, 2, true));
}

TEST(Layers, RefuseComplexInputThatHasNoStandardMeaning) {
  const Tensor z = ones({2, 2, 2}, DType::complex64);
  EXPECT_ERROR(TypeError, "use modrelu", gelu(z));
  EXPECT_ERROR(TypeError, "use modrelu", leaky_relu(z));
  EXPECT_ERROR(TypeError, "use whitening_batch_norm", layer_norm(z, {2}));
  EXPECT_ERROR(TypeError, "use whitening_batch_norm", batch_norm(z, {}, {}, {}, {}, true));
  EXPECT_ERROR(TypeError, "have no order", max_pool2d(z, 2));
  EXPECT_ERROR(TypeError, "probabilities", scaled_dot_product_attention(z, z, z));
}

}  // namespace
}  // namespace argand::test
