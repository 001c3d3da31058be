#pragma once

#include <argand/argand.h>

#include <algorithm>
#include <numbers>
#include <string>
#include <vector>

namespace example {

namespace ag = argand;
using namespace std::complex_literals;

// Scanners put frequency zero, and images their origin, in the middle.
inline ag::Tensor to_kspace(const ag::Tensor& images) {
  return ag::fft::centered_fft(images, {.dim = {-2, -1}, .norm = "ortho"});
}
inline ag::Tensor to_images(const ag::Tensor& kspace) {
  return ag::fft::centered_ifft(kspace, {.dim = {-2, -1}, .norm = "ortho"});
}

inline double relative_error(const ag::Tensor& image, const ag::Tensor& truth) {
  return (ag::linalg::vector_norm(image - truth) / ag::linalg::vector_norm(truth)).item<double>();
}

inline ag::Tensor root_sum_of_squares(const ag::Tensor& coils) { return ag::sqrt(ag::sum(ag::abs2(coils), {0})); }

// The points of the image as x + iy, each from -1 to 1.
inline ag::Tensor grid(int64_t size) {
  const ag::Tensor axis = (ag::arange(size) - size / 2) * (2.0 / static_cast<double>(size));
  return axis - ag::unsqueeze(axis, 1) * 1i;
}

inline ag::Tensor phantom(const ag::Tensor& points) {
  const auto ellipse = [&](std::complex<double> centre, double width, double height, double tilt) {
    const ag::ComplexTensor z = (points - centre) * std::polar(1.0, -tilt);
    return (ag::abs2(z.re() / width) + ag::abs2(z.im() / height) < 1).to(ag::DType::float32);
  };
  return ellipse(0, 0.7, 0.9, 0) - 0.7 * ellipse(0, 0.64, 0.84, 0) - 0.25 * ellipse(0.22, 0.11, 0.3, -0.3) -
         0.25 * ellipse(-0.22, 0.15, 0.4, 0.3) + 0.3 * ellipse(0.45i, 0.2, 0.2, 0) +
         0.5 * ellipse(-0.6i, 0.08, 0.04, 0);
}

// Eight coils stand in a ring. Each hears best what is near it, and their powers add up to 1 everywhere.
inline ag::Tensor coil_maps(const ag::Tensor& points) {
  const ag::Tensor places = 1.6 * ag::exp(ag::reshape(ag::arange(8), {8, 1, 1}) * (2i * std::numbers::pi / 8.0));
  const ag::Tensor sensitivities = 1 / (points - places);
  return sensitivities / root_sum_of_squares(sensitivities);
}

// Of a volume, as fastMRI stores them, it reads only the middle slice.
inline ag::Tensor load_kspace(const std::string& path) {
  const ag::Tensor kspace = [&] {
    const std::vector<ag::ArrayInfo> members = ag::list_arrays(path);
    const auto found = std::ranges::find(members, "kspace", &ag::ArrayInfo::name);
    if (found == members.end()) return ag::load(path);
    if (found->shape.size() != 4) return ag::load_array(path, "kspace");
    return ag::load_array(path, "kspace", {.start = found->shape[0] / 2, .count = 1})[0];
  }();
  if (kspace.dim() != 3)
    throw ag::ShapeError("k-space has shape " + to_string(kspace.shape()) + ", but must be [coils, rows, columns]");
  return kspace.to(ag::DeviceScope::current());
}

}  // namespace example
