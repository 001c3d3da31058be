#pragma once

// safetensors: a JSON header, and then row-major arrays.

#include "io/member.h"

namespace argand::io {

Members safetensors_members(const std::string& path, const LoadOptions& options);
void write_safetensors(OutputFile& file, const Arrays& arrays, const SaveOptions& options);

}  // namespace argand::io
