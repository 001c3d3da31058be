#pragma once

// The vector steps of the algorithms for one large matrix.

#include "cpu/linalg/simd.h"
#include "cpu/linalg/simd/arithmetic.h"

namespace argand::cpu::ARGAND_TARGET {

// y = f(y, x), by packs.
template <bool Complex, class T, class F>
ARGAND_INLINE void update_column(linalg::Column<T> y, linalg::Column<T> x, int64_t count, F f) {
  using V = Pack<T>;
  using Z = RealOrSplit<V, Complex>;
  if (count < width<T>) {
    for (int64_t i = 0; i < count; ++i) {
      const auto read = [i](linalg::Column<T> z) {
        return from_parts<Z>(splat<V>(z.re[i]), splat<V>(Complex ? z.im[i] : T{0}));
      };
      Z value = f(read(y), read(x));
      if constexpr (Complex) {
        y.re[i] = value.re[0];
        y.im[i] = value.im[0];
      } else {
        y.re[i] = value[0];
      }
    }
    return;
  }
  const auto at = [&](int64_t i) ARGAND_INLINE_LAMBDA {
    const int64_t im = Complex ? i : 0;
    return f(load_parts<Z>(y.re + i, y.im + im), load_parts<Z>(x.re + i, x.im + im));
  };
  // The odd pack comes first, because columns shrink from the top and so stay aligned at the bottom.
  Z head = at(0);
  for (int64_t i = (count - 1) % width<T> + 1; i < count; i += width<T>)
    store_parts(at(i), y.re + i, y.im + (Complex ? i : 0));
  store_parts(head, y.re, y.im);
}

template <class T>
void subtract_multiple(linalg::Column<T> y, linalg::Column<T> x, int64_t count, Factor<T> factor) {
  Split<Pack<T>> z = splat<Pack<T>>(factor.re, factor.im);
  if (y.im) return update_column<true>(y, x, count, [&](auto a, auto b) { return minus_product(a, z, b); });
  update_column<false>(y, x, count, [&](auto a, auto b) { return minus_product(a, z.re, b); });
}

template <class T>
void divide_column(linalg::Column<T> x, int64_t count, Factor<T> divisor) {
  Split<Pack<T>> z = splat<Pack<T>>(divisor.re, divisor.im);
  if (x.im) {
    Divisor<T, true> by;
    by.set(z);
    return update_column<true>(x, x, count, [&](auto a, auto /*same*/) { return by.divide(a); });
  }
  update_column<false>(x, x, count, [&](auto a, auto /*same*/) { return a / z.re; });
}

// Mixes `Packs` packs of rows, or with none a single row.
template <int Packs, bool Complex, class T>
ARGAND_INLINE void mix_strip(Matrix<T> strip, const linalg::Mixing<T>* mixing, const linalg::Mixing<T>* end) {
  using V = Pack<T, Packs == 0 ? block_bytes : pack_bytes>;
  const auto read = [](const T* from) { return Packs == 0 ? V{*from} : load<V>(from); };
  const auto write = [](V value, T* to) { Packs == 0 ? void(*to = value[0]) : store(value, to); };
  for (; mixing != end; ++mixing) {
    const V c = splat<V>(mixing->c);
    const Split<V> s = splat<V>(mixing->s.re, mixing->s.im);
    const int64_t first = mixing->x * strip.column_step;
    ARGAND_UNROLL for (int i = 0; i < (Packs == 0 ? 1 : Packs); ++i) {
      const int64_t x = first + i * width<T>;
      const int64_t y = x + strip.column_step;
      const V x_re = read(strip.re + x);
      const V y_re = read(strip.re + y);
      V new_x = mul_add(s.re, y_re, c * x_re);
      V new_y = neg_mul_add(s.re, x_re, c * y_re);
      if constexpr (Complex) {
        const V x_im = read(strip.im + x);
        const V y_im = read(strip.im + y);
        new_x = neg_mul_add(s.im, y_im, new_x);
        new_y = neg_mul_add(s.im, x_im, new_y);
        write(mul_add(s.im, y_re, mul_add(s.re, y_im, c * x_im)), strip.im + x);
        write(mul_add(s.im, x_re, neg_mul_add(s.re, x_im, c * y_im)), strip.im + y);
      }
      write(new_x, strip.re + x);
      write(new_y, strip.re + y);
    }
  }
}

template <class T>
void mix_neighbours(const Matrix<T>& matrix, int64_t rows, const linalg::Mixing<T>* mixings, int64_t count) {
  const auto run = [&, all = matrix]<bool Complex>() ARGAND_INLINE_LAMBDA {
    const int64_t in_packs = all.row_step == 1 ? rows : 0;
    int64_t row = 0;
    for (; row + 4 * width<T> <= in_packs; row += 4 * width<T>)
      mix_strip<4, Complex>(all.at(row, 0), mixings, mixings + count);
    for (; row + width<T> <= in_packs; row += width<T>) mix_strip<1, Complex>(all.at(row, 0), mixings, mixings + count);
    for (; row < rows; ++row) mix_strip<0, Complex>(all.at(row, 0), mixings, mixings + count);
  };
  matrix.im ? run.template operator()<true>() : run.template operator()<false>();
}

// Rotates `Packs` packs of rows. A sweep's next rotation starts at the column where the last ended, so that one stays
// in registers.
template <int Packs, class T>
void rotate_strip(T* strip, int64_t step, const linalg::Rotation<T>* rotation, const linalg::Rotation<T>* end) {
  using V = Pack<T>;
  while (rotation != end) {
    int64_t held = rotation->x;
    V x[Packs];
    ARGAND_UNROLL for (int i = 0; i < Packs; ++i) x[i] = load<V>(strip + held * step + i * width<T>);
    for (; rotation != end && rotation->x == held; held = rotation++->y) {
      const V c = splat<V>(rotation->c);
      const V s = splat<V>(rotation->s);
      ARGAND_UNROLL for (int i = 0; i < Packs; ++i) {
        const V y = load<V>(strip + rotation->y * step + i * width<T>);
        store(mul_add(c, x[i], s * y), strip + held * step + i * width<T>);
        x[i] = neg_mul_add(s, x[i], c * y);
      }
    }
    ARGAND_UNROLL for (int i = 0; i < Packs; ++i) store(x[i], strip + held * step + i * width<T>);
  }
}

template <class T>
void rotate_columns(Matrix<T> matrix, int64_t rows, const linalg::Rotation<T>* rotations, int64_t count) {
  constexpr int packs = 4;
  int64_t row = 0;
  for (; row + packs * width<T> <= rows; row += packs * width<T>)
    rotate_strip<packs>(matrix.re + row, matrix.column_step, rotations, rotations + count);
  for (; row < rows; row += width<T>)
    rotate_strip<1>(matrix.re + row, matrix.column_step, rotations, rotations + count);
}

}  // namespace argand::cpu::ARGAND_TARGET
