#include <gmock/gmock.h>

#include <random>
#include <thread>

#include "support/allocations.h"
#include "support/folder.h"
#include "support/harness.h"
#include "support/locks.h"
#include "support/setting.h"

namespace argand::test {
namespace {

using In = const Tensor&;
using testing::ElementsAre;
using testing::HasSubstr;

Tensor wiener(In y, In h, Scalar noise) { return y * conj(h) / (abs2(h) + noise); }

Tensor sample(const Dims& shape, unsigned seed = 1) { return random_tensor(shape, DType::complex64, seed); }

template <class F, class... Ts>
std::vector<std::string> final_ops(F function, const Ts&... args) {
  const auto compiled = compile(function);
  EXPECT_SAME(compiled(args...), function(args...));
  return compiled.passes(args...).back().graph.ops();
}

TEST(Compile, ReadsScalarsAndCapturedTensorsAtEachCall) {
  const Tensor gain = sample({67}, 3);
  double frozen = 2;
  const auto compiled = compile([&](In y, Scalar noise) { return wiener(y, gain, noise) * frozen; });
  const Tensor y = sample({67});
  compiled(y, 0.5);
  frozen = 3;
  gain *= 2i;
  EXPECT_SAME(compiled(y, 0.25), wiener(y, gain, 0.25) * 2);
  EXPECT_EQ(compiled.report().traces, 1);
  EXPECT_SAME(compiled(y, 0.25i), wiener(y, gain, 0.25i) * 3);  // Another kind of number needs another trace.
}

TEST(Compile, TracesAgainForANumberThatItLookedAt) {
  const auto compiled =
      compile([](In x, Scalar scale, int64_t count) { return slice(x, 0, 0, count) * (scale.to<double>() + 1); });
  const Tensor x = sample({9});
  for (const double scale : {1.0, 2.0, 1.0}) EXPECT_SAME(compiled(x, scale, 4), slice(x, 0, 0, 4) * (scale + 1));
  EXPECT_SAME(compiled(x, 1.0, 5), slice(x, 0, 0, 5) * 2);
  EXPECT_EQ(compiled.report().traces, 3);
}

TEST(Compile, FusesAChainWithSeveralResultsIntoOneRegion) {
  const auto compiled = compile([](In a, In b) { return std::pair(a * b + exp(a), abs2(a * b)); });
  const Tensor a = sample({5, 67});
  const Tensor b = sample({67}, 2);
  const auto [first, second] = compiled(a, b);
  EXPECT_SAME(first, a * b + exp(a));
  EXPECT_SAME(second, abs2(a * b));
  const std::vector<CompilePass> passes = compiled.passes(a, b);
  EXPECT_EQ(passes[0].graph.ops().size(), 5U);
  EXPECT_THAT(passes[1].graph.ops(),
              testing::UnorderedElementsAre("aten::mul.Tensor", "aten::exp", "aten::add.Tensor", "aten::abs2"));
  EXPECT_THAT(passes.back().graph.ops(), ElementsAre("fused"));
}

TEST(Compile, FusesViewsCopiesAndAReduction) {
  const Tensor a = sample({40, 40});
  EXPECT_THAT(final_ops([](In x) { return flip(x, {0}) * mT(x) + x[0]; }, a), ElementsAre("fused"));
  EXPECT_THAT(final_ops([](In x) { return mT(flip(x, {0, 1})[{Slice(0, 40, 2)}]) * 2; }, a), ElementsAre("fused"));
  // The borders and the middle are a box each, and nothing is padded in memory.
  EXPECT_THAT(final_ops(
                  [](In x) {
                    return exp(constant_pad_nd(x, {1, 2}, 3));
                  },
                  a),
              ElementsAre("fused", "fused", "fused"));
  for (const Dims& shape : {Dims{3, 20000}, Dims{20000, 2}, Dims{2003, 13}, Dims{11, 3, 1500}, Dims{2, 900, 17}}) {
    for (const Dims& dims : {Dims{0}, Dims{1}, Dims{0, -1}, Dims{}}) {
      EXPECT_THAT(final_ops([=](In x, In y) { return sum(x * y, dims); }, sample(shape), sample({shape.back()})),
                  ElementsAre("fused"));
    }
  }
}

TEST(Compile, ReadsABroadcastElementBeforeALaterWrite) {
  const Tensor x = tensor({3.0, 4.0});
  EXPECT_SAME(compile([](In y) {
                Tensor scaled = y * y[0];
                y[0] += 1;
                return scaled + y[0];
              })(x),
              tensor({13.0, 16.0}));
}

TEST(Compile, SimplifiesOnlyWhereTheBitsStay) {
  const Tensor a = tensor({-0.0, 1.0, nan, inf});
  const auto simplified = [&](auto function) { return compile(function).passes(a)[1].graph.ops(); };
  EXPECT_THAT(simplified([](In x) { return sin(x), x * exp(arange(4) * 0.5); }), ElementsAre("aten::mul.Tensor"));
  EXPECT_THAT(simplified([](In x) { return -(-x); }), ElementsAre("aten::copy_"));
  EXPECT_THAT(simplified([](In x) { return x + 0; }), ElementsAre("aten::add.Scalar"));
  EXPECT_THAT(simplified([](In x) { return x * 0; }), ElementsAre("aten::mul.Scalar"));
}

TEST(Compile, HandsAConjugateToTheProduct) {
  const Tensor a = sample({24, 24});
  EXPECT_THAT(final_ops([](In x, In y) { return matmul(mT(conj(x)), y); }, a, sample({24, 24}, 2)),
              ElementsAre("aten::matmul"));
  EXPECT_THAT(final_ops([](In x) { return matmul(x, conj(x)); }, as_interleaved(a)), ElementsAre("aten::matmul"));
  for (const Dims& left : {Dims{40}, Dims{1, 40}, Dims{3, 40}, Dims{50, 40}, Dims{33, 4, 40}}) {
    for (const Dims& right : {Dims{40}, Dims{40, 2}, Dims{40, 70}}) {
      final_ops([](In x, In y) { return matmul(conj(x), y); }, sample(left), sample(right, 2));
      final_ops([](In x, In y) { return matmul(x, conj(y)); }, sample(left), sample(right, 2));
    }
  }
  final_ops([](In x) { return matmul(conj(x), x); }, sample({33, 4, 4}));
}

TEST(Compile, KeepsTheBitsOfAProductOfAConjugate) {
  const Setting off("ARGAND_CXX", "off");
  const Dims sides{1, 2, 4, 8, 16, 40};
  const Dims depths{4, 16, 70, 2100};
  std::mt19937 bits(1);
  const auto operand = [&](Dims shape) {
    const bool is_turned = bits() % 2 == 0;
    if (is_turned) std::swap(shape[1], shape[2]);
    const Tensor made = random_tensor(shape, bits() % 4 == 0 ? DType::complex64 : DType::complex128, bits());
    const Tensor laid = with_layout(made, all_layouts[bits() % 3]);
    return is_turned ? mT(laid) : laid;
  };
  for (int i = 0; i < 600; ++i) {
    const int64_t depth = depths[bits() % 4];
    const int64_t batch = depth <= 16 && i % 2 == 0 ? 20 : 1;
    const Tensor a = operand({batch, sides[bits() % 6], depth});
    const Tensor b = operand({batch, depth, sides[bits() % 6]});
    const auto product = [i](In x, In y) { return matmul(i % 3 != 0 ? conj(x) : x, i % 3 != 1 ? conj(y) : y); };
    EXPECT_SAME(compile(product)(a, b), product(a, b))
        << i << ": " << a.shape() << a.strides() << b.shape() << b.strides();
  }
}

TEST(Compile, NeverMergesOrFoldsRandomOps) {
  const auto draw = [](In x) { return randn({8}), x + randn({8}) - randn({8}); };
  const auto compiled = compile(draw);
  const Tensor x = zeros({8});
  manual_seed(5);
  const TensorList want{draw(x), draw(x)};
  manual_seed(5);
  for (const Tensor& each : want) EXPECT_SAME(compiled(x), each);
}

TEST(Compile, ATraceThatThrowsLeavesNothingBehind) {
  bool reads = true;
  const auto compiled = compile([&](In x) { return x *= 2, reads ? x * sum(x).item() : x; });
  const Tensor x = ones({3});
  EXPECT_ERROR(NoDataError, "depends on the elements", compiled(x));
  EXPECT_ERROR(NoDataError, "nonzero", compile([](In y) { return nonzero(y); })(x));
  EXPECT_SAME(x, ones({3}));
  reads = false;
  EXPECT_TRUE(compiled(x).is_same(x));
  EXPECT_SAME(x, full({3}, 2.0));
  EXPECT_ERROR(ValueError, "is empty", Compiled<Tensor(Tensor)>()(x));
  EXPECT_ERROR(NoDataError, "from outside", compile([](In y) { return y + meta_tensor({3}); })(x));
}

TEST(Compile, RefusesEveryReadOfACapturedTensor) {
  const Folder folder;
  const Tensor held = ones({3});
  const auto trace = [&](const std::function<void()>& read) { compile([&](In x) { return read(), x; })(held); };
  EXPECT_ERROR(NoDataError, "cannot read", trace([&] { held.to_vector<float>(); }));
  EXPECT_ERROR(NoDataError, "cannot read", trace([&] { held.data<float>(); }));
  EXPECT_ERROR(NoDataError, "cannot read", trace([&] { signal::Fir(held, 1)(held); }));
  EXPECT_ERROR(IoError, "cannot read", trace([&] { save(folder / "held.npz", held); }));
  const Tensor planar = sample({3});
  signal::Fir fir(held);
  const MetaScope shapes_only;
  EXPECT_ERROR(NoDataError, "MetaScope", fir(held));
  EXPECT_ERROR(NoDataError, "MetaScope", signal::Fir(held, 1));
  EXPECT_ERROR(IoError, "meta tensor", save(folder / "planar.npz", planar));
  EXPECT_EQ(folder.count(), 0);
}

TEST(Compile, MayLoadAFileAndGiveASelectionOrALongTuple) {
  const Folder folder;
  const Tensor z = sample({5});
  save(folder / "z.cf32", z);
  EXPECT_SAME(compile([&](In x) { return x + load(folder / "z.cf32"); })(z), z + z);
  EXPECT_SAME(compile([](In x, In at) { return x[at]; })(z, tensor({4, 3, 2, 1, 0})), flip(z, {0}));
  EXPECT_SAME(std::get<4>(compile([](In x) { return std::tuple(x, x, x, x, -x); })(z)), -z);
}

TEST(Compile, KeepsStateInCapturedTensorsButNotInLiterals) {
  const Tensor state = zeros({2});
  const auto step = compile([&](In x) { return state += x, add_(tensor({1.0, 2.0}), state); });
  step(ones({2}));
  EXPECT_SAME(step(ones({2})), tensor({3.0, 4.0}));
  EXPECT_SAME(step(state), tensor({5.0, 6.0}));
  const auto shifted = compile([&](In x) { return slice(state, 0, std::nullopt, std::nullopt, -1) * x; });
  state[0] = 1;
  shifted.into(state, full({2}, 2.0));
  EXPECT_SAME(state, tensor({8.0, 2.0}));

  std::vector<float> values(100, 1);
  const auto plus_values = compile([&](In x) { return x + tensor(values); });
  plus_values(zeros({100}));
  values.assign(100, 5);
  EXPECT_SAME(plus_values(zeros({100})), ones({100}));
}

TEST(Compile, RunsAnFftInTheMemoryOfItsInput) {
  const ThreadCount one(1);
  const Setting no_compiler("ARGAND_CXX", "off");
  const Tensor x = sample({512, 512});
  const auto chain = [](In z) { return fft::ifft(fft::fft(z * 2)) * 3; };
  const Tensor want = chain(x);
  const Tensor out = empty_like(x);
  empty_cache();
  const int64_t before = allocated_bytes();
  compile(chain).into(out, x);
  EXPECT_LT(allocated_bytes() - before, x.numel() * element_size(x.dtype()) * 3 / 2);
  EXPECT_SAME(out, want);
}

TEST(Into, TakesAnyViewAndTheInputsThemselves) {
  const auto compiled = compile(wiener);
  const Tensor h = sample({6, 6}, 2);
  for (const Layout layout : all_layouts) {
    const Tensor y = with_layout(sample({6, 6}), layout);
    const Tensor want = wiener(y, h, 0.5);
    const Tensor wide = zeros({6, 12}, DType::complex128);
    compiled.into(wide[{Slice(), Slice(0, 12, 2)}], y, h, 0.5);
    EXPECT_SAME(slice(wide, 1, 0, 12, 2), want.to(DType::complex128));
    compiled.into(y, y, h, 0.5);
    EXPECT_SAME(y, want);
    compiled.into(mT(y), y, h, 0.5);
    EXPECT_SAME(mT(y), wiener(want, h, 0.5));
  }
  const Tensor a = sample({67});
  const Tensor b = sample({67}, 2);
  compile([](In x, In y) { return std::pair(y, x); }).into({a, b}, a, b);
  EXPECT_SAME(a, sample({67}, 2));
  EXPECT_SAME(b, sample({67}));
  EXPECT_ERROR(ShapeError, "never resizes", compiled.into(h, a, a, 1));
  EXPECT_ERROR(TypeError, "cannot hold", compiled.into(zeros({67}), a, a, 1));
  EXPECT_ERROR(ValueError, "2 destinations", compiled.into({a, b}, a, a, 1));
}

TEST(Into, AllocatesAndLocksNothingFromItsSecondCall) {
  const ThreadCount one(1);
  const Tensor a = as_interleaved(sample({48, 48}));
  const Tensor rows = arange(48) % 5;
  const auto compiled = compile([&](In x, Scalar gain) {
    const Tensor spectrum = fft::ifft(fft::fft(x * gain) * hann_window(48)) + fft::irfft(fft::rfft2(real(x)));
    const Tensor mixed = matmul(conj(spectrum), index_select(x, 0, rows)) + cumsum(roll(x, {3}, {1}), 0) + randn({48});
    return mixed / sum(abs2(mixed), {0}) + sort(real(x)).values + (real(x) * 9).to(DType::int32) % 4 +
           softmax(imag(x), 1);
  });
  for (const char* const compiler : {"", "off"}) {
    const Setting setting("ARGAND_CXX", compiler);
    const Tensor out = *compiler ? empty_like(a) : Tensor(as_interleaved(empty_like(a)));
    compiled.into(out, a, 1.5);
    const std::pair before(allocation_count(), lock_count());
    compiled.into(out, a, 2.5);
    EXPECT_EQ(std::pair(allocation_count(), lock_count()), before);
  }
  if (const std::optional before = lock_count()) {
    compiled.report();
    EXPECT_GT(lock_count(), before);
  }
}

TEST(Compile, ServesThreadsOpsAndOtherCompiledFunctions) {
  const Compiled<Tensor(Tensor, Tensor, Scalar)> compiled = wiener;
  std::vector<std::thread> threads;
  for (unsigned t = 0; t < 4; ++t) {
    threads.emplace_back([&, t] {
      for (unsigned i = 0; i < 100; ++i) {
        const Tensor y = sample({1 + i % 50}, t);
        EXPECT_SAME(compiled(y, y, 0.5 + t), wiener(y, y, 0.5 + t));
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_GE(compiled.report().traces, 50);

  Registry registry;
  registry.define("dsp::wiener(Tensor y, Tensor h, Scalar noise=0.1) -> Tensor");
  registry.register_decomposition("dsp::wiener", compiled);
  const Tensor y = sample({20});
  EXPECT_SAME(registry.call("dsp::wiener", {y, y}).to<Tensor>(), wiener(y, y, 0.1));
  EXPECT_THAT(final_ops(
                  [&](In x) {
                    return registry.call("dsp::wiener", {x, x}).to<Tensor>() * 2;
                  },
                  y),
              ElementsAre("fused"));
  const BackendScope reference("reference");
  EXPECT_SAME(compiled(y, y, 0.1), wiener(y, y, 0.1));
}

TEST(Compile, TakesAChainOfAHundredThousandOps) {
  const auto chain = [](Tensor x) {
    for (int i = 0; i < 50'000; ++i) x = x * 0.5 + 1;
    return x;
  };
  EXPECT_SAME(compile(chain)(arange(20.0)), full({20}, 2.0));
}

TEST(Graph, PrintsAsTextAndForGraphviz) {
  const Graph graph =
      trace_graph([](In z, Scalar gain) { return z * z * gain; }, meta_tensor({3}, DType::complex64), 2.0);
  EXPECT_EQ(to_string(graph),
            "in0: complex64[3] in %0\n%2: complex64[3] = aten::mul.Tensor(in0, in0)\n%3: complex64[3] = "
            "aten::mul.Scalar(%2, arg1)\nreturn %3\n");
  EXPECT_THAT(to_string(lower_to_real(graph)), HasSubstr("%2.re: float32[3] = prims::sub("));
  EXPECT_THAT(to_dot(graph), HasSubstr("n1 -> n2;"));
  EXPECT_ERROR(ValueError, "traced for (complex64[3]", graph.run({ones({4}), 2.0}));

  Registry registry;
  registry.define("test::tag(Tensor self, str note) -> Tensor");
  registry.register_meta("test::tag", [](In self, std::string_view /*note*/) { return meta_tensor(self.shape()); });
  registry.register_kernel("test::tag", "cpu", [](In self, std::string_view note) { return self + note.size(); });
  const auto tagged = [&](In x) { return registry.call("test::tag", {x, "\"]; a -> b &lt;\n"}).to<Tensor>() * 2; };
  EXPECT_THAT(to_dot(trace_graph(tagged, ones({2}))), HasSubstr(R"(\"\\\"]; a -> b &amp;lt;\\n\")"));
  EXPECT_THAT(final_ops(tagged, ones({2})), ElementsAre("test::tag", "fused"));
}

TEST(ComplexTensorMode, TakesRulesAndGivesInterleavedResults) {
  const Tensor z = sample({3, 9});
  const Tensor want = exp(z);
  for (const bool compiles : {false, true}) {
    Profiler outside;
    ComplexTensorMode mode({.compile = compiles});
    const Tensor got = exp(z);
    EXPECT_TRUE(got.is_interleaved());
    EXPECT_EQ(outside.table().find("prims::sincos") == std::string::npos, compiles);
    EXPECT_SAME(got, want);
    EXPECT_EQ(got[0][0].item(), want[0][0].item());
  }
}

}  // namespace
}  // namespace argand::test
