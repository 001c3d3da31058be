#pragma once

// The loops over butterflies. A `Radix` of 0 stands for that of the pass.

#include "cpu/simd/fft/butterfly.h"

namespace argand::cpu::ARGAND_TARGET {

// Hides where a pointer came from. Otherwise the compiler keeps a running pointer for every row, on the stack.
template <class T>
ARGAND_INLINE T* opaque(T* pointer) {
  asm("" : "+r"(pointer));
  return pointer;
}

template <class T, bool Paired>
struct PlainInput {
  static constexpr bool has_twiddles = false;
  const T* re;
  const T* im;
  int64_t step;

  ARGAND_INLINE Split<Pack<T>> operator()(int64_t k) const {
    return Paired ? load_pairs(re + k * step) : load<Pack<T>>(re + k * step, im + k * step);
  }
};

template <class T>
struct TwiddledInput {
  static constexpr bool has_twiddles = true;
  const T* rows;
  int64_t step;
  const T* twiddles;

  ARGAND_INLINE Split<Pack<T>> plain(int64_t k) const {
    return load<Pack<T>>(rows + k * step, rows + k * step + width<T>);
  }
  ARGAND_INLINE Split<Pack<T>> twiddle(int64_t k) const {
    return splat<Pack<T>>(twiddles[2 * k - 2], twiddles[2 * k - 1]);
  }
  ARGAND_INLINE Split<Pack<T>> operator()(int64_t k) const { return k == 0 ? plain(k) : plain(k) * twiddle(k); }
};

template <int Radix, class T, class Input, class Put>
ARGAND_INLINE void run_butterfly(const Pass<T>& pass, const Input& input, Put put) {
  if constexpr (Radix == 0) {
    odd_butterfly(pass.radix, pass.roots, input, put);
  } else {
    butterfly<T, Radix>(input, put);
  }
}

template <int Radix, bool Paired, class T>
ARGAND_INLINE void start_from(const Pass<T>& pass, Matrix<const T> from, Matrix<T> to, int64_t first, int64_t last) {
  const int64_t radix = Radix == 0 ? pass.radix : Radix;
  const int64_t gap = pass.span * from.row_step;
  // Pairs of (im, re) are read as they lie, which swaps the planes of the results and reverses all but the first.
  const bool is_swapped = Paired && from.im < from.re;
  if (is_swapped) {
    from = from.swapped();
    to = to.swapped();
  }
  const int64_t step = is_swapped ? -to.row_step : to.row_step;
  const int64_t wrap = is_swapped ? radix * to.row_step : 0;
  for (int64_t i = first; i < last; ++i) {
    const int64_t source = pass.sources[i] * from.row_step;
    T* const re = opaque(to.re + i * radix * to.row_step);
    T* const im = opaque(to.im + i * radix * to.row_step);
    run_butterfly<Radix>(pass, PlainInput<T, Paired>{opaque(from.re + source), opaque(from.im + source), gap},
                         [=](int64_t k, Split<Pack<T>> value) ARGAND_INLINE_LAMBDA {
                           const int64_t offset = k == 0 ? 0 : wrap + k * step;
                           store(value, re + offset, im + offset);
                         });
  }
}

template <int Radix, class T>
void start(const Pass<T>& pass, const Matrix<const T>& from, const Matrix<T>& to, int64_t first, int64_t last) {
  if (from.column_step == 1) return start_from<Radix, false>(pass, from, to, first, last);
  start_from<Radix, true>(pass, from, to, first, last);
}

template <int Radix, class T>
void merge(const Pass<T>& pass, const T* from, const Matrix<T>& to, int64_t rows) {
  const int64_t radix = Radix == 0 ? pass.radix : Radix;
  const int64_t span = pass.span;
  const int64_t gap = span * to.row_step;
  for (int64_t block = 0; block < rows; block += radix * span) {
    const T* twiddles = pass.twiddles;
    for (int64_t row = block; row < block + span; ++row, twiddles += 2 * (radix - 1)) {
      T* const re = opaque(to.re + row * to.row_step);
      T* const im = opaque(to.im + row * to.row_step);
      run_butterfly<Radix>(pass, TwiddledInput<T>{opaque(from + row * 2 * width<T>), span * 2 * width<T>, twiddles},
                           [=](int64_t k, Split<Pack<T>> value)
                               ARGAND_INLINE_LAMBDA { store(value, re + k * gap, im + k * gap); });
    }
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
    if constexpr (radix > 1 && radix <= largest_twiddled_power) pass.merge = merge<radix, T>;
  });
}

}  // namespace argand::cpu::ARGAND_TARGET
