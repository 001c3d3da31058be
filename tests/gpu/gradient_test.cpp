#include "gpu/watched.h"
#include "support/random_job.h"

namespace argand::test {
namespace {

TEST(DeviceGradient, IsTheHostsAndStaysOnTheDevice) {
  const Tensor maps = random_tensor({2, 4, 4}, DType::complex64, 2);
  const Tensor image = random_tensor({4, 4}, DType::complex64);
  const auto loss = [](const Tensor& x, const Tensor& weights) {
    const Tensor spectrum = fft::fft(weights * x);
    spectrum[0] += 1;
    return sum(abs2(spectrum)) + sum(fft::irfft(x[1])[0]);
  };
  const Tensor want = grad(loss)(image, maps);
  const Tensor there[] = {on_device(image), on_device(maps)};
  const auto compiled = compile(grad(loss));
  for (const Tensor& got : {grad(loss)(there[0], there[1]), compiled(there[0], there[1])}) {
    EXPECT_EQ(got.device(), device());
    EXPECT_CLOSE(on_host(got), want, {16, 100});
  }
  EXPECT_EQ(growth_of(counts().waits, [&] { compiled(there[0], there[1]); }), 0);

  const Tensor across = grad([&](const Tensor& x) { return on_host(loss(x.to(device()), there[1])); })(image);
  EXPECT_TRUE(across.device().is_host());
  EXPECT_CLOSE(across, want, {16, 100});
  const auto adjoint = linear_adjoint([&](const Tensor& x) { return there[1] * x; }, there[0]);
  EXPECT_CLOSE(on_host(adjoint(there[1])), sum(conj(maps) * maps, 0), {16, 10});
  EXPECT_ERROR(ValueError, "must be on", adjoint(maps));
}

TEST(DeviceGradient, RandomJobsKeepTheirIdentities) {
  for (unsigned seed = 0; seed < (is_thorough() ? RandomJob::kinds : 1); ++seed)
    check_features_together(seed, is_thorough() ? 2 : 1, device(), "cpu");
}

}  // namespace
}  // namespace argand::test
