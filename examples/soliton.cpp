// Sends a second-order soliton down a fibre by the split-step method, and checks it against the exact solution of
// i u_z + u_tt / 2 + |u|^2 u = 0. In soliton.png, t runs across and z down.

#include <argand/argand.h>

#include <iostream>
#include <numbers>

namespace ag = argand;
using namespace std::complex_literals;

namespace {

// It starts as 2 sech(t), and narrows and widens again with a period of pi / 2.
ag::Tensor exact(const ag::Tensor& t, double z) {
  return 4.0 * std::exp(0.5i * z) * (ag::cosh(3 * t) + 3.0 * std::exp(4i * z) * ag::cosh(t)) /
         (ag::cosh(4 * t) + 4 * ag::cosh(2 * t) + 3 * std::cos(4 * z));
}

}  // namespace

int main() try {
  constexpr int64_t points = 2048;
  constexpr int steps = 4096;
  constexpr double dt = 32.0 / points;
  constexpr double dz = 0.9 * std::numbers::pi / steps;
  const ag::Tensor t = (ag::arange(points, ag::DType::float64) - points / 2) * dt;
  const ag::Tensor omega = 2 * std::numbers::pi * ag::fft::fftfreq(points, dt, ag::DType::float64);
  const ag::Tensor dispersion = ag::exp(-0.5i * dz * omega * omega);

  // Half of the Kerr effect, the dispersion, and the other half. Each stretch between transforms becomes one kernel.
  const auto step = ag::compile([&](const ag::Tensor& field) {
    const auto kerr = [&](const ag::Tensor& u) { return u * ag::exp(0.5i * dz * ag::abs2(u)); };
    return kerr(ag::fft::ifft(ag::fft::fft(kerr(field)) * dispersion));
  });

  const ag::Tensor field = exact(t, 0);
  const ag::Tensor history = ag::empty({steps / 8, points}, field.dtype());
  for (int i = 0; i < steps; ++i) {
    if (i % 8 == 0) history[i / 8] = field;
    step.into(field, field);  // In place, and allocating nothing.
  }
  ag::save_png("soliton.png", ag::narrow(history, 1, points / 2 - 256, 512));

  const auto error = ag::amax(ag::abs(field - exact(t, steps * dz))).item<double>();
  std::cout << "wrote soliton.png; largest difference from the exact field after " << steps << " steps: " << error
            << '\n';
  return error < 1e-3 ? 0 : 1;
} catch (const ag::Error& error) {
  std::cerr << "soliton: " << error.what() << '\n';
  return 2;
}
