// Eager execution is the oracle. ARGAND_TEST_GRAPHS sets the number of graphs.

#include "support/harness.h"
#include "support/samples.h"
#include "support/setting.h"
#include "support/tuned.h"

namespace argand::test {
namespace {

using In = const Tensor&;

// Makes the same choices on tensors with elements and on traced ones, since it looks only at dtypes and shapes.
class RandomProgram {
 public:
  RandomProgram(unsigned seed, TensorList inputs, Scalar number, bool takes_risks = false)
      : bits_(seed), pool_(std::move(inputs)), number_(number), takes_risks_(takes_risks) {}

  std::string refusals;  // The messages of the steps whose operands do not fit, which are skipped.

  TensorList run() {
    for (int steps = 2 + below(14); steps > 0; --steps) {
      const Tensor a = pick();
      const Tensor b = pick();
      try {
        pool_.push_back(takes_risks_ && below(3) == 0 ? risky_step(a, b) : step(a, b));
      } catch (const Error& error) {
        if (is_from_data<IndexError>(error) || is_from_data<ValueError>(error) || is_from_data<LinAlgError>(error))
          throw;
        refusals += error.what() + std::string("\n");
      }
    }
    TensorList results{pool_.back()};
    for (int more = below(3); more > 0; --more) results.push_back(pick());
    return results;
  }

 private:
  int below(std::size_t count) { return static_cast<int>(bits_() % count); }
  Tensor pick() { return pool_[pool_.size() - 1 - static_cast<std::size_t>(below(below(2) == 0 ? pool_.size() : 2))]; }

  template <class E>
  static bool is_from_data(const Error& error) {
    return dynamic_cast<const FromData<E>*>(&error) != nullptr;
  }

  // These fail for some elements, and often nothing uses their results.
  Tensor risky_step(In a, In b) {
    const Tensor whole = real(b).to(DType::int64);
    switch (below(7)) {
      case 0: return take(a, whole * (a.numel() / 2 + 1));
      case 1: return index_add_(a, 0, slice(flatten(whole), 0, 0, 1), slice(a, 0, 0, 1));
      case 2: return floor_divide(whole, whole + below(4));
      case 3: return linalg::cholesky(slice(slice(a, -1, 0, 2), 0, 0, 2));
      case 4: return linalg::svdvals(log(slice(a, -1, 0, 1)));
      case 5: return quantile(real(a), flatten(real(b))[0]);
      default: return histc(1 / whole, 3);
    }
  }

  Tensor step(In a, In b) {
    const int64_t dim = below(2) - 1;
    switch (below(44)) {
      case 0:
      case 1: return a + b;
      case 2:
      case 3:
      case 4: return a * b;
      case 5: return sub(a, b, {.alpha = 3});
      case 6: return a / b;
      case 7: return a * number_;
      case 8: return (1 - number_ / 3) - a;
      case 9: return (a * 1 - 0) / 1 + 0.25i;
      case 10: return conj(conj(a)) * conj(b);
      case 11: return -(-a) + -a;
      case 12: return abs2(a);
      case 13: return exp(a);
      case 14: return sqrt(abs(a));
      case 15: return where((real(a) > 0) & !(real(b) > 1), a, b);
      case 16: return maximum(real(a), 0.5) * (real(b) < 0);
      case 17: return fma(real(a), copysign(real(b), real(a)), sign(real(a)));
      case 18: return sincos(real(a)).cos;
      case 19: return pow(a, below(5));
      case 20: return a.to(all_dtypes[below(std::size(all_dtypes))]);
      case 21: return transpose(a, 0, -1);
      case 22: return slice(a, dim, 0, 1);
      case 23: return slice(a, dim, std::nullopt, std::nullopt, -1);
      case 24: return flip(a, {dim}) * b;
      case 25: return roll(a, {below(5)}, {dim}) + b;
      case 26: return slice(constant_pad_nd(a, {2, 1}, 0.5), -1, 1, -2) * b;
      case 27: return slice(cat({a, b}, dim), dim, 1, std::nullopt, 2) * 2;
      case 28: return sum(a * b, {dim}, true);
      case 29: return sum(a * b);
      case 30: return amax(abs2(a), {dim});
      case 31: return a.is_complex() ? imag(a) : reshape(a, {-1});
      case 32:
      case 33: return mul_(a, b);
      case 34: return add_(a, flip(a, {dim}));
      case 35: return sub_(a, slice(a, dim, std::nullopt, std::nullopt, -1));
      case 36: return copy_(select(a, dim, 0), select(b, dim, -1));
      case 37: return copy_(a, b);
      case 38: return fill_(slice(a, dim, 1, 3), number_);
      case 39: return add_(clone(a), 1);
      case 40: return lt_(real(a), 0.5);
      case 41: return complex(real(a), real(b));
      case 42: return cumsum(a, dim);
      default: return a * arange(a.size(-1));
    }
  }

