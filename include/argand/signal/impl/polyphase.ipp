// The streams whose outputs are sums of taps times samples.

#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>

#include "argand/core/float_mode.h"
#include "argand/decomp/signal/resample.h"
#include "argand/signal/design/fir.h"
#include "argand/signal/engine.h"
#include "argand/signal/loops.h"
#include "argand/signal/streaming.h"

namespace argand::detail {
namespace {

struct FirEngine : CopiedAs<FirEngine> {
  FirEngine(const Tensor& taps, int64_t decimation)
      : CopiedAs("Fir", own_vector(taps, "Fir", "taps"), {1, decimation}) {
    ARGAND_CHECK(decimation >= 1, ValueError, "Fir got the decimation {}, but needs 1 or more", decimation);
  }

  DType result_dtype(const Tensor& block) const override { return promote_types(block.dtype(), coefficients->dtype()); }
  void start(const Tensor& block) override {
    history = Owned(concat(channels_of(block), coefficients->numel() - 1), working_dtype(block, block.dtype()));
  }
  void clear() override { history.clear(); }
  void run(const Tensor& out, const Tensor& block, int64_t count) override {
    filter({out, block, *coefficients, pace.next, count, pace.step, &*history});
  }

  Owned history;
};

// Its taps are for `phases` times the rate of the input.
struct PolyphaseEngine : CopiedAs<PolyphaseEngine> {
  PolyphaseEngine(const char* tool, const Tensor& taps, int64_t phase_count, Pace first)
      : CopiedAs(tool, own_vector(taps, tool, "taps"), first), phases(phase_count) {
    delay = static_cast<double>(taps.numel() - 1) / static_cast<double>(2 * phases);
  }

  int blended_bits() const { return std::countr_zero(static_cast<std::uint64_t>(pace.unit / phases)); }

  void start(const Tensor& block) override {
    const Tensor taps = coefficients->to(working_dtype(block, coefficients->dtype()));
    const int64_t length = ceil_div(taps.numel(), phases);
    history = Owned(concat(channels_of(block), length - 1), working_dtype(block, block.dtype()));
    if (pace.unit == 1) return void(bank = taps);
    // Blending also takes the row after the last, and phases that have no tap share a row of zeros.
    const int64_t rows = blended_bits() > 0 ? phases + 1 : std::min(phases, taps.numel() + 1);
    const Tensor columns = unfold(resized_along(taps, 0, (length - 1) * phases + rows), 0, rows, phases);
    const Tensor padded = constant_pad_nd(flip(mT(columns), 1), {-length & (Resampling::quantum - 1), 0});
    bank = copy_(make_tensor(padded.shape(), padded.dtype()), padded);
  }
  void clear() override { history.clear(); }
  void run(const Tensor& out, const Tensor& block, int64_t count) override {
    if (pace.unit == 1) return filter({out, block, bank, pace.next, count, pace.step, &*history});
    resample({out, block, bank, *history, pace, count, blended_bits()});
  }

  int64_t phases;
  Tensor bank;
  Owned history;
};

std::unique_ptr<StreamEngine> rational_engine(const std::optional<Tensor>& taps, int64_t up, int64_t down) {
  try {
    check_factors(up, down);
  } catch (Error& error) {
    blame(error, "Resampler");
    throw;
  }
  const DeviceScope on_host{Device()};
  const int64_t common = taps ? 1 : std::gcd(up, down);
  const Pace pace{up / common, down / common};
  return std::make_unique<PolyphaseEngine>(
      "Resampler", taps ? *taps : resampling_taps(pace.unit, pace.step) * pace.unit, pace.unit, pace);
}

// Of a sample. A step is then within 2^-49 of its value, or 10^-5 samples in 10^10 steps.
constexpr int64_t fine_unit = int64_t{1} << 48;

int64_t step_for(double ratio) {
  ARGAND_CHECK(ratio >= 1.0 / 4096 && ratio <= 4096, ValueError,
               "ArbitraryResampler got the ratio {}, but needs 1 / 4096 to 4096; go there in two steps", ratio);
  const RoundingToNearest rounding;
  return std::llround(static_cast<double>(fine_unit) / ratio);
}

std::unique_ptr<StreamEngine> arbitrary_engine(double ratio, const signal::ArbitraryResamplerOptions& options) {
  const int64_t step = step_for(ratio);
  ARGAND_CHECK(
      options.bandwidth > 0 && options.bandwidth <= 0.99 && options.attenuation >= 20 && options.attenuation <= 150,
      ValueError,
      "ArbitraryResampler got the bandwidth {} and the attenuation {}, but needs up to 0.99, and 20 to 150 dB",
      options.bandwidth, options.attenuation);
  const DeviceScope on_host{Device()};
  // The window and the straight lines between phases each get half of the error. A line is off by (w h)^2 / 8.
  const double level = options.attenuation + 6;
  const double band = std::min(ratio, 1.0);
  const auto phases = static_cast<int64_t>(
      std::bit_ceil(static_cast<std::uint64_t>(band * std::numbers::pi * std::sqrt(std::pow(10, level / 20) / 8)) + 2));
  const double fs = 2 * static_cast<double>(phases) / band;
  const double kept = std::max(options.bandwidth, 0.75);  // Kaiser's estimate fails for shorter filters.
  const auto [numtaps, beta] = signal::kaiserord(level, 1 - kept, {.fs = fs});
  const Tensor taps = signal::firwin(numtaps, (1 + kept) / 2, {.window = "kaiser", .beta = beta, .fs = fs});
  // A line runs up to the first tap as it runs down from the last.
  return std::make_unique<PolyphaseEngine>("ArbitraryResampler", constant_pad_nd(taps * phases, {1, 1}), phases,
                                           Pace{fine_unit, step});
}

}  // namespace
}  // namespace argand::detail

namespace argand::signal {

Fir::Fir(const Tensor& taps, int64_t decimation) : Stream(std::make_unique<detail::FirEngine>(taps, decimation)) {}

void Fir::set_taps(const detail::TensorOrSpan& taps) { engine().set_taps(taps.tensor()); }

Resampler::Resampler(detail::StrictInteger up, detail::StrictInteger down)
    : Stream(detail::rational_engine({}, up.value, down.value)) {}

Resampler::Resampler(const Tensor& taps, detail::StrictInteger up, detail::StrictInteger down)
    : Stream(detail::rational_engine(taps, up.value, down.value)) {}

double Resampler::delay() const { return engine().delay; }

ArbitraryResampler::ArbitraryResampler(double ratio, const ArbitraryResamplerOptions& options)
    : Stream(detail::arbitrary_engine(ratio, options)) {}

void ArbitraryResampler::set_ratio(double ratio) { engine().pace.step = detail::step_for(ratio); }

double ArbitraryResampler::delay() const { return engine().delay; }

}  // namespace argand::signal
