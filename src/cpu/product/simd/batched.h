#pragma once

// Small matrices, one in each lane: no lane is wasted whatever their shape.

#include "cpu/product/simd.h"
#include "cpu/simd/pack.h"

namespace argand::cpu::ARGAND_TARGET {

// A matrix whose entries are packs, re and then im if it is complex. Steps count real elements.
template <class T>
struct LaneMatrix {
  T* data;
  int64_t row_step;
  int64_t column_step;
};

// Transposing reads several matrices side by side, which the hardware does not foresee.
template <class T>
void prefetch_span(Matrix<const T> start, int64_t elements) {
  for (int64_t i = 0; i < smaller(elements, 4096); i += 64 / int{sizeof(T)}) {
    __builtin_prefetch(start.re + i);
    if (start.im) __builtin_prefetch(start.im + i);
  }
}

// Transposes `count` matrices into lanes, keeping the order that their entries have in memory.
template <class T>
LaneMatrix<T> to_lanes(Matrix<const T> from, int64_t rows, int64_t columns, int64_t step, int64_t count, T* to) {
  if (rows > 1 && (columns == 1 || __builtin_llabs(from.row_step) < __builtin_llabs(from.column_step))) {
    const LaneMatrix<T> turned = to_lanes(from.transposed(), columns, rows, step, count, to);
    return {to, turned.column_step, turned.row_step};
  }
  const int64_t entry = (from.im ? 2 : 1) * width<T>;
  const Matrix<T> entries{to, from.im ? to + width<T> : nullptr, entry, 1};
  prefetch_span(from.shifted(count * step), count * step);
  const int64_t run = rows == 1 || from.row_step == columns * from.column_step ? rows : 1;
  for (int64_t row = 0; row < rows; row += run) {
    copy_matrix(from.at(row, 0).with_steps(from.column_step, step), entries.at(row * columns, 0), run * columns, count);
  }
  return {to, columns * entry, entry};
}

template <class T>
void conjugate_lanes(T* entries, int64_t count) {
  for (T* im = entries + width<T>; count > 0; --count, im += 2 * width<T>) store(-load<Pack<T>>(im), im);
}

// `Columns` adjacent entries of a row of C.
template <int Columns, bool Complex, class T>
ARGAND_INLINE void multiply_entries(const T* a, int64_t a_step, LaneMatrix<T> b, int64_t depth, T* c) {
  using V = Pack<T>;
  Split<V> sums[Columns];
  ARGAND_UNROLL for (int j = 0; j < Columns; ++j) sums[j] = Split<V>{};
  for (int64_t i = 0; i < depth; ++i, a += a_step, b.data += b.row_step) {
    ARGAND_UNROLL for (int j = 0; j < Columns; ++j) {
      const T* const y = b.data + j * b.column_step;
      if constexpr (Complex) {
        sums[j].add_product(load<V>(a, a + width<T>), load<V>(y, y + width<T>));
      } else {
        sums[j].re = mul_add(load<V>(a), load<V>(y), sums[j].re);
      }
    }
  }
  ARGAND_UNROLL for (int j = 0; j < Columns; ++j) {
    if constexpr (Complex) {
      store(sums[j], c + 2 * j * width<T>, c + (2 * j + 1) * width<T>);
    } else {
      store(sums[j].re, c + j * width<T>);
    }
  }
}

template <bool Complex, class T>
void multiply_lanes(LaneMatrix<T> a, LaneMatrix<T> b, int64_t m, int64_t n, int64_t k, T* c) {
  constexpr int64_t entry = (Complex ? 2 : 1) * width<T>;
  for (int64_t row = 0; row < m; ++row, a.data += a.row_step, c += n * entry) {
    int64_t j = 0;
    const auto rest = [&] { return LaneMatrix<T>{b.data + j * b.column_step, b.row_step, b.column_step}; };
    for (; j + 4 <= n; j += 4) multiply_entries<4, Complex>(a.data, a.column_step, rest(), k, c + j * entry);
    for (; j + 2 <= n; j += 2) multiply_entries<2, Complex>(a.data, a.column_step, rest(), k, c + j * entry);
    if (j < n) multiply_entries<1, Complex>(a.data, a.column_step, rest(), k, c + j * entry);
  }
}

template <class T>
void across_batch(const Product<T>& p, const Batch& batch, T* work) {
  const int64_t entry = (p.c.im ? 2 : 1) * width<T>;
  T* const b_work = work + p.m * p.k * entry;
  T* const c = b_work + p.k * p.n * entry;
  for (int64_t first = 0; first < batch.count; first += width<T>) {
    const int64_t count = smaller(width<T>, batch.count - first);
    if (count < width<T>) {  // Stale subnormals in the idle lanes would be slow.
      for (T* pack = work; pack < c; pack += width<T>) store(Pack<T>{}, pack);
    }
    const LaneMatrix<T> a = to_lanes(p.a.shifted(first * batch.a_step), p.m, p.k, batch.a_step, count, work);
    const LaneMatrix<T> b = to_lanes(p.b.shifted(first * batch.b_step), p.k, p.n, batch.b_step, count, b_work);
    if (p.conjugate_a && p.a.im) conjugate_lanes(work, p.m * p.k);
    if (p.conjugate_b && p.b.im) conjugate_lanes(b_work, p.k * p.n);
    (p.c.im ? multiply_lanes<true, T> : multiply_lanes<false, T>)(a, b, p.m, p.n, p.k, c);
    copy_matrix({c, p.c.im ? c + width<T> : nullptr, 1, entry},
                p.c.shifted(first * batch.c_step).with_steps(batch.c_step, p.c.column_step), count, p.m * p.n);
  }
}

}  // namespace argand::cpu::ARGAND_TARGET
