#include <algorithm>
#include <cstdlib>

#include "argand/core/check.h"
#include "argand/core/shape.h"
#include "argand/core/system.h"

namespace argand {

Dims broadcast_shapes(const Dims& a, const Dims& b) {
  const Dims& shorter = a.size() < b.size() ? a : b;
  Dims result = a.size() < b.size() ? b : a;
  const int64_t skipped = result.size() - shorter.size();
  for (int64_t i = 0; i < shorter.size(); ++i) {
    int64_t& size = result[skipped + i];
    ARGAND_CHECK(size == shorter[i] || size == 1 || shorter[i] == 1, ShapeError,
                 "shapes {} and {} do not broadcast: counted from the end, their sizes must be equal or 1", a, b);
    if (size == 1) size = shorter[i];
  }
  return result;
}

namespace detail {

int64_t checked_numel(const Dims& shape) {
  constexpr int64_t most = int64_t{1} << 58;  // Times the 16 bytes of complex128, this still fits.
  ARGAND_CHECK(shape.size() <= max_rank, ShapeError, "rank {} is over the limit of {}", shape.size(), max_rank);
  int64_t product = 1;  // Leaves zeros out, because strides do.
  bool empty = false;
  for (const int64_t size : shape) {
    ARGAND_CHECK(size >= 0, ShapeError, "shape {} has a negative size", shape);
    ARGAND_CHECK(!mul_overflows(product, std::max<int64_t>(size, 1), product) && product <= most, ShapeError,
                 "shape {} is too large: the product of its sizes may be at most 2^58", shape);
    empty |= size == 0;
  }
  return empty ? 0 : product;
}

int64_t checked_add(int64_t a, int64_t b) {
  int64_t sum = 0;
  ARGAND_CHECK(!add_overflows(a, b, sum), ShapeError, "the size {} + {} does not fit in 64 bits", a, b);
  return sum;
}

int64_t checked_mul(int64_t a, int64_t b) {
  int64_t product = 0;
  ARGAND_CHECK(!mul_overflows(a, b, product), ShapeError, "the size {} * {} does not fit in 64 bits", a, b);
  return product;
}

Dims row_major_strides(const Dims& shape) {
  checked_numel(shape);
  Dims strides = shape;
  to_row_major_strides(strides);
  return strides;
}

Dims dense_strides_like(const Dims& shape, const Dims& like) {
  checked_numel(shape);
  // Dimensions that take no step keep their places; the others are sorted among themselves, by insertion.
  Dims order = Dims::range(0, shape.size());
  const auto step_at = [&](int64_t place) { return shape[order[place]] > 1 ? std::abs(like[order[place]]) : 0; };
  for (int64_t next = 1; next < order.size(); ++next) {
    for (int64_t at = next, before = next - 1; before >= 0; --before) {
      if (step_at(before) == 0) continue;
      if (step_at(before) >= step_at(at)) break;
      std::swap(order[before], order[at]);
      at = before;
    }
  }
  Dims strides = shape;
  int64_t step = 1;
  for (int64_t place = order.size() - 1; place >= 0; --place) {
    strides[order[place]] = step;
    step *= std::max<int64_t>(shape[order[place]], 1);
  }
  return strides;
}

int64_t wrap_dim(int64_t dim, int64_t rank) {
  const int64_t count = std::max<int64_t>(rank, 1);
  ARGAND_CHECK(dim >= -count && dim < count, IndexError, "dimension {} is out of range: rank {} allows {} to {}", dim,
               rank, -count, count - 1);
  return dim < 0 ? dim + count : dim;
}

Dims wrap_dims(const Dims& dims, int64_t rank) {
  Dims result;
  for (const int64_t dim : dims) {
    const int64_t wrapped = wrap_dim(dim, rank);
    ARGAND_CHECK(!result.contains(wrapped), ValueError, "{} names dimension {} twice; each may appear once", dims,
                 wrapped);
    result.push_back(wrapped);
  }
  return result;
}

Dims other_dims(const Dims& dims, int64_t rank) {
  Dims result;
  for (int64_t dim = 0; dim < rank; ++dim) {
    if (!dims.contains(dim)) result.push_back(dim);
  }
  return result;
}

Dims pick(const Dims& values, const Dims& indices) {
  Dims result;
  for (const int64_t index : indices) result.push_back(values[index]);
  return result;
}

Dims concat(const Dims& a, const Dims& b) {
  Dims result = a;
  for (const int64_t value : b) result.push_back(value);
  return result;
}

Dims with_entry(const Dims& dims, int64_t index, int64_t value) {
  Dims result = dims;
  result[index] = value;
  return result;
}

Dims infer_shape(const Dims& shape, int64_t numel) {
  Dims result = shape;
  ARGAND_CHECK(std::count(shape.begin(), shape.end(), -1) <= 1, ShapeError,
               "shape {} has several -1; only one can be inferred", shape);
  if (int64_t* const unknown = std::find(result.begin(), result.end(), -1); unknown != result.end()) {
    *unknown = 1;
    const int64_t known = checked_numel(result);
    ARGAND_CHECK(known > 0, ShapeError, "the -1 in shape {} could be any size; write the size out", shape);
    *unknown = numel / known;
  }
  ARGAND_CHECK(checked_numel(result) == numel, ShapeError, "shape {} does not hold exactly the tensor's {} elements",
               shape, numel);
  return result;
}

std::optional<Dims> view_strides(const Dims& shape, const Dims& strides, const Dims& new_shape) {
  Dims result = row_major_strides(new_shape);
  if (shape.contains(0)) return result;
  // From the back, each new dimension is cut from a run of evenly spaced old elements.
  int64_t old_dim = shape.size();
  int64_t run = 1;
  int64_t step = 1;
  for (int64_t dim = new_shape.size() - 1; dim >= 0; --dim) {
    while (run % new_shape[dim] != 0) {
      if (shape[--old_dim] == 1) continue;
      if (run == 1) step = strides[old_dim];
      if (strides[old_dim] != step * run) return std::nullopt;
      run *= shape[old_dim];
    }
    result[dim] = step;
    step *= new_shape[dim];
    run /= new_shape[dim];
  }
  return result;
}

}  // namespace detail
}  // namespace argand
