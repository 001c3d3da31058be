// A result that fits neither overflows nor vanishes on the way.

#include <cfenv>
#include <set>

#include "support/allocations.h"
#include "support/harness.h"

namespace argand::test {
namespace {

using In = const Tensor&;

Tensor times_two_to(In x, int exponent) {
  return x.is_complex() ? complex(times_two_to(real(x), exponent), times_two_to(imag(x), exponent))
                        : ldexp(x, exponent);
}

long double largest_part(const Array& array) {
  long double largest = 0;
  for (const Number& z : array.values) largest = std::max({largest, std::abs(z.real()), std::abs(z.imag())});
  return largest;
}

// Whether `scaled` is `base` times 2^exponent, to rounding.
bool is_scaled(In scaled, const Array& base, double exponent) {
  if (scaled.shape() != base.shape) return false;
  const Array got(scaled);
  const long double error = largest_part(base) * (real_dtype(scaled.dtype()) == DType::float64 ? 0x1p-42 : 0x1p-13);
  for (std::size_t i = 0; i < base.values.size(); ++i) {
    if (!(std::abs(got.values[i] * std::exp2(-1.0L * exponent) - base.values[i]) <= error)) return false;
  }
  return true;
}

// One call of an op, on operands of which the first `scaled` are times a power of two.
struct ScaledCall {
  TensorList operator()(int exponent) const {
    std::vector<Value> args;
    unsigned count = 0;
    for (const Parameter& parameter : op.schema().parameters()) {
      if (parameter.default_value) break;
      if (parameter.type != Parameter::Type::tensor) {
        args.push_back(parameter.type == Parameter::Type::scalar ? Value(0.375) : Value(0));
        continue;
      }
      Tensor x = random_tensor(shape, dtype, ++count, -1, 1);
      x = x + copysign(0.25, real(x));
      if (shape.size() == 2) x = (x + mH(x)) / 8 + eye(shape[0]) * 1.5;  // Positive definite.
      args.push_back(count <= scaled ? times_two_to(x, exponent) : x);
    }
    const Value result = op.registry().call(op.name(), args);
    return {result.tensors().begin(), result.tensors().end()};
  }

