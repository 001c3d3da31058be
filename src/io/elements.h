#pragma once

// Arrays of elements as files hold them.

#include "argand/core/tensor.h"
#include "io/file.h"

namespace argand::io {

struct Encoding {
  DType dtype = DType::float32;
  bool big_endian = false;
  bool is_unsigned = false;  ///< With int16 or int32: read as unsigned, and widened so that no value changes.
};

/// Reads a row-major array. Its size is checked against the source before anything is allocated.
Tensor read_elements(Source& source, const Dims& shape, const Encoding& encoding);

/// The same for an array whose first index runs fastest. The result is row-major.
Tensor read_column_major(Source& source, const Dims& shape, const Encoding& encoding);

/// The view whose row-major order is the column-major order of `tensor`.
Tensor with_dims_reversed(const Tensor& tensor);

/// Writes the elements row-major and interleaved, as `dtype`.
void write_elements(Sink& sink, const Tensor& tensor, DType dtype, bool big_endian = false);

}  // namespace argand::io
