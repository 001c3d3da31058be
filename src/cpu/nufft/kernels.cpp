// Gridding, a tile at a time. Tiles add to the grid in rounds, in each of which no two touch the same cell, so the
// order of every sum is the same on any number of threads.

#include "cpu/kernels.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "argand/core/scratch.h"
#include "argand/ops/nufft.h"
#include "cpu/nufft/simd.h"
#include "cpu/threads/parallel.h"

namespace argand::cpu {
namespace {

using detail::ceil_div;
using detail::Footprints;
using detail::plane_data;

// A dimension of the grid. There are always three, of which the first may be missing.
struct GridAxis {
  int64_t start_of_bin(int64_t bin) const { return std::min(bin, bins) * cells / bins; }
  int64_t start_of(int64_t tile) const { return start_of_bin(tile * bins_in_tile); }
  int64_t tiles() const { return ceil_div(bins, bins_in_tile); }
  int64_t longest() const { return std::min(ceil_div(cells * bins_in_tile, bins), cells) + margin; }

  // Calls `f(cell, place, count)` for the runs of a tile with its margin, which wraps around.
  template <class F>
  void for_each_run(int64_t tile, F f) const {
    const int64_t first = start_of(tile);
    const int64_t length = start_of(tile + 1) - first + margin;
    const int64_t inside = std::min(length, cells - first);
    f(first, 0, inside);
    if (inside < length) f(0, inside, length - inside);
  }

  int64_t cells = 1;
  int64_t bins = 1;  // Of the points.
  int64_t margin = 0;
  int64_t stride = 0;
  int64_t step = 0;  // In a tile.
  int64_t bins_in_tile = 1;
};

template <class T>
class Gridding {
 public:
  Gridding(const Tensor& grid, const Tensor& values, const Footprints& footprints)
      : grid_(grid),
        values_(values),
        footprints_(footprints),
        sorted_(2 * values.numel() * int64_t{sizeof(T)}),
        kernels_(ARGAND_ACTIVE(gridding_kernels<T>())),
        dims_(grid.dim() - 1),
        span_(ceil_div(2 * footprints.width(), kernels_.lanes) * kernels_.lanes) {
    for (int64_t axis = 2, dim = dims_ - 1; dim >= 0; --axis, --dim) {
      GridAxis& own = axes_[axis];
      own = {grid.size(dim + 1), footprints.ends.size(dim), footprints.width() - 1, grid.stride(dim + 1), tile_size_};
      if (axis == 2 && dims_ > 1 && own.longest() <= strip_cells) {
        own.bins_in_tile = tuning::gridding_run * own.bins / own.cells;
        span_ = 2 * strip_cells;
      }
      tile_size_ *= own.longest();
    }
    strip_size_ = axes_[2].bins_in_tile > 1 ? axes_[0].longest() * axes_[1].longest() * span_ : 0;
    tile_size_ = ceil_div(tile_size_ + span_, 16) * 16;
    const int64_t hot_bytes = (strip_size_ > 0 ? strip_size_ : tile_size_) * int64_t{sizeof(T)};
    together_ = std::clamp<int64_t>(tuning::gridding_bytes / hot_bytes, 1, grid.size(0));
  }

  void interpolate() const {
    for_each_tile({1, 1, 1}, {}, [&](const Work& work) {
      for_each_block(work, [&](Matrix<T> cells, Matrix<T> local, int64_t rows, int64_t columns) {
        ARGAND_ACTIVE(copy_matrix(cells, local, rows, columns));
      });
      for_each_bin<false>(work, work.first, work.last);
    });
    for_each_value([](T& re, T& im, const T* sorted) {
      re = sorted[0];
      im = sorted[1];
    });
  }

