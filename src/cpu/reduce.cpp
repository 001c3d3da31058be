// A reduction is a row of passes. Each shrinks one dimension by a fixed factor into a smaller buffer, so sums
// are pairwise along every axis, and threads only share out results that are independent.

#include "cpu/reduce.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "argand/decomp/reduction.h"
#include "cpu/kernels.h"
#include "cpu/loop.h"
#include "cpu/parallel.h"
#include "cpu/scratch.h"
#include "cpu/transfer.h"

namespace argand::cpu {
namespace {

using detail::ceil_div;

// Runs shorter than this are folded across their neighbours, where the vectors fill.
constexpr int64_t shortest_run = 24;

// What is left to fold, outermost dimension first. A dimension with an `out_steps` of 0 is reduced.
struct Work {
  std::byte* data;
  DType dtype;
  Dims shape = {};
  Dims steps = {};
  Dims out_steps = {};

  bool is_reduced(int64_t dim) const { return out_steps[dim] == 0 && shape[dim] > 1; }

  // Drops dimensions of size 1, sorts the rest by step, and joins those that run on from each other.
  void tidy() {
    Dims order;
    for (int64_t dim = 0; dim < shape.size(); ++dim) {
      int64_t at = order.size();
      while (at > 0 && std::abs(steps[order[at - 1]]) < std::abs(steps[dim])) --at;
      if (shape[dim] != 1) order.insert(at, dim);
    }
    for (Dims* const list : {&shape, &steps, &out_steps}) *list = detail::pick(*list, order);
    for (int64_t dim = shape.size() - 1; dim > 0; --dim) {
      if (steps[dim - 1] != steps[dim] * shape[dim] || out_steps[dim - 1] != out_steps[dim] * shape[dim]) continue;
      shape[dim] *= shape[dim - 1];
      for (Dims* const list : {&shape, &steps, &out_steps}) list->erase(dim - 1);
    }
  }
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

  void run(Work work) const {
    work.tidy();
    const int64_t rank = work.shape.size();
    int64_t longest = -1;
    for (int64_t dim = 0; dim < rank; ++dim) {
      if (work.is_reduced(dim) && (longest < 0 || work.shape[dim] > work.shape[longest])) longest = dim;
    }
    if (longest < 0) return store(work);
    const bool has_pairs = is_inexact(dtype_) && work.dtype == dtype_ && rank >= 2 && work.shape[rank - 1] == 2 &&
                           !work.is_reduced(rank - 1) && work.steps[rank - 1] == 1 && work.steps[rank - 2] == 2 &&
                           work.is_reduced(rank - 2);
    const int64_t inner = rank - 1 - int64_t{has_pairs};
    const bool along = work.is_reduced(inner) && (work.shape[inner] >= shortest_run || inner == 0);
    const int64_t dim = along ? inner : longest;

    // The last pass writes the result itself.
    Work next{out_, dtype_, work.shape, work.out_steps, work.out_steps};
    next.shape[dim] = ceil_div(work.shape[dim], along ? max_tile : fold_width);
    bool is_last = out_dtype_ == dtype_;
    for (int64_t other = 0; other < rank; ++other) is_last &= !next.is_reduced(other);
    const Scratch buffer(is_last ? 0 : detail::checked_numel(next.shape) * size_);
    if (!is_last) {
      next.data = buffer.data();
      next.steps = detail::row_major_strides(next.shape);
    }
    if (along) {
      fold_runs(work, dim, has_pairs, next);
    } else {
      fold_rows(work, dim, next);
    }
    if (!is_last) run(next);
  }

  void store(const Work& work) const {
    const Stream streams[] = {{work.data, &work.shape, &work.steps, work.dtype, out_dtype_},
                              {out_, &work.shape, &work.out_steps, out_dtype_, out_dtype_}};
    run_loop(
        {work.shape, streams, 1,
         kernel_table().elementwise[static_cast<int>(Fn::copy)][static_cast<int>(out_dtype_)].by_complex_operands[0]});
  }

