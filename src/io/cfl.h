#pragma once

// BART's format: column-major complex64 in a .cfl file, and its dimensions in a .hdr file. `path` names either.

#include "io/member.h"

namespace argand::io {

Members cfl_members(const std::string& path, const LoadOptions& options);
void write_cfl(const std::string& path, const Tensor& tensor);

}  // namespace argand::io
