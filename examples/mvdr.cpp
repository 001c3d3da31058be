// An MVDR beamformer in each of 4096 frequency bins. Eight microphones in a line hear a talker and two sources that
// are 30 dB louder; it checks that the talker passes unchanged and the others do not.
// mvdr.png is the beam's response, with the angle from -90 to 90 degrees across and frequency down.

#include <argand/argand.h>

#include <iostream>
#include <numbers>

namespace ag = argand;
using namespace std::complex_literals;

namespace {

constexpr int64_t bins = 4096;
constexpr int64_t microphones = 8;
constexpr int64_t frames = 64;

// How the microphones hear a plane wave from each angle: [bins, microphones, angles].
ag::Tensor steering(const ag::Tensor& wavelengths_apart, const ag::Tensor& degrees) {
  const ag::Tensor places = ag::unsqueeze(ag::arange(microphones) - (microphones - 1) / 2.0, 1);
  return ag::exp(2i * std::numbers::pi *
                 (ag::view(wavelengths_apart, {-1, 1, 1}) * places * ag::sin(ag::deg2rad(degrees))));
}

// The weights of least output power among those that pass `look` unchanged: R^-1 a / (a^H R^-1 a).
ag::Tensor mvdr(const ag::Tensor& heard, const ag::Tensor& look) {
  const ag::Tensor covariance = ag::matmul(heard, ag::mH(heard)) / heard.size(-1);
  // Loading the diagonal keeps an estimate from few frames from cancelling the talker too.
  const ag::Tensor solved = ag::linalg::solve(covariance + 20 * ag::eye(microphones), look);
  return solved / ag::matmul(ag::mH(look), solved);
}

}  // namespace

int main() try {
  ag::manual_seed(1);
  const ag::Tensor spacing = ag::linspace(0.15, 0.5, bins);
  const ag::Tensor arrivals = steering(spacing, ag::tensor({10.0, -40.0, 55.0}));
  const ag::Tensor sources = ag::randn({bins, 3, frames}, ag::DType::complex64) * ag::tensor({{1.0}, {31.6}, {31.6}});
  const ag::Tensor heard =
      ag::matmul(arrivals, sources) + 0.1 * ag::randn({bins, microphones, frames}, sources.dtype());

  const ag::Tensor look = ag::narrow(arrivals, 2, 0, 1);
  const ag::Tensor weights = mvdr(heard, look);

  const ag::Tensor some = ag::slice(weights, 0, 0, {}, 8);
  const ag::Tensor response =
      ag::matmul(ag::mH(some), steering(ag::slice(spacing, 0, 0, {}, 8), ag::linspace(-90, 90, 541)));
  ag::save_png("mvdr.png", ag::squeeze(response, 1));

  const auto decibels_off = [&](const ag::Tensor& beam) {
    const ag::Tensor difference = ag::matmul(ag::mH(beam), heard) - ag::narrow(sources, 1, 0, 1);
    return 10 * std::log10(ag::mean(ag::abs2(difference)).item<double>());
  };
  const auto distortion = ag::amax(ag::abs(ag::matmul(ag::mH(weights), look) - 1)).item<double>();
  std::cout << "wrote mvdr.png; error relative to the talker: " << decibels_off(weights) << " dB, against "
            << decibels_off(look / microphones) << " dB for delay and sum\n";
  return distortion < 1e-4 && decibels_off(weights) < -10 ? 0 : 1;
} catch (const ag::Error& error) {
  std::cerr << "mvdr: " << error.what() << '\n';
  return 2;
}
