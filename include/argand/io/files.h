#pragma once

// Whole files. Failures are IoError, with the path and the cause. A save goes through a temporary file, so a failure
// leaves an older file whole.

#include <map>
#include <string>

#include "argand/core/tensor.h"

namespace argand {

/// Reads .npy, an .npz of one array, raw IQ (.cu8, .cs8, .cs16, .cf32, .cfile, .cf64), SigMF (.sigmf-meta,
/// .sigmf-data) or BART's .cfl. The extension, in any letter case, picks the format.
Tensor load(const std::string& path);
/// Writes any format that `load` reads.
void save(const std::string& path, const Tensor& tensor);

struct LoadNpzOptions {
  int64_t max_inflated_bytes = int64_t{1} << 34;  ///< For all compressed arrays together.
};

struct SaveNpzOptions {
  bool compressed = false;
};

/// The arrays of a NumPy archive, by name.
std::map<std::string, Tensor> load_npz(const std::string& path, const LoadNpzOptions& options = {});
void save_npz(const std::string& path, const std::map<std::string, Tensor>& arrays, const SaveNpzOptions& options = {});

}  // namespace argand
