#include <numbers>

#include "support/harness.h"

namespace argand::test {
namespace {

using std::numbers::pi;

Tensor doubles(const detail::Literal& values) { return tensor(values, DType::float64); }

TEST(Statistics, ProductsTakeZerosAndNegatives) {
  expect_call("aten::prod", {tensor({{1i, -2.0, 3.0}, {0.0, 1i, 5.0}}), 1}, tensor({-6i, 0i}), exactly);
  expect_call("aten::prod", {full({3, 7}, 1.0 + 1i)}, tensor(-1024.0 - 1024i), exactly);
  expect_call("aten::prod", {zeros({0}, DType::complex64)}, tensor(1.0 + 0i));
  expect_call("aten::any", {tensor({{0i, 1i}, {0i, 0i}}), 1}, tensor({true, false}));
  expect_call("aten::all", {zeros({0})}, tensor(true));
  expect_call("aten::count_nonzero", {tensor({0i, 1i, 2.0})}, tensor(2));
  expect_call("aten::nansum", {tensor({1.0, nan, 2.0})}, tensor(3.0));
  expect_call("aten::trace", {tensor({{1i, 2.0}, {3.0, 4.0}})}, tensor(4.0 + 1i));
}

TEST(Pointwise, ZeroIsASpecialCaseOfXlogyAndHeaviside) {
  expect_call("aten::xlogy", {tensor({0.0, 0.0, 2.0}), tensor({0.0, nan, 2.0})}, tensor({0.0, nan, std::log(4.0)}));
  expect_call("aten::heaviside", {tensor({-2.0, 0.0, 3.0}), tensor(0.5)}, tensor({0.0, 0.5, 1.0}));
}

TEST(Statistics, LongMeansDoNotStickAndVarianceDoesNotCancel) {
  EXPECT_SAME(mean(ones({17825792, 2}), {0}), ones({2}));
  expect_call("aten::var", {tensor({1e6, 1e6 + 1, 1e6 + 2})}, tensor(1.0), exactly);
  const Tensor z = tensor({{1i, -1i}, {3.0, 3.0}});
  expect_call("aten::var_mean", {z, 1}, {tensor({2.0, 0.0}), tensor({0i, 3.0})});
  EXPECT_SAME(std(z, {1}, {.correction = 0, .keepdim = true}), tensor({{1.0}, {0.0}}));
  const Tensor rows = tensor({{1.0, 2.0, 3.0}, {2i, 4i, 6i}});
  expect_call("aten::cov", {rows}, tensor({{1.0, -2i}, {2i, 4.0}}));
  expect_call("aten::corrcoef", {rows}, tensor({{1.0, -1i}, {1i, 1.0}}));
  EXPECT_CLOSE(cov(tensor({1, 4}), {.fweights = tensor({2, 1})}), tensor(3.0));
}

TEST(Statistics, ExponentialsAndNormsSurviveTheEndsOfTheRange) {
  const double ln2 = std::numbers::ln2;
  expect_call("aten::logsumexp", {tensor({{1000.0, 1000.0}, {-inf, -inf}, {inf, 0.0}}), 1},
              tensor({1000 + ln2, -inf, inf}));
  expect_call("aten::logsumexp", {tensor({500.0 + 1i, 500.0 + 1i}), 0}, tensor(500 + ln2 + 1i));
  expect_call("aten::logaddexp", {tensor({1000.0, -inf, inf}), tensor({1000.0, -inf, inf})},
              tensor({1000 + ln2, -inf, inf}));
  expect_call("aten::softmax", {tensor({1000.0, -inf, 1000.0}), 0}, tensor({0.5, 0.0, 0.5}));
  expect_call("aten::log_softmax", {tensor({0.0, -1000.0}), 0}, tensor({0.0, -1000.0}));
  const Tensor z = tensor({{3e30, 4e30i}, {3e-30i, 4e-30}, {0.0, 0.0}, {inf, 1.0}});
  expect_call("aten::linalg_vector_norm", {z, 2, 1}, tensor({5e30, 5e-30, 0.0, inf}));
  expect_call("aten::linalg_vector_norm", {tensor({3.0, 4i})}, tensor(5.0));
  expect_call("aten::linalg_vector_norm", {z, -1, 1}, tensor({12e30 / 7, 12e-30 / 7, 0.0, 1.0}));
  expect_call("aten::linalg_vector_norm", {z, 0, 1}, tensor({2.0, 2.0, 0.0, 2.0}));
}

TEST(Pointwise, RoundsAndDividesAsPython) {
  expect_call("aten::floor_divide", {tensor({7, -7, 7, -8}), tensor({2, 2, -2, 2})}, tensor({3, -4, -4, -4}));
  expect_call("aten::floor_divide", {doubles({1.0, -1.0, 1.0}), doubles({0.1, inf, 0.0})}, doubles({9.0, -1.0, inf}));
  EXPECT_SAME(div(tensor({-7}), tensor({2}), {.rounding_mode = "trunc"}), tensor({-3}));
  EXPECT_ERROR(ValueError, "division by zero", floor_divide(tensor({1}), 0));
  EXPECT_SAME(round(doubles({1.256, 1e308}), {.decimals = 2}), doubles({1.26, 1e308}));
  EXPECT_SAME(round(tensor({1250, 1351}), {.decimals = -2}), tensor({1200, 1400}));
  EXPECT_SAME(clamp(tensor({-3.0, nan, 3.0}), {}, 1), tensor({-3.0, nan, 1.0}));
  EXPECT_SAME(clamp(tensor({-3.0, nan, 0.5, inf}), -1, 1), tensor({-1.0, nan, 0.5, 1.0}));
  EXPECT_SAME(clamp(tensor({-3.0, 3.0}), 2, 1), tensor({1.0, 1.0}));
  EXPECT_SAME(clamp(tensor({-3, 3}), -0.5, 1), tensor({-0.5, 1.0}));
  EXPECT_SAME(clamp_(tensor({0, 5}), tensor({1, 1}), tensor({2, 2})), tensor({1, 2}));
}

TEST(Pointwise, Formulas) {
  expect_call("aten::lerp", {tensor({1e8, 1i}), tensor({1.0, 3i}), tensor({1.0, 0.25})}, tensor({1.0, 1.5i}), exactly);
  expect_call("aten::sinc", {tensor({0.0, 0.5, -1.5, 1e6})}, tensor({1.0, 2 / pi, -2 / (3 * pi), 0.0}));
  expect_call("aten::sinc", {tensor({1i})}, tensor({std::sinh(pi) / pi + 0i}));
  expect_call("aten::addcmul", {tensor({1i}), tensor({2i}), tensor({3.0, 0.5})}, tensor({7i, 2i}));
  expect_call("aten::addcmul_", {tensor({1i}), tensor({2i}), tensor({3.0})}, tensor({-6.0 + 1i}), {}, {{"value", 1i}});
  expect_call("aten::addcdiv", {tensor({1.0}), tensor({2i}), tensor({4i})}, tensor({1.5 + 0i}));
  expect_call("aten::rsub", {tensor({1i}), 5, 2}, tensor({5.0 - 2i}));
  expect_call("aten::deg2rad", {tensor({180})}, tensor({pi}));
  expect_call("aten::nan_to_num", {tensor({std::complex(nan, -inf)}), 1, 2, 3}, tensor({1.0 + 3i}));
  expect_call("aten::isclose", {tensor({1.0, inf, inf, nan}), tensor({1.000001, inf, -inf, nan})},
              tensor({true, true, false, false}));
  EXPECT_FALSE(equal(ones({2}), ones({1})));
}

TEST(Series, IsExactOnLowPolynomials) {
  const Tensor x = tensor({0.0, 1.0, 3.0, 4.0});
  expect_call("aten::diff", {tensor({1, 4, 9, 16}), 2}, tensor({2, 2}));
  expect_call("aten::diff", {tensor({true, true, false})}, tensor({false, true}));
  EXPECT_EQ(diff(x, int64_t{1} << 60).numel(), 0);
  EXPECT_CLOSE(gradient(x * x * 1i, {.spacing = {x}, .dim = {0}, .edge_order = 2})[0], x * 2i, {4, 1});
  EXPECT_CLOSE(gradient(x, {.spacing = 0.5})[0], tensor({2.0, 3.0, 3.0, 2.0}));
  EXPECT_SAME(gradient(tensor({1.0, nan, 5.0}))[0], tensor({nan, 2.0, nan}));
  expect_call("aten::trapezoid", {x * 1i, x}, tensor(8i));
  expect_call("aten::trapezoid", {x}, tensor(12.0), {}, {{"dx", 2}});
  expect_call("aten::cumulative_trapezoid", {x}, tensor({1.0, 5.0, 12.0}), {}, {{"dx", 2}});
}

// Expected values are from mpmath at 60 digits.
TEST(Special, MatchesHighPrecisionValues) {
  const struct {
    const char* name;
    std::vector<double> args;
    double want;
  } rows[] = {
      {"aten::digamma", {1.5}, 0.03648997397857652},
      {"aten::digamma", {-3.3}, 3.620353460592126},
      {"aten::lgamma", {-2.7477}, 3.322312413865517e-05},
      {"aten::erfinv", {1e-20}, 8.86226925452758e-21},
      {"aten::erfinv", {0.999999}, 3.458910737275499},
      {"aten::special_ndtri", {1e-300}, -37.0470962993612},
      {"aten::special_ndtri", {0.7}, 0.5244005127080407},
      {"aten::special_erfcx", {-5}, 144009798674.66104},
      {"aten::special_erfcx", {20.5}, 0.02748881515193487},
      {"aten::i0", {712}, 2.4684110577627523e+307},
      {"aten::special_i1", {-3}, -3.9533702174026093},
      {"aten::special_i0e", {24.9}, 0.08035933261153222},
      {"aten::special_i1e", {25.1}, 0.07842431517836841},
      {"aten::special_bessel_j0", {10000.0}, -0.0070961603533888015},
      {"aten::special_bessel_j1", {2}, 0.5767248077568734},
      {"aten::special_spherical_bessel_j0", {4}, -0.18920062382698205},
      {"aten::special_zeta", {1.001, 2}, 999.5772884760116},
      {"aten::special_zeta", {3, -2.25}, -61.94847488703008},
      {"aten::igamma", {1000000.0, 1000000.0}, 0.5001329807608725},
      {"aten::igamma", {900000.0, 898000.0}, 0.01745515016601202},
      {"aten::igamma", {3, 2}, 0.32332358381693654},
      {"aten::igammac", {1e-06, 0.5}, 5.597738881556345e-07},
      {"aten::igammac", {2.5, 40}, 8.391825114831611e-16},
      {"aten::igammac", {2000000.0, 2005000.0}, 0.00020557026636930782},
  };
  for (const auto& row : rows) {
    std::vector<Value> args;
    for (const double arg : row.args) args.emplace_back(doubles(arg));
    EXPECT_CLOSE(call(row.name, args).to<Tensor>(), doubles(row.want), {2}) << row.name << " " << row.args[0];
  }
}

TEST(Special, PolesLimitsAndSinglePrecision) {
  expect_call("aten::digamma", {tensor({0.0, -2.0, inf, -inf})}, tensor({-inf, nan, inf, nan}));
  expect_call("aten::erfinv", {tensor({-1.0, 0.0, 2.0})}, tensor({-inf, 0.0, nan}));
  expect_call("aten::special_ndtri", {tensor({0.0, 0.5, 1.0, inf})}, tensor({-inf, 0.0, inf, nan}));
  expect_call("aten::igamma", {tensor({0.0, 0.0, 1.0, 1e30}), tensor({1.0, 0.0, inf, 1e30})},
              tensor({1.0, nan, 1.0, 0.5}));
  expect_call("aten::special_zeta", {tensor({3.0, 0.5, 2.0}), tensor({-1.0, 1.0, -1e6 - 0.5})},
              tensor({inf, nan, pi * pi - 1e-6}));
  const Tensor x = linspace(-9, 90.5, 400);
  for (const char* const name :
       {"aten::i0", "aten::special_i1e", "aten::special_erfcx", "aten::digamma", "aten::lgamma"}) {
    EXPECT_CLOSE(call(name, {x}).to<Tensor>(), call(name, {x.to(DType::float64)}).to<Tensor>().to(DType::float32), {1});
  }
}

}  // namespace
}  // namespace argand::test
