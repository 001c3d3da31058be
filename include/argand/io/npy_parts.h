#pragma once

// An .npy file whose elements the caller reads or writes, as the ranks of <argand/distributed.h> do. Nothing is public.

#include <functional>
#include <string>

#include "argand/core/tensor.h"

namespace argand::detail {

struct NpyElements {
  Dims shape;
  DType dtype;  ///< As they load.
  bool is_column_major;
  int64_t start;  ///< In bytes,
  int64_t size;   ///< as is that of one.
  /// A tensor of a shape, from the file's bytes, which `fill(data, bytes)` brings.
  std::function<Tensor(const Dims&, const std::function<void(void*, int64_t)>& fill)> decode;
};

NpyElements find_npy_elements(const std::string& path);

/// Makes a temporary file with the header. It takes the place of `path` if `write` returns.
void save_npy_parts(const std::string& path, const Dims& shape, DType dtype,
                    const std::function<void(const std::string& temporary, int64_t start, DType stored)>& write);

}  // namespace argand::detail
