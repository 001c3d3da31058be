#include "cpu/fft/line.h"

#include "argand/core/shape.h"
#include "cpu/fft/strip.h"
#include "cpu/parallel.h"
#include "cpu/scratch.h"

namespace argand::cpu {
namespace {

using detail::ceil_div;

// Calls `body(index, first column, work)` for strips that cover `columns`. The last may overlap the one before, so
// those two stay on one thread. `work` has room for two strips.
template <class T, class Body>
void for_each_strip(const StripPlan<T>& plan, int64_t columns, const Body& body) {
  const int64_t lanes = plan.kernels.lanes;
  const int64_t whole = columns / lanes;
  parallel_for(whole, static_cast<int64_t>(plan.cost / 2), [&](int64_t first, int64_t last) {
    const Scratch work(4 * plan.length * lanes * int64_t{sizeof(T)});
    if (last == whole && whole * lanes < columns) ++last;
    for (int64_t i = first; i < last; ++i) body(i, std::min(i * lanes, columns - lanes), work.data<T>());
  });
}

// Calls `body(first, count)` for fixed pieces of a line that stay in L1.
template <class Body>
void for_each_piece(int64_t length, const Body& body) {
  constexpr int64_t piece = 1024;
  parallel_for(ceil_div(length, piece), piece / 2, [&](int64_t first, int64_t last) {
    for (int64_t i = first; i < last; ++i) body(i * piece, std::min(piece, length - i * piece));
  });
}

template <class T>
void convolve(const FftPlan<T>& plan, const Matrix<const T>& from, const Matrix<T>& to, bool inverse, T scale) {
  const FftKernels<T>& kernels = active_fft_kernels<T>();
  const int64_t padded = plan.split->length();
  const int64_t plane = ceil_div(padded, 16) * 16 + 16;
  const Scratch scratch(2 * plane * int64_t{sizeof(T)});
  const Matrix<T> line{scratch.data<T>(), scratch.data<T>() + plane, 1, 0};
  const Matrix<T> forward = line.swapped(inverse);
  const Matrix<const T> chirp = plan.chirp.planes();
  for_each_piece(plan.length, [&](int64_t i, int64_t count) {
    const bool is_planar = from.im && from.row_step == 1;
    if (!is_planar) kernels.copy(from.at(i, 0), line.at(i, 0), count, 1);
    kernels.multiply((is_planar ? from : line).at(i, 0).swapped(inverse), chirp.at(i, 0), forward.at(i, 0), count, 1);
  });
  std::fill(line.re + plan.length, line.re + padded, T{0});
  std::fill(line.im + plan.length, line.im + padded, T{0});
  transform_split<T>(*plan.split, forward, forward, false, 1);
  for_each_piece(padded, [&](int64_t i, int64_t count) {
    kernels.multiply(forward.at(i, 0), plan.filter.planes().at(i, 0), forward.at(i, 0), count, 1);
  });
  transform_split<T>(*plan.split, forward, forward, true, 1);
  for_each_piece(plan.length, [&](int64_t i, int64_t count) {
    const bool is_planar = to.im && to.row_step == 1;
    kernels.multiply(forward.at(i, 0), chirp.at(i, 0), (is_planar ? to : line).at(i, 0).swapped(inverse), count, scale);
    if (!is_planar) kernels.copy(line.at(i, 0), to.at(i, 0), count, 1);
  });
}

}  // namespace

template <class T>
void transform_split(const SplitPlan<T>& plan, const Matrix<const T>& from, const Matrix<T>& to, bool inverse,
                     T scale) {
  const FftKernels<T>& kernels = plan.first.kernels;
  const int64_t lanes = kernels.lanes;
  const int64_t rows = plan.first.length;
  const int64_t columns = plan.second.length;
  const int64_t tiles = ceil_div(rows, lanes);
  const int64_t row = 2 * lanes;
  // The transposed matrix is a packed strip for each tile. A spare row spreads those over the cache's sets.
  const int64_t tile_step = (columns + 1) * row;
  const Scratch scratch(tiles * tile_step * int64_t{sizeof(T)});
  T* const turned = scratch.data<T>();

  const Matrix<const T> source = from.with_steps(columns * from.row_step, from.row_step);
  for_each_strip(plan.first, columns, [&](int64_t index, int64_t column, T* work) {
    Matrix<const T> strip = source.at(0, column);
    if (!passes_read(strip)) {
      const Matrix<T> stage = packed_strip(work + rows * row, lanes);
      kernels.copy(strip, stage, rows, lanes);
      strip = stage;
    }
    transform_strip<T>(plan.first, strip.swapped(inverse), packed_strip(work, lanes), work, 1);
    const bool has_shifts = !plan.shifts.empty();
    kernels.turn({.from = work,
                  .rows = rows,
                  .twiddles = plan.twiddles.data() + (has_shifts ? 0 : index * tiles * lanes * row),
                  .shifts = has_shifts ? plan.shifts.data() + index * tiles * row : nullptr,
                  .scale = scale,
                  .to = turned + column * row,
                  .tile_step = tile_step});
  });

  const Matrix<T> target = to.with_steps(rows * to.row_step, to.row_step);
  for_each_strip(plan.second, rows, [&](int64_t index, int64_t column, T* work) {
    const bool is_direct = passes_write(target);
    const Matrix<T> strip = is_direct ? target.at(0, column) : packed_strip(work, lanes);
    transform_strip<T>(plan.second, packed_strip(turned + index * tile_step, lanes), strip.swapped(inverse), work, 1);
    if (!is_direct) kernels.copy(strip, target.at(0, column), columns, lanes);
  });
}

template <class T>
void transform_line(const FftPlan<T>& plan, const Matrix<const T>& from, const Matrix<T>& to, bool inverse, T scale) {
  plan.chirp.empty() ? transform_split(*plan.split, from, to, inverse, scale)
                     : convolve(plan, from, to, inverse, scale);
}

template <class T>
void fold_line(const Fold<T>& fold) {
  for_each_piece(fold.half / 2 + 1,
                 [&](int64_t i, int64_t count) { active_fft_kernels<T>().fold_line(fold, i, i + count); });
}

template void transform_split(const SplitPlan<float>&, const Matrix<const float>&, const Matrix<float>&, bool, float);
template void transform_split(const SplitPlan<double>&, const Matrix<const double>&, const Matrix<double>&, bool,
                              double);
template void transform_line(const FftPlan<float>&, const Matrix<const float>&, const Matrix<float>&, bool, float);
template void transform_line(const FftPlan<double>&, const Matrix<const double>&, const Matrix<double>&, bool, double);
template void fold_line(const Fold<float>&);
template void fold_line(const Fold<double>&);

}  // namespace argand::cpu
