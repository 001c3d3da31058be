// A user's op is held to its schema and its meta function.

#include <gmock/gmock.h>

#include "support/harness.h"

namespace argand::test {
namespace {

using testing::HasSubstr;

class UserOp : public testing::Test {
 protected:
  void add(const std::string& schema, const Function& kernel, const Function& meta, Purity purity = Purity::effect) {
    const std::string name = registry.define(schema, "", {.purity = purity}).name();
    registry.register_kernel(name, "cpu", kernel);
    registry.register_meta(name, meta);
  }
  Tensor run(std::string_view name, const std::vector<Value>& args, const std::vector<Keyword>& kwargs = {}) {
    return registry.call(name, args, kwargs).to<Tensor>();
  }
  void expect_both(const std::function<Tensor(Tensor)>& f, const Tensor& want) {
    EXPECT_SAME(f(clone(x)), want) << "eager";
    const Compiled<Tensor(Tensor)> compiled = f;
    for (int call = 0; call < 2; ++call) EXPECT_SAME(compiled(clone(x)), want) << "compiled";
  }

  static Tensor like(const Tensor& x) { return empty_like(x); }
  static Tensor like_first(const Tensor& x, const Tensor& /*other*/) { return empty_like(x); }

  Registry registry;
  const Tensor x = tensor({1.0, 2.0, 3.0});
};

TEST_F(UserOp, CompileHeedsEachWrittenArgument) {
  for (const Purity purity : {Purity::effect, Purity::pure}) {
    const std::string space = purity == Purity::pure ? "pure::" : "effect::";
    add(
        space + "step(Tensor x, Tensor(a!) state) -> Tensor",
        [](const Tensor& a, const Tensor& state) { return clone(state += a); }, like_first, purity);
    add(
        space + "push(Tensor x, Tensor(a!)[] states) -> ()",
        [](const Tensor& a, const TensorList& states) {
          for (const Tensor& state : states) state += a;
        },
        [](const Tensor&, const TensorList&) {}, purity);
    add(
        space + "scale_(Tensor state, Tensor x) -> Tensor",
        [](const Tensor& state, const Tensor& a) { return sum(state *= a); },
        [](const Tensor&, const Tensor&) { return meta_tensor({}); }, purity);
    expect_both(
        [&](const Tensor& a) {
          const Tensor state = zeros({3});
          run(space + "step", {a, state});
          return state + 1;
        },
        tensor({2.0, 3.0, 4.0}));
    expect_both(
        [&](const Tensor& a) {
          const Tensor state = a * 10;
          const Tensor before = state + 1;
          registry.call(space + "push", {a, TensorList{state, zeros({3})}});
          const Tensor between = state + 1;
          registry.call(space + "push", {a, TensorList{state}});
          return before + between + state;
        },
        tensor({35.0, 68.0, 101.0}));
    expect_both(
        [&](const Tensor& a) {
          const Tensor state = ones({3});
          const Tensor total = run(space + "scale_", {state, a});
          return state + total;
        },
        tensor({7.0, 8.0, 9.0}));
  }
}

TEST_F(UserOp, CompileWritesACapturedStateOnceACall) {
  add(
      "t::step(Tensor x, Tensor(a!) state) -> Tensor",
      [](const Tensor& a, const Tensor& state) { return clone(state += a); }, like_first);
  const Tensor state = zeros({3});
  const auto f = compile([&](const Tensor& a) {
    const Tensor before = state * 2;
    return run("t::step", {a, state}) + before;
  });
  EXPECT_SAME(f(x), x);
  EXPECT_SAME(f(x), 4 * x);
  EXPECT_SAME(state, 2 * x);
  const float fixed[3] = {};
  EXPECT_ERROR(ValueError, "read-only", compile([&](const Tensor& a) {
                 return run("t::step", {x, a});
               })(from_blob(fixed, {3})));
  EXPECT_ERROR(NoDataError, "cannot write a meta result", run("t::step", {to_meta(x), state}));
}

TEST_F(UserOp, AResultWithNoAliasHasMemoryOfItsOwn) {
  const auto same = [](const Tensor& a) { return a; };
  const Tensor kept = meta_tensor({3});
  add(
      "t::twice(Tensor x) -> Tensor", [](const Tensor& a) { return a * 2; }, same);
  add(
      "t::thrice(Tensor x) -> Tensor", [](const Tensor& a) { return a * 3; }, [&](const Tensor&) { return kept; });
  add("t::same(Tensor x) -> Tensor", same, like);
  add(
      "t::pair(Tensor x) -> (Tensor, Tensor)", [](const Tensor& a) { return TensorList(2, a + 1); },
      [](const Tensor& a) { return TensorList(2, empty_like(a)); });
  expect_both([&](const Tensor& a) { return run("t::twice", {a}) + a; }, 3 * x);
  expect_both([&](const Tensor& a) { return run("t::thrice", {a}) + run("t::thrice", {a * 2}); }, 9 * x);
  expect_both([&](const Tensor& a) { return (run("t::same", {a}) += 1) + a; }, 2 * x + 1);
  expect_both(
      [&](const Tensor& a) {
        const auto both = registry.call("t::pair", {a}).to<TensorList>();
        return (both[0] *= 2) + both[1];
      },
      3 * x + 3);
}

TEST_F(UserOp, AViewStaysAView) {
  const auto head = [](const Tensor& a) { return narrow(a, 0, 0, 2); };
  add("t::head(Tensor(a) x) -> Tensor(a)", head, head);
  add(
      "t::wrong(Tensor(a) x) -> Tensor(a)", [&](const Tensor& a) { return head(a) * 2; }, head);
  expect_both(
      [&](const Tensor& a) {
        run("t::head", {a}) += 1;
        return a * 2;
      },
      tensor({4.0, 6.0, 6.0}));
  EXPECT_ERROR(ValueError, "gave a view of an argument",
               compile([&](const Tensor& a) { return run("t::wrong", {a}) + 1; })(x));
  EXPECT_SAME(x, tensor({1.0, 2.0, 3.0}));
}

TEST_F(UserOp, ASignatureThatCannotServeIsRefusedAndHoldsNoSlot) {
  registry.define("t::f(Tensor x, float gain) -> Tensor");
  const auto refused = [&](const Function& body, const char* text) {
    EXPECT_ERROR(TypeError, text, registry.register_kernel("t::f", "cpu", body));
    EXPECT_ERROR(TypeError, text, registry.register_decomposition("t::f", body));
    EXPECT_ERROR(TypeError, text, register_complex(registry, "t::f", body));
  };
  refused([](double, const Tensor& a) { return a; }, "takes a number for 'x', which is a tensor in t::f(");
  refused([](const Tensor& a, const std::optional<Dims>&) { return a; }, "takes a list of integers for 'gain'");
  refused([](const Tensor&, double) {}, "gives nothing, but must give the results of t::f(");
  refused([](const Tensor&, double gain) { return gain; }, "gives a number");
  refused([](const Tensor& a, double) { return TensorList{a, a}; }, "gives a list of tensors");
  registry.register_kernel("t::f", "cpu",
                           [](const std::optional<Tensor>& a, const Value& gain) { return *a * gain.to<Scalar>(); });
  EXPECT_SAME(run("t::f", {x, 2}), 2 * x);
}

TEST_F(UserOp, ANumberThatItsParameterCannotHoldIsRefused) {
  registry.define("t::f(float a, int b=0, int? c=None, int d=0, float e=0) -> float");
  registry.register_kernel("t::f", "cpu", [](int64_t a, int b, std::optional<std::size_t> c, bool d, float e) {
    return static_cast<double>(a + b + static_cast<int64_t>(c.value_or(0)) + int{d}) + e;
  });
  EXPECT_EQ(registry.call("t::f", {2.0, 3, 4, 1, 0.5}).to<double>(), 10.5);
  EXPECT_EQ(registry.call("t::f", {0, 0, {}, 0, inf}).to<double>(), inf);
  EXPECT_ERROR(TypeError, "'a' is 2.75, but the body of t::f takes it as a C++ type that holds only whole numbers",
               registry.call("t::f", {2.75}));
  EXPECT_ERROR(TypeError, "'a' is nan", registry.call("t::f", {nan}));
  EXPECT_ERROR(TypeError, "from -2147483648 to 2147483647", registry.call("t::f", {0, int64_t{1} << 33}));
  EXPECT_ERROR(TypeError, "'c' is -1", registry.call("t::f", {0, 0, -1}));
  EXPECT_ERROR(TypeError, "'d' is 2", registry.call("t::f", {0, 0, 0, 2}));
  EXPECT_ERROR(TypeError, "'e' is 1e+300", registry.call("t::f", {0, 0, 0, 0, 1e300}));
}

TEST_F(UserOp, ResultsAreHeldToTheSchema) {
  int count = 0;
  const auto refused = [&](const std::string& results, const Value& value) {
    const std::string name = registry.define("t::f" + std::to_string(++count) + "() -> " + results).name();
    registry.register_decomposition(name, [value](const Call&) { return value; });
    EXPECT_ERROR(TypeError,
                 "the decomposition of " + name + " gave " + to_string(value) + ", but its schema says -> " + results,
                 registry.call(name));
  };
  refused("Tensor", {});
  refused("Tensor", 1);
  refused("(Tensor, Tensor)", x);
  refused("(Tensor a, Tensor b)", TensorList{x});
  refused("(Tensor, Tensor)", TensorList{x, x, x});
  refused("Tensor[]", x);
  refused("int", 2.5);
  refused("Scalar", x);

  registry.define("t::fill_(Tensor x) -> Tensor");
  registry.register_kernel("t::fill_", "cpu", [](const Tensor& a) { fill_(a, 1); });
  EXPECT_TRUE(run("t::fill_", {x}).is_same(x));
}

TEST_F(UserOp, KernelsAreHeldToTheMetaFunction) {
  add(
      "t::wide(Tensor x) -> Tensor", [](const Tensor& a) { return a.to(DType::float64); }, like);
  const auto wide = [&](const Tensor& a) { return run("t::wide", {a}); };
  const char* const message = "the kernel of t::wide gave float64[3], but its meta function float32[3]";
  EXPECT_ERROR(TypeError, message, wide(x));
  EXPECT_ERROR(TypeError, message, compile(wide)(x));

  const Registration backend([] {
    default_registry().register_kernel("aten::mm", "wrong", [](const Tensor& a, const Tensor&) { return a; });
  });
  const Tensor a = ones({2, 3});
  const Tensor b = ones({3, 4});
  const BackendScope scope("wrong");
  EXPECT_ERROR(ShapeError, "the kernel of aten::mm gave float32[2, 3], but its meta function float32[2, 4]", mm(a, b));
}

TEST_F(UserOp, OutAndInPlaceFormsFollowFromTheFunctionalOne) {
  registry.define("t::gain(Tensor self, Scalar by=2) -> Tensor");
  registry.define("t::gain_(Tensor(a!) self, Scalar by=2) -> Tensor(a!)");
  registry.define("t::gain.out(Tensor self, Scalar by=2, *, Tensor(a!) out) -> Tensor(a!)");
  registry.define("t::ramp(int n) -> Tensor");
  registry.define("t::ramp.out(int n, *, Tensor(a!) out) -> Tensor(a!)");
  registry.register_kernel("t::gain", "cpu", [](const Tensor& a, const Scalar& by) { return a * by; });
  registry.register_decomposition("t::ramp", [](int64_t n) { return arange(n); });
  register_simple(registry, "t::gain");
  register_in_place(registry, "t::gain_");
  register_out(registry, {"t::gain.out", "t::ramp.out"});
  expect_both(
      [&](const Tensor& a) {
        const Tensor out = empty({3}, DType::complex64);
        run("t::gain", {a * 1i, 3}, {{"out", out}});
        return run("t::gain_", {out}) + run("t::ramp", {3}, {{"out", a}});
      },
      tensor({6i, 1.0 + 12i, 2.0 + 18i}));
  const Tensor out = zeros({2});
  EXPECT_ERROR(ShapeError, "t::gain.out: out got the destination float32[2] for the result float32[3]",
               run("t::gain", {x}, {{"out", out}}));
  EXPECT_ERROR(ValueError, "is no out form", register_out(registry, "t::gain"));
}

TEST_F(UserOp, ListsOfNumbersReachTheBody) {
  add(
      "t::poly(Tensor x, float[] by=[1, 0.5], Scalar[] add=[]) -> Tensor",
      [](const Tensor& a, const std::vector<double>& by, const std::vector<Scalar>& addends) {
        Tensor total = zeros_like(a);
        for (const double each : by) total = total * a + each;
        for (const Scalar& each : addends) total = total + each;
        return total;
      },
      [](const Tensor& a, const Value&, const Value&) { return empty_like(a); }, Purity::pure);
  EXPECT_SAME(run("t::poly", {x}), x + 0.5);
  EXPECT_SAME(run("t::poly", {x, {2, 1}, {0.25, 3}}), 2 * x + 4.25);
  EXPECT_SAME(run("t::poly", {x, 7, std::vector{1.0}}), full({3}, 8.0));
  EXPECT_ERROR(TypeError, "'by' must be float[], but got [1, (0+1j)]", run("t::poly", {x, {1, 1i}}));
  EXPECT_ERROR(NotImplementedError, "no complex kernel", run("t::poly", {x, 1, {1, 1i}}));
  const auto f = compile([&](const Tensor& a, const Scalar& by) {
    return run("t::poly", {a, {by, 0.0}}) + run("t::poly", {a, {0.5, 0.0}});
  });
  EXPECT_SAME(f(x, 2.0), 2.5 * x);
  EXPECT_SAME(f(x, 3.0), 3.5 * x);
}

TEST(Interpreter, ReadsResultsAndPassesDTypesAndOverloadsByName) {
  const Schema schema(
      "a::b(Tensor(a) x, Tensor(b!) y, ScalarType t=complex64, ScalarType? u=long) -> (Tensor(a) view, Tensor[] rest, "
      "int)");
  ASSERT_EQ(schema.results().size(), 3U);
  EXPECT_EQ(schema.results()[0].name + schema.results()[0].alias + schema.results()[1].name, "viewarest");
  EXPECT_EQ(schema.results()[2].type, Parameter::Type::integer);
  EXPECT_EQ(std::vector({schema.parameters()[0].is_written, schema.parameters()[1].is_written}),
            std::vector({false, true}));
  EXPECT_EQ(to_string(*schema.parameters()[2].default_value) + to_string(*schema.parameters()[3].default_value),
            "complex64int64");
  EXPECT_ERROR(ValueError, "a default of type ScalarType", return Schema("a::b(ScalarType t=real) -> ()"));
  EXPECT_TRUE(default_registry().at("aten::add_.Tensor").schema().parameters()[0].is_written);

  EXPECT_SAME(call("aten::ones.default", {Dims{2}}, {{"dtype", "int16"}}).to<Tensor>(), ones({2}, DType::int16));
  EXPECT_ERROR(TypeError, "must be ScalarType, but got \"int7\"", call("aten::ones", {Dims{2}}, {{"dtype", "int7"}}));
  EXPECT_EQ(default_registry().find("aten::sum.default"), default_registry().find("aten::sum"));
  EXPECT_ERROR(TypeError, "fit no overload", call("aten::sum.default", {ones({2}), Dims{0}}));
}

TEST_F(UserOp, ARuleThatCallsItsOwnOpIsToldSoBriefly) {
  registry.define("t::f(Tensor x) -> Tensor");
  register_complex(registry, "t::f", [&](const Tensor& z) { return run("t::f", {linalg::inv(z)}); });
  try {
    run("t::f", {eye(2, DType::complex64)});
    ADD_FAILURE();
  } catch (const NotImplementedError& error) {
    EXPECT_THAT(error.what(), HasSubstr("the complex rule (custom) of t::f calls its own op"));
    EXPECT_LT(std::string(error.what()).size(), 200U);
  }
}

}  // namespace
}  // namespace argand::test
