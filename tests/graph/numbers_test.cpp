// Arithmetic on Scalars, and what makes a compiled function trace anew.

#include <gmock/gmock.h>

#include "support/harness.h"

namespace argand::test {
namespace {

using In = const Tensor&;

TEST(ScalarArithmetic, IsPythons) {
  const Scalar big = (int64_t{1} << 62) + 1;
  EXPECT_EQ((big - 2 + Scalar(true)).to<int64_t>(), int64_t{1} << 62);
  EXPECT_EQ(to_string(Scalar(7) / 2), "3.5");
  EXPECT_EQ(to_string(-Scalar(0.0)), "-0.0");
  EXPECT_EQ(Scalar(2i) * (1.0 + 1i), -2.0 + 2i);
  EXPECT_EQ(2 * Scalar(std::complex(inf, 1.0)), std::complex(inf, 2.0));
  Scalar time = 1;
  time += 0.5;
  EXPECT_EQ(time, 1.5);
  EXPECT_ERROR(ValueError, "* 2 does not fit in int64", big * 2);
}

TEST(ScalarArithmetic, NeedsNoNewTrace) {
  const auto step = [](In psi, In energy, Scalar dt, Scalar mass) {
    const Scalar turn = -0.5i * dt / mass;
    return add(psi * exp(turn * energy), psi, {.alpha = 1 - dt}) * turn.imag() + -dt;
  };
  const auto compiled = compile(step);
  const Tensor psi = random_tensor({9}, DType::complex64);
  const Tensor energy = random_tensor({9}, DType::float32);
  for (int i = 1; i < 5; ++i) EXPECT_SAME(compiled(psi, energy, 0.1 * i, i), step(psi, energy, 0.1 * i, i));
  EXPECT_EQ(compiled.report().traces, 1);
  EXPECT_THAT(to_string(compiled.passes(psi, energy, 0.1, 1)[0].graph), testing::HasSubstr("arg5 = arg4 / arg3"));
}

TEST(ScalarArithmetic, LookingAtAResultTiesOnlyItsOperands) {
  const auto compiled = compile([](In x, Scalar a, Scalar b) { return (a * 2).to<double>() > 1 ? x * (a + b) : x; });
  EXPECT_SAME(compiled(ones({}), 1.0, 2.0), tensor(3.0));
  EXPECT_SAME(compiled(ones({}), 1.0, 5.0), tensor(6.0));
  EXPECT_EQ(compiled.report().traces, 1);
  EXPECT_SAME(compiled(ones({}), 0.25, 5.0), tensor(1.0));
}

TEST(ScalarArithmetic, ALongChainStaysRight) {
  const auto compiled = compile([](Scalar dt) {
    Scalar time = 0;
    for (int i = 0; i < 5000; ++i) time += dt;
    return time;
  });
  for (const int dt : {2, 3}) EXPECT_EQ(compiled(dt), 5000 * dt);
}

TEST(Retracing, IsReportedOnce) {
  const auto warnings_of = [](const std::function<void(int)>& call) {
    testing::internal::CaptureStderr();
    for (int i = 1; i < 40; ++i) call(i);
    return testing::internal::GetCapturedStderr();
  };
  const auto by_value = compile([](In x, double gain) { return x * gain; });
  const auto by_scalar = compile([](In x, Scalar gain) { return x * gain; });
  EXPECT_THAT(warnings_of([&](int i) { by_value(ones({2}), i); }),
              testing::MatchesRegex("argand: warning: [^\n]*traced 9 times[^\n]*argument 1 [^\n]*Scalar[^\n]*\n"));
  EXPECT_EQ(warnings_of([&](int i) { by_scalar(ones({2 + i % 5}), i * 0.5); }), "");
}

}  // namespace
}  // namespace argand::test