 private:
  // Folds each run of up to `max_tile` elements along `dim` into one.
  void fold_runs(const Work& work, int64_t dim, bool pairs, const Work& next) const {
    const Dims grid = next.shape.slice(0, dim + 1);
    const Dims steps = detail::with_entry(work.steps, dim, work.steps[dim] * max_tile);
    const int64_t width = pairs ? 2 : 1;
    const int64_t cost = std::min(work.shape[dim], max_tile) * width * size_ / 32 + 10;
    parallel_for(detail::checked_numel(grid), cost, [&](int64_t first, int64_t last) {
      Dims index = grid;
      for (int64_t axis = dim, rest = first; axis >= 0; rest /= grid[axis--]) index[axis] = rest % grid[axis];
      for (int64_t item = first; item < last; ++item) {
        int64_t from = 0;
        int64_t to = 0;
        for (int64_t axis = 0; axis <= dim; ++axis) {
          from += index[axis] * steps[axis];
          to += index[axis] * next.steps[axis];
        }
        const int64_t count = std::min(max_tile, work.shape[dim] - index[dim] * max_tile);
        const Rectangle run{work.data + from * element_size(work.dtype), work.dtype, 1, count, 0, work.steps[dim]};
        alignas(64) std::byte tile[max_tile * sizeof(double)];
        const bool direct = pairs || (work.dtype == dtype_ && run.is_run());
        if (!direct) gather(run, tile, dtype_);
        alignas(double) std::byte both[2 * sizeof(double)];
        std::byte* const result = next.data + to * size_;
        kernels_.run(direct ? run.data : tile, count * width, pairs, pairs ? both : result);
        if (pairs) scatter(both, dtype_, {result, dtype_, 1, 2, 0, next.steps.back()});
        for (int64_t axis = dim; axis >= 0 && ++index[axis] == grid[axis]; --axis) index[axis] = 0;
      }
    });
  }

  // Folds `fold_width` slices of `dim` onto each other. Long rows take neighbours, which share pages; short ones
  // take far-apart chunks, whose rows then join into long runs.
  void fold_rows(const Work& work, int64_t dim, const Work& next) const {
    const int64_t length = work.shape[dim];
    const int64_t groups = length / fold_width;
    const int64_t step = work.steps[dim];
    const bool neighbours = std::abs(step) >= max_tile / 4;
    alignas(double) std::byte identity[sizeof(double)];
    detail::write_element(identity, dtype_, fold_ == Fold::prod ? 1.0 : -0.0);
    const auto fold = [&](int64_t first, int64_t rows, int64_t count, int64_t to) {
      const Dims shape = detail::with_entry(work.shape, dim, count);
      const Dims steps = detail::with_entry(work.steps, dim, neighbours ? step * fold_width : step);
      Stream streams[fold_width + 1];
      for (int64_t row = 0; row < fold_width; ++row) {
        const int64_t start =
            first + std::min(row, rows - 1) * (neighbours ? 1 : count);  // A repeat changes no extreme.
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

template <Fold fold>
void reduction_kernel(const Tensor& out, const Tensor& input, const OptionalDims& dims,
                      std::optional<DType> /*dtype*/) {
  reduce(fold, out, input, detail::reduced_dims(input, dims));
}

}  // namespace

void reduce(Fold fold, const Tensor& out, const Tensor& input, const Dims& dims) {
  if (out.numel() == 0) return;
  const DType dtype = real_dtype(out.dtype());
  Work work{detail::plane_data(input), real_dtype(input.dtype()), input.shape(), input.strides(),
            Dims::filled(input.dim(), 0)};
  for (int64_t dim = input.dim() - 1, step = 1; dim >= 0; --dim) {
    if (!dims.contains(dim)) work.out_steps[dim] = std::exchange(step, step * input.shape()[dim]);
  }
  if (input.numel() > 0 && detail::has_paired_planes(input) &&
      input.dim() < max_rank) {  // One pass then serves both planes.
    work.shape.push_back(2);
    work.steps.push_back(1);
    work.out_steps.push_back(out.impl().planes[1].offset - out.impl().planes[0].offset);
    return Reducer(fold, dtype, detail::plane_data(out)).run(work);
  }
  for (int plane = 0; plane < detail::plane_count(out.dtype()); ++plane) {
    const Reducer reducer(fold, dtype, detail::plane_data(out, plane));
    if (input.numel() == 0 || plane >= detail::plane_count(input.dtype())) {
      int64_t identity = fold == Fold::prod ? 1 : 0;
      reducer.store({reinterpret_cast<std::byte*>(&identity), DType::int64, {out.numel()}, {0}, {1}});
    } else {
      work.data = detail::plane_data(input, plane);
      reducer.run(work);
    }
  }
}

void add_reduction_kernels(const Writers& writers) {
  writers.real(prims::op::sum, reduction_kernel<Fold::sum>);
  writers.real(prims::op::prod, reduction_kernel<Fold::prod>);
  writers.real(prims::op::amax, reduction_kernel<Fold::max>);
  writers.real(prims::op::amin, reduction_kernel<Fold::min>);
  writers.complex(op::sum, [](const Tensor& out, const Tensor& self, std::optional<DType> /*dtype*/) {
    reduce(Fold::sum, out, self, Dims::range(0, self.dim()));
  });
  writers.complex(op::sum_dims,
                  [](const Tensor& out, const Tensor& self, const OptionalDims& dim, bool /*keepdim*/,
                     std::optional<DType> /*dtype*/) { reduce(Fold::sum, out, self, detail::dims_or_all(self, dim)); });
}

}  // namespace argand::cpu
