// A reduction is a row of passes. Each shrinks one dimension by a fixed factor into a smaller buffer, so sums
// are pairwise along every axis, and threads only share out results that are independent.

#include "cpu/reduce/reduce.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <optional>

#include "argand/core/scratch.h"
#include "cpu/engine/loop.h"
#include "cpu/engine/nest.h"
#include "cpu/engine/transfer.h"
#include "cpu/engine/tuning.h"
#include "cpu/reduce/pass.h"
#include "cpu/threads/parallel.h"

namespace argand::cpu {
namespace {

using detail::ceil_div;
using namespace reduction;

// The runs of up to `tuning::max_tile` elements along `dim` of `work`, and their places in `next`.
class Runs {
 public:
  using Cursor = Nest<2>::Cursor;

  Runs(const Work& work, const Work& next, int64_t dim) : work_(work), dim_(dim) {
    for (int64_t axis = 0; axis <= dim; ++axis) {
      nest_.append(next.shape[axis], [&](std::size_t i) {
        return i == 1 ? next.steps[axis] : work.steps[axis] * (axis == dim ? tuning::max_tile : 1);
      });
    }
  }

  Cursor at(int64_t position) const { return nest_.at(position); }
  std::byte* start(const Cursor& run) const { return work_.data + run.offset(0) * element_size(work_.dtype); }
  int64_t count(const Cursor& run) const {
    return std::min(tuning::max_tile, work_.shape[dim_] - run.index(nest_.inner()) * tuning::max_tile);
  }

 private:
  const Work& work_;
  int64_t dim_;
  Nest<2> nest_;
};

class Reducer {
 public:
  Reducer(Fold fold, DType dtype, std::byte* out)
      : fold_(fold),
        out_(out),
        out_dtype_(dtype),
        dtype_(compute_dtype(dtype)),
        size_(element_size(dtype_)),
        kernels_(kernel_table().folds[static_cast<int>(fold)][static_cast<int>(dtype_)]) {}

  // None if nothing is left to fold.
  std::optional<Pass> next_pass(const Work& work) const {
    const int64_t rank = work.shape.size();
    int64_t longest = -1;
    for (int64_t dim = 0; dim < rank; ++dim) {
      if (work.is_reduced(dim) && (longest < 0 || work.shape[dim] > work.shape[longest])) longest = dim;
    }
    if (longest < 0) return {};
    const bool has_pairs = is_inexact(dtype_) && work.dtype == dtype_ && rank >= 2 && work.shape[rank - 1] == 2 &&
                           !work.is_reduced(rank - 1) && work.steps[rank - 1] == 1 && work.steps[rank - 2] == 2 &&
                           work.is_reduced(rank - 2);
    const int64_t inner = rank - 1 - int64_t{has_pairs};
    const bool along = work.is_reduced(inner) && (work.shape[inner] >= tuning::shortest_run || inner == 0);
    return Pass{along ? inner : longest, along, has_pairs};
  }

  void run_pass(const Work& work, const Pass& pass, const Work& next) const {
    if (pass.along) return fold_runs(work, pass.dim, pass.has_pairs, next);
    fold_rows(work, pass.dim, next);
  }

  // The same for a dense [outer, length, inner] array, into another. Whole runs and bands need no geometry.
  void run_pass(std::byte* from, DType dtype, const Dims& shape, const Pass& pass, std::byte* to) const {
    const int64_t length = shape[1];
    const int64_t inner = shape[2];
    if (dtype == dtype_ && pass.along && inner == 1 && length % tuning::max_tile == 0)
      return kernels_.run(from, tuning::max_tile, false, to, shape[0] * length / tuning::max_tile,
                          tuning::max_tile * size_);
    if (dtype == dtype_ && !pass.along && length == fold_width && inner >= tuning::long_row) {
      const auto fold = [&](int64_t band, int64_t first, int64_t count) {
        std::byte* planes[fold_width + 1];
        for (int row = 0; row < fold_width; ++row)
          planes[row] = from + ((band * fold_width + row) * inner + first) * size_;
        planes[fold_width] = to + (band * inner + first) * size_;
        kernels_.rows({planes, count, 0, nullptr});
      };
      for (int64_t band = 0; band < shape[0]; ++band) {
        fold(band, 0, inner & -tile_quantum);
        if (inner % tile_quantum != 0) fold(band, inner - tile_quantum, tile_quantum);
      }
      return;
    }
    const int64_t folded = ceil_div(length, pass.factor());
    run_pass({from, dtype, shape, {length * inner, inner, 1}}, {1, pass.along, pass.has_pairs},
             {to, dtype_, {shape[0], folded, inner}, {folded * inner, inner, 1}});
  }

