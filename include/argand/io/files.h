#pragma once

// Whole files. Failures are IoError, with the path and the cause. A save goes through a temporary file, so a failure
// leaves an older file whole. Functions that are templates lose to a program's own of their names.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "argand/core/tensor.h"

namespace argand {

/// Reads a file that holds one array. The extension, in any letter case, picks the format: NumPy, MATLAB, HDF5,
/// safetensors, WAV, SigMF, raw IQ or BART.
Tensor load(const std::string& path);
/// Writes any format that `load` reads, or a PNG picture.
void save(const std::string& path, const Tensor& tensor);

/// A member of a file.
struct ArrayInfo {
  std::string name = {};
  Dims shape = {};
  std::optional<DType> dtype = {};  ///< As it loads. None if it is no array that can be loaded,
  std::string problem = {};         ///< and then this says why.
};

struct LoadOptions {
  int64_t dim = 0;    ///< Only `count` entries along this dimension are read, or fewer at its end,
  int64_t start = 0;  ///< from this one.
  std::optional<int64_t> count = {};
  bool follow_external_links = false;  ///< Whether an HDF5 file may send the reader to other files.
  /// The most that compressed data may come to. By default 1032 times the file's size, from 256 MiB to 16 GiB.
  std::optional<int64_t> max_inflated_bytes = {};
};

struct SaveOptions {
  bool compressed = false;       ///< For .npz, .mat and HDF5.
  std::string mat_version = {};  ///< "5" or "7.3". By default 5, unless an array is too large for it.
};

namespace detail {
std::vector<ArrayInfo> list_members(const std::string& path, const LoadOptions& options);
Tensor load_member(const std::string& path, const std::string& key, const LoadOptions& options);
std::map<std::string, Tensor> load_members(const std::string& path, const LoadOptions& options);
void save_members(const std::string& path, const std::map<std::string, Tensor>& arrays, const SaveOptions& options);
}  // namespace detail

/// What a file holds, from its headers.
template <class = void>
std::vector<ArrayInfo> list_arrays(const std::string& path, const LoadOptions& options = {}) {
  return detail::list_members(path, options);
}
/// One member, or a range of it, without reading the others. An empty key stands for a file's only array.
template <class = void>
Tensor load_array(const std::string& path, const std::string& key, const LoadOptions& options = {}) {
  return detail::load_member(path, key, options);
}
/// All the members that are arrays, by name.
template <class = void>
std::map<std::string, Tensor> load_arrays(const std::string& path, const LoadOptions& options = {}) {
  return detail::load_members(path, options);
}
/// Writes an .npz, .mat, HDF5 or safetensors file.
template <class = void>
void save_arrays(const std::string& path, const std::map<std::string, Tensor>& arrays,
                 const SaveOptions& options = {}) {
  detail::save_members(path, arrays, options);
}

struct LoadNpzOptions {
  int64_t max_inflated_bytes = int64_t{1} << 34;  ///< For all compressed arrays together.
};

struct SaveNpzOptions {
  bool compressed = false;
};

/// The arrays of a NumPy archive, whatever its extension.
std::map<std::string, Tensor> load_npz(const std::string& path, const LoadNpzOptions& options = {});
void save_npz(const std::string& path, const std::map<std::string, Tensor>& arrays, const SaveNpzOptions& options = {});

}  // namespace argand
