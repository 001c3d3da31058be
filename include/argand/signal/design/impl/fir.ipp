#include <cmath>
#include <numbers>

#include "argand/core/check.h"
#include "argand/core/float_mode.h"
#include "argand/ops/literal.h"
#include "argand/signal/design/arguments.h"
#include "argand/signal/design/fir.h"

namespace argand::detail {

signal::KaiserEstimate estimate_kaiser(double attenuation, double width, double fs) {
  design::check_rate(fs, "kaiserord");
  const double level = std::abs(attenuation);
  ARGAND_CHECK(level >= 8 && level <= 400, ValueError, "kaiserord: the ripple is {} dB down, but must be from 8 to 400",
               attenuation);
  ARGAND_CHECK(width >= fs * 1e-12 && width <= fs / 2, ValueError,
               "kaiserord: the width is {}, but must be from 1e-12 fs to fs / 2, which is {}", width, fs / 2);
  const double excess = std::max(level - 21, 0.0);
  return {static_cast<int64_t>(std::ceil((level - 7.95) / 2.285 / (2 * std::numbers::pi * width / fs) + 1)),
          level > 50 ? 0.1102 * (level - 8.7) : 0.5842 * std::pow(excess, 0.4) + 0.07886 * excess};
}

Tensor root_raised_cosine_taps(int64_t numtaps, double samples_per_symbol, double rolloff) {
  using std::numbers::pi;
  const RoundingToNearest rounding;
  ARGAND_CHECK(numtaps >= 1 && numtaps <= 1 << 26, ValueError,
               "root_raised_cosine: numtaps is {}, but must be from 1 to 2^26", numtaps);
  ARGAND_CHECK(samples_per_symbol >= 1 && std::isfinite(samples_per_symbol), ValueError,
               "root_raised_cosine: samples_per_symbol is {}, but must be finite and 1 or more", samples_per_symbol);
  ARGAND_CHECK(rolloff >= 0 && rolloff <= 1, ValueError, "root_raised_cosine: rolloff is {}, but must be from 0 to 1",
               rolloff);
  const auto sinc = [](double x) { return x == 0 ? 1 : std::sin(pi * x) / (pi * x); };
  std::vector<double> taps;
  double energy = 0;
  for (int64_t i = 0; i < numtaps; ++i) {
    // The flat part of the spectrum and its two slopes. The usual single quotient is 0 / 0 at three places.
    const double t = std::abs(static_cast<double>(2 * i - (numtaps - 1))) / (2 * samples_per_symbol);
    taps.push_back((1 - rolloff) * sinc((1 - rolloff) * t) +
                   rolloff * (sinc(rolloff * t + 0.25) * std::cos(pi * (t + 0.25)) +
                              sinc(rolloff * t - 0.25) * std::cos(pi * (t - 0.25))));
    energy += taps.back() * taps.back();
  }
  for (double& tap : taps) tap /= std::sqrt(energy);
  return tensor(taps);
}

}  // namespace argand::detail
