// The default decompositions of primitives, on a backend that has only the kernels that it must.

#include <gmock/gmock.h>

#include "argand/backend/primitives.h"
#include "argand/prims/linalg.h"
#include "support/harness.h"
#include "support/samples.h"

namespace argand::test {
namespace {

class Defaults : public testing::Test {
 protected:
  static Value on(const char* backend, const std::string& name, const std::vector<Value>& args) {
    const BackendScope scope(backend);
    return call(name, args);
  }

  // In units of the last place.
  static void expect_within(double bound, const std::string& name, const TensorList& operands,
                            long double (*exact)(long double, long double)) {
    const auto got = on("least", "prims::" + name, {operands.begin(), operands.end()}).to<Tensor>();
    const auto values = got.to_vector<double>();
    const auto xs = operands.front().to_vector<double>();
    const auto ys = operands.back().to_vector<double>();
    detail::visit_float_type(got.dtype(), [&]<class T>(T /*type*/) {
      using Limits = std::numeric_limits<T>;
      for (std::size_t i = 0; i < values.size(); ++i) {
        const long double want = exact(xs[i], ys[i]);
        const long double unit = std::ldexp(
            1.0L, std::max(std::isnormal(want) ? std::ilogb(want) + 1 : -9999, Limits::min_exponent) - Limits::digits);
        const bool is_special = !std::isfinite(static_cast<T>(want)) || want == 0;
        ASSERT_TRUE(std::isnan(want) ? std::isnan(values[i])
                    : is_special ? values[i] == static_cast<T>(want) && std::signbit(values[i]) == std::signbit(want)
                                 : std::abs(values[i] - want) <= bound * unit)
            << name << " of " << Scalar(xs[i]) << " in " << got.dtype() << " is " << Scalar(values[i]) << ", off by "
            << (values[i] - want) / unit;
      }
    });
  }