  void run(Work work) const {
    work.tidy();
    const std::optional<Pass> pass = next_pass(work);
    if (!pass) return store(work);
    if (is_short_array(work, *pass)) return fold_array(work, pass->has_pairs);
    if (is_inflated(work, *pass)) return run_in_halves(work);
    // The last pass writes the result itself.
    Work next{out_, dtype_, work.shape, work.out_steps, work.out_steps};
    next.shape[pass->dim] = ceil_div(work.shape[pass->dim], pass->factor());
    bool is_last = out_dtype_ == dtype_;
    for (int64_t dim = 0; dim < work.shape.size(); ++dim) is_last &= !next.is_reduced(dim);
    const detail::Scratch buffer(is_last ? 0 : detail::checked_numel(next.shape) * size_);
    if (!is_last) {
      next.data = buffer.data();
      next.steps = detail::row_major_strides(next.shape);
    }
    run_pass(work, *pass, next);
    if (!is_last) run(next);
  }

  Dims order_of(Work work) const {
    work.tidy();
    const std::optional<Pass> pass = next_pass(work);
    if (!pass) return {};
    const int64_t way = pass->along ? int64_t{pass->has_pairs} : 2 + int64_t{folds_neighbours(work.steps[pass->dim])};
    const Dims own{4 * work.shape[pass->dim] + way, is_inflated(work, *pass) ? detail::checked_numel(work.shape) : 0};
    work.shape[pass->dim] = ceil_div(work.shape[pass->dim], pass->factor());
    return detail::concat(
        own, order_of({nullptr, dtype_, work.shape, detail::row_major_strides(work.shape), work.out_steps}));
  }

  void store(const Work& work) const {
    const Stream streams[] = {{work.data, &work.shape, &work.steps, work.dtype, out_dtype_},
                              {out_, &work.shape, &work.out_steps, out_dtype_, out_dtype_}};
    run_loop(
        {work.shape, streams, 1,
         kernel_table().elementwise[static_cast<int>(Fn::copy)][static_cast<int>(out_dtype_)].by_complex_operands[0]});
  }

 private:
  bool is_short_array(const Work& work, const Pass& pass) const {
    return (pass.has_pairs ? work.shape.size() == 2 : work.shape.size() == 1 && work.steps[0] == 1) &&
           work.dtype == dtype_ && out_dtype_ == dtype_ && work.shape[0] <= tuning::array_runs * tuning::max_tile;
  }

  // Whether the buffer of a pass would be out of proportion to the memory that it reads and the result.
  static bool is_inflated(const Work& work, const Pass& pass) {
    return detail::repeats(work.shape, work.steps, tuning::largest_partial * pass.factor()) &&
           detail::checked_numel(work.shape) > pass.factor() * detail::checked_numel(work.kept_shape());
  }

  void run_in_halves(const Work& work) const {
    const Dims kept = work.kept_shape();
    const int64_t results = detail::checked_numel(kept);
    const bool cuts_results = results > tuning::largest_partial / 32;
    Dims sizes = work.shape;
    for (int64_t dim = 0; dim < sizes.size(); ++dim) sizes[dim] *= int64_t{work.is_reduced(dim) != cuts_results};
    const int64_t dim = std::ranges::max_element(sizes) - sizes.begin();
    Work front = work;
    Work rest = work;
    rest.shape[dim] -= front.shape[dim] /= 2;
    rest.data += front.shape[dim] * work.steps[dim] * element_size(work.dtype);
    if (cuts_results) {
      run(front);
      return Reducer(fold_, out_dtype_, out_ + front.shape[dim] * work.out_steps[dim] * element_size(out_dtype_))
          .run(rest);
    }
    const Dims steps = detail::row_major_strides(kept);
    for (int64_t at = 0; at < kept.size(); ++at)
      front.out_steps[at] = rest.out_steps[at] = work.is_reduced(at) ? 0 : steps[at];
    const detail::Scratch both(2 * results * size_);
    Reducer(fold_, dtype_, both.data()).run(front);
    Reducer(fold_, dtype_, both.data() + results * size_).run(rest);
    run({both.data(), dtype_, detail::concat(2, kept), detail::concat(results, steps),
         detail::concat(0, work.out_steps)});
  }

  // Both passes, without their geometry, which would cost as much as thousands of elements.
  void fold_array(const Work& work, bool pairs) const {
    const int64_t width = pairs ? 2 : 1;
    const int64_t bytes = width * size_;
    alignas(64) std::byte partial[tuning::array_runs * 2 * sizeof(double)];
    alignas(double) std::byte result[2 * sizeof(double)];
    const std::byte* data = work.data;
    int64_t count = work.shape[0];
    if (count > tuning::max_tile) {
      const int64_t whole = count / tuning::max_tile;
      kernels_.run(data, tuning::max_tile * width, pairs, partial, whole, tuning::max_tile * bytes);
      if (const int64_t rest = count % tuning::max_tile; rest > 0)
        kernels_.run(data + whole * tuning::max_tile * bytes, rest * width, pairs, partial + whole * bytes, 1, 0);
      data = partial;
      count = ceil_div(count, tuning::max_tile);
    }
    kernels_.run(data, count * width, pairs, result, 1, 0);
    put(result, out_, pairs ? work.out_steps.back() : 0);
  }

