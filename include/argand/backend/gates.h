#pragma once

#include "argand/core/shape.h"

namespace argand::detail {

/// The bits of those `dims` of a state along which the matrix of `apply_matrix_` is diagonal.
template <class IsZero>
std::uint64_t diagonal_dims(const Dims& shape, const Dims& dims, int64_t order, IsZero is_zero) {
  std::uint64_t bits = 0;
  for (const int64_t dim : dims) bits |= std::uint64_t{1} << wrap_dim(dim, shape.size());
  for (int64_t row = 0; row < order && bits != 0; ++row) {
    for (int64_t column = 0; column < order; ++column) {
      if (is_zero(row, column)) continue;
      for (int64_t i = dims.size() - 1, to = row, from = column; to != from; --i) {
        const int64_t dim = dims[i] < 0 ? dims[i] + shape.size() : dims[i];
        if (to % shape[dim] != from % shape[dim]) bits &= ~(std::uint64_t{1} << dim);
        to /= shape[dim];
        from /= shape[dim];
      }
    }
  }
  return bits;
}

}  // namespace argand::detail
