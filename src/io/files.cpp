#include "argand/io/files.h"

#include <algorithm>

#include "argand/core/check.h"
#include "io/npy.h"

namespace argand {
namespace {

void check_extension(const std::string& path) {
  ARGAND_CHECK(path.find('\0') == std::string::npos, IoError, "a path cannot hold a null character");
  std::string extension = std::filesystem::path(path).extension();
  std::ranges::transform(extension, extension.begin(),
                         [](char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; });
  ARGAND_CHECK(extension == ".npy", IoError, "the extension picks the format, and must be .npy");
}

// Runs `action`, and makes any error an IoError that names the file.
template <class F>
auto about(const std::string& path, F action) try {
  check_extension(path);
  return action();
} catch (const Error& error) {
  detail::fail<IoError>("{}: {}", path, error.reason());
}

}  // namespace

Tensor load(const std::string& path) {
  return about(path, [&] {
    io::InputFile file(path);
    return io::read_npy(file);
  });
}

void save(const std::string& path, const Tensor& tensor) {
  about(path, [&] {
    io::OutputFile file(path);
    io::write_npy(file, tensor);
    file.commit();
  });
}

}  // namespace argand