  Registration least{[] {
    Registry& registry = default_registry();
    for (const std::string& name : registry.missing_primitives(Backend::define("least").name())) {
      const auto forward = [](const Call& call) {
        const BackendScope cpu("cpu");
        return call.op.call(call.args);
      };
      registry.register_kernel(name, "least", forward);
      if (!registry.at(name).route(Backend::get("least"), true).implementation)
        registry.register_complex_kernel(name, "least", forward);
    }
  }};
};

TEST_F(Defaults, LeaveAShortList) {
  const std::vector<std::string> missing = default_registry().missing_primitives(Backend::define("empty").name());
  EXPECT_THAT(missing, testing::IsSupersetOf({"prims::add", "prims::lt", "prims::log"}));
  EXPECT_EQ(missing.size(), 63U);
  EXPECT_THAT(default_registry().missing_primitives("least"), testing::IsEmpty());
}

TEST_F(Defaults, ExactOnesGiveTheBitsOfTheCpu) {
  for (const DType dtype : all_dtypes) {
    if (is_complex(dtype)) continue;
    const auto samples = [&](unsigned seed) {
      if (is_inexact(dtype))
        return cat({hard_samples(2000, compute_dtype(dtype), seed, true), arange(-9, 9) / 2}).to(dtype);
      const Tensor large = prims::randint(
          {500}, {std::numeric_limits<int64_t>::min(), std::numeric_limits<int64_t>::max(), Generator(seed)});
      const Tensor fibonacci = tensor({seed == 1 ? 7540113804746346429 : 4660046610375530309});
      return cat({large, random_tensor({500}, DType::int64, seed, -70, 70), 1 << arange(64), fibonacci}).to(dtype);
    };
    const Tensor a = samples(1);
    const Tensor b = samples(2);
    const auto compare = [&](const std::string& name, const std::vector<Value>& args) {
      Value want;
      try {
        want = on("cpu", "prims::" + name, args);
      } catch (const TypeError& error) {
        EXPECT_ERROR(TypeError, error.what(), on("least", "prims::" + name, args));
        return;
      }
      EXPECT_SAME(on("least", "prims::" + name, args).to<Tensor>(), want.to<Tensor>()) << name;
    };
    for (const char* const name :
         {"neg", "abs", "sign", "isfinite", "ceil", "trunc", "round", "bitwise_not", "reciprocal"})
      compare(name, {a});
    for (const char* const name : {"gt", "ge", "le", "ne", "sub", "bitwise_or", "shift_right_logical", "copysign",
                                   "gcd", "maximum", "minimum", "fmax", "fmin"})
      compare(name, {a, b});
    compare("remainder", {a, is_integer(dtype) ? where(b == 0, 1, b) : b});
    compare("amin", {reshape(narrow(a, 0, 0, 1000), {250, 4}), Dims{1}});
  }
}

TEST_F(Defaults, FunctionsKeepTheirBounds) {
  using L = long double;
  for (const DType dtype : {DType::float32, DType::float64}) {
    const Tensor x = cat({hard_samples(20000, dtype, 1, true), tensor({1.0, -1.0, 1000.0, 8.0}, dtype)});
    const Tensor y = flip(x, {0});
#define ARGAND_EXPECT(name) expect_within(1, #name, {x}, [](L a, L) { return std::name(a); })
    ARGAND_EXPECT(log2);
    ARGAND_EXPECT(log10);
    ARGAND_EXPECT(log1p);
    ARGAND_EXPECT(exp2);
    ARGAND_EXPECT(expm1);
    ARGAND_EXPECT(sinh);
    ARGAND_EXPECT(cosh);
    ARGAND_EXPECT(tanh);
    ARGAND_EXPECT(asinh);
    ARGAND_EXPECT(acosh);
    ARGAND_EXPECT(atanh);
    ARGAND_EXPECT(atan);
    ARGAND_EXPECT(cbrt);
#undef ARGAND_EXPECT
    expect_within(1, "rsqrt", {x}, [](L a, L) { return 1 / std::sqrt(a); });
    expect_within(1, "hypot", {x, y}, [](L a, L b) { return std::hypot(a, b); });
    expect_within(4, "spherical_bessel_j0", {x}, [](L a, L) {
      return a == 0 ? 1 : std::isinf(a) ? 0 : std::sin(a) / a;
    });
    EXPECT_SAME(on("least", "prims::log10", {tensor({1000.0, 1e10}, dtype)}).to<Tensor>(), tensor({3, 10}, dtype));
  }
}

TEST_F(Defaults, TheOthersAgreeWithTheCpu) {
  const Tensor a = random_tensor({2, 4, 4}, DType::float64);
  const Tensor mask = random_tensor({20}, DType::bool_);
  const BackendScope scope("least");
  const auto check = [](const char* name, const std::vector<Value>& args, const std::vector<Keyword>& kwargs = {}) {
    const Findings findings = argand::check_op(name, args, kwargs);
    EXPECT_TRUE(findings.ok()) << findings;
  };
  check("prims::sincos", {a});
  check("prims::iota", {5}, {{"start", 9}, {"step", -4}, {"dtype", DType::int8}});
  check("prims::wrap_index", {tensor({-3, 0, 2}), 3});
  check("prims::nonzero", {mask});
  check("prims::nonzero", {narrow(mask, 0, 0, 0)});
  check("prims::lu_permutation", {tensor({{3, 3}, {2, 4}}, DType::int32), 4});
  check("prims::solve", {a, narrow(a, -1, 0, 2) + 1, true});
  check("prims::solve", {a * tensor({1, 1, 0, 1}), a, false});
  check("prims::svdvals", {a});
  EXPECT_ERROR(IndexError, "index 3 is out of range for size 3", prims::wrap_index(tensor({0, 3}), 3));
  EXPECT_ERROR(LinAlgError, "is singular", prims::solve(a * 0, a, true));

  const Tensor noise = prims::normal({100000}, {.mean = 1, .std = 2, .generator = Generator(1)});
  EXPECT_NEAR(mean(noise).item<double>(), 1, 0.03);
  EXPECT_NEAR(mean(pow(noise - 1, 4)).item<double>(), 48, 2);
}

}  // namespace
}  // namespace argand::test