  const OpEntry& op;
  Dims shape;
  DType dtype;
  unsigned scaled;
};

// The d for which each result of f(c x) is c^d times that of f(x), if all have one.
std::optional<std::vector<double>> degrees_of(const ScaledCall& call) try {
  const TensorList base = call(0);
  std::vector<double> degrees;
  for (std::size_t i = 0; i < base.size(); ++i) {
    const Array values(base[i]);
    const auto degree =
        static_cast<double>(std::round(std::log2(largest_part(Array(call(2)[i])) / largest_part(values))) / 2);
    if (!std::isfinite(degree) || !is_scaled(call(6)[i], values, 6 * degree) ||
        !is_scaled(call(-6)[i], values, -6 * degree))
      return {};
    degrees.push_back(degree);
  }
  return degrees.empty() ? std::nullopt : std::optional(degrees);
} catch (const Error&) {
  return {};
}

// The test finds the homogeneous ops itself, so it also holds those that come later.
TEST(Range, AHomogeneousOpScalesToBothEnds) {
  std::set<std::string> found;
  for (const OpEntry& op : default_registry()) {
    // These compare with an absolute tolerance, or give memory as they find it.
    if (op.purity() >= Purity::random || op.name() == "aten::isclose" || op.name().find("empty") != std::string::npos)
      continue;
    for (const DType dtype : usual_dtypes) {
      // Plain sums and differences need room for their terms.
      const int end = (real_dtype(dtype) == DType::float64 ? 1022 : 126) - 6;
      for (const auto& [shape, scaled] : {std::pair(Dims{5, 5}, 1U), {{5, 5}, 2}, {{12}, 1}, {{12}, 2}}) {
        const ScaledCall call{op, shape, dtype, scaled};
        const auto degrees = degrees_of(call);
        if (!degrees) continue;
        found.insert(op.name());
        const TensorList base = call(0);
        double reach = end;
        for (std::size_t i = 0; i < base.size(); ++i) {
          const double own = std::abs(static_cast<double>(std::log2(largest_part(Array(base[i])))));
          reach = std::min(reach, (end - own) / std::max(std::abs((*degrees)[i]), 0.5));
        }
        for (const int exponent : {static_cast<int>(reach) / 2 * 2, static_cast<int>(-reach) / 2 * 2}) {
          const TensorList got = call(exponent);
          for (std::size_t i = 0; i < base.size(); ++i) {
            EXPECT_TRUE(is_scaled(got[i], Array(base[i]), exponent * (*degrees)[i]))
                << op.name() << ' ' << to_string(dtype) << to_string(shape) << ", " << scaled << " times 2^"
                << exponent;
          }
        }
      }
    }
  }
  for (const char* const name :
       {"aten::std.correction", "aten::corrcoef", "aten::linalg_det", "aten::linalg_svd", "aten::prod"})
    EXPECT_TRUE(found.contains(name)) << name;
}

// Eagerly, by the decompositions, and at the end of a fused region.
void expect_everywhere(const std::function<Tensor(In)>& function, In x, In want, Tolerance tolerance = {}) {
  for (const char* const backend : {"cpu", "reference"}) {
    const BackendScope scope(backend);
    for (const Layout layout : all_layouts) EXPECT_CLOSE(function(with_layout(x, layout)), want, tolerance) << backend;
  }
  const Compiled<Tensor(Tensor)> compiled = [&](In y) { return function(y * -0.5 * -2); };
  EXPECT_CLOSE(compiled(x), want, tolerance);
}

TEST(Range, Means) {
  const Tensor x = tensor({{3e38, 3e38, 3e38, -3e38}, {1.0, 2.0, 3.0, 6.0}, {inf, 3e38, 3e38, 0.0}});
  expect_everywhere([](In y) { return mean(y, 1); }, x, tensor({1.5e38, 3.0, inf}));
  expect_everywhere([](In y) { return mean(y); }, x[0] * 1i, tensor(1.5e38i));
  expect_everywhere([](In y) { return nanmean(y); }, tensor({3e38, nan, 1e38}), tensor(2e38));
  EXPECT_SAME(mean(full({3}, 0x1p-149)), tensor(0x1p-149));
}

TEST(Range, Products) {
  const auto product = [](In y) { return prod(y, -1); };
  for (const DType dtype : usual_dtypes) {
    const double big = real_dtype(dtype) == DType::float64 ? 0x1p1000 : 0x1p100;
    const Tensor x = repeat(tensor({big, 1 / big}, dtype), {150});
    expect_everywhere(product, x, ones({}, dtype), exactly);
    expect_everywhere(product, flatten(mT(view(x, {150, 2}))), ones({}, dtype), exactly);
    expect_everywhere(product, arange(400, dtype), zeros({}, dtype), exactly);
  }
  // The first partial product is subnormal, where it would lose digits and leave no trace.
  expect_everywhere(product, tensor({1.1e-22, 1e22, 1.3e-22, 1e22}), tensor(1.43));
  expect_everywhere(product, tensor({1e30, -1e30}), tensor(-inf));
}

TEST(Range, AHelperThreadReportsWhatItMet) {
  const ThreadCount threads(4);
  for (int64_t row = 0; row < 64; row += 9) {
    const Tensor x = ones({64, 1 << 14});
    x[{row, Slice(0, 4)}] = tensor({1e30, 1e-30, 1e30, 1e-30});
    EXPECT_CLOSE(prod(x, 1), ones({64}));
  }
}

TEST(Range, TheCallersFlagsStayUpAndMisleadNothing) {
  const auto spreads = compile([](In x) {
    return stack({var(x), linalg::vector_norm(x), prod(x), mean(x), linalg::det(x)});
  });
  const Tensor silence = zeros({4, 4});
  const Tensor out = empty({5});
  spreads.into(out, silence);
  volatile float huge = 1e30F;
  huge = huge * huge;
  const int64_t before = allocation_count();
  spreads.into(out, silence);
  EXPECT_EQ(allocation_count(), before);
  EXPECT_NE(std::fetestexcept(FE_OVERFLOW), 0);
  EXPECT_SAME(out, zeros({5}));
}

TEST(Range, Variances) {
  for (const DType dtype : usual_dtypes) {
    for (const double value : {0.1, 1e9 / 7, 3e38, 1e-42}) {
      const Tensor x = full({2, 1001}, value, dtype);
      expect_everywhere([](In y) { return var(y, 1); }, x, zeros({2}, real_dtype(dtype)), exactly);
      EXPECT_SAME(cov(x), zeros({2, 2}, dtype));
      EXPECT_SAME(cov(x, {.aweights = arange(1001.0)}), zeros({2, 2}, dtype));
    }
  }
  expect_everywhere([](In y) { return var(y); }, tensor({10000001.0, 10000002.0, 10000001.0}), tensor(1.0 / 3));
  const Tensor rows = tensor({{-3e38, 0.0, 3e38}, {1e-30, 2e-30, 3e-30}, {1.0, 3.0, 5.0}});
  expect_everywhere([](In y) { return argand::std(y, 1); }, rows, tensor({3e38, 1e-30, 2.0}));
  expect_everywhere([](In y) { return corrcoef(y); }, rows, ones({3, 3}));
  EXPECT_CLOSE(cov(rows)[0], tensor({inf, 3e8, inf}));
  EXPECT_CLOSE(cov(tensor({1e35, 1.0, 3.0}), {.aweights = tensor({0.0, 1e30, 1e30})}), tensor(2.0));
}

TEST(Range, Determinants) {
  const auto det = [](In a) { return linalg::det(a); };
  expect_everywhere(det, tensor({{1e30, 1e30}, {1e-30, 3e-30}}), tensor(2.0));
  expect_everywhere(det, tensor({{1e30i, 1e-30}, {1e30i, 3e-30}}), tensor(2i));
  expect_everywhere(det, diag(repeat(tensor({0x1p40, 0x1p-40}), {20})), tensor(1.0), exactly);
  const auto [sign, logarithm] = linalg::slogdet(tensor({{3e38, 3e38}, {3e38, -3e38}}));
  EXPECT_SAME(sign, tensor(-1.0));
  EXPECT_CLOSE(logarithm, tensor(std::log(2 * 3e38 * 3e38)));
}

TEST(Range, QuantilesAndGrids) {
  EXPECT_SAME(quantile(tensor({2.0, inf}), tensor({0.0, 0.5, 1.0})), tensor({2.0, inf, inf}));
  EXPECT_SAME(quantile(tensor({-inf, 2.0}), 0.25), tensor(-inf));
  EXPECT_CLOSE(quantile(tensor({-3e38, 3e38}), tensor(0.25)), tensor(-1.5e38));
  EXPECT_SAME(linspace(-1.7e308, 1.7e308, 2, DType::float64), tensor({-1.7e308, 1.7e308}, DType::float64));
  EXPECT_EQ(linspace(0, 0x1p-1072, 41, DType::float64)[10].item<double>(), 0x1p-1074);
}

// log(1 + t) is t where t is tiny.
TEST(Range, ASumOfExponentialsKeepsItsSmallTerms) {
  const double tail = std::exp(-45.0) + std::exp(-46.0);
  const auto total = [](In y) { return logsumexp(y, {-1}); };
  for (const DType dtype : usual_dtypes) expect_everywhere(total, tensor({-45, 0, -46}, dtype), tensor(tail, dtype));
  expect_everywhere([](In y) { return log_softmax(y, 0); }, tensor({-38.0, 7.0, -39.0}), tensor({-45.0, -tail, -46.0}));
  expect_everywhere(total, tensor({{1e38, 1e38}, {0.0, 0.0}, {-inf, -inf}, {inf, 1.0}}),
                    tensor({1e38, std::log(2), -inf, inf}));
}

// From mpmath, at the doubles that are nearest to zeros.
TEST(Range, SpecialFunctionsNextToTheirZeros) {
  const auto doubles = [](std::vector<double> values) { return tensor(values); };
  EXPECT_CLOSE(
      digamma(doubles({1.4616321449683622, -0.5040830082644554, -2.6107208684441447, -100.80985503764677})),
      doubles({-9.241265521729427e-17, 7.289763902976895e-17, -1.0720275936410002e-15, 8.342847560138317e-14}));
  EXPECT_CLOSE(special::bessel_j0(doubles({2.404825557695773, -93.46371878194478})),
               doubles({-6.10876525973673e-17, 2.7038169012530046e-16}));
  EXPECT_CLOSE(special::bessel_j1(doubles({-3.8317059702075125, 2199.900085213981})),
               doubles({6.149807356994906e-17, 2.4015040050978023e-15}));
}

TEST(Range, FunctionsOverflowNoEarlierThanTheyMust) {
  const auto check = [](Tensor (*function)(In), long double (*exact)(long double),
                        long double (*inverse)(long double)) {
    for (const DType dtype : {DType::float32, DType::float64}) {
      const auto edge = static_cast<double>(inverse(prims::maximum_value(dtype).to<double>()));
      const Tensor x =
          ((1 - logspace(dtype == DType::float32 ? -6.5 : -15.5, -1, 60, 10, DType::float64)) * edge).to(dtype);
      Array want(x);
      for (Number& value : want.values) value = exact(value.real());
      EXPECT_CLOSE(function(x), want, {1});
    }
  };
  check([](In x) { return exp(x); }, expl, logl);
  check([](In x) { return expm1(x); }, expm1l, log1pl);
  check([](In x) { return exp2(x); }, exp2l, log2l);
  check([](In x) { return sinh(x); }, sinhl, asinhl);
  check([](In x) { return cosh(x); }, coshl, acoshl);
  EXPECT_SAME(real(tanh(tensor({std::complex(-0.0, inf), std::complex(0.0, nan)}))), tensor({-0.0, 0.0}));
}

}  // namespace
}  // namespace argand::test
