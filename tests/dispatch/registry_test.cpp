#include <gmock/gmock.h>

#include <thread>

#include "argand/graph/profiler.h"
#include "support/harness.h"

namespace argand::test {
namespace {

using testing::HasSubstr;

Function constant(int64_t number) {
  return [number](const Call& /*call*/) { return Value(number); };
}

TEST(Schema, ParsesTypesDefaultsAndReturnKinds) {
  const Schema schema(
      R"x(a::b.c(Tensor(a) x, int[2] size=3, float eps=1e-5, *, str? mode="a,b)", Tensor?[] list=[]) -> Tensor(a))x");
  EXPECT_EQ(schema.name(), "a::b.c");
  EXPECT_EQ(schema.return_kind(), ReturnKind::view);
  std::string bound;
  for (const Value& arg : schema.bind({zeros({1})}, {{"eps", 2}})) bound += to_string(arg) + " ";
  EXPECT_EQ(bound, "float32[1] [3, 3] 2.0 \"a,b)\" [] ");
  EXPECT_EQ(Schema("a::b_(Tensor x) -> (Tensor a, int b)").return_kind(), ReturnKind::in_place);
  EXPECT_ERROR(TypeError, "'x' is missing", schema.bind({}, {}));
  EXPECT_ERROR(TypeError, "'x' must be Tensor, but got 1", schema.bind({1}, {}));
  EXPECT_ERROR(TypeError, "got 'x' twice", schema.bind({zeros({1})}, {{"x", 1}}));
  EXPECT_ERROR(TypeError, "takes at most 3", schema.bind({zeros({1}), 1, 1, "a"}, {}));
}

TEST(Schema, RefusesMalformedText) {
  for (const char* const text :
       {"", "b() -> int", "a::() -> int", "a::b.() -> int", "a::b c() -> int", "a::b::c() -> int", "a::b()",
        "a::b(int) -> int", "a::b(int x, int x) -> int", "a::b(int x=0.5) -> int", "a::b() -> int;"}) {
    EXPECT_ERROR(ValueError, "malformed", return Schema(text)) << text;
  }
  EXPECT_ERROR(ValueError, "no .default", return Schema("a::b.default() -> int"));
  EXPECT_ERROR(ValueError, "a::b(Tensr x) -> int\n       ^", return Schema("a::b(Tensr x) -> int"));
}

TEST(Registry, FollowsTheLookupOrder) {
  Registry registry;
  registry.define("t::f.x(Scalar a) -> int");
  const auto answers = [&] {
    return Dims{registry.call("t::f.x", {1}).to<int>(), registry.call("t::f.x", {1i}).to<int>()};
  };
  EXPECT_ERROR(NotImplementedError, "t::f.x: backend 'cpu' has no real kernel", answers());
  registry.register_decomposition("t::f", constant(1));
  EXPECT_EQ(answers(), Dims({1, 1}));
  registry.register_decomposition("t::f.x", constant(2));
  EXPECT_EQ(answers(), Dims({2, 2}));
  register_complex(registry, "t::f", constant(3));
  EXPECT_EQ(answers(), Dims({2, 3}));
  register_complex(registry, "t::f.x", constant(4));
  registry.register_kernel("t::f.x", "cpu", constant(5));
  EXPECT_EQ(answers(), Dims({5, 4}));
  registry.register_complex_kernel("t::f.x", "cpu", constant(6));
  EXPECT_EQ(answers(), Dims({5, 6}));
  const BackendScope scope("reference");
  EXPECT_EQ(answers(), Dims({2, 4}));
}

TEST(Registry, DuplicatesThrowOrKeepTheFirst) {
  Registry registry;
  for (const char* const schema : {"t::f() -> int", "t::f.x(int a) -> int", "t::g() -> int"}) registry.define(schema);
  EXPECT_ERROR(ValueError, "t::f is defined already", registry.define("t::f(int a) -> int"));
  registry.register_decomposition("t::f", constant(1), {.exact_overload = true});
  EXPECT_ERROR(NotImplementedError, "t::f.x", registry.call("t::f", {1}));
  EXPECT_ERROR(ValueError, "t::f has a decomposition already",
               registry.register_decomposition({"t::g", "t::f"}, constant(2), {.exact_overload = true}));
  EXPECT_ERROR(NotImplementedError, "t::g", registry.call("t::g"));
  testing::internal::CaptureStderr();
  registry.register_decomposition({"t::g", "t::f"}, constant(3), {.keep_first = true, .exact_overload = true});
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("keeping the first"));
  EXPECT_EQ(registry.call("t::f").to<int>(), 1);
  EXPECT_EQ(registry.call("t::g").to<int>(), 3);
  EXPECT_ERROR(TypeError, "takes 1 arguments, but must take all 0",
               registry.register_kernel("t::g", "cpu", [](int a) { return a; }));
}

