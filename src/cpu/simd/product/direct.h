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

template <int Bytes, bool Complex, class T>
void direct_products(const Product<T> p, const Batch batch) {
  if constexpr (Bytes > block_bytes) {
    if (p.n * int{sizeof(T)} < Bytes) return direct_products<Bytes / 2, Complex>(p, batch);
  }
  for (int64_t i = 0; i < batch.count; ++i) {
    cover<direct_rows>(p.m, [&](int64_t row) ARGAND_INLINE_LAMBDA {
      cover<Bytes / sizeof(T)>(p.n, [&](int64_t column) ARGAND_INLINE_LAMBDA {
        direct_tile<Pack<T, Bytes>, direct_rows, Complex>(p, i * batch.a_step + row * p.a.row_step,
                                                          i * batch.b_step + column,
                                                          i * batch.c_step + row * p.c.row_step + column);
      });
    });
  }
}

template <class T>
void direct(const Product<T>& product, const Batch& batch) {
  product.c.im ? direct_products<pack_bytes, true>(product, batch) : direct_products<pack_bytes, false>(product, batch);
}

}  // namespace argand::cpu::ARGAND_TARGET
