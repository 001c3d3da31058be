#pragma once

// NumPy's .npy format, versions 1 to 3, and its archives.

#include "io/member.h"

namespace argand::io {

Members npy_members(const std::string& path, const LoadOptions& options);
void write_npy(Sink& sink, const Tensor& tensor);

Members npz_members(const std::string& path, const LoadOptions& options);
void write_npz(OutputFile& file, const Arrays& arrays, const SaveOptions& options);

}  // namespace argand::io
