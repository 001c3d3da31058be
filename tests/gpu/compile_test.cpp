#include "gpu/watched.h"

namespace argand::test {

namespace {

TEST(DeviceCompile, RunsAChainAsOneKernel) {
  const auto chain = [](const Tensor& y, const Tensor& h, const Tensor& gain, const Scalar& noise) {
    return exp(conj(y) * h / (abs2(y) + noise)) * gain;
  };
  const auto compiled = compile(chain);
  const Tensor gain = on_device(scalar_tensor(2, DType::int32));
  for (const int64_t rows : {3, 50}) {
    const Tensor y = on_device(random_tensor({rows, 7}, DType::complex64));
    const Tensor h = on_device(random_tensor({7}, DType::complex64, 2));
    Tensor got;
    const int built = growth_of(counts().compilations, [&] {
      EXPECT_EQ(growth_of(counts().launches, [&] { got = compiled(y, h, gain, 0.5); }), 1);
    });
    EXPECT_LE(built, rows == 3 ? 1 : 0);
    EXPECT_EQ(growth_of(counts().waits, [&] { compiled(y, h, gain, 0.25); }), 0);
    EXPECT_SAME(on_host(got), on_host(chain(y, h, gain, 0.5)));
    EXPECT_CLOSE(compiled(on_host(y), on_host(h), on_host(gain), 0.5), on_host(got), {16});
    EXPECT_THAT(to_string(compiled.passes(y, h, gain, 0.5).back().graph), testing::HasSubstr(" on " + device().name()));
  }
}

TEST(DeviceCompile, EndsAChainInItsReduction) {
  const Tensor a = on_device(random_tensor({70, 90}, DType::complex64));
  const Tensor b = on_device(random_tensor({90}, DType::complex64, 2));
  const std::function<Tensor(const Tensor&, const Tensor&)> chains[] = {
      [](const Tensor& x, const Tensor& y) { return sum(abs2(x * y - 1)); },
      [](const Tensor& x, const Tensor& y) { return sum(x * y, 0); },
      [](const Tensor& x, const Tensor& y) { return amax(abs(x + y), 1); }};
  for (const auto& chain : chains) {
    const auto compiled = compile(chain);
    Tensor got;
    EXPECT_EQ(growth_of(counts().launches, [&] { got = compiled(a, b); }), 1);
    EXPECT_SAME(on_host(got), on_host(chain(a, b)));
    EXPECT_CLOSE(on_host(got), chain(on_host(a), on_host(b)), {16, 10});
  }
}

TEST(DeviceCompile, RunsAPipelineWithViewsConstantsAndCopies) {
  const Tensor maps = random_tensor({3, 8, 6}, DType::complex64, 2);
  const auto pipeline = [&](const Tensor& image) {
    const DeviceScope scope(image.device());
    const Tensor spectrum = fft::fftshift(fft::fft2(maps.to(image.device()) * image), {-2, -1}) * arange(6);
    mul_(slice(image, 0, 0, {}, 2), scalar_tensor(2));
    return on_host(sum(abs2(spectrum), {0})) + 1;
  };
  const auto compiled = compile(pipeline);
  for (const Layout layout : all_layouts) {
    const Tensor image = random_tensor({8, 6}, DType::complex64);
    const Tensor moved = on_device(image, layout);
    for (int call = 0; call < 2; ++call) EXPECT_CLOSE(compiled(moved), pipeline(image), {16, 1000});
    EXPECT_SAME(on_host(moved), image);
  }
}

TEST(DeviceCompile, WritesIntoGivenMemory) {
  const auto function = [](const Tensor& x) { return fft::fft(x * x); };
  const auto compiled = compile(function);
  const Tensor x = on_device(random_tensor({16}, DType::complex64));
  const Tensor want = on_host(function(x));
  compiled.into(x, x);
  EXPECT_SAME(on_host(x), want);
}

TEST(DeviceCompile, WaitsOnceForAllItsChecks) {
  const auto compiled = compile([](const Tensor& x, const Tensor& first, const Tensor& second) {
    add_(x, gather(gather(x, 0, first), 0, second));
    return x;
  });
  const Tensor x = on_device(tensor({1.F, 2.F, 3.F}));
  const Tensor good = on_device(tensor({2, 0, 1}));
  const Tensor bad = on_device(tensor({2, 5, 1}));
  EXPECT_EQ(growth_of(counts().waits, [&] { compiled(x, good, good); }), 1);
  EXPECT_ERROR(IndexError, "aten::gather: index 5 is out of range for size 3", compiled(x, good, bad));
  EXPECT_ERROR(IndexError, "index 3", compiled(x, bad + 1, bad));
  EXPECT_EQ(x.to_vector<int>(), std::vector({3, 5, 4}));
}

TEST(DeviceCompile, MakesAUsersCheck) {
  const auto checked = [](const Tensor& x) {
    prims::check(x > 0, "entry {index} is {value}", {.value = x});
    return x + 1;
  };
  const Tensor x = on_device(tensor({1, -4, -5}));
  EXPECT_ERROR(ValueError, "entry [1] is -4", checked(x));
  EXPECT_ERROR(ValueError, "entry [1] is -4", compile(checked)(x));
  EXPECT_EQ(compile(checked)(abs(x)).to_vector<int>(), std::vector({2, 5, 6}));
}

TEST(DeviceCompile, WorksUnderVmap) {
  const Tensor x = random_tensor({3, 4}, DType::float32);
  const auto row_sums = vmap([](const Tensor& row) { return sum(row * row); });
  const Tensor got = row_sums(on_device(x));
  EXPECT_EQ(got.device(), device());
  EXPECT_CLOSE(on_host(got), row_sums(x));
}

}  // namespace

}  // namespace argand::test
