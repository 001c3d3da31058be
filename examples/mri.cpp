// Reconstructs an MRI image from the k-space of several coils: mri [--device NAME] [KSPACE [IMAGE.png]]
// KSPACE is any file of one array, or one with a member "kspace". Without a file it scans a phantom, and checks that
// the image is that phantom.

#include "support/mri.h"

#include <argand/argand.h>

#include <chrono>
#include <iostream>

#include "support/device.h"

using namespace example;

int main(int argc, char** argv) try {
  std::vector<std::string> words(argv + 1, argv + argc);
  const ag::Device device = take_device(words);
  const ag::DeviceScope scope(device);
  const ag::Tensor object = words.empty() ? phantom(grid(256)) : ag::Tensor();
  const ag::Tensor kspace = words.empty() ? to_kspace(object * coil_maps(grid(256))) : load_kspace(words[0]);

  const auto reconstruct = [&] {
    ag::Tensor result = root_sum_of_squares(to_images(kspace));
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
