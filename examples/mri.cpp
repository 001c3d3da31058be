// Reconstructs an MRI image from the k-space of several coils: mri [--device NAME] [KSPACE [IMAGE.png]]
// KSPACE is any file of one array, or one with a member "kspace". Without a file it scans a phantom, and checks that
// the image is that phantom.

#include <argand/argand.h>

#include <algorithm>
#include <chrono>
#include <iostream>
#include <numbers>
#include <string>
#include <vector>

namespace ag = argand;
using namespace std::complex_literals;

namespace {

// Scanners put frequency zero, and images their origin, in the middle.
ag::Tensor centred(decltype(ag::fft::fft2) transform, const ag::Tensor& coils) {
  return ag::fft::fftshift(transform(ag::fft::ifftshift(coils, {-2, -1}), {}, {-2, -1}, "ortho"), {-2, -1});
}

ag::Tensor root_sum_of_squares(const ag::Tensor& coils) { return ag::sqrt(ag::sum(ag::abs2(coils), {0})); }

// The points of the image as x + iy, each from -1 to 1.
ag::Tensor grid(int64_t size) {
  const ag::Tensor axis = (ag::arange(size) - size / 2) * (2.0 / static_cast<double>(size));
  return axis - ag::unsqueeze(axis, 1) * 1i;
}

ag::Tensor phantom(const ag::Tensor& points) {
  const auto ellipse = [&](std::complex<double> centre, double width, double height, double tilt) {
    const ag::ComplexTensor z = (points - centre) * std::polar(1.0, -tilt);
    return (ag::abs2(z.re() / width) + ag::abs2(z.im() / height) < 1).to(ag::DType::float32);
  };
  return ellipse(0, 0.7, 0.9, 0) - 0.7 * ellipse(0, 0.64, 0.84, 0) - 0.25 * ellipse(0.22, 0.11, 0.3, -0.3) -
         0.25 * ellipse(-0.22, 0.15, 0.4, 0.3) + 0.3 * ellipse(0.45i, 0.2, 0.2, 0) +
         0.5 * ellipse(-0.6i, 0.08, 0.04, 0);
}

// Eight coils stand in a ring. Each hears best what is near it, and their powers add up to 1 everywhere.
ag::Tensor scan(const ag::Tensor& points, const ag::Tensor& object) {
  const ag::Tensor places = 1.6 * ag::exp(ag::reshape(ag::arange(8), {8, 1, 1}) * (2i * std::numbers::pi / 8.0));
  const ag::Tensor sensitivities = 1 / (points - places);
  return centred(ag::fft::fft2, object * sensitivities / root_sum_of_squares(sensitivities));
}

// Of a volume, as fastMRI stores them, it reads only the middle slice.
ag::Tensor load_kspace(const std::string& path) {
  const std::vector<ag::ArrayInfo> members = ag::list_arrays(path);
  const auto found = std::ranges::find(members, "kspace", &ag::ArrayInfo::name);
  if (found == members.end()) return ag::load(path);
  if (found->shape.size() != 4) return ag::load_array(path, "kspace");
  return ag::load_array(path, "kspace", {.start = found->shape[0] / 2, .count = 1})[0];
}

}  // namespace

int main(int argc, char** argv) try {
  std::vector<std::string> words(argv + 1, argv + argc);
  ag::Device device;
  if (const auto flag = std::ranges::find(words, "--device"); flag != words.end()) {
    if (flag + 1 == words.end()) throw ag::ValueError("--device needs a name, such as gpu, cuda or opencl");
    device = ag::Device(flag[1]);
    words.erase(flag, flag + 2);
  }
  const ag::DeviceScope scope(device);
  const ag::Tensor object = words.empty() ? phantom(grid(256)) : ag::Tensor();
  const ag::Tensor kspace = words.empty() ? scan(grid(256), object) : load_kspace(words[0]).to(device);
  if (kspace.dim() != 3)
    throw ag::ShapeError("k-space has shape " + to_string(kspace.shape()) + ", but must be [coils, rows, columns]");

  const auto reconstruct = [&] {
    ag::Tensor result = root_sum_of_squares(centred(ag::fft::ifft2, kspace));
    device.synchronize();
    return result;
  };
  reconstruct();  // The first run makes plans and builds kernels.
  const auto start = std::chrono::steady_clock::now();
  const ag::Tensor image = reconstruct();
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;

  const std::string path = words.size() > 1 ? words[1] : "mri.png";
  ag::save_png(path, image, {.low = 0});
  const auto peak = ag::argmax(image).item<int64_t>();
  const int64_t columns = image.size(1);
  std::cout << ag::build_info() << "\nreconstructed " << kspace.shape() << " on " << image.device() << " in "
            << time.count() << " ms and wrote " << path << "\nmaximum " << ag::amax(image).item<double>() << " at "
            << ag::Dims{peak / columns, peak % columns} << ", mean " << ag::mean(image).item<double>() << '\n';
  if (!words.empty()) return 0;
  const auto error = ag::amax(ag::abs(image - object)).item<double>();
  std::cout << "largest difference from the phantom: " << error << '\n';
  return error < 1e-4 ? 0 : 1;
} catch (const ag::Error& error) {
  std::cerr << "mri: " << error.what() << '\n';
  return 2;
}