TEST(Registry, ListsAndCallsOnlyPublicOps) {
  Registry registry;
  registry.define("t::b() -> int");
  const OpEntry& hidden = registry.define("t::c(int a) -> int", "", {.is_private = true});
  registry.define("t::a() -> int");
  registry.register_kernel("t::c", "cpu", [](int64_t a) { return a + 1; });
  std::string names;
  for (const OpEntry& op : registry) names += op.name();
  EXPECT_EQ(names, "t::at::b");
  EXPECT_EQ(dispatch<int>(hidden, 2), 3);
  EXPECT_ERROR(NotImplementedError, "there is no op 't::c'", registry.call("t::c", {2}));
}

TEST(Registry, SaysWhatWouldWork) {
  EXPECT_ERROR(NotImplementedError, "the nearest are aten::transpose", call("aten::transpse"));
  EXPECT_ERROR(NotImplementedError, "the nearest are aten::exp", call("exp"));
  EXPECT_ERROR(TypeError, "aten::add.Scalar(Tensor self, Scalar other, Scalar alpha=1)", call("aten::add", {"one"}));
  EXPECT_SAME(call("aten::add", {ones({2}), ones({2})}, {{"alpha", 2}}).to<Tensor>(), full({2}, 3.0));
  EXPECT_ERROR(ShapeError, "aten::reshape: shape [3] does not hold", reshape(zeros({2}), {3}));
}

TEST(Registry, ACycleIsNamed) {
  Registry registry;
  registry.define("t::f() -> int");
  registry.define("t::g() -> int");
  registry.register_decomposition("t::f", [&] { return registry.call("t::g"); });
  registry.register_decomposition("t::g", [&] { return registry.call("t::f"); });
  EXPECT_ERROR(NotImplementedError, "t::f -> t::g -> t::f", registry.call("t::f"));
}

TEST(Registry, EveryBuiltInOpHasADocLineAndARoute) {
  for (const OpEntry& op : default_registry()) {
    EXPECT_THAT(op.doc(), testing::EndsWith(".")) << op.name();
    const Backend& reference = Backend::get("reference");
    EXPECT_TRUE(op.route(reference, false).implementation || op.route(reference, true).implementation) << op.name();
    if (op.route(Backend::get("cpu"), false).is_kernel()) {
      EXPECT_TRUE(op.meta_function()) << op.name();
    }
  }
}

