#pragma once

// The last step of every product: C = alpha sums + beta C.

#include "cpu/product/simd.h"
#include "cpu/simd/pack.h"

namespace argand::cpu::ARGAND_TARGET {

template <class T>
ARGAND_INLINE bool equals(Factor<T> factor, T number) {
  return factor.re == number && factor.im == 0;
}

// A real factor multiplies each part alone, so that an infinite part does not make the other NaN.
template <class V, class T>
ARGAND_INLINE Split<V> scaled(Split<V> value, Factor<T> factor) {
  if (factor.im == 0) return value * splat<V>(factor.re);
  return {value.re * factor.re - value.im * factor.im, value.re * factor.im + value.im * factor.re};
}

template <class V, class T>
ARGAND_INLINE void update_elements(Matrix<const T> sums, Matrix<T> c, Factor<T> alpha, Factor<T> beta) {
  if (c.im) {
    const Split<V> value = scaled(load<V>(sums.re, sums.im), alpha);
    store(equals(beta, T{0}) ? value : value + scaled(load<V>(c.re, c.im), beta), c.re, c.im);
  } else {
    const V value = load<V>(sums.re) * alpha.re;
    store(beta.re == 0 ? value : value + load<V>(c.re) * beta.re, c.re);
  }
}

template <class T>
[[gnu::noinline]] void update(Matrix<const T> sums, Matrix<T> c, int64_t rows, int64_t columns, Factor<T> alpha,
                              Factor<T> beta) {
  const int64_t whole = c.column_step == 1 ? columns / width<T> * width<T> : 0;
  if (whole == 0 && equals(alpha, T{1}) && equals(beta, T{0})) return copy_matrix(sums, c, rows, columns);
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t i = 0; i < whole; i += width<T>) update_elements<Pack<T>>(sums.at(row, i), c.at(row, i), alpha, beta);
    for (int64_t i = whole; i < columns; ++i) update_elements<T>(sums.at(row, i), c.at(row, i), alpha, beta);
  }
}

}  // namespace argand::cpu::ARGAND_TARGET
