// Compressed-sensing MRI: compressed_sensing [--device NAME] [KSPACE [IMAGE.png]]
// KSPACE is as for mri, with zeros where nothing was measured, and a fully measured centre. The picture has the image
// that those zeros give, and beside it the reconstruction. Without a file it scans a phantom, and checks the result.

#include <iostream>

#include "support/device.h"
#include "support/mri.h"

using namespace example;

namespace {

// The centre of k-space gives blurred images, whose ratios are the coils' smooth sensitivities.
ag::Tensor estimate_maps(const ag::Tensor& kspace, const ag::Tensor& mask) {
  const auto centre = [](const ag::Tensor& x, int64_t side) {
    return ag::narrow(ag::narrow(x, -2, x.size(-2) / 2 - side / 2, side), -1, x.size(-1) / 2 - side / 2, side);
  };
  int64_t side = std::min({int64_t{32}, mask.size(0), mask.size(1)}) / 2 * 2;
  while (side > 0 && !ag::all(centre(mask, side)).item<bool>()) side -= 2;
  if (side < 6) throw ag::ValueError("k-space needs a fully measured centre of 6 x 6 or more, to find the coils' maps");
  const ag::Tensor taper = ag::hann_window(side);
  const ag::Tensor low = ag::zeros_like(kspace);
  centre(low, side) = centre(kspace, side) * taper * ag::unsqueeze(taper, 1);
  const ag::Tensor blurred = to_images(low);
  const ag::Tensor strength = root_sum_of_squares(blurred);
  return ag::where(strength > 0.02 * ag::amax(strength), blurred / strength, 0);
}

// Minimises |encode(x) - kspace|^2 / 2 + weight |wavelets of x|_1.
ag::Tensor reconstruct(const ag::Tensor& kspace) {
  const ag::Tensor mask = ag::any(kspace != 0, 0);
  const ag::Tensor maps = estimate_maps(kspace, mask);
  const auto encode = [&](const ag::Tensor& x) { return mask * to_kspace(maps * x); };
  const auto decode = ag::linear_adjoint(encode, maps[0]);
  const ag::Tensor start = decode(kspace);
  const double weight = 0.004 * ag::amax(ag::abs(start)).item<double>();

  // One set of wavelets leaves blocks where its own edges lie, so this averages over shifts of it.
  const auto shrink = ag::compile([&](const ag::Tensor& x, ag::Scalar step) {
    const ag::signal::WaveletOptions wavelets{.wavelet = "db2", .level = 3};
    const ag::Tensor padded = ag::pad(x, {0, -x.size(1) & 7, 0, -x.size(0) & 7});
    ag::Tensor total = ag::zeros_like(padded);
    for (const ag::Dims& shift : {ag::Dims{0, 0}, ag::Dims{1, 3}, ag::Dims{2, 5}, ag::Dims{7, 2}}) {
      const ag::Tensor kept =
          ag::softshrink(ag::signal::wavedec(ag::roll(padded, shift, {0, 1}), wavelets), step * weight);
      total += ag::roll(ag::signal::waverec(kept, wavelets), {-shift[0], -shift[1]}, {0, 1}) / 4;
    }
    return total[{ag::Slice(0, x.size(0)), ag::Slice(0, x.size(1))}];
  });
  const auto gradient = ag::compile([&](const ag::Tensor& x) { return decode(encode(x) - kspace); });
  // The maps' powers add up to 1 at most, and the FFT is unitary, so a step of 1 is safe.
  const auto [image, iterations, converged] =
      ag::linalg::fista(gradient, shrink, start, 1, {.rtol = 2e-4, .maxiter = 200});
  std::cout << "from " << std::lround(100 * ag::mean(mask * 1.0).item<double>()) << "% of k-space, "
            << (converged ? "converged in " : "stopped after ") << iterations << " iterations on " << image.device()
            << '\n';
  return ag::abs(image);
}

}  // namespace

int main(int argc, char** argv) try {
  std::vector<std::string> words(argv + 1, argv + argc);
  const ag::DeviceScope scope(take_device(words));
  const ag::Tensor points = grid(256);
  const ag::Tensor object = phantom(points);
  const auto scan = [&] {
    const ag::Tensor mask = ag::rand({256, 256}) * ag::abs2(points) < 0.03;
    return mask * (to_kspace(object * coil_maps(points)) + 0.002 * ag::randn({8, 256, 256}, ag::DType::complex64));
  };
  const ag::Tensor kspace = words.empty() ? scan() : load_kspace(words[0]).to(ag::DType::complex64);

  const ag::Tensor zero_filled = root_sum_of_squares(to_images(kspace));
  const ag::Tensor image = reconstruct(kspace);
  const std::string path = words.size() > 1 ? words[1] : "compressed_sensing.png";
  ag::save_png(path, ag::cat({zero_filled, image}, 1), {.low = 0});
  std::cout << "wrote " << path << '\n';
  if (!words.empty()) return 0;
  std::cout << "error: " << relative_error(zero_filled, object) << " with zeros, " << relative_error(image, object)
            << " reconstructed\n";
  return relative_error(image, object) < 0.1 ? 0 : 1;
} catch (const ag::Error& error) {
  std::cerr << "compressed_sensing: " << error.what() << '\n';
  return 2;
}
