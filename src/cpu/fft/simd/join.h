#pragma once

// Narrow splits. Their second round is one butterfly, which transposes its inputs as it loads them, so that the turn
// costs no pass of its own.

#include "cpu/fft/simd/passes.h"

namespace argand::cpu::ARGAND_TARGET {

template <class T>
struct TurnedInput {
  static constexpr bool has_twiddles = true;
  const Pack<T>* re;
  const Pack<T>* im;
  const T* twiddles;

  ARGAND_INLINE Split<Pack<T>> plain(int64_t k) const { return {re[k], im[k]}; }
  ARGAND_INLINE Split<Pack<T>> twiddle(int64_t k) const {
    const T* const row = twiddles + (k - 1) * 2 * width<T>;
    return load_once(row, row + width<T>);
  }
  ARGAND_INLINE Split<Pack<T>> operator()(int64_t k) const { return k == 0 ? plain(k) : plain(k) * twiddle(k); }
};

template <int Columns, bool Scaled, class T>
void join_columns(Join<T> join) {
  using V = Pack<T>;
  constexpr int n = wide_block / sizeof(T);
  constexpr int row = 2 * width<T>;
  cover<width<T>>(join.rows, [&](int64_t first) ARGAND_INLINE_LAMBDA {
    prefetch(join.ahead, Columns);
    V parts[2][Columns];
    unrolled<2 * Columns / n>([&](auto i) ARGAND_INLINE_LAMBDA {
      constexpr int column = i.value / 2 * n;
      const T* const strip = join.from + column / width<T> * join.strip_step + first * row;
      load_transposed<wide_block>(strip + i.value % 2 * width<T> + column % width<T>, row, parts[i.value % 2] + column);
    });
    T* const re = opaque(join.re + first);
    T* const im = opaque(join.im + first);
    butterfly<T, Columns>(
        TurnedInput<T>{parts[0], parts[1], join.twiddles},
        [&, bytes = opaque(join.rows * int64_t{sizeof(T)})](int64_t k, Split<V> value) ARGAND_INLINE_LAMBDA {
          store(Scaled ? value * splat<V>(join.scale) : value, row_at(re, k, bytes), row_at(im, k, bytes));
        });
    join.twiddles += (Columns - 1) * row;
  });
}

template <class T>
void join(int64_t columns, const Join<T>& join) {
  unrolled<sizeof narrow_columns / sizeof(int)>([&](auto i) {
    constexpr int each = narrow_columns[i.value];
    if constexpr (each % width<T> == 0) {
      if (columns == each) join.scale == 1 ? join_columns<each, false>(join) : join_columns<each, true>(join);
    }
  });
}

}  // namespace argand::cpu::ARGAND_TARGET
