#pragma once

#include <argand/argand.h>
#include <zlib.h>

#include <cstdint>
#include <fstream>
#include <numbers>
#include <string>
#include <vector>

namespace example {

/// Writes `[height, width]` greys or `[height, width, 3]` colours, each from 0 to 1, as a PNG.
inline void write_png(const std::string& path, const argand::Tensor& image) {
  const auto big_endian = [](std::uint64_t value) {
    return std::string{static_cast<char>(value >> 24), static_cast<char>(value >> 16), static_cast<char>(value >> 8),
                       static_cast<char>(value)};
  };
  const auto chunk = [&](const std::string& typed) {
    const uLong checksum = crc32(0, reinterpret_cast<const Bytef*>(typed.data()), static_cast<uInt>(typed.size()));
    return big_endian(typed.size() - 4) + typed + big_endian(checksum);
  };
  // Each row starts with a byte that says it is not filtered.
  const argand::DeviceScope host{argand::Device()};
  const argand::Tensor rows = argand::zeros({image.size(0), 1 + image.numel() / image.size(0)}, argand::DType::uint8);
  rows[{argand::ellipsis, argand::Slice(1, {})}] =
      reshape(round(minimum(maximum(image, 0), 1) * 255), {image.size(0), -1});
  uLongf size = compressBound(static_cast<uLong>(rows.numel()));
  std::string packed(size, '\0');
  const int status = compress(reinterpret_cast<Bytef*>(packed.data()), &size, rows.data<std::uint8_t>(),
                              static_cast<uLong>(rows.numel()));

  const std::string format{8, image.dim() == 2 ? '\0' : '\2', 0, 0, 0};
  std::ofstream file(path, std::ios::binary);
  file << "\x89PNG\r\n\x1a\n"
       << chunk("IHDR" + big_endian(static_cast<std::uint64_t>(image.size(1))) +
                big_endian(static_cast<std::uint64_t>(image.size(0))) + format)
       << chunk("IDAT" + packed.substr(0, size)) << chunk("IEND") << std::flush;
  if (status != Z_OK || !file)
    throw argand::IoError(path + ": cannot write the picture; name a file in a writable folder");
}

/// Colours for a complex field: the phase is the hue, with red at 0, and the largest magnitude is the brightest.
inline argand::Tensor phase_colours(const argand::Tensor& field) {
  const argand::Tensor z = unsqueeze(field / amax(abs(field)), -1);
  const argand::Tensor primaries = argand::arange(3) * (2 * std::numbers::pi / 3);
  return sqrt(abs(z)) * clamp(0.5 + cos(angle(z) - primaries), 0, 1);
}

}  // namespace example
