// What `compile` may assume about an op, and the checks on elements that it keeps.

#include <gmock/gmock.h>

#include "support/harness.h"

namespace argand::test {
namespace {

using In = const Tensor&;

TEST(Purity, IsDeclaredAndNotReadFromTheName) {
  for (const Purity purity : {Purity::pure, Purity::effect}) {
    for (const std::string name : {"argand::tally", "aten::tally", "mine::tally"}) {
      Registry registry;
      int calls = 0;
      registry.define(name + "(Tensor self) -> Tensor", "", {.purity = purity});
      registry.register_meta(name, [](In self) { return meta_tensor(self.shape()); });
      registry.register_kernel(name, "cpu", [&](In self) { return ++calls, self + 1; });
      const auto tally = [&](In x) { return registry.call(name, {x}).to<Tensor>(); };
      EXPECT_SAME(compile([&](In x) { return tally(x * 2), tally(x) * tally(x); })(ones({2})), full({2}, 4.0));
      EXPECT_EQ(calls, purity == Purity::pure ? 1 : 3) << name;
    }
  }
  Registry registry;
  EXPECT_EQ(registry.define("t::f(Tensor x) -> Tensor").purity(), Purity::effect);
  EXPECT_EQ(registry.define("t::g(Generator? g) -> Tensor", "", {.purity = Purity::pure}).purity(), Purity::random);
}

TEST(Purity, OfTheBuiltInOps) {
  for (const OpEntry& op : default_registry()) {
    const bool draws = op.schema().text().find("Generator") != std::string::npos;
    EXPECT_EQ(op.purity() == Purity::effect, op.name() == "prims::check") << op.name();
    EXPECT_EQ(op.purity() == Purity::random, draws) << op.name();
  }
}

TEST(Check, NamesTheFirstFailure) {
  const Tensor x = mT(tensor({{1, -3}, {-2, 4}}));
  prims::check(x != 0, "unused");
  prims::check(to_meta(x) > 0, "a meta tensor passes");
  EXPECT_ERROR(FromData<IndexError>, "-2 at [0, 1] {} is negative",
               prims::check(x > 0, "{value} at {index} {} is negative", {"IndexError", x}));
  EXPECT_ERROR(TypeError, "must be bool", prims::check(x, ""));
  EXPECT_ERROR(ShapeError, "the condition's shape", prims::check(x != 0, "", {.value = x[0]}));
  EXPECT_ERROR(ValueError, "error is 'Oops'", prims::check(x != 0, "", {"Oops"}));
}

TEST(Check, ACompiledFunctionMakesItAtEachCall) {
  struct Case {
    std::function<Tensor(In)> function;
    Tensor good;
    Tensor bad;
  };
  const Tensor spectra = random_tensor({5, 4}, DType::complex64);
  const Case cases[] = {
      {[](In w) { return multinomial(w, 1); }, tensor({1.0, 2.0, 3.0}), tensor({1.0, nan, 3.0})},
      {[](In x) { return histc(x, 4); }, tensor({1.0, 2.0}), tensor({1.0, nan})},
      {[](In q) { return quantile(arange(5.0), q); }, tensor(0.2), tensor(-0.2)},
      {[](In w) { return cov(arange(3.0), {.fweights = w}); }, tensor({1, 2, 1}), tensor({1, -2, 1})},
      {[&](In window) { return istft(spectra, 8, 8, 8, window); }, ones({8}), arange(8.0)},
      {[](In mask) { return masked_scatter(zeros({2}), mask, ones({1})); }, tensor({true, false}),
       tensor({true, true})},
      {[](In counts) { return repeat_interleave(ones({2}), counts, 0, {.output_size = 3}); }, tensor({1, 2}),
       tensor({1, 1})},
      {[](In at) { return index_select(ones({2}), 0, at); }, tensor({1}), tensor({2})},
      {[](In at) { return index_fill(ones({2}), 0, at, 0); }, tensor({1}), tensor({-3})},
      {[](In n) { return 7 % n; }, tensor({1}), tensor({0})},
      {[](In a) { return linalg::inv(a); }, eye(2), ones({2, 2})},
      {[](In a) { return linalg::cholesky(a); }, eye(2), -eye(2)},
      {[](In a) { return linalg::solve_triangular(a, eye(2), {.upper = true}); }, eye(2), zeros({2, 2})},
      {[](In a) { return linalg::eigvals(a); }, eye(2), eye(2) * nan},
      {[](In a) { return linalg::eigvalsh(a); }, eye(2), eye(2) * nan},
      {[](In a) { return linalg::pinv(a); }, eye(2), eye(2) * nan},
      {[](In p) { return linalg::lu_solve(eye(2), p.to(DType::int32), eye(2)); }, tensor({1, 2}), tensor({1, 3})},
  };
  for (const char* const backend : {"cpu", "reference"}) {
    const BackendScope scope(backend);
    for (const Case& each : cases) {
      std::string message = "eager execution took it";
      try {
        each.function(each.bad);
      } catch (const Error& error) {
        message = error.what();
      }
      const Compiled<Tensor(Tensor)> compiled = each.function;
      compiled(each.good);
      EXPECT_ERROR(Error, message, compiled(each.bad));
      EXPECT_EQ(compiled.report().traces, 1);
      EXPECT_ERROR(Error, message, compile([&](In x) { each.function(x); })(each.bad)) << "with an unused result";
    }
  }
}

TEST(Trace, NeedsNoMemoryForMetaArguments) {
  const Graph graph = trace_graph([](In x) { return x * x; }, meta_tensor({1'000'000, 1'000'000}));
  EXPECT_THAT(graph.ops(), testing::ElementsAre("aten::mul.Tensor"));
}

}  // namespace

}  // namespace argand::test
