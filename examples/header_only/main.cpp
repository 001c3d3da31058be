// Reconstructs an MRI image with no library to link: header_only [KSPACE COILS ROWS COLUMNS]
//   g++ -std=c++20 -O2 -Iinclude -I/usr/include/eigen3 examples/header_only/*.cpp -lfmt -pthread
// KSPACE ends with row-major complex64 samples, as a .npy file does. Without it, the scan is of one bright point.

#include <argand/argand.h>

#include <chrono>
#include <fstream>
#include <iostream>
#include <numbers>

namespace ag = argand;
using namespace std::complex_literals;

namespace {

ag::Tensor read_samples(const char* path, const ag::Dims& shape) {
  ag::Tensor samples = ag::as_interleaved(ag::empty(shape, ag::DType::complex64));
  const std::streamsize bytes = samples.numel() * 8;
  std::ifstream file(path, std::ios::binary);
  if (!file.seekg(-bytes, std::ios::end).read(reinterpret_cast<char*>(samples.data<std::complex<float>>()), bytes))
    throw ag::IoError("cannot read " + to_string(shape) + " samples from " + path);
  return samples;
}

// Of 4 coils and 64 by 50 samples, for a point of brightness 1 that lies 3 columns right of the middle.
ag::Tensor scan_of_point() {
  return ag::expand(ag::exp((ag::arange(50) - 25) * (-2i * std::numbers::pi * 3.0 / 50.0)), {4, 64, 50}) /
         std::sqrt(4 * 64 * 50);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 1 && argc != 5) throw ag::ValueError("the arguments are KSPACE COILS ROWS COLUMNS, or none");
  const ag::Tensor kspace =
      argc == 1 ? scan_of_point()
                : read_samples(argv[1], {std::stoll(argv[2]), std::stoll(argv[3]), std::stoll(argv[4])});
  const auto reconstruct = [&] {
    const ag::Tensor coils = ag::fft::ifft2(ag::fft::ifftshift(kspace, {-2, -1}), {.norm = "ortho"});
    return ag::sqrt(ag::sum(ag::abs2(ag::fft::fftshift(coils, {-2, -1})), {0}));
  };
  reconstruct();
  const auto start = std::chrono::steady_clock::now();
  const ag::Tensor image = reconstruct();
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;

  const auto peak = ag::argmax(image).item<int64_t>();
  const auto maximum = ag::amax(image).item<double>();
  std::cout << ag::build_info() << "\nreconstructed in " << time.count() << " ms\nmaximum " << maximum << " at "
            << ag::Dims{peak / image.size(1), peak % image.size(1)} << ", mean " << ag::mean(image).item<double>()
            << '\n';
  return argc > 1 || (peak == 32 * 50 + 28 && std::abs(maximum - 1) < 1e-5) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "header_only: " << error.what() << '\n';
  return 2;
}
