#pragma once

// BART's format: column-major complex64 in a .cfl file, and its dimensions in a .hdr file. `path` names either.

#include "argand/core/tensor.h"
#include "io/file.h"

namespace argand::io {

Tensor read_cfl(const std::filesystem::path& path);
void write_cfl(const std::filesystem::path& path, const Tensor& tensor);

}  // namespace argand::io
