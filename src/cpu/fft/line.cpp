#include "cpu/fft/line.h"

#include <utility>

#include "argand/core/scratch.h"
#include "cpu/engine/tuning.h"
#include "cpu/fft/strip.h"
#include "cpu/threads/parallel.h"

namespace argand::cpu {
namespace {

// Calls `body(index, first column, work)` for the `count` strips that cover `columns`. The last may overlap the one
// before, so those two stay on one thread. `work` has room for two strips.
template <class T, class Body>
void for_each_strip(const StripPlan<T>& plan, int64_t count, int64_t columns, const Body& body) {
  const int64_t lanes = plan.kernels.lanes;
  const int64_t whole = count * lanes == columns ? count : count - 1;
  parallel_for(whole, static_cast<int64_t>(plan.cost / 2), [&](int64_t first, int64_t last) {
    const detail::Scratch work(4 * plan.length * lanes * int64_t{sizeof(T)});
    for (int64_t i = first; i < (last == whole ? count : last); ++i)
      body(i, std::min(i * lanes, columns - lanes), work.data<T>());
  });
}

// The transposed matrix between the rounds of a split: a packed strip for each tile.
template <class T>
class Turned {
 public:
  explicit Turned(const SplitPlan<T>& plan)
      : plan_(plan),
        lanes_(plan.first.kernels.lanes),
        tile_step_((plan.second.length + 1) * 2 * lanes_),  // The spare row spreads the tiles over the cache's sets.
        scratch_(plan.tiles * tile_step_ * int64_t{sizeof(T)}) {}

  // Takes one strip through the first round.
  [[gnu::always_inline]] void add(int64_t index, int64_t column, const Matrix<const T>& strip, T* work, T scale,
                                  const Lookahead<T>& ahead) const {
    const int64_t row = 2 * lanes_;
    const bool has_shifts = !plan_.shifts.empty();
    transform_strip<T>(plan_.first, strip, packed_strip(work, lanes_), work, 1, ahead);
    plan_.first.kernels.turn({.from = work,
                              .rows = plan_.first.length,
                              .twiddles = plan_.twiddles.data() + (has_shifts ? 0 : index * lanes_ * row),
                              .twiddle_step = (has_shifts ? 1 : plan_.strips) * lanes_ * row,
                              .shifts = has_shifts ? plan_.shifts.data() + index * row : nullptr,
                              .shift_step = plan_.strips * row,
                              .scale = scale,
                              .to = scratch_.data<T>() + column * row,
                              .tile_step = tile_step_});
  }

  int64_t tile_step() const { return tile_step_; }
  Matrix<const T> tile(int64_t index) const { return packed_strip(scratch_.data<T>() + index * tile_step_, lanes_); }

