// A pulse-Doppler radar: radar [--device NAME]
// It simulates the echoes of four targets, each weaker than the noise, finds them, and checks their ranges and speeds.
// radar.png has range across and speed down, with a box around each detection.

#include <argand/argand.h>

#include <iostream>
#include <numbers>

#include "support/device.h"

namespace ag = argand;
using namespace std::complex_literals;

namespace {

constexpr double light = 299792458;
constexpr double wavelength = light / 10e9;
constexpr double sample_rate = 20e6;
constexpr double bandwidth = 16e6;
constexpr double pulse_rate = 10e3;
constexpr int64_t pulse_samples = 100;
constexpr int64_t pulses = 256;
constexpr int64_t gates = 768;
constexpr double metres_a_gate = light / 2 / sample_rate;
constexpr double speed_a_bin = wavelength / 2 * pulse_rate / pulses;

struct Target {
  double range;  // m
  double speed;  // m/s, away from the radar
  double level;  // dB over the noise of one sample
};

constexpr Target targets[] = {{1204, 31.2, -8}, {2987, -48.9, -18}, {3080, -44.0, -14}, {4863, 7.7, -22}};

ag::Tensor pulse(const ag::Tensor& seconds) {
  constexpr double length = pulse_samples / sample_rate;
  return ag::signal::chirp(seconds, -bandwidth / 2, length, bandwidth / 2, {.complex = true}) *
         ((seconds >= 0) & (seconds < length));
}

// [pulses, samples]
ag::Tensor echoes() {
  const ag::Tensor fast = ag::arange(gates + pulse_samples - 1, ag::DType::float64) / sample_rate;
  const ag::Tensor slow = ag::unsqueeze(ag::arange(pulses, ag::DType::float64) / pulse_rate, 1);
  ag::Tensor received = ag::randn({pulses, fast.numel()}, ag::DType::complex64);
  for (const auto& [range, speed, level] : targets) {
    const ag::Tensor distance = range + speed * slow;
    received += std::pow(10, level / 20) * pulse(fast - 2 * distance / light) *
                ag::exp(-4i * std::numbers::pi * distance / wavelength);
  }
  return received;
}

// The power at each speed and range. Both windows give up a little resolution for low sidelobes.
ag::Tensor range_doppler(const ag::Tensor& received) {
  const ag::Tensor replica = pulse(ag::arange(pulse_samples, ag::DType::float64) / sample_rate) *
                             ag::signal::get_window("hamming", pulse_samples, {.fftbins = false});
  const ag::Tensor compressed = ag::signal::correlate(received, replica.to(received.dtype()), "valid");
  const ag::Tensor spectra = ag::fft::ifft(compressed * ag::unsqueeze(ag::hann_window(pulses), 1), {.dim = 0});
  return ag::fft::fftshift(ag::abs2(spectra), 0);
}

// The cells within `reach` of each, along two new dimensions. Speeds do wrap around, and for ranges it does no harm.
ag::Tensor around(const ag::Tensor& map, int64_t reach) {
  const ag::Tensor padded = ag::pad(ag::unsqueeze(map, 0), {reach, reach, reach, reach}, "circular")[0];
  return ag::unfold(ag::unfold(padded, 0, 2 * reach + 1, 1), 1, 2 * reach + 1, 1);
}

// Cell-averaging CFAR: a ring of cells gives the noise, and a guard keeps the target itself out of it.
ag::Tensor detections(const ag::Tensor& map) {
  constexpr int64_t guard = 3;
  constexpr int64_t outer = 10;
  constexpr double false_alarms = 1e-9;
  constexpr double cells = (2 * outer + 1) * (2 * outer + 1) - (2 * guard + 1) * (2 * guard + 1);
  const ag::Tensor ring = ag::sum(around(map, outer), {2, 3}) - ag::sum(around(map, guard), {2, 3});
  return (map > ring * (std::pow(false_alarms, -1 / cells) - 1)) & (map == ag::amax(around(map, guard), {2, 3}));
}

}  // namespace

int main(int argc, char** argv) try {
  std::vector<std::string> words(argv + 1, argv + argc);
  const ag::DeviceScope scope(example::take_device(words));
  if (!words.empty()) throw ag::ValueError("usage: radar [--device NAME]");
  ag::manual_seed(1);
  const ag::Tensor map = range_doppler(echoes());
  const ag::Tensor hits = detections(map);

  const ag::Tensor boxes = ag::any(around(hits, 7), {2, 3}) ^ ag::any(around(hits, 6), {2, 3});
  ag::save_png("radar.png", ag::where(boxes, ag::amax(map), map),
               {.colormap = "inferno", .scale = "power_db", .low = -40});

  const ag::Tensor found = ag::nonzero(ag::mT(hits));
  bool is_right = found.size(0) == std::ssize(targets);
  for (int64_t i = 0; i < found.size(0); ++i) {
    const double range = found[{i, 0}].item<double>() * metres_a_gate;
    const double speed = (found[{i, 1}].item<double>() - pulses / 2.0) * speed_a_bin;
    std::cout << std::lround(range) << " m, " << std::round(10 * speed) / 10 << " m/s\n";
    is_right = is_right && std::abs(range - targets[i].range) < metres_a_gate &&
               std::abs(speed - targets[i].speed) < speed_a_bin;
  }
  std::cout << (is_right ? "those are the targets" : "those are not the targets") << "; wrote radar.png\n";
  return is_right ? 0 : 1;
} catch (const ag::Error& error) {
  std::cerr << "radar: " << error.what() << '\n';
  return 2;
}