  // Stores one result, and a second `to_odd` elements on unless that is 0.
  void put(const std::byte* result, std::byte* to, int64_t to_odd) const {
    // A constant size spares the commonest case a call.
    size_ == 4 ? std::memcpy(to, result, 4) : std::memcpy(to, result, static_cast<std::size_t>(size_));
    if (to_odd != 0) put(result + size_, to + to_odd * size_, 0);
  }

  // Folds each run of up to `tuning::max_tile` elements along `dim` into one.
  void fold_runs(const Work& work, int64_t dim, bool pairs, const Work& next) const {
    const int64_t width = pairs ? 2 : 1;
    const int64_t cost = std::min(work.shape[dim], tuning::max_tile) * width * size_ / 32 + 10;
    const bool direct = pairs || (work.dtype == dtype_ && work.steps[dim] == 1);
    const int64_t axis = dim > 0 && next.shape[dim] == 1 ? dim - 1 : dim;
    parallel_for(detail::checked_numel(next.shape.slice(0, dim + 1)), cost, [&](int64_t first, int64_t last) {
      if (direct && next.shape[axis] >= 8) return fold_spaced_runs(work, dim, axis, pairs, next, first, last);
      const Runs runs(work, next, dim);
      for (auto run = runs.at(first); first < last; ++first, run.advance()) {
        alignas(64) std::byte tile[tuning::max_tile * sizeof(double)];
        alignas(double) std::byte result[2 * sizeof(double)];
        if (!direct) gather({runs.start(run), work.dtype, 1, runs.count(run), 0, work.steps[dim]}, tile, dtype_);
        kernels_.run(direct ? runs.start(run) : tile, runs.count(run) * width, pairs, result, 1, 0);
        put(result, next.data + run.offset(1) * size_, pairs ? next.steps.back() : 0);
      }
    });
  }

  // Runs `first` to `last`. Neighbours along `axis` differ only in their addresses, so the kernel takes many at once.
  void fold_spaced_runs(const Work& work, int64_t dim, int64_t axis, bool pairs, const Work& next, int64_t first,
                        int64_t last) const {
    const int64_t width = pairs ? 2 : 1;
    const int64_t spacing = axis == dim ? tuning::max_tile : 1;
    const int64_t whole_runs = work.shape[axis] / spacing;
    alignas(64) std::byte results[tuning::max_tile * sizeof(double)];
    const Runs runs(work, next, dim);
    for (int64_t taken = 0; first < last; first += taken) {
      const auto run = runs.at(first);
      taken = std::clamp<int64_t>(whole_runs - first % next.shape[axis], 1,
                                  std::min(last - first, tuning::max_tile / width));
      kernels_.run(runs.start(run), runs.count(run) * width, pairs, results, taken, spacing * work.steps[axis] * size_);
      scatter(results, dtype_,
              {next.data + run.offset(1) * size_, dtype_, taken, width, next.steps[axis], next.steps.back()});
    }
  }

  // Folds `fold_width` slices of `dim` onto each other.
  void fold_rows(const Work& work, int64_t dim, const Work& next) const {
    const int64_t length = work.shape[dim];
    const int64_t groups = length / fold_width;
    const int64_t step = work.steps[dim];
    const bool neighbours = folds_neighbours(step);
    alignas(double) std::byte identity[sizeof(double)];
    detail::write_element(identity, dtype_, fold_ == Fold::prod ? 1.0 : -0.0);
    const auto fold = [&](int64_t first, int64_t rows, int64_t count, int64_t to) {
      const Dims shape = detail::with_entry(work.shape, dim, count);
      const Dims steps = detail::with_entry(work.steps, dim, neighbours ? step * fold_width : step);
      Stream streams[fold_width + 1];
      for (int64_t row = 0; row < fold_width; ++row) {
        // A repeat changes no extreme.
        const int64_t start = first + std::min(row, rows - 1) * (neighbours ? 1 : count);
        const bool pads = row >= rows && fold_ <= Fold::prod;
        streams[row] =
            pads ? Stream{identity, nullptr, nullptr, dtype_, dtype_}
                 : Stream{work.data + start * step * element_size(work.dtype), &shape, &steps, work.dtype, dtype_};
      }
      streams[fold_width] = {next.data + to * next.steps[dim] * size_, &shape, &next.steps, dtype_, dtype_};
      run_loop({shape, streams, fold_width, kernels_.rows, size_});
    };
    if (groups > 0) fold(0, fold_width, groups, 0);
    if (length % fold_width != 0) fold(groups * fold_width, length % fold_width, 1, groups);
  }

