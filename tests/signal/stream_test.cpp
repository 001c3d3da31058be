// Each stream against the op or the definition that it follows, and what all of them promise.

#include <numbers>

#include "support/allocations.h"
#include "support/harness.h"
#include "support/locks.h"

namespace argand::test {
namespace {

using namespace signal;

Tensor in_pieces(Stream stream, const Tensor& x, unsigned seed) {
  std::mt19937 bits(seed);
  TensorList pieces;
  for (int64_t at = 0, size = 0; at < x.size(-1); at += size) {
    size = std::min(static_cast<int64_t>(bits() % (bits() % 2 == 0 ? 4 : 700)), x.size(-1) - at);
    const int64_t promised = stream.output_size(size);
    pieces.push_back(stream(with_layout(narrow(x, -1, at, size), all_layouts[bits() % 3])));
    EXPECT_EQ(pieces.back().size(-1), promised);
  }
  return cat(pieces, -1);
}

// Also checks that no cut changes a bit.
Tensor through(const Stream& stream, const Tensor& x) {
  Tensor whole = Stream(stream)(x);
  EXPECT_SAME(in_pieces(stream, x, 1), whole);
  return whole;
}

Tensor noise(const Dims& shape, DType dtype = DType::complex64, unsigned seed = 1) {
  return random_tensor(shape, dtype, seed);
}
Tensor delayed(const Tensor& x, int64_t samples) { return constant_pad_nd(x, {samples, -samples}); }
Tensor tone(const Tensor& times, double frequency) { return exp(2i * std::numbers::pi * frequency * times); }
double largest(const Tensor& x) { return amax(abs(x)).item<double>(); }

TEST(Streams, IirIsSosfilt) {
  for (const DType dtype : {DType::float16, DType::float32, DType::float64, DType::complex64, DType::int16}) {
    for (const Dims& shape : {Dims{2000}, Dims{3, 4, 700}}) {
      const Tensor x = noise(shape, dtype);
      for (const Tensor& sos : {cheby1(11, 1, 0.2), butter(3, 0.2) * exp(0.4i * (arange(6) % 3))})
        EXPECT_SAME(through(Iir(sos), x), sosfilt(sos, x));
    }
  }
}

TEST(Streams, SilenceEndsInZerosAndNeverInSubnormals) {
  for (const DType dtype : {DType::float32, DType::float64}) {
    const Tensor x = constant_pad_nd(noise({2, 10}, dtype), {0, 60000});
    const Tensor y = abs(through(Iir(ellip(4, 1, 60, 0.2)), x));
    EXPECT_GE(amin(masked_select(y, y > 0)).item<double>(), dtype == DType::float32 ? 0x1p-126 : 0x1p-1022);
    EXPECT_EQ(largest(slice(y, 1, 50000)), 0);
  }
}

TEST(Streams, ResamplerIsUpfirdn) {
  for (const auto& [up, down, taps] :
       {std::tuple{147, 160, 3000}, {4, 1, 64}, {1, 5, 31}, {6, 4, 5}, {3, 2500, 700}, {50, 3, 7}}) {
    for (const DType dtype : {DType::float32, DType::complex128}) {
      const Tensor x = noise({2, 3001}, dtype);
      const Tensor h = noise({taps}, up % 3 == 0 ? DType::complex64 : DType::float32, 2);
      const Tensor y = through(Resampler(h, up, down), x);
      EXPECT_EQ(y.size(1), (3001 * up + down - 1) / down);
      EXPECT_CLOSE(y, slice(upfirdn(h, constant_pad_nd(x, {0, 1}), {up, down}), 1, 0, y.size(1)), {16, 40}) << up;
    }
  }
  const Resampler cd(44100, 48000);
  const Tensor x = noise({4000}, DType::float64);
  EXPECT_DOUBLE_EQ(cd.delay(), 1600.0 / 147);
  EXPECT_CLOSE(slice(through(cd, x), 0, 10), slice(resample_poly(x, 147, 160), 0, 0, -10), {16, 4});
}

TEST(Streams, ArbitraryResamplerKeepsItsBandAndRemovesTheRest) {
  const Tensor times = arange(6000, DType::float64);
  for (const double ratio : {0.0371, 1 / std::numbers::sqrt2, 1.0, std::numbers::pi}) {
    for (const double attenuation : {40, 80, 120}) {
      const ArbitraryResampler resampler(ratio, {ratio == 1 ? 0.1 : 0.8, attenuation});
      const double edge = std::min(ratio, 1.0) / 2;
      for (const double part : {0.1, -0.79, 1.01}) {
        if (part * edge > 0.5 || (ratio == 1 && part < 0)) continue;
        const Tensor y = through(resampler, tone(times, part * edge));
        const Tensor when = arange(y.numel(), DType::float64) / ratio - resampler.delay();
        const Tensor error = y - tone(when, part * edge) * int{part < 1};
        EXPECT_LT(largest(masked_select(error, when > resampler.delay())), std::pow(10, -attenuation / 20))
            << ratio << ' ' << part;
      }
    }
  }
}

TEST(Streams, AnHourDoesNotDrift) {
  constexpr int64_t hour = 3600 * int64_t{2400000};
  EXPECT_EQ(Resampler(147, 160).output_size(hour), hour / 160 * 147);
  EXPECT_EQ(ArbitraryResampler(0.0200001).output_size(hour - 25), 172800864);
  // The pace of no channels is the same, and costs nothing.
  ArbitraryResampler idle(std::numbers::sqrt2);
  int64_t count = 0;
  for (int i = 0; i < 1000; ++i) count += idle(empty({0, hour / 1000})).size(1);
  EXPECT_EQ(count, 12218805179);  // sqrt(2) hour is 12218805178.9.
}

TEST(Streams, ConvolverIsAFirOneBlockLate) {
  for (const auto& [taps, block] : {std::pair{1000, 64}, {5, 30}, {7, 1}}) {
    for (const DType dtype : {DType::float32, DType::complex128}) {
      const Tensor x = noise({2, 1500}, dtype);
      const Tensor h = noise({taps}, taps == 5 ? DType::complex64 : DType::float32, 2);
      EXPECT_CLOSE(through(Convolver(h, block), x), delayed(Fir(h)(x), block), {32, 100});
    }
  }
}

TEST(Streams, ChannelizerIsAMixerAndAFirForEachBand) {
  for (const auto& [bands, decimation, taps] : {std::tuple{8, 8, 61}, {6, 4, 5}, {300, 150, 1200}}) {
    const Tensor x = noise({2, 2000}, bands == 6 ? DType::float32 : DType::complex64);
    const Tensor h = noise({taps}, bands == 6 ? DType::complex64 : DType::float32, 2);
    const Tensor y = through(Channelizer(h, bands, decimation), x);
    for (const int band : {0, 1, bands - 1})
      EXPECT_CLOSE(select(y, 1, band), Fir(h, decimation)(Rotator(-1.0 * band / bands)(x)), {32, 100}) << bands;
  }
}

TEST(Streams, IstftUndoesStft) {
  for (const auto& [size, hop] : {std::pair{64, 16}, {45, 20}, {1024, 512}}) {
    for (const DType dtype : {DType::float32, DType::complex128}) {
      const Tensor x = noise({2, hop * (3000 / hop)}, dtype);
      const Tensor window = hann_window(size, DType::float64);
      const Tensor frames = through(Stft(window, hop), x);
      EXPECT_CLOSE(frames, Array(stft(constant_pad_nd(x, {size - hop, 0}), size, hop, {}, window, false)), {16, 40});
      EXPECT_CLOSE(through(Istft(window, hop), frames), delayed(x, size - hop), {32, 2});
    }
  }
  const Tensor x = noise({640});
  x[300] = nan;
  EXPECT_EQ(sum(any(isnan(through(Stft(ones({16}), 16), real(x))), 0)).item<int64_t>(), 1);
}

TEST(Streams, RetuningKeepsTheState) {
  const Tensor x = noise({2, 256}, DType::float64);
  const TensorList halves = chunk(x, 2, 1);
  const Tensor before = firwin(100, 0.2);
  const Tensor after = firwin(100, 0.6);

  Iir iir(butter(4, 0.2));
  iir(halves[0]);
  iir.set_sos(flatten(butter(4, 0.3)));
  const Tensor state = sosfilt(butter(4, 0.2), halves[0], zeros({2, 1, 2})).zf;
  EXPECT_ERROR(ValueError, "must be finite", iir.set_sos(full({2, 6}, nan)));
  EXPECT_ERROR(ShapeError, "must keep [2, 6]", iir.set_sos(butter(6, 0.2)));
  EXPECT_SAME(iir(halves[1]), sosfilt(butter(4, 0.3), halves[1], state).y);

  const auto second_half = [&](auto tool) { return tool(halves[0]), tool.set_taps(after), tool(halves[1]); };
  EXPECT_SAME(second_half(Fir(before)), slice(Fir(after)(x), 1, 128));
  EXPECT_SAME(second_half(Channelizer(before, 8)), slice(Channelizer(after, 8)(x), 2, 16));
  Convolver ringing(before, 32);
  ringing(halves[0]);
  ringing.set_taps(after);
  const Tensor both =
      convolve(constant_pad_nd(halves[0], {0, 128}), before) + convolve(constant_pad_nd(halves[1], {128, 0}), after);
  EXPECT_CLOSE(ringing(halves[1]), slice(both, 1, 96, 224), {16, 1});

  ArbitraryResampler follower(1);
  follower(tone(arange(1000, DType::float64), 0.1));
  follower.set_ratio(1.25);
  const Tensor y = follower(tone(arange(1000, 2000, DType::float64), 0.1));
  EXPECT_LT(largest(y - tone(1000 + arange(1250, DType::float64) / 1.25 - follower.delay(), 0.1)), 1e-4);
}

TEST(Streams, OncePreparedNoneAllocatesOrLocks) {
  const Tensor sos = butter(5, 0.2);
  const Tensor taps = firwin(96, 0.2);
  const Tensor x = as_interleaved(noise({3, 33, 3000}));
  const std::vector<double> rows = sos.to_vector<double>();
  Iir iir(sos);
  Fir fir(taps, 2);
  ArbitraryResampler arbitrary(1.3);
  Convolver convolver(taps, 32);
  Channelizer channelizer(taps, 8, 4);
  Resampler rational(3, 2);
  Stft analysis(hann_window(64), 16);
  Istft synthesis(hann_window(64), 16);
  for (Stream* stream : std::initializer_list<Stream*>{&iir, &fir, &arbitrary, &convolver, &channelizer, &rational,
                                                       &analysis, &synthesis}) {
    const Tensor samples = stream == &synthesis ? x : select(x, 1, 0);
    const TensorList blocks = split_with_sizes(samples, {0, 1, 2700, 299}, -1);
    Stream copy = *stream;
    const Tensor want = copy(samples);
    const Tensor out = as_interleaved(empty_like(want, DType::complex128));
    const Tensor destination = want.is_complex() ? out : real(out);
    (*stream)(blocks[1]);  // It may be prepared in mid-stream, between two outputs.
    stream->prepare(clone(blocks[1]));
    const std::pair before(allocation_count(), lock_count());
    for (const Tensor& block : blocks) stream->into(destination, block);
    iir.set_sos(std::span(rows));
    fir.set_taps(taps);
    arbitrary.set_ratio(1.3);
    convolver.set_taps(taps);
    channelizer.set_taps(taps);
    stream->reset();
    stream->into(destination, samples);
    EXPECT_EQ(std::pair(allocation_count(), lock_count()), before) << want.shape();
    EXPECT_SAME(destination.to(want.dtype()), want);
  }
}

TEST(Streams, APreparedOneTakesAnyLayoutFromItsFirstCall) {
  const Tensor x = select(noise({256, 2}, DType::float32), 1, 0);
  const Tensor frames = empty({19, 99}, DType::complex64);
  Stft analysis(ones({37}), 8);
  analysis.prepare(clone(x));
  const int64_t before = allocation_count();
  analysis.into(frames, x);
  EXPECT_EQ(allocation_count(), before);
}

TEST(Streams, WorkInPlaceWhereTheRateStays) {
  const Tensor x = noise({5, 700});
  for (Stream stream : std::vector<Stream>{Iir(butter(4, 0.1)), Convolver(firwin(99, 0.1), 32)}) {
    const Tensor want = Stream(stream)(x);
    const Tensor buffer = clone(x);
    EXPECT_ERROR(ValueError, "or the very same", stream.into(slice(buffer, 1, 1), slice(buffer, 1, 0, -1)));
    stream.into(buffer, buffer);
    EXPECT_SAME(buffer, want);
  }
}

TEST(Streams, SayWhatIsWrong) {
  const Tensor taps = ones({8});
  EXPECT_ERROR(ShapeError, "needs [sections, 6]", Iir{taps});
  EXPECT_ERROR(ValueError, "their a0 not 0", Iir(zeros({1, 6})));
  EXPECT_ERROR(ValueError, "Resampler: up is 0", Resampler(0, 1));
  static_assert(!std::is_constructible_v<Resampler, double, int>);
  static_assert(!std::is_assignable_v<decltype((std::declval<FirwinOptions&>().pass_zero)), const char*>);
  EXPECT_ERROR(ValueError, "the ratio nan", ArbitraryResampler{nan});
  EXPECT_ERROR(ValueError, "the block 0", Convolver(taps, 0));
  EXPECT_ERROR(ValueError, "the decimation 9, but needs 1 to 4", Channelizer(taps, 4, 9));
  EXPECT_ERROR(ValueError, "the hop 9", Stft(taps, 9));
  EXPECT_ERROR(ValueError, "shorter hop than 8", Istft(hann_window(8), 8));
  EXPECT_ERROR(ShapeError, "with 8 bins or for a real signal 5", Istft(taps, 4)(noise({6, 2})));
  EXPECT_ERROR(TypeError, "start with complex ones", Fir(taps).set_taps(noise({8})));
  EXPECT_ERROR(NoDataError, "Iir got a traced or meta block",
               compile([iir = Iir(butter(2, 0.5))](const Tensor& x) mutable { return iir(x); })(taps));
}

}  // namespace
}  // namespace argand::test
