#pragma once

// Blocks of indices.

#include <algorithm>
#include <vector>

#include "argand/core/layout.h"
#include "argand/ops/creation.h"
#include "argand/ops/view.h"

namespace argand::detail::mpi {

struct Box {
  static Box whole(const Dims& shape) { return {Dims::filled(shape.size(), 0), shape}; }

  int64_t numel() const { return checked_numel(shape); }
  /// Counted from the start of `outer`.
  Box within(const Box& outer) const {
    Box box = *this;
    for (int64_t dim = 0; dim < shape.size(); ++dim) box.start[dim] -= outer.start[dim];
    return box;
  }
  Box narrowed(int64_t dim, int64_t first, int64_t count) const {
    return {with_entry(start, dim, start[dim] + first), with_entry(shape, dim, count)};
  }
  /// Where its first element is, in an array with these strides.
  int64_t offset(const Dims& strides) const {
    int64_t total = 0;
    for (int64_t dim = 0; dim < shape.size(); ++dim) total += start[dim] * strides[dim];
    return total;
  }
  /// From there to the end of its last element.
  int64_t span(const Dims& strides) const { return extent_of(shape, strides).last; }
  bool operator==(const Box&) const = default;

  Dims start;
  Dims shape;
};

inline Box intersection(const Box& a, const Box& b) {
  Box both = a;
  for (int64_t dim = 0; dim < a.shape.size(); ++dim) {
    both.start[dim] = (std::max)(a.start[dim], b.start[dim]);
    const int64_t end = (std::min)(a.start[dim] + a.shape[dim], b.start[dim] + b.shape[dim]);
    both.shape[dim] = std::max<int64_t>(end - both.start[dim], 0);
  }
  return both;
}

inline bool contains(const Box& outer, const Box& inner) { return intersection(outer, inner).numel() == inner.numel(); }

/// A view of a box that lies in the tensor, or is empty.
inline Tensor window(const Tensor& tensor, const Box& box) {
  return make_view(tensor, box.shape, tensor.strides(), box.shape.contains(0) ? 0 : box.offset(tensor.strides()));
}

/// Its indices along `dim`, with size 1 along the others.
inline Tensor indices_along(const Box& box, int64_t dim) {
  return view(arange(box.start[dim], box.start[dim] + box.shape[dim]),
              with_entry(Dims::filled(box.shape.size(), 1), dim, box.shape[dim]));
}

/// The box of an operand of `shape` that broadcasts to this one.
inline Box before_broadcast(const Box& box, const Dims& shape) {
  Box own = Box::whole(shape);
  for (int64_t dim = 0, at = box.shape.size() - shape.size(); dim < shape.size(); ++dim, ++at)
    own = own.narrowed(dim, shape[dim] == 1 ? 0 : box.start[at], (std::min)(box.shape[at], shape[dim]));
  return own;
}

/// Halves a box until each tile `fits`, which one element must. It visits them in row-major order.
template <class Fits, class Visit>
void for_each_tile_that(const Box& box, const Fits& fits, const Visit& visit) {
  if (box.numel() == 0) return;
  if (fits(box)) return visit(box);
  const int64_t dim = std::ranges::find_if(box.shape, [](int64_t size) { return size > 1; }) - box.shape.begin();
  const int64_t half = box.shape[dim] / 2;
  for_each_tile_that(box.narrowed(dim, 0, half), fits, visit);
  for_each_tile_that(box.narrowed(dim, half, box.shape[dim] - half), fits, visit);
}

/// Work that has temporaries takes so many elements at a time.
inline constexpr int64_t tile_elements = int64_t{1} << 16;

template <class Visit>
void for_each_tile(const Box& box, int64_t most, const Visit& visit) {
  const auto fits = [&](const Box& tile) { return tile.numel() <= most; };
  for_each_tile_that(box, fits, visit);
}

/// The same, for tiles that have no gap in a row-major array of `shape`. `visit` also gets where each starts there.
template <class Visit>
void for_each_run(const Box& box, const Dims& shape, int64_t most, const Visit& visit) {
  const Dims strides = row_major_strides(shape);
  const auto fits = [&](const Box& tile) { return tile.span(strides) <= (std::min)(tile.numel(), most); };
  for_each_tile_that(box, fits, [&](const Box& run) { visit(run, run.offset(strides)); });
}

}  // namespace argand::detail::mpi
