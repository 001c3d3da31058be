// A streaming broadcast FM receiver: fm_receiver [RECORDING [OFFSET_HZ [SAMPLE_RATE]]]
// It writes the station at that offset from the centre to fm_audio.sigmf-meta, in mono and without de-emphasis, and a
// spectrogram of the band to fm_band.png. Without a file it records two stations, and checks what it hears of one.

#include <argand/argand.h>

#include <iostream>
#include <numbers>

#include "support/png.h"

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

ag::Tensor receive(const ag::Recording& band, double offset, double rate) {
  if (!(rate >= 200e3 && rate < 1e10) || band.channels() != 1 || band.size() < 512)
    throw ag::ValueError(
        "needs one channel of 512 samples or more, and a sample rate from 200 kHz, in the metadata or as an argument");
  const int64_t factor = std::lround(rate / 240e3);
  const double channel_rate = rate / static_cast<double>(factor);
  ag::signal::Rotator tuner(-offset / rate);
  ag::signal::Fir channel = decimator(factor, 0.5);
  ag::signal::Fir delay(ag::tensor({0, 1}));
  ag::signal::Fir speaker = decimator(5, 0.33);

  constexpr int64_t block_size = 4096;
  const int64_t blocks_a_row = band.size() / block_size / 600 + 1;
  const ag::Tensor window = ag::hann_window(512);
  ag::TensorList sound;
  ag::TensorList spectra;
  for (int64_t block = 0; block * block_size < band.size(); ++block) {
    const ag::Tensor samples = band.read(block * block_size, block_size);
    const ag::Tensor station = channel(tuner(samples));
    // The frequency is the turn from one sample to the next.
    sound.push_back(speaker(ag::angle(station * ag::conj(delay(station))) * (channel_rate / two_pi / deviation)));
    if (block % blocks_a_row == 0 && samples.numel() >= 512)
      spectra.push_back(ag::mean(ag::abs2(ag::fft::fft(ag::unfold(samples, 0, 512, 256) * window)), {0}));
  }
  const ag::Tensor power = ag::fft::fftshift(ag::stack(spectra), 1);
  example::write_png("fm_band.png", 1 + ag::log10(power / ag::amax(power)) / 6);  // Spans 60 dB.
  ag::Tensor audio = ag::cat(sound);
  ag::save_sigmf("fm_audio.sigmf-meta", audio, {.sample_rate = channel_rate / 5});
  std::cout << "wrote fm_band.png, and " << audio.numel() << " samples at " << channel_rate / 5
            << " Hz to fm_audio.sigmf-meta\n";
  return audio;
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

  const ag::Tensor audio = receive(ag::Recording("fm_band.sigmf-meta"), 250e3, rate);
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
  const ag::Recording band(argv[1]);
  receive(band, argc > 2 ? std::stod(argv[2]) : 0,
          argc > 3 ? std::stod(argv[3]) : band.metadata().sample_rate.value_or(0));
} catch (const ag::Error& error) {
  std::cerr << "fm_receiver: " << error.what() << '\n';
  return 2;
} catch (const std::logic_error&) {
  std::cerr << "fm_receiver: OFFSET_HZ and SAMPLE_RATE must be numbers, such as 250e3\n";
  return 2;
}