  void spread() const {
    for_each_value([](T re, T im, T* sorted) {
      sorted[0] = re;
      sorted[1] = im;
    });
    parallel_for(grid_.numel(), 1, [&](int64_t first, int64_t last) {
      for (const int plane : {0, 1})
        std::fill(plane_data<T>(grid_, plane) + first, plane_data<T>(grid_, plane) + last, T{0});
    });
    // A thread takes a whole row of tiles, unless there is only one.
    const Triple spacing{dims_ == 3 ? 2 : 1, dims_ > 1 ? 2 : 1, dims_ == 1 ? 2 : 1};
    for (int64_t round = 0; round < spacing[0] * spacing[1] * spacing[2]; ++round) {
      for_each_tile(spacing, {round / 2, round % spacing[1], round % spacing[2]}, [&](const Work& work) {
        // A crowded tile is added in parts, which keeps the errors of its sums small.
        const int64_t part = std::max<int64_t>(std::lround(std::sqrt(work.last - work.first)), tile_size_ / 4);
        for (int64_t first = work.first; first < work.last; first += part) {
          std::fill_n(work.tiles, work.entries * tile_size_, T{0});
          for_each_bin<true>(work, first, std::min(first + part, work.last));
          for_each_block(work, [&](Matrix<T> cells, Matrix<T> local, int64_t rows, int64_t columns) {
            kernels_.add_pairs(local, cells, rows, columns);
          });
        }
      });
    }
  }

 private:
  using Triple = std::array<int64_t, 3>;

  // A tile, for some entries of the batch.
  struct Work {
    Triple tile;
    const int64_t* ends;  // Of the points of its bins.
    int64_t first;
    int64_t last;
    int64_t entry;
    int64_t entries;
    T* polynomials;
    T* weights;
    T* tiles;
    T* strips;
  };

  int64_t terms() const { return footprints_.kernel.size(0); }

  // In the given order, where the sort is stable, so each tile's values are met one after another.
  template <class F>
  void for_each_value(F f) const {
    const int64_t points = values_.size(1);
    const int64_t* const places = plane_data<int64_t>(footprints_.places);
    const Matrix<T> given{plane_data<T>(values_), plane_data<T>(values_, 1), values_.stride(0), values_.stride(1)};
    parallel_for(values_.numel(), 3, [&](int64_t first, int64_t last) {
      for (int64_t entry = first / points; entry * points < last; ++entry) {
        const Matrix<T> row = given.at(entry, 0);
        T* const pairs = sorted_.data<T>() + 2 * entry * points;
        for (int64_t i = std::max<int64_t>(first - entry * points, 0), end = std::min(last - entry * points, points);
             i < end; ++i) {
          __builtin_prefetch(pairs + 2 * places[std::min(i + 24, points - 1)]);
          f(row.re[i * row.column_step], row.im[i * row.column_step], pairs + 2 * places[i]);
        }
      }
    });
  }

  // For the tiles with points that lie `spacing` apart from `from`.
  template <class F>
  void for_each_tile(const Triple& spacing, const Triple& from, const F& f) const {
    const auto count = [&](std::size_t axis) { return ceil_div(axes_[axis].tiles() - from[axis], spacing[axis]); };
    const int64_t run = dims_ == 1 ? 1 : count(2);
    const int64_t units = count(0) * count(1) * count(2) / run;
    const int64_t groups = ceil_div(grid_.size(0), together_);
    const int64_t cost =
        (values_.size(1) * std::lround(std::pow(footprints_.width(), dims_ - 1) + 4) + grid_.numel() / grid_.size(0)) /
        (axes_[0].bins * axes_[1].bins * axes_[2].tiles()) * run * together_;
    const int64_t size = (terms() + dims_ * gridding_chunk) * span_ + together_ * (tile_size_ + strip_size_);
    parallel_for(groups * units, cost, [&](int64_t first, int64_t last) {
      const detail::Scratch scratch(size * int64_t{sizeof(T)});
      Work work{};
      work.polynomials = scratch.data<T>();
      work.weights = work.polynomials + terms() * span_;
      work.tiles = work.weights + dims_ * gridding_chunk * span_;
      work.strips = work.tiles + together_ * tile_size_;
      std::fill_n(scratch.data<T>(), size, T{0});
      for (int64_t term = 0, width = footprints_.width(); term < terms(); ++term) {
        for (int64_t i = 0; i < 2 * width; ++i)
          work.polynomials[term * span_ + i] = plane_data<T>(footprints_.kernel)[term * width + i / 2];
      }
      for (int64_t item = first * run; item < last * run; ++item) {
        int64_t rest = item;
        for (std::size_t axis = 3; axis-- > 0; rest /= count(axis))
          work.tile[axis] = from[axis] + rest % count(axis) * spacing[axis];
        const int64_t bin = work.tile[2] * axes_[2].bins_in_tile;
        const int64_t index = (work.tile[0] * axes_[1].bins + work.tile[1]) * axes_[2].bins + bin;
        work.ends = plane_data<int64_t>(footprints_.ends) + index;
        work.first = index > 0 ? work.ends[-1] : 0;
        work.last = work.ends[std::min(axes_[2].bins_in_tile, axes_[2].bins - bin) - 1];
        work.entry = rest * together_;
        work.entries = std::min(together_, grid_.size(0) - work.entry);
        if (work.first < work.last) f(work);
      }
    });
  }

