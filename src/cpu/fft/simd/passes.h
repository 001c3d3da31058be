#pragma once

// The loops over butterflies. A `Radix` of 0 stands for that of the pass.

#include "cpu/fft/simd/butterfly.h"

namespace argand::cpu::ARGAND_TARGET {

// Hides that a value is regular from one butterfly to the next. Otherwise the compiler keeps a pointer or an offset
// for every row, and spills them, some into vector registers.
template <class T>
ARGAND_INLINE T opaque(T value) {
  asm volatile("" : "+r"(value));
  return value;
}

// Row k, where rows are `bytes` apart.
template <class T>
ARGAND_INLINE T* row_at(T* first, int64_t k, int64_t bytes) {
  return reinterpret_cast<T*>(reinterpret_cast<std::conditional_t<std::is_const_v<T>, const char, char>*>(first) +
                              k * bytes);
}

template <class T>
ARGAND_INLINE Split<Pack<T>> load_once(const T* re, const T* im) {
  return {in_register(load<Pack<T>>(re)), in_register(load<Pack<T>>(im))};
}

template <class T, bool Paired>
struct PlainInput {
  static constexpr bool has_twiddles = false;
  const T* re;
  const T* im;
  int64_t bytes;

  ARGAND_INLINE Split<Pack<T>> operator()(int64_t k) const {
    return Paired ? load_pairs(row_at(re, k, bytes)) : load_once(row_at(re, k, bytes), row_at(im, k, bytes));
  }
};

template <class T>
struct TwiddledInput {
  static constexpr bool has_twiddles = true;
  const T* rows;
  int64_t bytes;
  const T* twiddles;

