// Eager execution is the oracle.

#include <algorithm>

#include "support/allocations.h"
#include "support/harness.h"
#include "support/setting.h"
#include "support/tuned.h"

namespace argand::test {
namespace {

using In = const Tensor&;
using Names = std::vector<std::string>;

Tensor filtered(In x, In h) { return fft::ifft(fft::fft(x) * h); }

TEST(Slabs, APipelineIsOneLoopWithNoLargeTemporary) {
  const ThreadCount one(1);
  const Tensor x = randn({1024, 512}, DType::complex64);
  const Tensor h = randn({512}, DType::complex64);
  const Tensor out = empty_like(x);
  const auto compiled = compile(filtered);
  const Graph graph = compiled.passes(x, h).back().graph;
  EXPECT_EQ(graph.ops(), Names{"slabs"});
  EXPECT_NE(to_string(graph).find("by slabs"), std::string::npos);
  EXPECT_TRUE(equal(graph.run({x, h}).to<Tensor>(), filtered(x, h)));
  empty_cache();
  {
    const MemoryCap cap(4 * x.numel());
    compiled.into(out, x, h);
  }
  const int64_t before = allocation_count();
  compiled.into(out, x, h);
  EXPECT_EQ(allocation_count(), before);
  EXPECT_TRUE(equal(out, filtered(x, h)));
  const ThreadCount threads(3);
  compiled.into(x, x, h);
  EXPECT_TRUE(equal(x, out));
}

TEST(Slabs, TakeTheNumbersOfEachCallAndLetSmallOpsPass) {
  const Tuned slabs = small_slabs(1 << 16);
  const auto f = [](In x, In h, Scalar gain) {
    const Tensor spectrum = fft::fft(x * gain);
    return fft::ifft(spectrum * fft::fft(h * (gain + 1)));
  };
  const Tensor x = random_tensor({515, 32}, DType::complex64);
  const auto compiled = compile(f);
  for (const double gain : {0.5, 3.0}) EXPECT_SAME(compiled(x, x[0], gain), f(x, x[0], gain));
  const Names ops = compiled.passes(x, x[0], 1.0).back().graph.ops();
  EXPECT_EQ(ops.back(), "slabs");
  EXPECT_EQ(std::ranges::count(ops, "slabs"), 2);  // The rest has a loop of its own.
  EXPECT_EQ(compiled.report().traces, 1);
}

Tensor random_step(std::mt19937& bits, In x, In first) {
  const auto dim = static_cast<int64_t>(bits() % static_cast<unsigned>(x.dim()));
  const Tensor z = x.is_complex() ? x : x * 1i;
  switch (bits() % 16) {
    case 0: return fft::fft(x, {}, dim);
    case 1: return fft::ifft2(z);
    case 2: return fft::irfft(fft::rfft(real(x), {}, dim) * 2, x.size(dim), dim);
    case 3: return fft::irfft2(fft::rfft2(real(x)), x.shape().slice(x.dim() - 2, x.dim()));
    case 4: return fft::fftshift(x, Dims{dim});
    case 5: return x - sum(x, {dim}, true);
    case 6: return x / (1 + amax(abs2(x), {dim}, true));
    case 7: return x + unsqueeze(sum(x * x, {dim}), dim);
    case 8: return matmul(x, cos(view(arange(x.size(-1) * x.size(-1)), {x.size(-1), -1})).to(x.dtype()));
    case 9: return matmul(matmul(x, mH(x)), x) / 16;
    case 10: return cumsum(x, dim) * 0.25;
    case 11: return x * argmax(real(x), dim, true);
    case 12: return mul_(x, flip(real(first), {dim}));
    case 13: return apply_matrix_(x, sin(view(arange(x.size(dim) * x.size(dim)), {x.size(dim), -1})), dim);
    case 14: return mT(contiguous(mT(x)));
    default: return sin(x) + first;
  }
}

TEST(Slabs, RandomPipelinesKeepTheBits) {
  const Setting off("ARGAND_CXX", "off");
  const ThreadCount threads(2);
  const Dims shapes[] = {{96, 16}, {67, 20}, {8, 300}, {24, 6, 8}, {5, 33, 16}, {4, 4, 9, 8}, {32, 32}};
  const char* const requested = std::getenv("ARGAND_TEST_GRAPHS");
  const int count = requested ? std::atoi(requested) : 250;
  int with_slabs = 0;
  for (int seed = 0; seed < count && !HasFailure(); ++seed) {
    const Tuned slabs = small_slabs(2048 << seed % 3, seed % 2 == 0 ? 4 : 32);
    const auto pipeline = [seed](In first) {
      std::mt19937 bits(static_cast<unsigned>(seed));
      Tensor x = first * 0.5;
      for (auto steps = 1 + bits() % 4; steps > 0; --steps) x = random_step(bits, x, first);
      return x;
    };
    const Tensor x = with_layout(random_tensor(shapes[seed % 7], usual_dtypes[seed % 4]), all_layouts[seed / 4 % 3]);
    const auto compiled = compile(pipeline);
    const Graph graph = compiled.passes(x).back().graph;
    with_slabs += int{std::ranges::count(graph.ops(), "slabs") > 0};
    EXPECT_SAME(compiled(x), pipeline(x)) << "seed " << seed << '\n' << graph;
  }
  EXPECT_GT(with_slabs, count / 3);
}

// Dense, diagonal and controlled gates, some of them made on the way.
void run_circuit(In state, In unitaries, unsigned seed) {
  std::mt19937 bits(seed);
  Dims qubits = Dims::range(0, state.dim());
  for (int gate = 0; gate < 60; ++gate) {
    std::shuffle(qubits.begin(), qubits.end(), bits);
    const Tensor u = unitaries[gate % 8];
    switch (bits() % 6) {
      case 0: apply_controlled_(state, u, qubits[0], qubits.slice(1, 2 + gate % 2 * (gate % 6))); break;
      case 1: apply_diagonal_(state, sgn(flatten(u)), qubits.slice(0, 2)); break;
      case 2: apply_matrix_(state, kron(u, mH(u)), qubits.slice(0, 2)); break;
      default: apply_matrix_(state, u, qubits[0]);
    }
  }
}

TEST(Slabs, CircuitsKeepTheBitsUnlessReassociated) {
  const Tuned slabs = small_slabs(1 << 13, 64);
  const ThreadCount threads(2);
  for (unsigned seed = 0; seed < 6; ++seed) {
    const DType dtype = seed < 3 ? DType::complex64 : DType::complex128;
    const auto circuit = [seed](In state, In unitaries) { run_circuit(state, unitaries, seed); };
    const auto exact = compile(circuit);
    const auto merged = compile(circuit, {.reassociate = true});
    for (const unsigned values : {1U, 2U}) {  // Matrices are read at each call.
      const Tensor unitaries = linalg::qr(random_tensor({8, 2, 2}, dtype, values)).Q;
      const auto after = [&](const auto& function) {
        Tensor state = with_layout(random_tensor(Dims::filled(12, 2), dtype), all_layouts[seed % 3]);
        function(state, unitaries);
        return flatten(state);
      };
      const Tensor want = after(circuit);
      EXPECT_SAME(after(exact), want) << seed;
      EXPECT_CLOSE(after(merged), want, {64, 2}) << seed;
    }
    const Names ops = exact.passes(empty(Dims::filled(12, 2), dtype), empty({8, 2, 2}, dtype)).back().graph.ops();
    EXPECT_GT(std::ranges::count(ops, "slabs"), 2);
  }
}

TEST(Reassociate, MergesGatesButNotAcrossAUseOfTheStateOrAChangeOfAMatrix) {
  const auto circuit = [](In state, In gate) {
    apply_matrix_(apply_matrix_(apply_matrix_(state, gate, 0), gate, 1), gate, 0);
    const Tensor halfway = clone(state);
    apply_matrix_(state, gate, 2);
    mul_(gate, 2);
    apply_matrix_(state, gate, 2);
    apply_matrix_(state, state[0], 1);
    return halfway + state;
  };
  const Tensor state = random_tensor({2, 2, 2}, DType::float64);
  const Tensor gate = random_tensor({2, 2}, DType::float64);
  const auto merged = compile(circuit, {.reassociate = true});
  EXPECT_CLOSE(merged(clone(state), clone(gate)), circuit(clone(state), clone(gate)), {64, 1000});
  const std::string text = to_string(merged.passes(state, gate).back().graph);
  int on_state = 0;
  for (std::size_t at = 0; (at = text.find("apply_matrix_(in0", at + 1)) != std::string::npos;) ++on_state;
  EXPECT_EQ(on_state, 5) << text;
}

}  // namespace
}  // namespace argand::test
