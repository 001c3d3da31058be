// Chooses the kernel for a product's shape, and cuts the work up for threads.

#include "cpu/product/gemm.h"

#include <algorithm>
#include <complex>
#include <cstdlib>
#include <utility>

#include "argand/core/scratch.h"
#include "argand/core/shape.h"
#include "cpu/engine/tuning.h"
#include "cpu/product/simd.h"
#include "cpu/threads/parallel.h"

namespace argand::cpu {
namespace {

using detail::ceil_div;
using Total = std::complex<long double>;

// C' = B' A'.
template <class T>
void transpose(Product<T>& p, Batch& batch) {
  std::swap(p.m, p.n);
  std::swap(p.conjugate_a, p.conjugate_b);
  std::swap(batch.a_step, batch.b_step);
  p.a = std::exchange(p.b, p.a.transposed()).transposed();
  p.c = p.c.transposed();
}

// The product of one matrix of the batch, from a row and a column of C on.
template <class T>
Product<T> part_of(Product<T> p, const Batch& batch, int64_t index, int64_t row, int64_t column) {
  p.a = p.a.shifted(index * batch.a_step).at(row, 0);
  p.b = p.b.shifted(index * batch.b_step).at(0, column);
  p.c = p.c.shifted(index * batch.c_step).at(row, column);
  p.m -= row;
  p.n -= column;
  return p;
}

// Roughly the nanoseconds of `rows` by `columns` of C. Thin shapes wait for memory, as if they were four wide.
template <class T>
int64_t cost_of(const Product<T>& p, int64_t rows, int64_t columns) {
  const double terms = static_cast<double>(rows + 3) * static_cast<double>(columns + 3) * static_cast<double>(p.k);
  return static_cast<int64_t>(
      std::min(terms * (p.c.im ? 4 : 1) / static_cast<double>(4 * active_products<T>().lanes), 1e15));
}

template <class T>
bool is_mixed(const Product<T>& p) {
  return (p.a.im == nullptr) != (p.b.im == nullptr);
}

template <class T>
bool is_plain(const Product<T>& p) {
  return p.alpha.re == 1 && p.alpha.im == 0 && p.beta.re == 0 && p.beta.im == 0;
}

// Whether the rows of both are arrays, and alike: planar or interleaved.
template <class T>
bool have_array_rows(Matrix<const T> a, Matrix<const T> b) {
  return (a.column_step == 1 && b.column_step == 1) || (a.has_paired_rows() && b.has_paired_rows());
}

// Terms `first` to `last` of the dot product of two rows. Blocks are added in long double, so the error stops growing.
template <class T>
Total partial_dot(Matrix<const T> a, Matrix<const T> b, int64_t first, int64_t last, bool conjugate_a) {
  const auto dot = [dots = active_products<T>().dots](const Matrix<const T>& x, const Matrix<const T>& y, int64_t count,
                                                      bool conjugate) {
    Factor<T> sum;
    dots(x, y, 1, count, conjugate, &sum.re, &sum.im);
    return sum;
  };
  Total total;
  const int64_t block = (have_array_rows(a, b) ? 8 : 1) * row_block<T>;
  for (; first < last; first += block) {
    const int64_t count = std::min(block, last - first);
    const Matrix<const T> x = a.at(0, first);
    const Matrix<const T> y = b.at(0, first);
    if ((x.im == nullptr) == (y.im == nullptr)) {
      const Factor<T> sum = dot(x, y, count, conjugate_a);
      total += Total(sum.re, sum.im);
    } else {
      const T im = x.im ? dot(x.imag(), y, count, false).re : dot(x, y.imag(), count, false).re;
      total += Total(dot(x.real(), y.real(), count, false).re, x.im && conjugate_a ? -im : im);
    }
  }
  return total;
}

// The segments depend only on the length, so the sum does not depend on the threads.
template <class T>
Total long_dot(Matrix<const T> a, Matrix<const T> b, int64_t count, bool conjugate_a) {
  constexpr int64_t shortest_segment = 16 * row_block<T>;
  if (count <= shortest_segment) return partial_dot(a, b, 0, count, conjugate_a);
  const int64_t segment = ceil_div(count, tuning::most_dot_segments * shortest_segment) * shortest_segment;
  const int64_t segments = ceil_div(count, segment);
  const detail::Scratch scratch(segments * int64_t{sizeof(Total)});
  Total* const sums = scratch.data<Total>();
  parallel_for(segments, segment * (a.im ? 2 : 1) / active_products<T>().lanes, [&](int64_t first, int64_t last) {
    for (int64_t i = first; i < last; ++i)
      sums[i] = partial_dot(a, b, i * segment, std::min(count, (i + 1) * segment), conjugate_a);
  });
  Total total;
  for (int64_t i = 0; i < segments; ++i) total += sums[i];
  return total;
}

// m is 1, and each entry of C is a dot product. conj(a) conj(b) is conj(a b), and a conj(b) is conj(conj(a) b).
template <class T>
void by_dots(const Product<T>& p, const Batch& batch) {
  constexpr int64_t group = 64;
  parallel_for(batch.count * p.n, cost_of(p, 1, 1) / 4 + 10, [&](int64_t first, int64_t last) {
    while (first < last) {
      const Product<T> part = part_of(p, batch, first / p.n, 0, first % p.n);
      const int64_t count = std::min({group, part.n, last - first});
      T re[group];
      T im[group];
      const bool conjugate = p.conjugate_a != p.conjugate_b;
      if (p.k <= row_block<T> && !is_mixed(p)) {
        active_products<T>().dots(part.a, part.b.transposed(), count, p.k, conjugate, re, im);
      } else {
        for (int64_t j = 0; j < count; ++j) {
          const Total sum = long_dot(part.a, part.b.at(0, j).transposed(), p.k, conjugate);
          re[j] = static_cast<T>(sum.real());
          im[j] = static_cast<T>(sum.imag());
        }
      }
      for (int64_t j = 0; j < count && p.conjugate_b; ++j) im[j] = 0 - im[j];
      active_products<T>().update({re, im, 0, 1}, part.c, 1, count, p.alpha, p.beta);
      first += count;
    }
  });
}

// m is 1, and C is a combination of B's rows.
template <class T>
void by_rows(const Product<T>& p, const Batch& batch) {
  constexpr int64_t block = row_block<T> / 2;
  const int64_t blocks = ceil_div(p.n, block);
  parallel_for(batch.count * blocks, cost_of(p, 1, std::min(block, p.n)), [&](int64_t first, int64_t last) {
    for (int64_t i = first; i < last; ++i) {
      Product<T> part = part_of(p, batch, i / blocks, 0, i % blocks * block);
      part.n = std::min(part.n, block);
      active_products<T>().combine_rows(part);
    }
  });
}

template <class T>
bool suits_direct(const Product<T>& p) {
  const int64_t row_bytes = p.n * int64_t{sizeof(T)};
  if (is_mixed(p) || !is_plain(p) || p.conjugate_a || p.conjugate_b || p.b.column_step != 1 || p.c.column_step != 1)
    return false;
  // The real kernel keeps too few sums to reach the peak.
  return p.m >= direct_rows && row_bytes >= 16 && p.k <= depth_block<T> && p.k * row_bytes <= (p.c.im ? 16384 : 2048);
}

// Gives `run` parts of the batch, or bands of one product's rows. The bands depend on the threads, but no sum does.
template <class T>
void in_bands(const Product<T>& p, const Batch& batch, void (*run)(const Product<T>&, const Batch&)) {
  const int64_t bands = batch.count == 1 ? std::max<int64_t>(p.m / direct_rows, 1) : 1;
  parallel_for(batch.count * bands, cost_of(p, p.m, p.n) / bands, [&](int64_t first, int64_t last) {
    if (bands == 1)
      return run(part_of(p, batch, first, 0, 0), {last - first, batch.a_step, batch.b_step, batch.c_step});
    Product<T> part = part_of(p, batch, 0, first * direct_rows, 0);
    if (last < bands) part.m = (last - first) * direct_rows;
    run(part, {});
  });
}

template <class T>
bool suits_lanes(const Product<T>& p, const Batch& batch) {
  const int64_t lanes = active_products<T>().lanes;
  if (2 * batch.count < lanes || std::max({p.m, p.n, p.k}) > tuning::longest_lane_side || is_mixed(p) || !is_plain(p))
    return false;
  if (p.m > 1 && p.c.row_step != p.n * p.c.column_step) return false;
  // The operands of all lanes have to stay in L1.
  return (p.m + p.n) * p.k * lanes * (p.c.im ? 2 : 1) * int64_t{sizeof(T)} <= tuning::lane_operand_bytes &&
         p.m * p.n <= tuning::most_lane_results;
}

template <class T>
void by_lanes(const Product<T>& p, const Batch& batch) {
  const int64_t lanes = active_products<T>().lanes;
  parallel_for(ceil_div(batch.count, lanes), lanes * cost_of(p, p.m, p.n), [&](int64_t first, int64_t last) {
    const detail::Scratch work((p.m * p.k + p.k * p.n + p.m * p.n) * 2 * lanes * int64_t{sizeof(T)});
    Batch part = batch;
    part.count = std::min(last * lanes, batch.count) - first * lanes;
    active_products<T>().across_batch(part_of(p, batch, first * lanes, 0, 0), part, work.data<T>());
  });
}

template <class T>
void by_packing(const Product<T>& p, const Batch& batch) {
  const PackedKernel<T> kernel = active_products<T>().packed(p);
  const int64_t tile = kernel.tile_columns;
  // Each band of rows packs B again, and each block of columns A. So the threads cut the longer side, and only as
  // often as keeps them evenly busy.
  const int64_t threads = cost_of(p, p.m, p.n) < 2 * tuning::thread_work ? 1 : usable_threads();
  const auto cuts_for = [&](int64_t tasks) { return tasks % threads == 0 || tasks >= 8 * threads ? 1 : threads; };
  const int64_t fewest = ceil_div(p.n, kernel.block_columns);
  const int64_t column_cuts = p.n > p.m * fewest ? cuts_for(batch.count * fewest) : 1;
  const int64_t columns = ceil_div(ceil_div(p.n, fewest * column_cuts), tile) * tile;
  const int64_t blocks = ceil_div(p.n, columns);
  const int64_t tasks = batch.count * blocks;
  const int64_t wanted = column_cuts > 1 ? 1 : cuts_for(tasks);
  const int64_t rows = ceil_div(ceil_div(p.m, wanted), tile_rows) * tile_rows;
  const int64_t bands = ceil_div(p.m, rows);
  parallel_for(tasks * bands, cost_of(p, rows, columns), [&](int64_t first, int64_t last) {
    const detail::Scratch work(kernel.work_elements * int64_t{sizeof(T)});
    for (int64_t i = first; i < last; ++i) {
      Product<T> part = part_of(p, batch, i / bands / blocks, i % bands * rows, i / bands % blocks * columns);
      part.m = std::min(part.m, rows);
      part.n = std::min(part.n, columns);
      kernel.run(part, work.data<T>());
    }
  });
}

// The plain product of some of the terms, into `sums`.
template <class T>
Product<T> terms_of(Product<T> p, int64_t first, int64_t count, Matrix<T> sums) {
  p.k = std::min(count, p.k - first);
  p.a = p.a.at(0, first);
  p.b = p.b.at(first, 0);
  p.c = sums;
  p.alpha = {1, 0};
  p.beta = {0, 0};
  return p;
}

// A small C with many terms, such as a covariance, would leave most of the packed kernel's tile empty.
template <class T>
bool suits_deep(const Product<T>& p) {
  if (p.k <= depth_block<T> || std::max(p.m, p.n) > std::min(2 * active_products<T>().lanes, tuning::most_deep_side) ||
      is_mixed(p))
    return false;
  return have_array_rows(p.a, p.b.transposed()) || suits_direct(terms_of(p, 0, 1, p.c.with_steps(0, 1)));
}

template <class T>
void deep_products(const Product<T>& p, const Batch& batch) {
  const bool takes_dots = have_array_rows(p.a, p.b.transposed());
  const int64_t block = takes_dots ? row_block<T> : depth_block<T>;
  T tile[2][tuning::most_deep_side * tuning::most_deep_side];
  const Matrix<T> sums{tile[0], p.c.im ? tile[1] : nullptr, tuning::most_deep_side, 1};
  for (int64_t i = 0; i < batch.count; ++i) {
    const Product<T> whole = part_of(p, batch, i, 0, 0);
    for (int64_t start = 0; start < p.k; start += block) {
      const Product<T> part = terms_of(whole, start, block, sums);
      takes_dots ? active_products<T>().dot_tiles(part) : active_products<T>().direct(part, {});
      active_products<T>().update(sums, whole.c, p.m, p.n, p.alpha, start == 0 ? p.beta : Factor<T>{1, 0});
    }
  }
}

// With no terms, C = beta C.
template <class T>
void scale_only(const Product<T>& p, const Batch& batch) {
  constexpr int64_t block = 64;
  const T zeros[block] = {};
  for (int64_t i = 0; i < batch.count; ++i) {
    for (int64_t column = 0; column < p.n; column += block) {
      active_products<T>().update({zeros, zeros, 0, 1}, p.c.shifted(i * batch.c_step).at(0, column), p.m,
                                  std::min(block, p.n - column), {1, 0}, p.beta);
    }
  }
}

enum class GemmKernel { direct, lanes, deep, packed, rows, dots };

// It may turn the product, or join its batch.
template <class T>
GemmKernel choose_kernel(Product<T>& p, Batch& batch) {
  if (suits_direct(p)) return GemmKernel::direct;
  if (suits_lanes(p, batch)) return GemmKernel::lanes;
  if (batch.b_step == 0 && batch.a_step == p.m * p.a.row_step && batch.c_step == p.m * p.c.row_step) {
    p.m *= std::exchange(batch.count, 1);  // Stacked matrices times one B are one tall matrix.
  }
  if (p.m > 1 && p.n > 1) {
    if (suits_deep(p)) return GemmKernel::deep;
  } else {
    if (p.m > 1) transpose(p, batch);
    const int64_t lanes = active_products<T>().lanes;
    const bool has_array_rows = p.b.column_step == 1 || p.b.has_paired_rows();
    if (has_array_rows && p.n >= lanes && !is_mixed(p)) return GemmKernel::rows;
    const bool has_long_columns = p.k >= 4 * lanes && std::abs(p.b.row_step) <= std::abs(p.b.column_step);
    if (p.n <= 2 || has_long_columns) return GemmKernel::dots;
  }
  // Vectors run along C's rows. Turn the product if those are not arrays, or are too short to fill the lanes.
  const bool is_column_major = std::abs(p.c.row_step) < std::abs(p.c.column_step);
  if (2 * std::min(p.m, p.n) <= active_products<T>().packed(p).tile_columns ? p.m > p.n : is_column_major)
    transpose(p, batch);
  return GemmKernel::packed;
}

}  // namespace

template <class T>
void gemm(Product<T> p, Batch batch) {
  if (p.m == 0 || p.n == 0 || batch.count == 0) return;
  if (p.k == 0) return scale_only(p, batch);
  switch (choose_kernel(p, batch)) {
    case GemmKernel::direct: return in_bands(p, batch, active_products<T>().direct);
    case GemmKernel::lanes: return by_lanes(p, batch);
    case GemmKernel::deep: return in_bands(p, batch, deep_products<T>);
    case GemmKernel::packed: return by_packing(p, batch);
    case GemmKernel::rows: return by_rows(p, batch);
    case GemmKernel::dots: return by_dots(p, batch);
  }
}

template <class T>
int64_t gemm_method(Product<T> p, Batch batch) {
  const T* const first = p.a.re;
  GemmKernel kernel = choose_kernel(p, batch);
  if (kernel == GemmKernel::direct && !p.three_multiplications) kernel = GemmKernel::packed;  // It adds in that order.
  // These two cut the side that vectors run along at places of their own.
  const int64_t side = kernel == GemmKernel::rows ? p.n : kernel == GemmKernel::deep ? p.m : 0;
  // These two order the terms by how they lie.
  const bool takes_arrays =
      (kernel == GemmKernel::dots || kernel == GemmKernel::deep) && have_array_rows(p.a, p.b.transposed());
  return 64 * side + 8 * static_cast<int64_t>(kernel) + 2 * (takes_arrays ? p.a.column_step : 0) +
         int64_t{p.a.re != first};
}

template <class T>
int64_t packed_work_bytes() {
  return active_products<T>().packed({}).work_elements * int64_t{sizeof(T)};
}

template int64_t packed_work_bytes<float>();
template int64_t packed_work_bytes<double>();
template int64_t gemm_method(Product<float>, Batch);
template int64_t gemm_method(Product<double>, Batch);
template void gemm(Product<float>, Batch);
template void gemm(Product<double>, Batch);

}  // namespace argand::cpu
