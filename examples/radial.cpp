// CG-SENSE for a radial MRI scan of a phantom: radial [--device NAME] [IMAGE.png]
// The scan has a quarter of the spokes that one coil would need. The picture has the image that gridding gives, and
// beside it the solution, whose error the program checks.

#include <iostream>

#include "support/device.h"
#include "support/mri.h"

using namespace example;

int main(int argc, char** argv) try {
  std::vector<std::string> words(argv + 1, argv + argc);
  const ag::DeviceScope scope(take_device(words));
  constexpr int64_t size = 256;
  constexpr int64_t spokes = 100;
  const ag::Tensor object = phantom(grid(size));
  const ag::Tensor maps = coil_maps(grid(size));

  // Each spoke is the golden angle on from the last.
  const ag::Tensor directions = ag::exp(ag::arange(spokes) * (1i * std::numbers::pi / std::numbers::phi));
  const ag::Tensor radii = (ag::arange(2 * size) + 0.5 - size) * (std::numbers::pi / size);
  const ag::Tensor points = ag::view_as_real(ag::flatten(ag::unsqueeze(directions, 1) * radii));
  const ag::Tensor data =
      ag::fft::nufft(maps * object, points) + 0.5 * ag::randn({8, points.size(0)}, ag::DType::complex64);

  // The weights make up for the crowded centre, and so speed up the solver.
  const ag::Tensor weights = ag::fft::nufft_density(points, {size, size});
  const ag::fft::Nufft plan(points, {size, size}, {.eps = 1e-4, .weights = weights});
  const auto combine = [&](const ag::Tensor& coils) { return ag::sum(ag::conj(maps) * coils, 0); };
  const ag::Tensor gridded = combine(plan.adjoint(data * ag::sqrt(weights)));
  const auto normal = ag::compile([&](const ag::Tensor& x) { return combine(plan.normal(maps * x)); });
  const auto [image, iterations, converged] = ag::linalg::cg(normal, gridded, {.rtol = 3e-4, .maxiter = 100});

  const std::string path = words.empty() ? "radial.png" : words[0];
  ag::save_png(path, ag::abs(ag::cat({gridded, image}, 1)), {.low = 0, .high = 1});
  std::cout << iterations << " iterations on " << image.device() << "; wrote " << path
            << "\nerror: " << relative_error(gridded, object) << " by gridding, " << relative_error(image, object)
            << " solved\n";
  return converged && relative_error(image, object) < 0.12 ? 0 : 1;
} catch (const ag::Error& error) {
  std::cerr << "radial: " << error.what() << '\n';
  return 2;
}