  Fold fold_;
  std::byte* out_;
  DType out_dtype_;
  DType dtype_;
  int64_t size_;
  const FoldKernels& kernels_;
};

Work work_of(const Stream& input, const Dims& dims) {
  const Dims& shape = *input.shape;
  Work work{input.data, input.stored, shape, *input.strides, Dims::filled(shape.size(), 0)};
  for (int64_t dim = shape.size() - 1, step = 1; dim >= 0; --dim) {
    if (!dims.contains(dim)) work.out_steps[dim] = std::exchange(step, step * shape[dim]);
  }
  return work;
}

// One pass serves both planes of interleaved input, whose results lie `to_im` apart.
bool add_pairs(Work& work, const Tensor& input, int64_t to_im) {
  if (input.numel() == 0 || !detail::has_paired_planes(input) || input.dim() == max_rank) return false;
  work.shape.push_back(2);
  work.steps.push_back(1);
  work.out_steps.push_back(to_im);
  return true;
}

}  // namespace

Dims order_of_folds(Fold fold, DType dtype, const Tensor& input, const Dims& dims) {
  Work work = work_of(stream_of(input, 0, dtype), dims);
  if (is_complex(dtype)) add_pairs(work, input, input.numel());
  return Reducer(fold, real_dtype(dtype), nullptr).order_of(work);
}

void reduce(Fold fold, Results results, DType dtype, const Loop& producer, const Dims& dims) {
  const Reducer first(fold, dtype, nullptr);
  Work work = work_of(producer.streams.back(), dims);
  work.tidy();
  const Pass pass = *first.next_pass(work);
  Work next{nullptr, compute_dtype(dtype), work.shape, {}, work.out_steps};
  next.shape[pass.dim] = ceil_div(work.shape[pass.dim], pass.factor());
  next.steps = detail::row_major_strides(next.shape);
  const auto planes = static_cast<int>(results.size());
  const int64_t next_bytes = detail::checked_numel(next.shape) * element_size(next.dtype);
  const bool has_arrays = has_only_arrays(producer);
  const int64_t slab_size = has_arrays ? tuning::array_reduction_slab : tuning::reduction_slab;
  const int64_t slab_bytes = slab_size * element_size(work.dtype);
  const detail::Scratch folded(planes * next_bytes);
  const SlabbedPass slabs(work, pass, slab_size);
  parallel_for(slabs.part_count(), slab_size * producer.cost / 4, [&](int64_t begin, int64_t end) {
    const detail::Scratch slab(planes * slab_bytes);
    for (int64_t index = begin; index < end; ++index) {
      const SlabbedPass::Part part = slabs.part(index);
      for (int64_t row = 0; row < part.rows; ++row) {
        (has_arrays ? run_array_range : run_range)(producer, part.from + row * part.distance, part.count,
                                                   slab.data() + row * part.count * element_size(work.dtype),
                                                   slab_bytes);
      }
      for (int plane = 0; plane < planes; ++plane) {
        first.run_pass(slab.data() + plane * slab_bytes, work.dtype, part.shape, pass,
                       folded.data() + plane * next_bytes + part.to * element_size(next.dtype));
      }
    }
  });
  for (int plane = 0; plane < planes; ++plane) {
    next.data = folded.data() + plane * next_bytes;
    Reducer(fold, dtype, results[static_cast<std::size_t>(plane)]).run(next);
  }
}

void reduce(Fold fold, Results results, DType dtype, const Tensor& input, const Dims& dims) {
  int64_t count = 1;
  for (int64_t dim = 0; dim < input.dim(); ++dim) count *= dims.contains(dim) ? 1 : input.shape()[dim];
  if (count == 0) return;
  Work work = work_of(stream_of(input, 0, dtype), dims);
  if (results.size() == 2 && add_pairs(work, input, (results[1] - results[0]) / element_size(dtype)))
    return Reducer(fold, dtype, results[0]).run(work);
  for (int plane = 0; plane < std::ssize(results); ++plane) {
    const Reducer reducer(fold, dtype, results[static_cast<std::size_t>(plane)]);
    if (input.numel() == 0 || plane >= detail::plane_count(input.dtype())) {
      int64_t identity = fold == Fold::prod ? 1 : 0;
      reducer.store({reinterpret_cast<std::byte*>(&identity), DType::int64, {count}, {0}, {1}});
    } else {
      work.data = detail::plane_data(input, plane);
      reducer.run(work);
    }
  }
}

}  // namespace argand::cpu
