// Designs a phase-only hologram whose far field is a given picture. hologram.png shows the phases beside that field.

#include <argand/argand.h>

#include <iostream>
#include <numbers>

namespace ag = argand;
using namespace std::complex_literals;

namespace {

constexpr int64_t side = 256;

ag::Tensor far_field(const ag::Tensor& phase) { return ag::fft::fft2(ag::exp(1i * phase), {.norm = "ortho"}); }

// The axes of the complex plane, the unit circle and an arrow, as amplitudes with the power of the beam.
ag::Tensor picture() {
  const ag::Tensor line = ag::linspace(-2, 2, side);
  const ag::Tensor z = line - 1i * ag::unsqueeze(line, 1);
  const ag::Tensor along = z * std::exp(-0.8i);
  const ag::Tensor axes = (ag::minimum(ag::abs(ag::real(z)), ag::abs(ag::imag(z))) < 0.02) & (ag::abs(z) < 1.4);
  const ag::Tensor arrow = (ag::real(along) > 0) & (ag::abs(ag::imag(along)) < 0.08 * (1 - ag::real(along)));
  const ag::Tensor lit = (axes | arrow | (ag::abs(ag::abs(z) - 1) < 0.05)).to(ag::DType::float32);
  return ag::fft::ifftshift(lit * (side / ag::linalg::vector_norm(lit)));
}

}  // namespace

int main() try {
  const ag::Tensor target = picture();
  const auto loss = [&](const ag::Tensor& phase) { return ag::mean(ag::square(ag::abs(far_field(phase)) - target)); };

  const ag::Tensor phase = 2 * std::numbers::pi * ag::rand({side, side}, {.generator = ag::Generator(1)});
  const ag::optim::Adam adam(phase, {.lr = 0.3});
  // The loss, its gradient and the update are one compiled function.
  const auto step = ag::compile([&] {
    const auto [value, gradient] = ag::value_and_grad(loss)(phase);
    adam.step(gradient);
    return value;
  });
  const auto first = step().item<double>();
  for (int i = 0; i < 200; ++i) step();

  const ag::Tensor field = far_field(phase);
  const ag::Tensor beside = ag::fft::fftshift(ag::abs(field) / ag::amax(ag::abs(field)));
  ag::save_png("hologram.png", ag::cat({ag::remainder(phase / (2 * std::numbers::pi), 1), beside}, 1));
  const auto efficiency = ag::mean(ag::abs2(field) * (target > 0)).item<double>();
  std::cout << "wrote hologram.png; the loss went from " << first << " to " << loss(phase).item<double>() << ", and "
            << 100 * efficiency << "% of the light is in the picture\n";
  return efficiency > 0.85 ? 0 : 1;
} catch (const ag::Error& error) {
  std::cerr << "hologram: " << error.what() << '\n';
  return 2;
}