 private:
  const SplitPlan<T>& plan_;
  int64_t lanes_;
  int64_t tile_step_;
  detail::Scratch scratch_;
};

// A line as a row-major matrix.
template <class T>
Matrix<T> in_rows(const Matrix<T>& line, int64_t columns) {
  return line.with_steps(columns * line.row_step, line.row_step);
}

// The padded line never exists whole: a strip is padded as it is read, filtered between the last round of the forward
// transform and the first of the inverse, and trimmed as it is written.
template <class T>
void convolve(const FftPlan<T>& plan, const Matrix<const T>& from, const Matrix<T>& to, const LineOptions<T>& options) {
  const bool inverse = options.inverse;
  const SplitPlan<T>& forward = *plan.split;
  const ChirpPlan<T>& chirp = *plan.chirp;
  const FftKernels<T>& kernels = forward.first.kernels;
  const int64_t lanes = kernels.lanes;
  const int64_t rows = forward.first.length;
  const int64_t columns = forward.second.length;
  const int64_t row = 2 * lanes;
  // The rows of a strip that lie wholly within the line, and how many entries of the next do.
  const auto extent = [&](int64_t column) {
    const int64_t rest = plan.length - (chirp.rows - 1) * columns - column;
    return rest >= lanes ? std::pair(chirp.rows, int64_t{0}) : std::pair(chirp.rows - 1, std::max<int64_t>(rest, 0));
  };

  const auto ahead = [&](const Matrix<const T>& next) {
    return options.prefetches ? Lookahead<T>{.next = next} : Lookahead<T>();
  };

  const Turned<T> spectrum(forward);
  const Matrix<const T> source = in_rows(from, columns);
  for_each_strip(forward.first, forward.strips, columns, [&](int64_t index, int64_t column, T* work) {
    const auto [whole, rest] = extent(column);
    const Matrix<T> stage = packed_strip(work + rows * row, lanes);
    const T* const factors = chirp.chirp.data() + index * chirp.rows * row;
    const bool is_planar = source.im && source.column_step == 1;
    if (!is_planar) kernels.copy(source.at(0, column), stage, whole, lanes);
    kernels.multiply((is_planar ? source.at(0, column) : stage).swapped(inverse), factors, stage.swapped(inverse),
                     whole);
    const Matrix<T> end = stage.at(whole, 0);
    std::fill_n(end.re, (rows - whole) * row, T{0});
    if (rest > 0) {
      kernels.copy(source.at(whole, column), end, 1, rest);
      kernels.multiply(end.swapped(inverse), factors + whole * row, end.swapped(inverse), 1);
    }
    spectrum.add(index, column, stage.swapped(inverse), work, 1, {});
  });

  const Turned<T> convolution(chirp.back);
  for_each_strip(forward.second, forward.tiles, rows, [&](int64_t index, int64_t column, T* work) {
    const Matrix<T> stage = packed_strip(work + columns * row, lanes);
    const T* const factors = chirp.filter.data() + index * columns * row;
    transform_strip<T>(forward.second, spectrum.tile(index), stage, stage.re, 1, ahead(packed_strip(factors, lanes)));
    kernels.multiply(stage, factors, stage, columns);
    convolution.add(index, column, stage.swapped(), work, options.scale, ahead(spectrum.tile(index + 1)));
  });

  const Matrix<T> target = in_rows(to, columns);
  for_each_strip(forward.first, forward.strips, columns, [&](int64_t index, int64_t column, T* work) {
    const auto [whole, rest] = extent(column);
    const Matrix<T> strip = packed_strip(work, lanes);
    const Matrix<T> result = strip.swapped(inverse);
    const T* const factors = chirp.chirp.data() + index * chirp.rows * row;
    transform_strip<T>(chirp.back.second, convolution.tile(index), result.swapped(), work, 1,
                       ahead(convolution.tile(index + 1)));
    const bool is_planar = passes_write(target);
    kernels.multiply(result, factors, is_planar ? target.at(0, column).swapped(inverse) : result, whole);
    if (!is_planar) kernels.copy(strip, target.at(0, column), whole, lanes);
    if (rest > 0) {
      kernels.multiply(result.at(whole, 0), factors + whole * row, result.at(whole, 0), 1);
      kernels.copy(strip.at(whole, 0), target.at(whole, column), 1, rest);
    }
  });
}

}  // namespace

template <class T>
void transform_split(const SplitPlan<T>& plan, const Matrix<const T>& from, const Matrix<T>& to,
                     const LineOptions<T>& options) {
  const FftKernels<T>& kernels = plan.first.kernels;
  const int64_t lanes = kernels.lanes;
  const int64_t rows = plan.first.length;
  const int64_t columns = plan.second.length;
  const bool inverse = options.inverse;
  const Turned<T> turned(plan);
  const Matrix<T> target = in_rows(to, rows);
  const Pass<T>& pass = plan.second.passes.front();
  const bool ends_at_once = pass.radix == columns && pass.across && passes_write(target) && plan.tiles * lanes == rows;

  const Matrix<const T> source = in_rows(from, columns);
  for_each_strip(plan.first, plan.strips, columns, [&](int64_t index, int64_t column, T* work) {
    Matrix<const T> strip = source.at(0, column);
    Lookahead<T> ahead;
    if (options.prefetches &&
        ends_at_once) {  // That call fetches the next line, so this round fetches the destination.
      ahead.next = footprint(in_rows(to, lanes).at(index * rows, 0), lanes);
    } else if (options.prefetches && index + 1 < plan.strips) {
      ahead.next = footprint(strip.at(0, lanes), lanes);
    }
    if (!passes_read(strip)) {
      const Matrix<T> stage = packed_strip(work + 2 * rows * lanes, lanes);
      kernels.copy(strip, stage, rows, lanes);
      strip = stage;
    }
    turned.add(index, column, strip.swapped(inverse), work, options.scale, ahead);
  });

  if (ends_at_once) {
    const Matrix<const T> next = options.prefetches
                                     ? footprint(from.at(0, 1).with_steps(lanes * from.row_step, from.row_step), lanes)
                                     : Matrix<const T>();
    return pass.across(pass, turned.tile(0).re, turned.tile_step(), target.swapped(inverse), plan.tiles, next);
  }
  for_each_strip(plan.second, plan.tiles, rows, [&](int64_t index, int64_t column, T* work) {
    const bool is_direct = passes_write(target);
    const Matrix<T> strip = is_direct ? target.at(0, column) : packed_strip(work, lanes);
    Lookahead<T> ahead;
    if (options.prefetches) {
      ahead = {footprint(target.at(0, column), lanes),
               index + 1 < plan.tiles ? turned.tile(index + 1) : footprint(source.shifted(from.column_step), lanes)};
    }
    transform_strip<T>(plan.second, turned.tile(index), strip.swapped(inverse), work, 1, ahead);
    if (!is_direct) kernels.copy(strip, target.at(0, column), columns, lanes);
  });
}

template <class T>
void transform_line(const FftPlan<T>& plan, const Matrix<const T>& from, const Matrix<T>& to,
                    const LineOptions<T>& options) {
  plan.chirp ? convolve(plan, from, to, options) : transform_split(*plan.split, from, to, options);
}

template <class T>
void transform_narrow(const NarrowPlan<T>& plan, const Matrix<const T>& from, const Matrix<T>& to, int64_t count,
                      const LineOptions<T>& options) {
  const FftKernels<T>& kernels = plan.first.kernels;
  const int64_t lanes = kernels.lanes;
  const int64_t rows = plan.first.length;
  const int64_t strip_step = (rows + 1) * 2 * lanes;
  const detail::Scratch scratch(plan.columns / lanes * strip_step * int64_t{sizeof(T)});
  const auto ahead = [&](const Matrix<const T>& line, int64_t row) {
    return footprint(in_rows(line, lanes).at(row, 0), lanes);
  };
  for (int64_t line = 0; line < count; ++line) {
    const Matrix<const T> source = in_rows(from.at(0, line), plan.columns).swapped(options.inverse);
    const Matrix<const T> next = from.at(0, line + 1);
    // Fetching the next line pays even from L3, and fetching the destination only from memory.
    const Matrix<const T> first_wanted = options.prefetches ? to.at(0, line) : next;
    for (int64_t i = 0; i * lanes < plan.columns; ++i) {
      T* const work = scratch.data<T>() + i * strip_step;
      transform_strip<T>(plan.first, source.at(0, i * lanes), packed_strip(work, lanes), work, 1,
                         {.next = ahead(first_wanted, i * rows)});
    }
    const Matrix<T> target = to.at(0, line).swapped(options.inverse);
    kernels.join(plan.columns, {scratch.data<T>(), strip_step, rows, plan.twiddles.data(), options.scale, target.re,
                                target.im, options.prefetches ? ahead(next, 0) : Matrix<const T>()});
  }
}

// The pieces are fixed, since their ends decide which entries take the vector code.
template <class T>
void untangle_line(const Untangling<T>& job) {
  const int64_t count = job.half / 2 + 1;
  const int64_t pieces = std::max<int64_t>(count / tuning::untangled_piece, 1);
  parallel_for(pieces, tuning::untangled_piece, [&](int64_t first, int64_t last) {
    for (int64_t i = first; i < last; ++i)
      active_fft_kernels<T>().untangle_line(job, i * tuning::untangled_piece,
                                            i + 1 == pieces ? count : (i + 1) * tuning::untangled_piece);
  });
}

template void transform_split(const SplitPlan<float>&, const Matrix<const float>&, const Matrix<float>&,
                              const LineOptions<float>&);
template void transform_split(const SplitPlan<double>&, const Matrix<const double>&, const Matrix<double>&,
                              const LineOptions<double>&);
template void transform_line(const FftPlan<float>&, const Matrix<const float>&, const Matrix<float>&,
                             const LineOptions<float>&);
template void transform_line(const FftPlan<double>&, const Matrix<const double>&, const Matrix<double>&,
                             const LineOptions<double>&);
template void transform_narrow(const NarrowPlan<float>&, const Matrix<const float>&, const Matrix<float>&, int64_t,
                               const LineOptions<float>&);
template void transform_narrow(const NarrowPlan<double>&, const Matrix<const double>&, const Matrix<double>&, int64_t,
                               const LineOptions<double>&);
template void untangle_line(const Untangling<float>&);
template void untangle_line(const Untangling<double>&);

}  // namespace argand::cpu
