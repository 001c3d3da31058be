#pragma once

// MATLAB's files: version 5, which `save -v6` and `-v7` write too, and 7.3, which is HDF5.

#include "io/member.h"

namespace argand::io {

Members mat_members(const std::string& path, const LoadOptions& options);
void write_mat(OutputFile& file, const Arrays& arrays, const SaveOptions& options);

}  // namespace argand::io
