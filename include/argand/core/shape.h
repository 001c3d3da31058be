#pragma once

// Arithmetic on shapes and dimension numbers.

#include <algorithm>
#include <utility>

#include "argand/core/dims.h"

namespace argand {

/// The shape that `a` and `b` broadcast to, by NumPy's rule.
Dims broadcast_shapes(const Dims& a, const Dims& b);

namespace detail {

/// The number of elements. Refuses a negative size, a rank over 64, and a count whose bytes would overflow.
int64_t checked_numel(const Dims& shape);
/// `a + b` and `a * b` for sizes that come from a user: an overflow is a ShapeError.
int64_t checked_add(int64_t a, int64_t b);
int64_t checked_mul(int64_t a, int64_t b);

constexpr int64_t ceil_div(int64_t a, int64_t b) { return a / b + int64_t{a % b > 0}; }

Dims row_major_strides(const Dims& shape);
/// The same in place, for sizes that have been checked.
inline void to_row_major_strides(Dims& sizes) {
  for (int64_t dim = sizes.size() - 1, step = 1; dim >= 0; --dim)
    step *= std::max<int64_t>(std::exchange(sizes[dim], step), 1);
}
/// Strides without gaps whose order of magnitudes is that of `like`.
Dims dense_strides_like(const Dims& shape, const Dims& like);

/// Resolves a negative dimension. As in PyTorch, rank 0 accepts 0 and -1.
int64_t wrap_dim(int64_t dim, int64_t rank);
/// `wrap_dim` of each, refusing repeats.
Dims wrap_dims(const Dims& dims, int64_t rank);
/// The dimensions of `rank` that are not in `dims`, in order.
Dims other_dims(const Dims& dims, int64_t rank);
/// `values[i]` for each `i` in `indices`.
Dims pick(const Dims& values, const Dims& indices);
Dims concat(const Dims& a, const Dims& b);
/// A copy of `dims` with one entry replaced.
Dims with_entry(const Dims& dims, int64_t index, int64_t value);

/// `shape` with its -1, if any, solved so that it holds `numel` elements.
Dims infer_shape(const Dims& shape, int64_t numel);
/// The strides that show the same elements in row-major order as `new_shape`, if any do.
std::optional<Dims> view_strides(const Dims& shape, const Dims& strides, const Dims& new_shape);

}  // namespace detail
}  // namespace argand
