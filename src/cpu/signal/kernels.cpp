// The kernels of `apply_matrix_` and of direct convolution.

#include "cpu/kernels.h"

#include <bit>

#include "argand/ops/signal.h"
#include "argand/signal/loops.h"
#include "cpu/engine/tuning.h"
#include "cpu/engine/widened.h"
#include "cpu/product/gemm.h"
#include "cpu/signal/axes.h"
#include "cpu/signal/line.h"
#include "cpu/signal/simd.h"
#include "cpu/threads/parallel.h"

namespace argand::cpu {
namespace {

using namespace state_axes;

Axes axes_of(const Tensor& state, const Dims& dims) {
  int64_t weights[max_rank] = {};
  for (int64_t i = dims.size() - 1, weight = 1; i >= 0; --i) {
    const int64_t dim = detail::wrap_dim(dims[i], state.dim());
    weights[dim] = std::exchange(weight, weight * state.shape()[dim]);
  }
  Axes axes;
  for (int64_t dim = state.dim() - 1; dim >= 0; --dim)
    axes.add({state.shape()[dim], {state.strides()[dim], weights[dim]}});
  return axes;
}

// An entry of the real matrix [re, -im; im, re].
template <class T>
T real_entry(Matrix<const T> matrix, int64_t order, int64_t row, int64_t column) {
  const Matrix<const T> entry = matrix.at(row < order ? row : row - order, column < order ? column : column - order);
  return (row < order) == (column < order) ? *entry.re : row < order ? -*entry.im : *entry.im;
}

// The two planes are one more axis, on which a complex matrix acts as a real one of twice the order. So one kernel
// serves planar and interleaved states, and chosen axes inside a vector and across vectors. False if the layout
// gives no whole vectors, or the matrix is too large.
template <class T>
bool apply_in_registers(const Tensor& state, Axes axes, Matrix<const T> matrix, int64_t order) {
  const SignalKernels<T> kernels = ARGAND_ACTIVE(signal_kernels<T>());
  T* const data = detail::plane_data<T>(state);
  if (state.is_complex()) axes.add({2, {detail::plane_data<T>(state, 1) - data, matrix.im ? order : 0}});
  Axes lanes;
  int lane_mask = 0;
  for (int64_t filled = 1; filled < kernels.lanes; filled *= 2) {
    if (axes.front().step.offset != filled || axes.front().size % 2 != 0) return false;
    lane_mask |= axes.front().step.index == 0 ? 0 : static_cast<int>(filled);
    lanes.add(axes.take(2));
  }
  const Axes rows = axes.only(false);
  const int64_t row_count = rows.count();
  const int64_t inputs = row_count << std::popcount(static_cast<unsigned>(lane_mask));
  if (inputs > most_mixed) return false;

  Place row_places[most_mixed];
  Place lane_places[most_lanes];
  rows.list(row_places);
  lanes.list(lane_places);
  int64_t row_offsets[most_mixed];
  std::transform(row_places, row_places + row_count, row_offsets, [](Place place) { return place.offset; });
  const int64_t weight_count = inputs * row_count;
  const detail::Scratch weights(weight_count * kernels.lanes * int64_t{sizeof(T)});
  T* weight = weights.data<T>();
  for (int flip = 0; flip <= lane_mask; ++flip) {
    for (int64_t in = 0; (flip & ~lane_mask) == 0 && in < row_count; ++in) {
      for (int64_t out = 0; out < row_count; ++out) {
        for (int64_t lane = 0; lane < kernels.lanes; ++lane) {
          *weight++ = real_entry(matrix, order, row_places[out].index + lane_places[lane].index,
                                 row_places[in].index + lane_places[lane ^ flip].index);
        }
      }
    }
  }

  // The innermost free axes become a table of places, and the kernel also runs along the next.
  Axes outer = axes.only(true);
  Axes inner;
  while (!outer.empty()) {
    const int64_t size = outer.front().size % 2 == 0 ? 2 : outer.front().size;
    if (inner.count() * size > tuning::most_places) break;
    inner.add(outer.take(size));
  }
  Place inner_places[tuning::most_places];
  inner.list(inner_places);
  int64_t places[tuning::most_places + mixed_together];
  for (int64_t i = 0, last = inner.count() - 1; i <= last + mixed_together; ++i)
    places[i] = inner_places[std::min(i, last)].offset;
  const Axis along = outer.take(outer.front().size);
  const bool is_planar_gate = matrix.im && order == 2 && lane_mask == 0 && row_places[2].index == order;
  const Mixing<T> mixing{
      static_cast<int>(row_count), lane_mask, row_offsets, weights.data<T>(), places, inner.count(), is_planar_gate};
  parallel_for(outer.count() * along.size, mixing.place_count * (row_count + weight_count / 8),
               [&](int64_t first, int64_t last) {
                 for (int64_t count = 0; first < last; first += count) {
                   count = std::min(along.size - first % along.size, last - first);
                   kernels.mix(mixing,
                               data + outer.at(first / along.size).offset + first % along.size * along.step.offset,
                               count, along.step.offset);
                 }
               });
  return true;
}

// Any dtype, layout and order: copies some vectors into the columns of a tile, multiplies, and copies them back.
template <class T>
void apply_by_tiles(const Tensor& state, const Axes& axes, Matrix<const T> matrix, int64_t order) {
  const Axes rows = axes.only(false);
  const Axes free = axes.only(true);
  const Axis* const best = std::ranges::max_element(
      free, {}, [&](const Axis& axis) { return std::min(axis.size, tuning::long_enough_axis); });
  const Axis along = free.empty() ? no_axis : *best;
  Axes inner;
  Axes outer;
  for (const Axis& axis : free) {
    if (&axis != best) (&axis < best ? inner : outer).add(axis);
  }
  const int64_t columns = std::min(along.size, std::clamp<int64_t>(4096 / order / 48 * 48, 48, 480));
  const int64_t tile_bytes = 4 * order * columns * int64_t{sizeof(T)};
  const int64_t pieces = detail::ceil_div(along.size, columns);
  parallel_for(outer.count() * pieces * inner.count(), order * columns * (1 + order / 8),
               [&](int64_t first, int64_t last) {
                 const detail::Scratch scratch(tile_bytes);
                 T* memory = scratch.data<T>();
                 const Matrix<T> before = take_row(memory, order * columns, state.is_complex()).with_steps(columns, 1);
                 const Matrix<T> after = take_row(memory, order * columns, state.is_complex()).with_steps(columns, 1);
                 for (int64_t item = first; item < last; ++item) {
                   const int64_t piece = item / inner.count();
                   const int64_t start = inner.at(item % inner.count()).offset + outer.at(piece / pieces).offset;
                   const int64_t at = piece % pieces * columns;
                   const int64_t count = std::min(columns, along.size - at);
                   for (int64_t row = 0; row < order; ++row) {
                     const Place place = rows.at(row);
                     Line{state, start + place.offset, along.step.offset}.read(at, count, before.at(place.index, 0));
                   }
                   gemm<T>({.m = order, .n = count, .k = order, .a = matrix, .b = before, .c = after});
                   for (int64_t row = 0; row < order; ++row) {
                     const Place place = rows.at(row);
                     Line{state, start + place.offset, along.step.offset}.write(at, count, after.at(place.index, 0));
                   }
                 }
               },
               {tile_bytes, packed_work_bytes<T>()});
}

void apply(const Tensor& state, const Tensor& /*self*/, const Tensor& matrix, const Dims& dims) {
  if (state.numel() == 0) return;
  detail::visit_float_type(state.dtype(), [&]<class T>(T /*type*/) {
    const Widened copy(matrix, dtype_of<T>, Widened::Use::copy);  // It may be a view of the state.
    const int64_t order = matrix.size(0);
    const Matrix<const T> entries{copy.plane<T>(0), copy.plane<T>(1), order, 1};
    const Axes axes = axes_of(state, dims);
    if (real_dtype(state.dtype()) != dtype_of<T> || !apply_in_registers(state, axes, entries, order))
      apply_by_tiles(state, axes, entries, order);
  });
}

void convolve(const Tensor& out, const Tensor& self, const Tensor& taps, int64_t start, int64_t length) {
  detail::filter({out, self, taps, start, length});
}

}  // namespace

void add_signal_kernels(const Writers& writers) {
  writers.real_and_complex(op::apply_matrix_, apply);
  writers.real_and_complex(detail::direct_convolution, convolve);
}

}  // namespace argand::cpu