  // Calls `f(cells, local, rows, columns)` for matrices that cover the tile, in the grid and in its own memory.
  template <class F>
  void for_each_block(const Work& work, const F& f) const {
    const Matrix<T> grid{plane_data<T>(grid_), plane_data<T>(grid_, 1), axes_[1].stride, axes_[2].stride};
    const Matrix<T> own{work.tiles, work.tiles + 1, axes_[1].step, 2};
    axes_[0].for_each_run(work.tile[0], [&](int64_t z, int64_t local_z, int64_t planes) {
      axes_[1].for_each_run(work.tile[1], [&](int64_t y, int64_t local_y, int64_t rows) {
        axes_[2].for_each_run(work.tile[2], [&](int64_t x, int64_t local_x, int64_t columns) {
          for (int64_t entry = 0; entry < work.entries; ++entry) {
            for (int64_t i = 0; i < planes; ++i)
              f(grid.at(y, x).shifted((work.entry + entry) * grid_.strides()[0] + (z + i) * axes_[0].stride),
                own.at(local_y, local_x).shifted(entry * tile_size_ + (local_z + i) * axes_[0].step), rows, columns);
          }
        });
      });
    });
  }

  // The points of a narrow bin meet a copy of its strip of the tile, in which every row is aligned vectors.
  template <bool Spreads>
  void for_each_bin(const Work& work, int64_t first, int64_t last) const {
    Triple corner{};
    for (std::size_t axis = 0; axis < 3; ++axis) corner[axis] = axes_[axis].start_of(work.tile[axis]);
    if (strip_size_ == 0) return for_each_chunk<Spreads>(work, first, last, corner);
    const int64_t tile_start = corner[2];
    for (int64_t bin = 0; first < last; ++bin) {
      if (work.ends[bin] <= first) continue;
      corner[2] = axes_[2].start_of_bin(work.tile[2] * axes_[2].bins_in_tile + bin);
      const auto move = [&] {
        for (int64_t entry = 0; entry < work.entries; ++entry) {
          const Matrix<T> tile{work.tiles + entry * tile_size_ + 2 * (corner[2] - tile_start), nullptr, axes_[1].step};
          const Matrix<T> strip{work.strips + entry * strip_size_, nullptr, span_};
          kernels_.move_rows(Spreads ? strip : tile, Spreads ? tile : strip, strip_size_ / span_, span_, Spreads);
        }
      };
      Spreads ? void(std::fill_n(work.strips, work.entries * strip_size_, T{0})) : move();
      const int64_t end = std::min(work.ends[bin], last);
      for_each_chunk<Spreads>(work, std::exchange(first, end), end, corner);
      if (Spreads) move();
    }
  }

