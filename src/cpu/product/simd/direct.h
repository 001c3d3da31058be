#pragma once

// Products whose B fits in L1 and has planar arrays for rows. Packing would cost more than it saves, so vectors run
// along those rows where they lie. The terms are added in the order of the other kernels.

#include "cpu/product/simd.h"
#include "cpu/simd/pack.h"

namespace argand::cpu::ARGAND_TARGET {

// One vector's width of `Rows` rows of C.
template <class V, int Rows, bool Complex, class T>
ARGAND_INLINE void direct_tile(const Product<T>& p, int64_t a, int64_t b, int64_t c) {
  Split<V> sums[Rows];
  ARGAND_UNROLL for (int row = 0; row < Rows; ++row) sums[row] = Split<V>{};
  for (int64_t left = p.k; left > 0; --left, a += p.a.column_step, b += p.b.row_step) {
    const V re = load<V>(p.b.re + b);
    const V im = Complex ? load<V>(p.b.im + b) : V{};
    ARGAND_UNROLL for (int row = 0; row < Rows; ++row) {
      const int64_t at = a + row * p.a.row_step;
      if constexpr (Complex) {
        sums[row].add_product(splat<V>(p.a.re[at], p.a.im[at]), {re, im});
      } else {
        sums[row].re = mul_add(splat<V>(p.a.re[at]), re, sums[row].re);
      }
    }
  }
  ARGAND_UNROLL for (int row = 0; row < Rows; ++row, c += p.c.row_step) {
    store(sums[row].re, p.c.re + c);
    if constexpr (Complex) store(sums[row].im, p.c.im + c);
  }
}

template <int Bytes, int Rows, bool Complex, class T>
void direct_tiles(const Product<T> p, const Batch batch) {
  for (int64_t i = 0; i < batch.count; ++i) {
    cover<Rows>(p.m, [&](int64_t row) ARGAND_INLINE_LAMBDA {
      cover<Bytes / sizeof(T)>(p.n, [&](int64_t column) ARGAND_INLINE_LAMBDA {
        direct_tile<Pack<T, Bytes>, Rows, Complex>(p, i * batch.a_step + row * p.a.row_step, i * batch.b_step + column,
                                                   i * batch.c_step + row * p.c.row_step + column);
      });
    });
  }
}

template <int Entry>
constexpr int only_entry(int /*i*/, int /*n*/) {
  return Entry;
}

// B is square, and the rows of A and of C follow each other, so that a pack holds several of them.
template <bool Complex, class T, int... Term>
void direct_short_rows(const Product<T> p, const Batch batch, std::integer_sequence<int, Term...> /*terms*/) {
  using V = Pack<T>;
  constexpr int bytes = sizeof...(Term) * sizeof(T);
  for (int64_t i = 0; i < batch.count; ++i) {
    const auto repeated = [&](int64_t at) ARGAND_INLINE_LAMBDA {
      return Split<V>{load_blocks<bytes>(p.b.re + at, 0), Complex ? load_blocks<bytes>(p.b.im + at, 0) : V{}};
    };
    const Split<V> b[] = {repeated(i * batch.b_step + Term * p.b.row_step)...};
    cover<width<T>>(p.m * p.n, [&](int64_t at) ARGAND_INLINE_LAMBDA {
      const V re = load<V>(p.a.re + i * batch.a_step + at);
      Split<V> sum{};
      if constexpr (Complex) {
        const V im = load<V>(p.a.im + i * batch.a_step + at);
        (sum.add_product({shuffle<only_entry<Term>, bytes>(re, re), shuffle<only_entry<Term>, bytes>(im, im)}, b[Term]),
         ...);
        store(sum.im, p.c.im + i * batch.c_step + at);
      } else {
        ((sum.re = mul_add(shuffle<only_entry<Term>, bytes>(re, re), b[Term].re, sum.re)), ...);
      }
      store(sum.re, p.c.re + i * batch.c_step + at);
    });
  }
}

template <int Bytes, bool Complex, class T>
void direct_products(const Product<T> p, const Batch batch) {
  if constexpr (Bytes > block_bytes) {
    if (p.n * int{sizeof(T)} < Bytes) return direct_products<Bytes / 2, Complex>(p, batch);
  }
  if constexpr (constexpr int n = Bytes / sizeof(T); Bytes < pack_bytes) {
    if (p.n == n && p.k == n && p.a.column_step == 1 && p.a.row_step == n && p.c.row_step == n)
      return direct_short_rows<Complex>(p, batch, std::make_integer_sequence<int, n>());
  }
  if constexpr (!Complex) {  // Real rows have half as many sums to hide the wait for each.
    if (p.m >= 2 * direct_rows) return direct_tiles<Bytes, 2 * direct_rows, false>(p, batch);
  }
  direct_tiles<Bytes, direct_rows, Complex>(p, batch);
}

template <class T>
void direct(const Product<T>& product, const Batch& batch) {
  product.c.im ? direct_products<pack_bytes, true>(product, batch) : direct_products<pack_bytes, false>(product, batch);
}

}  // namespace argand::cpu::ARGAND_TARGET