TEST(Registry, ThreadsRegisterWhileOthersCall) {
  Registry registry;
  std::atomic<int64_t> total = 0;
  std::vector<std::thread> threads;
  for (const char* const prefix : {"a", "b", "c"}) {
    threads.emplace_back([&, prefix] {
      for (int i = 0; i < 100; ++i) {
        const std::string name = std::string("t::") + prefix + std::to_string(i);
        registry.define(name + "() -> int");
        registry.register_kernel(name, "cpu", [i] { return sum(ones({i})).item<int64_t>(); });
        total += registry.call(name).to<int64_t>();
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(total, 3 * 4950);
}

TEST(Backend, ScopesNestPerThread) {
  const BackendScope outer("reference");
  {
    const BackendScope inner("cpu");
    EXPECT_EQ(Backend::current().name(), "cpu");
  }
  EXPECT_EQ(Backend::current().name(), "reference");
  std::thread([] { EXPECT_EQ(Backend::current().name(), "cpu"); }).join();
  EXPECT_ERROR(ValueError, "there is no backend 'gpu'", return BackendScope("gpu"));
  Backend::define_failed("broken", "libdevice.so is missing");
  EXPECT_ERROR(NotImplementedError, "backend 'broken' failed to load: libdevice.so is missing",
               return BackendScope("broken"));
}

TEST(Backend, KnowsWhichPrimitivesItLacks) {
  Registry& registry = default_registry();
  EXPECT_THAT(registry.missing_primitives("reference"), testing::IsEmpty());
  registry.register_kernel("prims::neg", "partial", [](const Tensor& x) { return x; }, {.keep_first = true});
  EXPECT_THAT(registry.missing_primitives("partial"),
              testing::AllOf(testing::Contains("prims::add"), testing::Not(testing::Contains("prims::neg"))));
}

TEST(Backend, ReferenceHasOnlyPrimitivesAndOnlyFactorisationsAreComplex) {
  const Backend& reference = Backend::get("reference");
  for (const OpEntry& op : default_registry()) {
    if (op.route(reference, false).is_kernel()) {
      EXPECT_THAT(op.name(), testing::StartsWith("prims::"));
    }
    // A complex tensor makes a call complex, and such a call never takes a real kernel.
    EXPECT_NE(op.route(reference, true).kind, Route::Kind::real_kernel);
    if (op.route(reference, true).is_kernel()) {
      EXPECT_THAT(op.name(), testing::MatchesRegex("prims::(svd|qr|lu_factor|cholesky|eigh?|check)"));
    }
  }
}

class Log final : public Mode {
 public:
  Log(std::string tag, std::string& text) : tag_(std::move(tag)), text_(text) {}

  Value handle(const Call& call) override {
    text_ += tag_ + call.op.name() + " ";
    return pass_on(call);
  }

 private:
  std::string tag_;
  std::string& text_;
};

TEST(Mode, SeesCallsInnermostFirstAndNestedOnesToo) {
  const Tensor x = zeros({2, 2});
  std::string text;
  {
    const Log outer("1:", text);
    const Log inner("2:", text);
    mT(x);
    std::thread([&] { exp(x); }).join();
  }
  exp(x);
  EXPECT_EQ(text, "2:aten::mT 1:aten::mT 2:aten::transpose.int 1:aten::transpose.int ");
}

TEST(Mode, ProfilerCountsCallsAndBytes) {
  const Tensor z = zeros({100}, DType::complex64);
  Profiler profiler;
  abs(z * z * z);
  ASSERT_EQ(profiler.rows().size(), 2U);
  for (const Profiler::Row& row : profiler.rows()) {
    EXPECT_EQ(row.calls, row.op == "aten::abs" ? 1 : 2);
    EXPECT_EQ(row.bytes, row.op == "aten::abs" ? 1200 : 4800);
    EXPECT_GE(row.seconds, row.own_seconds);
  }
  EXPECT_THAT(profiler.table(), testing::ContainsRegex("aten::mul.Tensor +2 .* 4800"));
}

TEST(Explain, ShowsTheRouteAndTheRealCalls) {
  const Tensor z = zeros({4}, DType::complex64);
  const std::string text = explain("aten::mul.Tensor", {z, z});
  EXPECT_THAT(text, testing::StartsWith("aten::mul.Tensor(complex64[4], complex64[4]): cpu complex kernel\n"
                                        "without that kernel, its complex rule (binary-nonlinear) would call:\n"));
  EXPECT_EQ(std::count(text.begin(), text.end(), '\n'), 2 + 6);
  EXPECT_THAT(text, HasSubstr("  aten::sub.Tensor(float32[4], float32[4], 1): cpu real kernel\n"));
  EXPECT_THAT(explain("aten::lt", {z, z}), HasSubstr("complex rule (error)\nthrows: got complex input"));
}

}  // namespace
}  // namespace argand::test
