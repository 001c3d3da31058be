#pragma once

// Short lines whose length is a power of two. Each round of their split is a single butterfly, so the transposition
// happens in registers. A pack holds a block of each of `lines_at_once` lines, which keeps the shuffles within blocks.

#include "cpu/fft/simd/passes.h"

namespace argand::cpu::ARGAND_TARGET {

inline constexpr int lines_at_once = pack_bytes / wide_block;
template <class T>
inline constexpr int line_lanes = wide_block / sizeof(T);

template <class T, int Columns, bool Paired>
struct LineInput {
  static constexpr bool has_twiddles = false;
  const T* re;
  const T* im;
  int64_t line_step;

  ARGAND_INLINE Split<Pack<T>> operator()(int64_t k) const {
    if constexpr (Paired) {
      constexpr bool is_free = free_block > wide_block;
      const T* const row = (im < re ? im : re) + 2 * k * Columns;
      const Pack<T> a = load_blocks<free_block>(row, line_step);
      const Pack<T> b = load_blocks<free_block>(row + (is_free ? line_step : line_lanes<T>), line_step);
      const Split<Pack<T>> pairs{shuffle<evens, free_block>(a, b), shuffle<odds, free_block>(a, b)};
      return im < re ? Split<Pack<T>>{pairs.im, pairs.re} : pairs;
    } else {
      return {load_blocks<wide_block>(re + k * Columns, line_step),
              load_blocks<wide_block>(im + k * Columns, line_step)};
    }
  }
};

// Leaves a packed strip of `Columns` rows for each block of rows.
template <int Rows, int Columns, bool Paired, class T>
ARGAND_INLINE void first_round(const Matrix<const T>& from, int64_t line_step, const T* twiddles, T* turned) {
  constexpr int n = line_lanes<T>;
  constexpr int row = 2 * width<T>;
  for (int64_t column = 0; column < Columns; column += n, twiddles += Rows * row) {
    const int64_t first = Paired ? 2 * column : column;
    Pack<T> re[Rows];
    Pack<T> im[Rows];
    butterfly<T, Rows>(LineInput<T, Columns, Paired>{opaque(from.re + first), opaque(from.im + first), line_step},
                       [&](int64_t k, Split<Pack<T>> value) ARGAND_INLINE_LAMBDA {
                         if (k > 0) value = value * load_once(twiddles + k * row, twiddles + k * row + width<T>);
                         re[k] = value.re;
                         im[k] = value.im;
                       });
    unrolled<2 * Rows / n>([&](auto i) ARGAND_INLINE_LAMBDA {
      Pack<T>* const packs = (i.value % 2 == 0 ? re : im) + i.value / 2 * n;
      T* const to = turned + (i.value / 2 * Columns + column) * row + i.value % 2 * width<T>;
      transpose_blocks<wide_block, T>(packs);
      ARGAND_UNROLL for (int j = 0; j < n; ++j) store(packs[j], to + j * row);
    });
  }
}

template <int Rows, int Columns, class T>
void transform_short(const T* twiddles, const Matrix<const T>& from, const Matrix<T>& to, int64_t count, T scale) {
  constexpr int n = line_lanes<T>;
  constexpr int row = 2 * width<T>;
  alignas(64) T turned[Rows / n * Columns * row];
  for (int64_t line = 0; line < count; line += lines_at_once) {
    const int64_t next = line + 1 < count ? 1 : 0;  // A last line without a partner fills both blocks.
    if (from.row_step == 1) {
      first_round<Rows, Columns, false>(from.at(0, line), next * from.column_step, twiddles, turned);
    } else {
      first_round<Rows, Columns, true>(from.at(0, line), next * from.column_step, twiddles, turned);
    }
    if (scale != 1) scale_strip<T>({turned, turned + width<T>, row, 1}, Rows / n * Columns, scale);
    const int64_t line_step = next * to.column_step;
    for (int64_t tile = 0; tile < Rows / n; ++tile) {
      const T* const strip = opaque(turned + tile * Columns * row);
      T* const re = opaque(to.re + line * to.column_step + tile * n);
      T* const im = opaque(to.im + line * to.column_step + tile * n);
      butterfly<T, Columns>(PlainInput<T, false>{strip, strip + width<T>, 2 * pack_bytes},
                            [=](int64_t k, Split<Pack<T>> value) ARGAND_INLINE_LAMBDA {
                              store_blocks<wide_block>(value.re, re + k * Rows, line_step);
                              store_blocks<wide_block>(value.im, im + k * Rows, line_step);
                            });
    }
  }
}

// Deals `Count` packs out in turn, so that pack i gets entry i of each `Count` elements. `Back` undoes that.
template <int Count, bool Back, class V>
ARGAND_INLINE void deal(V* packs) {
  ARGAND_UNROLL for (int round = 1; round < Count; round *= 2) {
    V next[Count];
    ARGAND_UNROLL for (int i = 0; i < Count / 2; ++i) {
      if constexpr (Back) {
        next[2 * i] = shuffle<zip_low, pack_bytes>(packs[i], packs[Count / 2 + i]);
        next[2 * i + 1] = shuffle<zip_high, pack_bytes>(packs[i], packs[Count / 2 + i]);
      } else {
        next[i] = shuffle<evens, pack_bytes>(packs[2 * i], packs[2 * i + 1]);
        next[Count / 2 + i] = shuffle<odds, pack_bytes>(packs[2 * i], packs[2 * i + 1]);
      }
    }
    ARGAND_UNROLL for (int i = 0; i < Count; ++i) packs[i] = next[i];
  }
}

// A line in each lane, for lengths that are one butterfly and too short to split. Lines that are `Adjacent` move as
// whole packs.
template <int Length, bool Paired, bool Adjacent, class T>
ARGAND_INLINE void transform_lanes(const Matrix<const T>& from, const Matrix<T>& to, T scale) {
  using V = Pack<T>;
  constexpr int n = block_width<T>;
  V parts[2 * Length];
  const auto start = [&](int at, int step) ARGAND_INLINE_LAMBDA {
    if (Paired) return (from.im < from.re ? from.im : from.re) + at * step;
    return at < Length ? from.re + at * step : from.im + (at - Length) * step;
  };
  if constexpr (Adjacent) {
    constexpr int run = Paired ? 2 * Length : Length;
    ARGAND_UNROLL for (int at = 0; at < 2 * Length; ++at) parts[at] = load<V>(start(at, width<T>));
    ARGAND_UNROLL for (int at = 0; at < 2 * Length; at += run) deal<run, false>(parts + at);
  } else {
    ARGAND_UNROLL for (int at = 0; at < 2 * Length; at += n)
        load_transposed<block_bytes>(start(at, 1), from.column_step, parts + at);
  }
  struct Input {
    enum { has_twiddles = false };
    ARGAND_INLINE Split<V> operator()(int64_t k) const {
      if (!Paired) return {all[k], all[Length + k]};
      return is_swapped ? Split<V>{all[2 * k + 1], all[2 * k]} : Split<V>{all[2 * k], all[2 * k + 1]};
    }
    const V* all;
    bool is_swapped;
  };
  V results[2 * Length];
  butterfly<T, Length>(Input{parts, from.im < from.re}, [&](int64_t k, Split<V> value) ARGAND_INLINE_LAMBDA {
    results[k] = value.re * scale;
    results[Length + k] = value.im * scale;
  });
  ARGAND_UNROLL for (int part = 0; part < 2; ++part) {
    V* const packs = results + part * Length;
    T* const lines = part == 0 ? to.re : to.im;
    if constexpr (Adjacent) {
      deal<Length, true>(packs);
      ARGAND_UNROLL for (int i = 0; i < Length; ++i) store(packs[i], lines + i * width<T>);
    } else {
      ARGAND_UNROLL for (int at = 0; at < Length; at += n) {
        transpose_blocks<block_bytes, T>(packs + at);
        ARGAND_UNROLL for (int j = 0; j < n; ++j)
            store_blocks<block_bytes>(packs[at + j], lines + at + j * to.column_step, n * to.column_step);
      }
    }
  }
}

template <int Length, bool Adjacent, class T>
void transform_tiny(const Matrix<const T>& from, const Matrix<T>& to, int64_t line, int64_t count, T scale) {
  while (line < count) {
    const bool is_full = line + width<T> <= count;  // Otherwise one line fills all the lanes.
    const Matrix<const T> source = from.at(0, line).with_steps(from.row_step, is_full ? from.column_step : 0);
    const Matrix<T> lines = to.at(0, line).with_steps(1, is_full ? to.column_step : 0);
    from.row_step == 1 ? transform_lanes<Length, false, Adjacent>(source, lines, scale)
                       : transform_lanes<Length, true, Adjacent>(source, lines, scale);
    line += is_full ? width<T> : 1;
  }
}

template <int Length, class T>
void transform_tiny(const T* /*twiddles*/, const Matrix<const T>& from, const Matrix<T>& to, int64_t count, T scale) {
  int64_t done = 0;
  if constexpr (free_block > block_bytes && 2 * Length <= pack_registers) {
    if (from.column_step == Length * from.row_step && to.column_step == Length) done = count - count % width<T>;
    transform_tiny<Length, true>(from, to, 0, done, scale);
  }
  transform_tiny<Length, false>(from, to, done, count, scale);
}

template <class T, int Length = block_width<T>>
ShortKernel<T> tiny_kernel(int64_t length) {
  if constexpr (Length >= line_lanes<T> * line_lanes<T>) {
    return {};
  } else {
    return length == Length ? ShortKernel<T>{0, 0, transform_tiny<Length, T>} : tiny_kernel<T, 2 * Length>(length);
  }
}

// From the length of one square block up to the largest butterflies that spill little.
template <class T, int Rows = line_lanes<T>, int Columns = Rows>
ShortKernel<T> short_kernel(int64_t length) {
  if constexpr (Rows * Columns > (pack_registers > 16 ? 512 : 256)) {
    return tiny_kernel<T>(length);
  } else {
    if (length == Rows * Columns) return {Rows, line_lanes<T>, transform_short<Rows, Columns, T>};
    return short_kernel<T, Columns, 2 * Rows>(length);
  }
}

}  // namespace argand::cpu::ARGAND_TARGET