  template <bool Spreads>
  void for_each_chunk(const Work& work, int64_t first, int64_t last, const Triple& corner) const {
    int64_t starts[gridding_chunk];
    int64_t shifts[gridding_chunk] = {};
    T offsets[gridding_chunk] = {};
    const bool has_strips = strip_size_ > 0;
    const Triple steps =
        has_strips ? Triple{axes_[1].longest() * span_, span_, 0} : Triple{axes_[0].step, axes_[1].step, 2};
    const int64_t points = values_.size(1);
    const std::int32_t* const all_cells = plane_data<std::int32_t>(footprints_.cells);
    const T* const all_offsets = plane_data<T>(footprints_.offsets);
    Chunk<T> chunk{dims_, axes_[2].margin + 1, span_, steps[1], steps[0], 0, starts, shifts, work.weights};
    for (int64_t at = first; at < last; at += chunk.count) {
      const int64_t count = chunk.count = std::min(gridding_chunk, last - at);
      for (int64_t dim = 0; dim < dims_; ++dim) {
        const std::int32_t* const cells = all_cells + dim * points + at;
        const auto axis = static_cast<std::size_t>(3 - dims_ + dim);
        for (int64_t i = 0; i < count && steps[axis] == 0; ++i) shifts[i] = 2 * (cells[i] - corner[axis]);
        for (int64_t i = 0; i < count && steps[axis] > 0; ++i)
          starts[i] = (dim == 0 ? 0 : starts[i]) + (cells[i] - corner[axis]) * steps[axis];
        std::copy_n(all_offsets + dim * points + at, count, offsets);
        kernels_.weigh(work.polynomials, terms(), span_, offsets, count, work.weights + dim * gridding_chunk * span_);
      }
      for (int64_t entry = 0; entry < work.entries; ++entry) {
        T* const cells = has_strips ? work.strips + entry * strip_size_ : work.tiles + entry * tile_size_;
        T* const pairs = sorted_.data<T>() + 2 * ((work.entry + entry) * points + at);
        Spreads ? kernels_.spread(chunk, cells, pairs) : kernels_.interpolate(chunk, cells, pairs);
      }
    }
  }

  const Tensor& grid_;
  const Tensor& values_;
  const Footprints& footprints_;
  detail::Scratch sorted_;  // The values as pairs, in the order of the footprints.
  GriddingKernels<T> kernels_;
  int64_t dims_;
  int64_t span_;
  GridAxis axes_[3];
  int64_t tile_size_ = 2;
  int64_t strip_size_;
  int64_t together_;  // The entries of the batch that share the weights.
};

// A plan that was made under another tuning may have tiles that are too narrow for the rounds.
template <bool Spreads>
Value grid_points(const Call& call) {
  const auto& grid = call.args[Spreads ? 0 : 1].to<Tensor>();
  const auto& values = call.args[Spreads ? 1 : 0].to<Tensor>();
  const Footprints footprints = Footprints::in(call.args[2].tensors());
  bool fits = true;
  for (int64_t dim = 1; dim < std::max<int64_t>(grid.dim() - 1, 2); ++dim)
    fits = fits && footprints.ends.size(dim - 1) * footprints.width() <= grid.size(dim);
  if (!fits) {
    backend::write_by_decomposition(call);
  } else {
    detail::visit_float_type(grid.dtype(), [&]<class T>(T /*type*/) {
      const Gridding<T> gridding(grid, values, footprints);
      Spreads ? gridding.spread() : gridding.interpolate();
    });
  }
  return {};
}

void sort_into_bins(const TensorList& outs, const Tensor& given, int64_t bins) {
  const int64_t* const keys = plane_data<int64_t>(given);
  const int64_t step = given.stride(0);
  int64_t* const order = plane_data<int64_t>(outs[0]);
  int64_t* const places = plane_data<int64_t>(outs[1]);
  int64_t* const ends = plane_data<int64_t>(outs[2]);
  const int64_t count = given.numel();
  std::fill_n(ends, bins, 0);
  for (int64_t i = 0; i < count; ++i) ++ends[keys[i * step]];
  std::exclusive_scan(ends, ends + bins, ends, int64_t{0});
  for (int64_t i = 0; i < count; ++i) order[places[i] = ends[keys[i * step]]++] = i;
}

}  // namespace

void add_nufft_kernels(const Writers& writers) {
  writers.complex(detail::interpolate_grid, grid_points<false>, {.may_decompose = true});
  writers.complex(detail::spread_on_grid, grid_points<true>, {.may_decompose = true});
  writers.real(detail::sort_into_bins, sort_into_bins);
}

}  // namespace argand::cpu
