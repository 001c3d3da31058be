// The rules that split a call, on schemas of a user. The CPU's complex kernels give the right values.

#include "support/harness.h"

namespace argand::test {
namespace {

using Register = void (*)(Registry&, const OpNames&, const RegisterOptions&);

class RuleKinds : public testing::Test {
 protected:
  void add(const char* schema, Register rule, const Function& kernel) {
    const std::string name = registry.define(schema).name();
    registry.register_kernel(name, "cpu", kernel);
    rule(registry, name, {});
  }
  Tensor run(std::string_view name, const std::vector<Value>& args) { return registry.call(name, args).to<Tensor>(); }

  Registry registry;
  const Tensor z = tensor({1.0 + 2i, -3.0 + 1i});
  const Tensor w = tensor({2.0 - 1i, 4i});
  const Tensor x = tensor({1.0, 5.0});
};

TEST_F(RuleKinds, SimpleTakesNumbersAsRealCoefficients) {
  add("t::gain(Tensor x, Scalar g) -> Tensor", register_simple, [](const Tensor& a, const Scalar& g) { return a * g; });
  EXPECT_SAME(run("t::gain", {z, 2.0 + 0i}), 2 * z);
  EXPECT_ERROR(TypeError, "'g' is (0+1j), but its simple rule needs that to be real", run("t::gain", {x, 1i}));
  add("t::full(int[] size, Scalar value) -> Tensor", register_simple,
      [](const Dims& size, const Scalar& value) { return full(size, value); });
  EXPECT_SAME(run("t::full", {1, 1.0 + 2i}), tensor({1.0 + 2i}));
}

TEST_F(RuleKinds, SimpleServesComplexResultsAndStates) {
  add("t::spectrum(Tensor x) -> Tensor", register_simple, [](const Tensor& a) { return fft::fft(a); });
  EXPECT_SAME(run("t::spectrum", {z}), tensor({-2.0 + 3i, 4.0 + 1i}));
  add("t::push(Tensor x, Tensor(a!) state) -> ()", register_simple,
      [](const Tensor& a, const Tensor& state) { state += a; });
  const Tensor state = clone(w);
  EXPECT_TRUE(registry.call("t::push", {z, state}).is_none());
  EXPECT_SAME(state, z + w);
  EXPECT_ERROR(TypeError, "would write once for each plane", registry.call("t::push", {z, x}));
  EXPECT_SAME(x, tensor({1.0, 5.0}));
  add("t::place(Tensor x) -> Tensor", register_simple, [](const Tensor& a) { return argmax(a); });
  EXPECT_ERROR(TypeError, "a plane gave int64[], which is not linear", run("t::place", {z}));
}

TEST_F(RuleKinds, BinaryLinearFindsItsOperands) {
  add("t::axpy(Tensor y, Scalar alpha, Tensor x, Scalar g=1, Tensor? weight=None) -> Tensor", register_binary_linear,
      [](const Tensor& a, const Scalar& alpha, const Tensor& b, const Scalar& g, const Value&) {
        return (a + alpha * b) * g;
      });
  EXPECT_SAME(run("t::axpy", {z, 2i, w, 3.0 + 0i}), (z + 2i * w) * 3);
  EXPECT_SAME(run("t::axpy", {z, 2, x}), z + 2 * x);
  EXPECT_ERROR(TypeError, "'g' is (0+1j), but its binary-linear rule", run("t::axpy", {z, 1, w, 1i}));
  EXPECT_ERROR(TypeError, "'weight' is complex64[2]", run("t::axpy", {z, 1, w, 1, w}));
}

TEST_F(RuleKinds, BinaryNonlinearServesARequiredBiasAlphaAndTwoResults) {
  add("t::affine(Tensor a, Tensor b, Tensor bias, Scalar alpha=1, Scalar g=1) -> Tensor", register_binary_nonlinear,
      [](const Tensor& a, const Tensor& b, const Tensor& bias, const Scalar& alpha, const Scalar& g) {
        return a * b * alpha * g + bias;
      });
  for (const Tensor& a : {x, z}) {
    for (const Tensor& b : {x, w}) {
      for (const Tensor& bias : {x, z})
        EXPECT_CLOSE(run("t::affine", {a, b, bias, 2i, 2.0 + 0i}), a * b * 4i + bias, exactly);
      EXPECT_CLOSE(run("t::affine", {a, b, w}), a * b + w, exactly);
    }
  }
  EXPECT_ERROR(TypeError, "'g' is (0+1j), but its binary-nonlinear rule", run("t::affine", {z, w, x, 1, 1i}));
  add("t::both(Tensor a, Tensor b) -> (Tensor, Tensor)", register_binary_nonlinear,
      [](const Tensor& a, const Tensor& b) {
        return TensorList{a * b, dot(a, b)};
      });
  const auto both = registry.call("t::both", {z, w}).to<TensorList>();
  EXPECT_SAME(both[0], z * w);
  EXPECT_SAME(both[1], dot(z, w));
}

TEST_F(RuleKinds, RefuseASchemaThatTheyCannotServe) {
  int count = 0;
  const auto refused = [&](Register rule, const std::string& signature, const char* need) {
    const std::string name = registry.define("t::f" + std::to_string(++count) + signature).name();
    EXPECT_ERROR(ValueError, std::string("it needs ") + need, rule(registry, name, {}));
    EXPECT_FALSE(lookup_complex(registry, name));
  };
  refused(register_simple, "(Tensor x) -> bool", "results that are tensors");
  refused(register_simple, "(Tensor x, *, Tensor(a!) out) -> Tensor(a!)", "an op that is not in place");
  refused(register_binary_linear, "(Tensor x, int n) -> Tensor", "two operands");
  refused(register_binary_nonlinear, "(Tensor[] x, Tensor y) -> Tensor", "two operands first");
  refused(register_binary_nonlinear, "(Tensor x, Tensor y) -> Scalar", "results that are tensors");
  refused(register_binary_nonlinear, "(Tensor x, Tensor y, Tensor(a!) total) -> Tensor",
          "an op that writes no argument");
}

}  // namespace
}  // namespace argand::test