  std::mt19937 bits_;
  TensorList pool_;
  Scalar number_;
  bool takes_risks_;
};

TensorList random_inputs(unsigned seed, unsigned values) {
  std::mt19937 bits(seed);
  const Dims shapes[] = {{5, 5}, {3, 37}, {2, 3, 19}, {67}, {70, 130}, {9001, 2}, {19, 1100}};
  const Dims& shape = shapes[bits() % (seed % 4 == 0 ? std::size(shapes) : 4)];
  const DType dtypes[] = {DType::complex64, DType::complex64, DType::complex64, DType::float32, DType::complex128,
                          DType::float64,   DType::complex32, DType::bfloat16,  DType::int16};
  const std::size_t variety = seed % 2 == 0 ? 4 : std::size(dtypes);
  TensorList inputs;
  for (unsigned i = 0; i < 3; ++i) {
    const Dims own = i == 2 && bits() % 2 == 0 ? Dims{shape.back()} : shape;
    const DType dtype = dtypes[bits() % variety];
    const Tensor elements =
        seed % 5 == 0 ? reshape(hard_samples(meta_tensor(own).numel(),
                                             is_complex(dtype) ? DType::complex64 : DType::float32, values + i, true),
                                own)
                            .to(dtype)
                      : random_tensor(own, dtype, values + i);
    inputs.push_back(with_layout(elements, all_layouts[bits() % 3]));
  }
  if (bits() % 4 == 0) inputs[1] = inputs[0];
  return inputs;
}

void compare_graphs(unsigned first_seed, unsigned usual_count, bool has_compiler) {
  const char* const requested = std::getenv("ARGAND_TEST_GRAPHS");
  const unsigned count = requested ? static_cast<unsigned>(std::atoi(requested)) : usual_count;
  unsigned with_source = 0;
  for (unsigned seed = first_seed; seed < first_seed + count && !testing::Test::HasFailure(); ++seed) {
    const auto program = [seed](const TensorList& inputs, Scalar number) {
      return RandomProgram(seed, inputs, number).run();
    };
    const auto compiled = compile(program);
    for (const unsigned values : {1U, 7U}) {  // The second call reuses the graph.
      const TensorList eager_inputs = random_inputs(seed, values);
      const TensorList inputs = random_inputs(seed, values);
      const TensorList want = program(eager_inputs, 0.3 * values);
      const TensorList got = compiled(inputs, 0.3 * values);
      ASSERT_EQ(got.size(), want.size());
      for (std::size_t i = 0; i < got.size(); ++i) EXPECT_SAME(got[i], want[i]) << "result " << i;
      for (std::size_t i = 0; i < inputs.size(); ++i) EXPECT_SAME(inputs[i], eager_inputs[i]) << "input " << i;
      ASSERT_FALSE(testing::Test::HasFailure())
          << "seed " << seed << '\n'
          << compiled.passes(inputs, 0.3).front().graph << compiled.passes(inputs, 0.3).back().graph;
    }
    const CompileReport report = compiled.report();
    with_source += unsigned{!report.source.empty()};
    EXPECT_EQ(report.fallback_reason, has_compiler || report.source.empty() ? "" : "ARGAND_CXX is off");
  }
  EXPECT_GT(with_source, count / 4);
}

TEST(RandomGraphs, EqualEagerExecutionWithACompiler) { compare_graphs(0, 40, true); }

TEST(RandomGraphs, EqualEagerExecutionTileByTile) {
  const Setting off("ARGAND_CXX", "off");
  compare_graphs(1'000'000, 300, false);
}

TEST(RandomGraphs, EqualEagerExecutionInSlabsTileByTile) {
  const Setting off("ARGAND_CXX", "off");
  for (const unsigned largest : {128U, 512U, 8192U}) {
    const Tuned slabs = small_slabs(largest);
    compare_graphs(10'000 * largest, 100, false);
  }
}

TEST(RandomGraphs, RefuseWhatEagerExecutionRefuses) {
  const Setting off("ARGAND_CXX", "off");
  int failures = 0;
  for (unsigned seed = 0; seed < 400; ++seed) {
    std::string refusals;
    const auto program = [&](const TensorList& inputs) {
      RandomProgram random(seed, inputs, 0.5, true);
      TensorList results = random.run();
      refusals = random.refusals;
      return results;
    };
    const auto outcome = [&](const auto& function) -> std::string {
      try {
        return function(random_inputs(seed, 1)), refusals;
      } catch (const Error& error) {
        return ++failures, typeid(error).name() + std::string(error.what());
      }
    };
    ASSERT_EQ(outcome(compile(program)), outcome(program)) << "seed " << seed;
  }
  EXPECT_GT(failures, 200);
}

TEST(RandomGraphs, LowerToRealPrimitivesWithTheSameValues) {
  for (unsigned seed = 1; seed < 60; seed += 2) {
    const auto program = [seed](const TensorList& inputs, Scalar number) {
      return RandomProgram(seed, inputs, number).run();
    };
    const TensorList inputs = random_inputs(seed, 1);
    const Graph graph = lower_to_real(trace_graph(program, inputs, 0.5));
    for (const std::string& op : graph.ops()) EXPECT_TRUE(op.starts_with("prims::")) << op;
    const Value got = graph.run({inputs, 0.5});
    const TensorList want = program(random_inputs(seed, 1), 0.5);
    // Sums of interleaved planes may run in another order.
    for (std::size_t i = 0; i < want.size(); ++i)
      EXPECT_CLOSE(got.tensors()[i], want[i], {64, 1}) << "seed " << seed << '\n' << graph;
  }
}

}  // namespace
}  // namespace argand::test
