#pragma once

// Arrays of elements as files hold them.

#include <functional>

#include "argand/io/files.h"
#include "io/file.h"

namespace argand::io {

struct Encoding {
  /// The dtype that it is read as. Unsigned integers widen, so that no value changes; uint64 must fit in int64.
  DType loaded() const { return !is_unsigned ? dtype : dtype == DType::int16 ? DType::int32 : DType::int64; }

  DType dtype = DType::float32;
  bool big_endian = false;
  bool is_unsigned = false;  ///< With int16, int32 or int64.
};

/// A format's name for an encoding.
struct TypeCode {
  std::string_view code;
  DType dtype;
  bool is_unsigned = false;
};

/// A part of an array along one dimension, which lies within it. Without a count it is the whole.
struct Range {
  Dims of(Dims shape) const {
    if (count) shape[dim] = *count;
    return shape;
  }
  Dims corner(int64_t rank) const {
    Dims index = Dims::filled(rank, 0);
    if (count) index[dim] = start;
    return index;
  }

  int64_t dim = 0;
  int64_t start = 0;
  std::optional<int64_t> count = {};
};

struct ArrayLayout {
  int64_t bytes() const;
  ArrayInfo info() const { return {.shape = shape, .dtype = encoding.loaded()}; }

  Dims shape;
  Encoding encoding;
  bool is_column_major = false;
};

/// It does not overflow.
double bytes_of(const Dims& shape, DType dtype);
/// The complex dtype that holds pairs of these.
inline DType complex_holding(DType part) {
  return element_size(part) <= 2 || part == DType::float32 ? DType::complex64 : DType::complex128;
}
/// NumPy has neither bfloat16 nor complex32; they widen exactly.
inline DType as_numpy_has(DType dtype) { return dtype == DType::float16 ? dtype : compute_dtype(dtype); }

/// A row-major array, whose bytes `fill(data, bytes)` brings.
Tensor fill_elements(const Dims& shape, const Encoding& encoding, const std::function<void(void*, int64_t)>& fill);
void check_holds(const Source& source, const ArrayLayout& layout);
/// The result is row-major. Its size is checked against the source before anything is allocated.
Tensor read_array(Source& source, const ArrayLayout& layout, const Range& range = {});

/// The view whose row-major order is the column-major order of `tensor`.
Tensor with_dims_reversed(const Tensor& tensor);

/// The elements on the host, row-major and interleaved, as `dtype`.
Tensor packed(const Tensor& tensor, DType dtype);
/// Writes them so, a piece at a time.
void write_elements(Sink& sink, const Tensor& tensor, DType dtype, bool big_endian = false);

}  // namespace argand::io
