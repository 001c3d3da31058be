#pragma once

#include <string>

#include "argand/core/tensor.h"

namespace argand {

/// Reads a NumPy .npy file. The extension, in any letter case, picks the format. Failures are IoError.
Tensor load(const std::string& path);

/// Writes a NumPy .npy file through a temporary one, so a failure leaves an older file whole.
void save(const std::string& path, const Tensor& tensor);

}  // namespace argand
