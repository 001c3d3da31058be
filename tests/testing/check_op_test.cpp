// Each mistake that an author could make is found, and a right op gives no fault.

#include <gmock/gmock.h>

#include "argand/backend/writers.h"
#include "support/harness.h"

namespace argand::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;

class CheckOp : public testing::Test {
 protected:
  void add(const char* schema, const Function& kernel, Purity purity = Purity::pure) {
    registry.register_kernel(registry.define(schema, "", {.purity = purity}).name(), "cpu", kernel);
  }
  std::vector<std::string> faults(const std::vector<Value>& args) {
    return argand::check_op(registry, "t::f", args).faults;
  }

  Registry registry;
  const Tensor x = random_tensor({3, 4}, DType::float32);
  const Tensor z = random_tensor({3, 4}, DType::complex64);
};

TEST_F(CheckOp, PassesARightOpAndChangesNoArgument) {
  add("t::f(Tensor x, Tensor(a!) state) -> Tensor",
      [](const Tensor& a, const Tensor& state) { return sum(state += a, {0}); });
  registry.register_meta("t::f", [](const Tensor& a, const Tensor&) { return empty({a.size(1)}, a.dtype()); });
  register_simple(registry, "t::f");
  for (const Tensor& a : {x, z}) {
    const Tensor state = ones_like(a);
    const Findings findings = argand::check_op(registry, "t::f", {a, state});
    EXPECT_TRUE(findings.ok() && findings.skipped.empty()) << findings;
    EXPECT_SAME(state, ones_like(a));
  }
  const std::uint64_t offset = default_generator().offset();
  EXPECT_TRUE(argand::check_op("aten::randn_like", {z}).ok());
  EXPECT_EQ(default_generator().offset(), offset);
}

TEST_F(CheckOp, SaysWhatItSkipped) {
  add("t::f(Tensor x) -> Tensor", [](const Tensor& a) { return a * sum(a).item(); });
  const Findings findings = argand::check_op(registry, "t::f", {x});
  EXPECT_THAT(findings.faults, IsEmpty());
  EXPECT_THAT(testing::PrintToString(findings), HasSubstr("skipped: t::f(float32[3, 4]): the compiled call"));
}

TEST_F(CheckOp, FindsAWrongMetaFunction) {
  add("t::f(Tensor x) -> Tensor", [](const Tensor& a) { return mT(a) * 2; });
  registry.register_meta("t::f", [](const Tensor& a) { return a; });
  EXPECT_THAT(faults({x}), Contains(HasSubstr("gave float32[4, 3], but its meta function float32[3, 4]")));
}

TEST_F(CheckOp, FindsAKernelThatIgnoresStrides) {
  add("t::f(Tensor x) -> Tensor", [](const Tensor& a) { return clone(as_strided(a, a.shape(), {a.size(1), 1})); });
  EXPECT_THAT(faults({x}), testing::ElementsAre(HasSubstr("on strided tensors disagrees: the result has 77.0")));
}

TEST_F(CheckOp, FindsWhatTheSchemaDoesNotMark) {
  add("t::f(Tensor x, Tensor y) -> Tensor", [](const Tensor& a, const Tensor& b) { return b += 1, a; });
  EXPECT_THAT(faults({x, x}),
              testing::IsSupersetOf({HasSubstr("it changes 'y'"), HasSubstr("shares the memory of 'x'")}));
}

TEST_F(CheckOp, FindsAnOpThatIsNotPure) {
  add("t::f(Tensor x) -> Tensor", [count = std::make_shared<int>()](const Tensor& a) { return a + ++*count; });
  EXPECT_THAT(faults({x}), Contains(HasSubstr("a second call of this pure op disagrees")));
}

TEST_F(CheckOp, FindsASimpleRuleOnAnOpThatIsNotLinear) {
  add("t::f(Tensor x) -> Tensor", [](const Tensor& a) { return a * a * a; });
  register_simple(registry, "t::f");
  for (const Tensor& a : {x, z}) EXPECT_THAT(faults({a}), Contains(HasSubstr("it is not linear")));
}

TEST_F(CheckOp, FindsARuleThatLeavesTheRealAxis) {
  add("t::f(Tensor a, Tensor b, Tensor offset) -> Tensor",
      [](const Tensor& a, const Tensor& b, const Tensor& offset) { return a * b + offset; });
  register_binary_nonlinear(registry, "t::f");
  EXPECT_THAT(faults({z, z, x}), Contains(HasSubstr("for a complex 'a' with no imaginary part, disagrees")));
}

TEST_F(CheckOp, FindsRoutesThatDisagree) {
  add("t::f(Tensor x) -> Tensor", [](const Tensor& a) { return a * 2; });
  registry.register_complex_kernel("t::f", "cpu", [](const Tensor& a) { return conj(a) * 2; });
  registry.register_decomposition("t::f", [](const Tensor& a) { return a * 2.001; });
  register_simple(registry, "t::f");
  EXPECT_THAT(faults({z}), Contains(HasSubstr("the complex rule disagrees")));
  EXPECT_THAT(faults({x}), Contains(HasSubstr("the decomposition disagrees")));
  EXPECT_TRUE(argand::check_op(registry, "t::f", {x}, {}, {.tolerance = 0.01}).ok());
}

TEST_F(CheckOp, FindsACompiledCallThatDisagrees) {
  add("t::f(Tensor x) -> Tensor", [](const Tensor& a) { return a * (a.is_meta() ? 3 : 2); });
  EXPECT_THAT(faults({x}), testing::ElementsAre(HasSubstr("the compiled call disagrees")));
}

TEST(CheckBackend, PassesTheBuiltInOnes) {
  for (const char* const name : {"cpu", "eigen"}) {
    EXPECT_THAT(check_backend(name).faults, IsEmpty());
    EXPECT_THAT(default_registry().missing_primitives(name), IsEmpty());
  }
}

TEST(CheckBackend, FindsTheWrongKernelOfAPartialBackend) {
  const Registration kernels([] {
    const auto on_cpu = [](const char* name) {
      return [name](const Call& call) {
        const BackendScope cpu("cpu");
        return default_registry().at(name).call(call.args);
      };
    };
    default_registry().register_kernel("prims::sqrt", "half_done", on_cpu("prims::sqrt"));
    default_registry().register_kernel("prims::amin", "half_done", on_cpu("prims::amax"));
  });
  const Findings findings = check_backend("half_done");
  EXPECT_THAT(findings.faults,
              testing::AllOf(testing::Not(IsEmpty()), testing::Each(testing::StartsWith("prims::amin("))));
  EXPECT_THAT(findings.skipped, Contains("prims::add: it is missing"));
}

}  // namespace
}  // namespace argand::test
