// A streaming broadcast FM receiver: fm_receiver [RECORDING [OFFSET_HZ [SAMPLE_RATE]]], or
// rtl_sdr -f 99.9e6 -s 1.2e6 - | fm_receiver - 0 1.2e6
// It writes the station at that offset from the centre to fm_audio.wav and fm_audio.sigmf-meta, in mono and without
// de-emphasis, and a spectrogram of the band to fm_band.png. Without a file it records two stations, and checks what it
// hears of one.

#include <argand/argand.h>

#include <iostream>
#include <numbers>

#include "support/iq.h"

namespace ag = argand;
using namespace std::complex_literals;

namespace {

constexpr double two_pi = 2 * std::numbers::pi;
constexpr double deviation = 75e3;
constexpr int64_t reach = 10;  // Half a filter's length, in its outputs.

// A windowed sinc, with its cutoff in cycles per output sample.
ag::signal::Fir decimator(int64_t factor, double cutoff) {
  const ag::Tensor time = ag::linspace(-reach, reach, 2 * reach * factor + 1);
  const ag::Tensor taps = ag::sinc(2 * cutoff * time) * ag::hamming_window(time.numel(), false);
  return ag::signal::Fir(taps / ag::sum(taps), factor);
}

void receive(ag::SampleReader band, double offset, double rate) {
  if (!(rate >= 200e3 && rate < 1e10))
    throw ag::ValueError("needs a sample rate from 200 kHz, in the metadata or as an argument");
  const int64_t factor = std::lround(rate / 240e3);
  const double channel_rate = rate / static_cast<double>(factor);
  ag::signal::Rotator tuner(-offset / rate);
  ag::signal::Fir channel = decimator(factor, 0.5);
  ag::signal::Fir delay(ag::tensor({0, 1}));
  ag::signal::Fir speaker = decimator(5, 0.33);

  ag::SampleWriter exact("fm_audio.sigmf-meta", {.sample_rate = channel_rate / 5});
  ag::SampleWriter playable("fm_audio.wav", {.datatype = "ri16", .sample_rate = std::round(channel_rate / 5)});

  const ag::Tensor window = ag::hann_window(512);
  ag::TensorList spectra;
  for (int64_t block = 0, blocks_a_row = 1;; ++block) {
    const ag::Tensor samples = example::read_iq(band, 4096);
    if (samples.numel() == 0) break;
    const ag::Tensor station = channel(tuner(samples));
    // The frequency is the turn from one sample to the next.
    const ag::Tensor sound =
        speaker(ag::angle(station * ag::conj(delay(station))) * (channel_rate / two_pi / deviation));
    exact.append(sound);
    playable.append(ag::clamp(sound, -1, 1));
    if (block % blocks_a_row == 0 && samples.numel() >= 512)
      spectra.push_back(ag::mean(ag::abs2(ag::fft::fft(ag::unfold(samples, 0, 512, 256) * window)), {0}));
    if (spectra.size() == 800) {  // The picture keeps its size, however long the stream is.
      spectra = ag::unbind(ag::slice(ag::stack(spectra), 0, 0, {}, 2));
      blocks_a_row *= 2;
    }
  }
  if (spectra.empty()) throw ag::ValueError("the recording must have 512 samples or more");
  ag::save_png("fm_band.png", ag::fft::fftshift(ag::stack(spectra), 1),
               {.colormap = "viridis", .scale = "power_db", .low = -60});
  std::cout << "wrote fm_band.png, and " << exact.size() << " samples at " << channel_rate / 5
            << " Hz to fm_audio.wav and fm_audio.sigmf-meta\n";
}

ag::Tensor tune(const ag::Tensor& seconds) { return ag::sin(two_pi * 1000 * seconds) * ag::sin(two_pi * 2 * seconds); }

bool passes_its_test() {
  constexpr double rate = 1.2e6;
  const ag::Tensor seconds = ag::arange(rate, ag::DType::float64) / rate;
  const auto station = [](const ag::Tensor& message, double offset) {
    return ag::exp(ag::cumsum(offset + deviation * message, 0) * (two_pi / rate * 1i));
  };
  const ag::Tensor air = 0.3 * station(tune(seconds), 250e3) + 0.5 * station(ag::sin(two_pi * 3 * seconds), -200e3);
  ag::save_sigmf("fm_band.sigmf-meta", air + 0.005 * ag::randn_like(air), {.datatype = "ci8", .sample_rate = rate});

  receive(example::open_iq("fm_band.sigmf-meta"), 250e3, rate);
  const ag::Tensor audio = ag::load("fm_audio.sigmf-meta");
  constexpr double lag = (5 * reach + 2 + 25 * reach) / rate;  // Of the two filters and the difference between them.
  const ag::Tensor difference = audio - tune(ag::slice(seconds, 0, 0, {}, 25) - lag);
  const auto error = ag::amax(ag::abs(ag::slice(difference, 0, 3 * reach))).item<double>();
  std::cout << "largest difference from the tune: " << error << '\n';
  return error < 0.02;
}

}  // namespace

int main(int argc, char** argv) try {
  ag::manual_seed(1);
  if (argc == 1) return passes_its_test() ? 0 : 1;
  const ag::SampleReader band = example::open_iq(argv[1]);
  receive(band, argc > 2 ? std::stod(argv[2]) : 0,
          argc > 3 ? std::stod(argv[3]) : band.metadata().sample_rate.value_or(0));
} catch (const ag::Error& error) {
  std::cerr << "fm_receiver: " << error.what() << '\n';
  return 2;
} catch (const std::logic_error&) {
  std::cerr << "fm_receiver: OFFSET_HZ and SAMPLE_RATE must be numbers, such as 250e3\n";
  return 2;
}
