// The stand-ins for a C library that is not exact, against one that is.

#include "argand/math/fused.h"
#include "argand/math/quarter_turns.h"
#include "support/harness.h"
#include "support/samples.h"

namespace argand::test {
namespace {

template <class T>
void expect_fused() {
  const auto xs = hard_samples(60000, dtype_of<T>, 1, true).template to_vector<T>();
  for (std::size_t i = 0; i + 2 < xs.size(); ++i) {
    for (const T c : {xs[i + 2], -xs[i] * xs[i + 1]}) {
      const T want = std::fma(xs[i], xs[i + 1], c);
      const T got = math::fused(xs[i], xs[i + 1], c);
      const T slack = std::fpclassify(want) == FP_NORMAL ? 0 : std::numeric_limits<T>::denorm_min();
      ASSERT_TRUE(got == want || std::abs(got - want) <= slack || (std::isnan(got) && std::isnan(want)))
          << xs[i] << ' ' << xs[i + 1] << ' ' << c;
    }
  }
}

TEST(Math, FusedRoundsOnce) {
  expect_fused<float>();
  expect_fused<double>();
}

TEST(Math, QuarterTurnsKeepEveryDigit) {
  auto angles = abs(hard_samples(20000, DType::float64, 2, false)).to_vector<double>();
  angles.insert(angles.end(), {std::ldexp(6381956970095103.0, 797), std::numeric_limits<double>::max(),
                               0.5});  // The first is the hardest.
  for (const double angle : angles) {
    if (angle < 0.5 || std::isinf(angle)) continue;
    const math::QuarterTurns turns(angle);
    ASSERT_LT(std::abs(turns.sine() / std::sin(static_cast<long double>(angle)) - 1), 0x1p-58) << angle;
    ASSERT_LT(std::abs(turns.sine(1) / std::cos(static_cast<long double>(angle)) - 1), 0x1p-58) << angle;
  }
}

}  // namespace
}  // namespace argand::test
