// Replacing slots, taking registrations back, and the end of a registry.

#include <memory>
#include <thread>

#include "argand/backend/fuser.h"
#include "argand/backend/writers.h"
#include "support/harness.h"

namespace argand::test {
namespace {

const char* const gain_schema = "plug::gain(Tensor x) -> Tensor";

void add_gain(Registry& registry, double by, const std::shared_ptr<int>& token = {}) {
  registry.define(gain_schema);
  registry.register_kernel("plug::gain", "cpu", [by, token](const Tensor& x) { return x * by; });
  registry.register_meta("plug::gain", [](const Tensor& x) { return empty_like(x); });
}

Registration relu_times(double by) {
  return Registration([by] {
    register_complex(default_registry(), "aten::relu", [by](const Tensor& z) { return z * by; }, {.replace = true});
  });
}

TEST(Registration, ReplacesOnPurposeAndRestoresInAnyOrder) {
  const Tensor z = tensor({1i});
  const auto compiled = compile([](const Tensor& a) { return relu(a) + 0; });
  EXPECT_ERROR(ValueError, "or {.replace = true}", register_simple(default_registry(), "aten::relu"));
  Registration first = relu_times(2);
  EXPECT_SAME(compiled(z), 2 * z);
  Registration second = relu_times(3);
  EXPECT_SAME(compiled(z), 3 * z);
  first.undo();
  EXPECT_SAME(relu(z), 3 * z);
  second = {};
  EXPECT_ERROR(TypeError, "no order", relu(z));
  EXPECT_ERROR(TypeError, "no order", compiled(z));
}

TEST(Registration, ReplacingANameReachesOverloadsWithRulesOfTheirOwn) {
  const Registration by_magnitude([] {
    register_complex(default_registry(), "aten::lt", [](const Tensor& a, const Tensor& b) { return abs(a) < abs(b); },
                     {.replace = true});
  });
  EXPECT_SAME(tensor({1i, 3i}) < tensor({2i, 2i}), tensor({true, false}));
  EXPECT_ERROR(TypeError, "no order", lt(tensor({1i}), 2));
  EXPECT_ERROR(ValueError, "rely on the checks of its meta function",
               default_registry().register_meta("aten::mm", [](const Tensor& a, const Tensor&) { return a; },
                                                {.replace = true}));
}

TEST(Registration, UndoingDestroysTheBodiesAndOutdatesWhatWasCompiled) {
  static constinit Op gain{"plug::gain(Tensor x) -> Tensor"};
  const Tensor x = tensor({1.0, 2.0});
  const auto body = [](const Tensor& a) { return dispatch(gain, a) + 1; };
  const auto compiled = compile(body);
  const auto bystander = compile([](const Tensor& a) { return a + 1; });
  for (const double by : {2.0, 5.0}) {
    const auto token = std::make_shared<int>();
    Registration plugin([&] { add_gain(default_registry(), by, token); });
    const Graph graph = trace_graph(body, x);
    EXPECT_SAME(compiled(x), by * x + 1);
    EXPECT_SAME(bystander(x), x + 1);
    plugin.undo();
    EXPECT_EQ(token.use_count(), 1);
    EXPECT_EQ(default_registry().find("plug::gain"), nullptr);
    EXPECT_ERROR(NotImplementedError, "plug::gain: it is gone", compiled(x));
    EXPECT_ERROR(NotImplementedError, "plug::gain: it is gone", body(x));
    EXPECT_ERROR(ValueError, "the graph calls plug::gain", graph.run({x}));
  }
  EXPECT_EQ(bystander.report().traces, 1);
}

TEST(Registration, AFailureLeavesNothing) {
  Registry registry;
  EXPECT_ERROR(ValueError, "defined already", return Registration([&] {
                 add_gain(registry, 2);
                 add_gain(registry, 3);
               }));
  EXPECT_EQ(registry.begin(), registry.end());
  EXPECT_ERROR(NotImplementedError, "there is no op", register_simple(registry, "plug::gain"));
  EXPECT_ERROR(ValueError, "a Fuser stays for as long as the process", return Registration([] {
                 backend::attach(Backend::define("fused"), *backend::fuser_of(Backend::host()));
               }));
}

TEST(Registration, ThreadsMayCallWhileItIsUndone) {
  Registry registry;
  const Tensor x = tensor({1.0});
  const auto compiled = compile([&](const Tensor& a) { return registry.call("plug::gain", {a}).to<Tensor>(); });
  std::atomic<int> answers = 0;
  const std::jthread caller([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      try {
        EXPECT_EQ(compiled(x).item<double>(), 2);
        ++answers;
      } catch (const NotImplementedError&) {
        std::this_thread::yield();
      }
    }
  });
  for (int round = 0; round < 50; ++round) {
    const Registration plugin([&] { add_gain(registry, 2, std::make_shared<int>()); });
    for (const int before = answers; answers == before;) std::this_thread::yield();
  }
}

TEST(Registration, AWriterThrowsOnceItsMetaFunctionIsGone) {
  Registry registry;
  registry.define(gain_schema);
  Registration meta([&] { registry.register_meta("plug::gain", [](const Tensor& x) { return empty_like(x); }); });
  backend::Writers(registry, "cpu").real("plug::gain", [](const Tensor& out, const Tensor& x) { copy_(out, 2 * x); });
  EXPECT_SAME(registry.call("plug::gain", {ones({3})}).to<Tensor>(), 2 * ones({3}));
  meta.undo();
  EXPECT_ERROR(NotImplementedError, "meta function, which is gone", registry.call("plug::gain", {ones({3})}));
}

TEST(RegistryEnd, LeavesNothingDangling) {
  const Tensor x = tensor({1.0, 2.0});
  auto registry = std::make_unique<Registry>();
  const auto token = std::make_shared<int>();
  const Registration outliving([&] { add_gain(*registry, 2, token); });
  register_simple(*registry, "plug::gain");
  const Function rule = lookup_complex(*registry, "plug::gain");
  const auto body = [&known = *registry](const Tensor& a) { return known.call("plug::gain", {a}).to<Tensor>(); };
  const auto compiled = compile(body);
  const Graph graph = trace_graph(body, x);
  EXPECT_SAME(compiled(x), 2 * x);
  registry.reset();
  EXPECT_EQ(token.use_count(), 1);
  for (const Tensor& argument : {x, ones({5}), to_meta(x)})
    EXPECT_ERROR(ValueError, "calls plug::gain, whose Registry is gone", compiled(argument));
  EXPECT_ERROR(ValueError, "gone with its Registry", graph.run({x}));
  EXPECT_EQ(graph.ops(), std::vector<std::string>{"plug::gain"});
  EXPECT_ERROR(NotImplementedError, "its complex rule is gone", rule({op::clone.entry(), {}}));
}

TEST(RegistryEnd, AnotherAtTheSameAddressHasItsOwnRules) {
  const Tensor z = tensor({1i});
  const Tensor wanted[] = {2 * z, 3 * z};
  TensorList results;
  {
    const ComplexTensorMode mode({.compile = true});
    for (const int by : {2, 3}) {
      Registry registry;
      registry.define(gain_schema);
      register_complex(registry, "plug::gain", [by](const Tensor& a) { return a * by; });
      results.push_back(registry.call("plug::gain", {z}).to<Tensor>());
    }
  }
  for (const int i : {0, 1}) EXPECT_SAME(results[i], wanted[i]);
}

}  // namespace
}  // namespace argand::test
