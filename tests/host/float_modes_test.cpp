// A host's floating-point modes change no result but by flushing subnormal numbers.

#include <thread>

#include "support/arguments.h"
#include "support/float_mode.h"
#include "support/harness.h"
#include "support/process.h"
#include "support/setting.h"

namespace argand::test {
namespace {

using In = const Tensor&;

TEST(NewProcess, HelpersTakeTheModesOfEachCaller) {
  EXPECT_IN_NEW_PROCESS([] {
    set_num_threads(4);
    const Tensor x = full({1 << 23}, 1e-30);
    const auto zeros_in_product = [&](bool flushes) {
      return x.numel() - count_nonzero(in_mode(flushes, FE_TONEAREST, [&] { return x * 1e-10; })).item<int64_t>();
    };
    return zeros_in_product(true) == x.numel() && zeros_in_product(false) == 0 && zeros_in_product(true) == x.numel();
  });
}

TEST(FloatModes, LeaveNoTraceInWhatIsKept) {
  const Tensor z = random_tensor({3, 1009}, DType::complex128);
  const auto tiny = [](In x) { return x + full({3}, 1e-30) * 1e-10; };
  const auto compiled = compile(tiny);
  const Tensor want = fft::fft(z);
  empty_cache();
  in_mode(true, FE_UPWARD, [&] { return fft::fft(z), compiled(zeros({3})); });
  EXPECT_SAME(fft::fft(z), want);
  EXPECT_SAME(compiled(zeros({3})), tiny(zeros({3})));
}

TEST(FloatModes, AreAsTheHostLeftThem) {
  const FloatMode mode(true, FE_UPWARD);
  asinh(ones({3}));
  EXPECT_THROW(linalg::inv(zeros({2, 2})), LinAlgError);
  const volatile float small = 1e-30F;
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  EXPECT_GT(1 + small, 1);
  EXPECT_EQ(small * 1e-10F, 0);
}

// The results of a call, which gets its own copy of any tensor or generator that it changes. None if it throws.
TensorList outcome(const OpEntry& op, std::vector<Value> args, bool flushes, int rounding) try {
  manual_seed(1);
  for (Value& arg : args) {
    if (arg.kind() == Value::Kind::generator) arg = Generator(2);
    arg = detail::map_tensors(arg, [](In tensor) { return clone(tensor); });
  }
  const Value result = in_mode(flushes, rounding, [&] { return op.call(args); });
  return {result.tensors().begin(), result.tensors().end()};
} catch (const Error&) {
  return {};
}

bool leaves_elements_unset(const OpEntry& op) {
  return op.name().find("empty") != std::string::npos || op.name().find("resize") != std::string::npos;
}

TEST(FloatModes, NoOpHeedsTheRoundingDirection) {
  for (const OpEntry& op : default_registry()) {
    for (int i = 0; i < calls_per_op(6) && !leaves_elements_unset(op); ++i) {
      const std::vector<Value> args = random_arguments(op, i);
      const TensorList want = outcome(op, args, false, FE_TONEAREST);
      const TensorList got = outcome(op, args, false, std::array{FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO}[i % 3U]);
      ASSERT_TRUE(std::ranges::equal(got, want, same_bits)) << describe_call(op, args);
    }
  }
}

TEST(FloatModes, NorDoCompiledFunctionsOrStreams) {
  const Tensor z = random_tensor({100}, DType::complex64) * 1e-3;
  const auto chain = compile([](In x) { return sin(x * x + x) / 3; });
  const std::function<Tensor()> actions[] = {[&] { return chain(z); }, [&] { return signal::Fir(z[Slice(0, 9)])(z); },
                                             [&] { return signal::Rotator(0.1, 1)(z); }};
  for (const auto& action : actions) EXPECT_SAME(in_mode(false, FE_UPWARD, action), action());
  EXPECT_SAME(in_mode(false, FE_UPWARD, [x = tensor(-1e-30)] { return sin(x); }), tensor(-1e-30));
  const Tensor large = tensor({-6.576155e18});
  const auto fused = compile([](In x) { return asinh(x * 2 - x); });
  EXPECT_CLOSE(in_mode(true, FE_TONEAREST, [&] { return fused(large); }), tensor({-44.0231335}));
}

// A number that is flushed is under the smallest normal one, so it can show only in results that are not far above
// that.
TEST(FloatModes, FlushingChangesOnlyTheSmallestResultsOfAnyOp) {
  for (const OpEntry& op : default_registry()) {
    for (int i = 0; i < calls_per_op(24) && !leaves_elements_unset(op); ++i) {
      std::vector<Value> args = random_arguments(op, i);
      const int exponent = std::array{-100, -70, -62, -20, 20, 62, 70, 124}[i % 8U];
      bool has_float32 = false;
      for (Value& arg : args) {
        arg = detail::map_tensors(arg, [&](In x) {
          const DType plane = real_dtype(x.dtype());
          has_float32 |= plane == DType::float32;
          return plane < DType::float32 ? x : x * std::ldexp(1.0, exponent * (plane == DType::float64 ? 8 : 1));
        });
      }
      const TensorList want = outcome(op, args, false, FE_TONEAREST);
      const TensorList got = outcome(op, args, true, FE_TONEAREST);
      ASSERT_EQ(got.size(), want.size()) << describe_call(op, args);
      for (std::size_t k = 0; k < got.size(); ++k) {
        const double floor = real_dtype(got[k].dtype()) != DType::float64 ? 0x1p-98 : has_float32 ? 0x1p-69 : 0x1p-965;
        EXPECT_CLOSE(got[k], want[k], {4, floor}) << describe_call(op, args) << " at 2^" << exponent;
      }
    }
  }
}

}  // namespace
}  // namespace argand::test
