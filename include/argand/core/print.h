#pragma once

#include <iosfwd>
#include <string>

#include "argand/core/tensor.h"

namespace argand {

struct PrintOptions {
  int precision = 4;         ///< The most digits after the point.
  int64_t threshold = 1000;  ///< A tensor with more elements is abbreviated,
  int64_t edge_items = 3;    ///< to this many at each end of each dimension.
  int64_t line_width = 80;
};

/// The elements in NumPy's style, then the dtype.
std::string to_string(const Tensor& tensor, const PrintOptions& options = {});

std::ostream& operator<<(std::ostream& out, const Tensor& tensor);
std::ostream& operator<<(std::ostream& out, const Scalar& value);
std::ostream& operator<<(std::ostream& out, const Dims& dims);
std::ostream& operator<<(std::ostream& out, DType dtype);

namespace detail {

/// The dtype and shape, as in `float32[2, 3]`.
std::string describe(const Tensor& tensor);

}  // namespace detail
}  // namespace argand
