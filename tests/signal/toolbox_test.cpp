// The ops of scipy.signal.

#include <numbers>

#include "signal/scipy_values.h"
#include "support/allocations.h"

namespace argand::test::scipy {
namespace {

Tensor doubles(const detail::Literal& values) { return tensor(values, DType::float64); }

TEST(Toolbox, GivesSciPysValuesOnEachBackendAndLayout) {
  for (const ScipyValue& value : scipy_ops) {
    for (const auto layout : all_layouts) {
      TensorList laid_out = inputs();
      for (Tensor& input : laid_out) input = with_layout(input, layout);
      expect_value(value, value.call(laid_out));
    }
    for (const char* backend : {"reference", "eigen"}) {
      const BackendScope scope(backend);
      expect_value(value, value.call(inputs()));
    }
  }
}

TEST(Toolbox, TracesAndHasThePrecisionOfTheSignal) {
  for (const ScipyValue& value : scipy_ops) {
    TensorList single = inputs();
    const Tensor wide = value.call(single);
    EXPECT_SAME(trace_graph(value.call, single).run({single}).to<Tensor>(), wide) << value.text;
    for (Tensor& input : single) input = input.to(input.is_complex() ? DType::complex64 : DType::float32);
    const Tensor narrow = value.call(single);
    EXPECT_EQ(narrow.is_complex(), wide.is_complex()) << value.text;
    EXPECT_EQ(real_dtype(narrow.dtype()) == DType::float64, std::string_view(value.text).starts_with("firwin"))
        << value.text;
    expect_value(value, narrow, 1e6);
  }
}

TEST(Toolbox, CompilesWithEagersBits) {
  const auto job = [](const Tensor& sos, const Tensor& x) {
    return welch(hilbert(resample_poly(sosfiltfilt(sos, detrend(x)), 3, 2)), {.nperseg = 32}).power;
  };
  const auto compiled = compile(job);
  const Tensor x = random_tensor({2, 200}, DType::float32);
  for (const int order : {3, 4}) EXPECT_SAME(compiled(butter(order, 0.3), x), job(butter(order, 0.3), x));
  EXPECT_EQ(compiled.report().traces, 1);
  EXPECT_ERROR(ValueError, "starts with 0", compiled(zeros({2, 6}, DType::float64), x));
}

TEST(Toolbox, HasGradientsForSignalsAndCoefficients) {
  for (const ScipyValue& value : scipy_ops) {
    TensorList at = inputs();
    at[4] = ellip(6, 1, 40, 0.3);  // At an odd order, a zero that moves would change the padding.
    if (std::string_view(value.text).ends_with("0, 19))")) continue;  // Too short for that of order 6.
    SCOPED_TRACE(value.text);
    EXPECT_NO_THROW(gradcheck([&](const TensorList& in) { return TensorList{value.call(in) + sum(in[0]) * 1e-3}; }, at,
                              {.tolerance = 1e-5, .directions = 1}));
  }
}

TEST(Toolbox, KeepsTheConventionsThatAreEasyToMiss) {
  const auto [y, zf] = lfilter(doubles({2}), doubles({2, -1}), zeros({2}), ones({1}));
  EXPECT_CLOSE(y, tensor({1.0, 0.5}));
  EXPECT_CLOSE(zf, doubles({0.25}));
  EXPECT_NEAR(sosfilt(butter(2, 1e-4), ones({200000}))[-1].item<double>(), 1, 1e-6);
  EXPECT_NEAR(sosfilt(butter(10, 0.01), ones({20000}))[-1].item<double>(), 1, 1e-6);
  const Tensor tone = exp(0.3i * arange(600, DType::float64));
  const Tensor twice = filtfilt(doubles({0.1}), tensor({1.0 + 0i, -0.9 * std::exp(0.3i)}, DType::complex128), tone);
  EXPECT_CLOSE(twice[300], tone[300], {1e4});
  EXPECT_CLOSE(hilbert(tensor({1, 0, 0, 0})), tensor({1.0 + 0i, 0.5i, 0i, -0.5i}), {4, 1});
  EXPECT_CLOSE(welch(ones({8}), {.nperseg = 4, .detrend = false}).power, tensor({8.0 / 3, 4.0 / 3, 0.0}), {4, 1});
  EXPECT_NEAR(angle(sum(csd(tone, 1i * tone).power)).item<double>(), std::numbers::pi / 2, 1e-12);
  EXPECT_SAME(find_peaks(tensor({0, 1, 1, 0, 2})), tensor({1}));
  EXPECT_SAME(find_peaks(tensor({0.0, 3.0, nan, 0.0, 2.0, 1.0}), {.prominence = 1}), tensor({4}));
  EXPECT_SAME(medfilt(tensor({5, 1, 9}), {.kernel_size = 1000000000001}), tensor({0, 0, 0}));
  EXPECT_CLOSE(group_delay(ones({2}), ones({1}), {.count = 4, .whole = true}).delay, tensor({0.5, 0.5, 0.0, 0.5}));
}

TEST(Toolbox, AChannelsBitsDependOnNoOtherNorOnThreads) {
  const Tensor x = random_tensor({19, 20000}, DType::complex64);
  const Tensor sos = butter(9, 0.1);
  for (const auto& filter : std::vector<std::function<Tensor(const Tensor&)>>{
           [&](const Tensor& in) { return sosfilt(sos, in); },
           [&](const Tensor& in) { return sosfilt(sos * (1.0 + 0.5i), in); },
           [](const Tensor& in) { return resample_poly(in, 147, 160); },
           [](const Tensor& in) { return resample_poly(in, 4, 1); }}) {
    const Tensor all = (ThreadCount(2), filter(x));
    const ThreadCount one(1);
    for (const int channel : {0, 18}) EXPECT_SAME(filter(x[channel]), all[channel]);
  }
}

TEST(Toolbox, ChangesOfRateMatchTheDefinition) {
  std::mt19937 bits(1);
  for (unsigned round = 0; round < 120; ++round) {
    const auto below = [&](unsigned limit) { return 1 + static_cast<int64_t>(bits() % limit); };
    const int64_t up = below(round % 4 == 0 ? 200 : 9);
    const int64_t down = below(round % 5 == 0 ? 5000 : 9);
    const Tensor h = random_tensor({below(round % 2 == 0 ? 300 : 9)}, usual_dtypes[round % 4], round);
    Tensor x = random_tensor({2, below(up > 9 ? 50 : 9000)}, usual_dtypes[round / 4 % 4], round + 1);
    x = with_layout(x, all_layouts[round % 3]);
    const Tensor spread = zeros({2, (x.size(1) - 1) * up + 1}, x.is_complex() ? DType::complex128 : DType::float64);
    slice(spread, 1, 0, {}, up) = x;
    EXPECT_CLOSE(upfirdn(h, x, {up, down}), Array(slice(convolve(spread, h), 1, 0, {}, down)), {16, 40}) << round;
  }
  for (const int length : {100, 10000}) {
    const Tensor x = zeros({length});
    x[50] = nan;
    EXPECT_EQ(sum(isnan(upfirdn(ones({9}), x, {.up = 3}))).item<int64_t>(), 9);
  }
  const Tensor x = random_tensor({30000}, DType::float32);
  const Tensor want = (BackendScope("eigen"), resample_poly(x, 147, 160));
  EXPECT_CLOSE(resample_poly(x, 147, 160), want, {8, 2});
}

TEST(Toolbox, MedfiltIsTheMedianOfEachWindow) {
  for (const DType dtype : {DType::int8, DType::float16, DType::float64}) {
    const Tensor x = random_tensor({2, 300}, dtype, 1, -9, 9);
    if (is_inexact(dtype)) x[{1, 100}] = nan;
    for (const int size : {1, 3, 41})
      EXPECT_SAME(medfilt(x, {size}), median(unfold(pad(x, {size / 2, size / 2}), 1, size, 1), 2).values);
  }
}

TEST(Toolbox, MemoryFollowsTheSignal) {
  const Tensor x = random_tensor({1 << 16}, DType::float32);
  const MemoryCap cap(16 << 20);
  EXPECT_NO_THROW(welch(x, {.nperseg = 512, .noverlap = 511}));
  EXPECT_NO_THROW(medfilt(x, {.kernel_size = 201}));
}

TEST(Toolbox, SaysWhatIsWrong) {
  const Tensor x = ones({3, 8});
  const Tensor sos = butter(3, 0.5);
  EXPECT_ERROR(ValueError, "starts with 0", lfilter(ones({2}), tensor({0, 1}), x));
  EXPECT_ERROR(ShapeError, "must be [sections, 6]", sosfilt(ones({2, 5}), x));
  EXPECT_ERROR(ShapeError, "it must be [2, 3, 2], or 1 along a channel", sosfilt(sos, x, sosfilt_zi(sos)));
  EXPECT_ERROR(ShapeError, "x has 8 samples, but needs more than the padding, 12", sosfiltfilt(sos, x));
  EXPECT_ERROR(ValueError, "never settles", lfilter_zi(ones({1}), tensor({1, -1})));
  EXPECT_ERROR(ValueError, "up is 0", upfirdn(ones({2}), x, {.up = 0}));
  EXPECT_ERROR(ValueError, "use ArbitraryResampler", resample_poly(x, 4800001, 4800000));
  EXPECT_ERROR(ValueError, "take one more", firwin(8, 0.5, {.pass_zero = false}));
  EXPECT_ERROR(ValueError, "cutoff has 1000", firwin(9, 1000));
  EXPECT_ERROR(ValueError, "leaves nothing of 2 taps", firwin(2, 0.3, {.window = "hann"}));
  EXPECT_ERROR(ValueError, "needs its parameter", get_window("kaiser", 8));
  EXPECT_ERROR(ValueError, "must be boxcar", welch(x, {.window = "hanning"}));
  EXPECT_ERROR(ValueError, "less than a segment's 8 samples", welch(x, {.noverlap = 128}));
  EXPECT_ERROR(TypeError, "needs a real signal", hilbert(x * 1i));
  EXPECT_ERROR(NoDataError, "the number of peaks", compile([](const Tensor& in) { return find_peaks(in); })(x[0]));
}

TEST(Design, GivesSciPysValues) {
  for (const ScipyValue& value : scipy_designs) expect_value(value, value.call(inputs()));
}

Tensor loss_in_db(const Tensor& sos) { return -20 * log10(abs(sosfreqz(sos, {.count = 1000}).response)); }

TEST(Design, MeetsRandomSpecifications) {
  std::mt19937 bits(2);
  for (int round = 0; round < 160; ++round) {
    std::vector<double> edges;
    for (int i = 0, at = 0; i < 4; ++i) edges.push_back((at += 50 + static_cast<int>(bits() % 170)) / 1000.0);
    const bool is_band = round % 2 == 1;
    const Frequencies inner = is_band ? Frequencies{edges[1], edges[2]} : edges[1];
    const Frequencies outer = is_band ? Frequencies{edges[0], edges[3]} : edges[0];
    const bool keeps_inner = round / 2 % 2 == 0;
    const double gpass = 0.01 + static_cast<double>(bits() % 300) / 100;
    const double gstop = 20 + static_cast<double>(bits() % 70);
    const char* const ftype =
        std::array{"butter", "cheby1", "cheby2", "ellip"}[static_cast<std::size_t>(round / 4 % 4)];
    const Tensor loss =
        loss_in_db(iirdesign(keeps_inner ? inner : outer, keeps_inner ? outer : inner, gpass, gstop, {ftype}));
    const Tensor f = arange(1000, DType::float64) / 1000;
    const Tensor inside = (f >= edges[1]) & (f <= (is_band ? edges[2] : 1));
    const Tensor outside = (f <= edges[0]) | (f >= (is_band ? edges[3] : 1));
    EXPECT_NEAR(amax(abs(masked_select(loss, keeps_inner ? inside : outside) - gpass / 2)).item<double>(), gpass / 2,
                1e-6)
        << round;
    EXPECT_GE(amin(masked_select(loss, keeps_inner ? outside : inside)).item<double>(), gstop - 1e-6) << round;
  }
}

TEST(Design, BesselHasItsDelayAtEveryOrder) {
  for (int order = 1; order <= 100; order += order < 20 ? 1 : 10) {
    const Tensor sos = bessel(order, 0.01, {.norm = "delay"});
    const Tensor delay = sum(group_delay(slice(sos, 1, 0, 3), slice(sos, 1, 3), {.count = 1}).delay);
    EXPECT_NEAR(delay.item<double>(), 0.5 / std::tan(std::numbers::pi * 0.005), 1e-8) << order;
  }
}

TEST(Design, LongEquirippleTapsRippleEqually) {
  const Tensor gain = abs(freqz(remez(1501, {0, 0.1, 0.104, 0.5}, {1, 0}), ones({1}), {.count = 50000}).response);
  const auto pass = amax(abs(gain[Slice(0, 10001)] - 1)).item<double>();
  EXPECT_LT(pass, 2e-5);
  EXPECT_NEAR(amax(gain[Slice(10400, {})]).item<double>() / pass, 1, 0.1);
}

TEST(Design, RootRaisedCosinesMakeAPulseWithNoInterference) {
  for (const double rolloff : {0.25, 0.35, 0.5, 1.0}) {
    const Tensor taps = root_raised_cosine(801, 4, rolloff);
    EXPECT_CLOSE(slice(convolve(taps, taps), 0, 760, 841, 4), eye(21, DType::float64)[10], {1e11, 1});
    const auto gain_at = [&](double f) {
      return abs(sum(taps * exp(2i * std::numbers::pi * f / 4.0 * arange(801, DType::float64)))).item<double>();
    };
    EXPECT_NEAR(gain_at(0.5 + rolloff / 4), 2 * std::cos(3 * std::numbers::pi / 8), 1e-3);
  }
}

TEST(Design, RefusesWhatCannotBe) {
  EXPECT_ERROR(ValueError, "between 0 and fs / 2, which is 1", butter(4, 1000));
  EXPECT_ERROR(ValueError, "need two frequencies", butter(4, {0.1, 0.2}));
  EXPECT_ERROR(ValueError, "two rising ones", butter(4, {0.2, 0.1}, {.btype = "bandpass"}));
  EXPECT_ERROR(ValueError, "two rising ones", butter(4, nan));
  EXPECT_ERROR(ValueError, "the order is 0", bessel(0, 0.1));
  EXPECT_ERROR(ValueError, "must be above 3", ellip(4, 3, 2, 0.1));
  EXPECT_ERROR(ValueError, "too sharp for float64", butter(2, 1e-9));
  EXPECT_ERROR(ValueError, "too sharp for float64", ellip(100, 3, 20, 0.1));
  EXPECT_ERROR(ValueError, "a band inside a band", buttord({0.1, 0.3}, {0.2, 0.4}, 1, 40));
  EXPECT_ERROR(ValueError, "needs an order of", iirdesign(0.2, 0.201, 1, 80, {.ftype = "butter"}));
  EXPECT_ERROR(ValueError, "the quality is 0.1", iirnotch(0.5, 0.1));
  EXPECT_ERROR(ValueError, "without its conjugate", zpk2sos(tensor({1i}), zeros({1}), 1));
  EXPECT_ERROR(ValueError, "from 8 to 400", kaiserord(3, 0.1));
  EXPECT_ERROR(ValueError, "take one tap more", remez(20, {0, 0.2, 0.3, 0.5}, {0, 1}));
  EXPECT_ERROR(ValueError, "with gaps between bands", remez(21, {0, 0.2, 0.2, 0.5}, {0, 1}));
  EXPECT_ERROR(ValueError, "take fewer taps", remez(301, {0, 0.01, 0.02, 0.03, 0.45, 0.5}, {0, 1, 0}));
}

}  // namespace
}  // namespace argand::test::scipy
