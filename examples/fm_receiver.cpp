// A streaming broadcast FM receiver: fm_receiver [RECORDING [OFFSET_HZ [SAMPLE_RATE [DEEMPHASIS_US]]]], or
// rtl_sdr -f 99.9e6 -s 2.4e6 - | fm_receiver - 0 2.4e6
// It writes the station at that offset from the centre to fm_audio.wav and fm_audio.sigmf-meta, in mono at 48 kHz, and
// a spectrogram of the band to fm_band.png. Its memory does not grow with the stream. The de-emphasis is 75
// microseconds, as in the Americas; Europe has 50. Without a file it records two stations, and checks what it hears of
// one.

#include <argand/argand.h>

#include <iostream>
#include <numbers>

#include "support/iq.h"

namespace ag = argand;
using namespace std::complex_literals;

namespace {

constexpr double two_pi = 2 * std::numbers::pi;
constexpr double deviation = 75e3;
constexpr double channel_rate = 240e3;
constexpr double audio_rate = 48e3;

class Receiver {
 public:
  Receiver(double rate, double offset, double deemphasis)
      : tuner_(-offset / rate),
        channel_(std::lround(channel_rate / 100), std::lround(rate / 100)),
        deemphasis_(one_pole(deemphasis)) {}

  ag::Tensor operator()(const ag::Tensor& samples) {
    const ag::Tensor station = channel_(tuner_(samples));
    // The frequency is the turn from one sample to the next.
    const ag::Tensor message = ag::angle(station * ag::conj(previous_(station))) * (channel_rate / two_pi / deviation);
    return speaker_(deemphasis_(message));
  }

 private:
  // 1 / (1 + s seconds), by the bilinear transform.
  static ag::Tensor one_pole(double seconds) {
    return ag::signal::butter(1, std::atan(0.5 / seconds / channel_rate) / std::numbers::pi, {.fs = 1});
  }

  // Keeps 15 kHz, and removes the stereo pilot at 19.
  static ag::Tensor audio_taps() {
    const auto [numtaps, beta] = ag::signal::kaiserord(70, 4e3, {.fs = channel_rate});
    return ag::signal::firwin(numtaps, 17e3, {.window = "kaiser", .beta = beta, .fs = channel_rate})
        .to(ag::DType::float32);
  }

  ag::signal::Rotator tuner_;
  ag::signal::Resampler channel_;
  ag::signal::Fir previous_{ag::tensor({0, 1})};
  ag::signal::Iir deemphasis_;
  ag::signal::Fir speaker_{audio_taps(), std::lround(channel_rate / audio_rate)};
};

void receive(ag::SampleReader band, double offset, double rate, double deemphasis) {
  if (!(rate >= 200e3 && rate <= 1e8))
    throw ag::ValueError("needs a sample rate from 200 kHz to 100 MHz, in the metadata or as an argument");
  if (!(deemphasis > 0)) throw ag::ValueError("needs a de-emphasis above 0, such as 50");
  Receiver receiver(rate, offset, deemphasis);
  ag::SampleWriter exact("fm_audio.sigmf-meta", {.sample_rate = audio_rate});
  ag::SampleWriter playable("fm_audio.wav", {.datatype = "ri16", .sample_rate = audio_rate});

  ag::TensorList spectra;
  for (int64_t block = 0, blocks_a_row = 1;; ++block) {
    const ag::Tensor samples = example::read_iq(band, 16384);
    if (samples.numel() == 0) break;
    const ag::Tensor sound = receiver(samples);
    exact.append(sound);
    playable.append(ag::clamp(sound, -1, 1));
    if (block % blocks_a_row == 0 && samples.numel() >= 512)
      spectra.push_back(ag::signal::welch(samples, {.nperseg = 512, .detrend = false, .return_onesided = false}).power);
    if (spectra.size() == 800) {  // The picture keeps its size, however long the stream is.
      spectra = ag::unbind(ag::slice(ag::stack(spectra), 0, 0, {}, 2));
      blocks_a_row *= 2;
    }
  }
  if (spectra.empty()) throw ag::ValueError("the recording must have 512 samples or more");
  ag::save_png("fm_band.png", ag::fft::fftshift(ag::stack(spectra), 1),
               {.colormap = "viridis", .scale = "power_db", .low = -60});
  std::cout << "wrote fm_band.png, and " << exact.size()
            << " samples at 48 kHz to fm_audio.wav and fm_audio.sigmf-meta\n";
}

// The station sends two tones with pre-emphasis, and a pilot. The tones must come out as they went in, and nothing
// else.
bool passes_its_test() {
  constexpr double rate = 2.4e6;
  constexpr double emphasis = 75e-6;
  const ag::Tensor seconds = ag::arange(rate, ag::DType::float64) / rate;
  const auto sent = [&](double frequency) {
    return ag::real((1.0 + 1i * two_pi * frequency * emphasis) * ag::exp(1i * two_pi * frequency * seconds));
  };
  const auto station = [](const ag::Tensor& message, double offset) {
    return ag::exp(ag::cumsum(offset + deviation * message, 0) * (two_pi / rate * 1i));
  };
  const ag::Tensor programme = 0.3 * sent(1000) + 0.1 * sent(9000) + 0.09 * ag::sin(two_pi * 19e3 * seconds);
  const ag::Tensor air = 0.3 * station(programme, 250e3) + 0.5 * station(ag::sin(two_pi * 3 * seconds), -200e3);
  ag::save_sigmf("fm_band.sigmf-meta", air + 0.005 * ag::randn_like(air), {.datatype = "ci8", .sample_rate = rate});

  receive(example::open_iq("fm_band.sigmf-meta"), 250e3, rate, emphasis);
  const ag::Tensor audio = ag::slice(ag::load("fm_audio.sigmf-meta"), 0, 4800);
  const ag::Tensor amplitudes =
      ag::sqrt(2 * ag::signal::welch(audio, {.window = "boxcar", .nperseg = 48, .scaling = "spectrum"}).power);
  const ag::Tensor wanted = ag::zeros({25});  // One for each kilohertz.
  wanted[1] = 0.3;
  wanted[9] = 0.1;
  const auto error = ag::amax(ag::abs(amplitudes - wanted)).item<double>();
  std::cout << "largest error of an amplitude: " << error << '\n';
  return error < 0.002;
}

}  // namespace

int main(int argc, char** argv) try {
  ag::manual_seed(1);
  if (argc == 1) return passes_its_test() ? 0 : 1;
  const ag::SampleReader band = example::open_iq(argv[1]);
  receive(band, argc > 2 ? std::stod(argv[2]) : 0,
          argc > 3 ? std::stod(argv[3]) : band.metadata().sample_rate.value_or(0),
          (argc > 4 ? std::stod(argv[4]) : 75) * 1e-6);
} catch (const ag::Error& error) {
  std::cerr << "fm_receiver: " << error.what() << '\n';
  return 2;
} catch (const std::logic_error&) {
  std::cerr << "fm_receiver: OFFSET_HZ, SAMPLE_RATE and DEEMPHASIS_US must be numbers, such as 250e3\n";
  return 2;
}