  ARGAND_INLINE Split<Pack<T>> plain(int64_t k) const {
    const T* const row = opaque(row_at(rows, k, bytes));
    return load_once(row, row + width<T>);
  }
  ARGAND_INLINE Split<Pack<T>> twiddle(int64_t k) const {
    return splat<Pack<T>>(twiddles[2 * k - 2], twiddles[2 * k - 1]);
  }
  ARGAND_INLINE Split<Pack<T>> operator()(int64_t k) const { return k == 0 ? plain(k) : plain(k) * twiddle(k); }
};

// Asks for the next `rows` rows of `ahead`, and moves on.
template <class T>
ARGAND_INLINE void prefetch(Matrix<const T>& ahead, int64_t rows) {
  if (!ahead.re) return;
  ARGAND_UNROLL for (int64_t row = 0; row < rows; ++row) {
    __builtin_prefetch(ahead.re, 0, 3);
    __builtin_prefetch(ahead.im, 0, 3);
    ahead.re = opaque(ahead.re + ahead.row_step);
    ahead.im = opaque(ahead.im + ahead.row_step);
  }
}

template <int Radix, class T, class Input, class Put>
ARGAND_INLINE void run_butterfly(const Pass<T>& pass, const Input& input, Put put) {
  if constexpr (Radix == 0) {
    odd_butterfly(pass.radix, pass.roots, input, put);
  } else {
    butterfly<T, Radix>(input, put);
  }
}

template <int Radix, bool Paired, class T>
ARGAND_INLINE void start_from(const Pass<T>& pass, Matrix<const T> from, Matrix<T> to, int64_t first, int64_t last,
                              Matrix<const T> ahead) {
  const int64_t radix = Radix == 0 ? pass.radix : Radix;
  const int64_t gap = pass.span * from.row_step * int64_t{sizeof(T)};
  // Pairs of (im, re) are read as they lie, which swaps the planes of the results and reverses all but the first.
  const bool is_swapped = Paired && from.im < from.re;
  if (is_swapped) {
    from = from.swapped();
    to = to.swapped();
  }
  const int64_t step = (is_swapped ? -to.row_step : to.row_step) * int64_t{sizeof(T)};
  const int64_t wrap = is_swapped ? radix * to.row_step : 0;
  if (ahead.re) ahead = ahead.at(first * radix, 0);
  for (int64_t i = first; i < last; ++i) {
    prefetch(ahead, radix);
    const int64_t source = pass.sources[i] * from.row_step;
    T* const re = opaque(to.re + i * radix * to.row_step);
    T* const im = opaque(to.im + i * radix * to.row_step);
    run_butterfly<Radix>(pass, PlainInput<T, Paired>{opaque(from.re + source), opaque(from.im + source), opaque(gap)},
                         [=, bytes = opaque(step)](int64_t k, Split<Pack<T>> value) ARGAND_INLINE_LAMBDA {
                           if (k == 0) return store(value, re, im);
                           store(value, row_at(re + wrap, k, bytes), row_at(im + wrap, k, bytes));
                         });
  }
}

template <int Radix, class T>
void start(const Pass<T>& pass, const Matrix<const T>& from, const Matrix<T>& to, int64_t first, int64_t last,
           const Matrix<const T>& ahead) {
  if (from.column_step == 1) return start_from<Radix, false>(pass, from, to, first, last, ahead);
  start_from<Radix, true>(pass, from, to, first, last, ahead);
}

template <int Radix, class T>
void across(const Pass<T>& pass, const T* from, int64_t step, const Matrix<T>& to, int64_t count,
            const Matrix<const T>& wanted) {
  Matrix<const T> ahead = wanted;
  const int64_t gap = to.row_step * int64_t{sizeof(T)};
  for (int64_t i = 0; i < count; ++i, from += step) {
    prefetch(ahead, Radix);
    T* const re = opaque(to.re + i * width<T>);
    T* const im = opaque(to.im + i * width<T>);
    run_butterfly<Radix>(pass, PlainInput<T, false>{from, from + width<T>, 2 * pack_bytes},
                         [=, bytes = opaque(gap)](int64_t k, Split<Pack<T>> value)
                             ARGAND_INLINE_LAMBDA { store(value, row_at(re, k, bytes), row_at(im, k, bytes)); });
  }
}

template <int Radix, class T>
void merge(const Pass<T>& pass, const T* from, const Matrix<T>& to, int64_t rows, const Matrix<const T>& wanted) {
  Matrix<const T> ahead = wanted;
  const int64_t radix = Radix == 0 ? pass.radix : Radix;
  const int64_t span = pass.span;
  const int64_t gap = span * to.row_step * int64_t{sizeof(T)};
  for (int64_t block = 0; block < rows; block += radix * span) {
    const T* twiddles = pass.twiddles;
    for (int64_t row = block; row < block + span; ++row, twiddles += 2 * (radix - 1)) {
      prefetch(ahead, radix);
      T* const re = opaque(to.re + row * to.row_step);
      T* const im = opaque(to.im + row * to.row_step);
      const TwiddledInput<T> input{from + row * 2 * width<T>, opaque(span * 2 * pack_bytes), twiddles};
      run_butterfly<Radix>(pass, input, [=, bytes = opaque(gap)](int64_t k, Split<Pack<T>> value) ARGAND_INLINE_LAMBDA {
        store(value, row_at(re, k, bytes), row_at(im, k, bytes));
      });
    }
  }
}

template <class T>
void scale_strip(const Matrix<T>& strip, int64_t rows, T scale) {
  using V = Pack<T>;
  for (int64_t row = 0; row < rows; ++row) {
    const int64_t i = row * strip.row_step;
    store(load<V>(strip.re + i, strip.im + i) * splat<V>(scale), strip.re + i, strip.im + i);
  }
}

template <class T>
void bind(Pass<T>& pass) {
  pass.start = start<0, T>;
  pass.merge = merge<0, T>;
  unrolled<sizeof unrolled_radices / sizeof(int)>([&](auto i) {
    constexpr int radix = unrolled_radices[i.value];
    if (pass.radix != radix) return;
    pass.start = start<radix, T>;
    if constexpr (radix >= least_across) pass.across = across<radix, T>;
    if constexpr (radix > 1 && radix <= largest_twiddled_power) pass.merge = merge<radix, T>;
  });
}

}  // namespace argand::cpu::ARGAND_TARGET
