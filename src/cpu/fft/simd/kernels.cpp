#include "cpu/fft/simd/short.h"

namespace argand::cpu::ARGAND_TARGET {
namespace {

template <bool Shifted, class T>
ARGAND_INLINE void turn_tiles(Turn<T> turn) {
  using V = Pack<T>;
  constexpr int64_t row = 2 * width<T>;
  constexpr int n = wide_block / sizeof(T);
  cover<width<T>>(turn.rows, [&](int64_t first) ARGAND_INLINE_LAMBDA {
    Split<V> shift = splat<V>(turn.scale, T{0});
    if (Shifted && turn.shifts) {
      shift = load<V>(turn.shifts, turn.shifts + width<T>) * shift.re;
      turn.shifts += turn.shift_step;
    }
    T* to = turn.to;
    const T* twiddles = turn.twiddles;
    for (int column = 0; column < width<T>; column += n) {
      V re[n];
      V im[n];
      load_transposed<wide_block>(turn.from + first * row + column, row, re);
      load_transposed<wide_block>(turn.from + first * row + column + width<T>, row, im);
      ARGAND_UNROLL for (int i = 0; i < n; ++i, to += row, twiddles += row) {
        const Split<V> twiddle = load_once(twiddles, twiddles + width<T>);
        store(Split<V>{re[i], im[i]} * (Shifted ? twiddle * shift : twiddle), to, to + width<T>);
      }
    }
    turn.to += turn.tile_step;
    turn.twiddles += turn.twiddle_step;
  });
}

template <class T>
void turn(const Turn<T>& turn) {
  turn.shifts || turn.scale != 1 ? turn_tiles<true>(turn) : turn_tiles<false>(turn);
}

// With s = (a + conj b) / 2 and t = w (a - conj b), a becomes s + t and b becomes conj(s - t).
template <class V, class T>
ARGAND_INLINE void fold_pair(Split<V>& a, Split<V>& b, Split<V> w, T sign) {
  const V half = splat<V>(T{0.5});
  const Split<V> s{a.re + b.re, a.im - b.im};
  const Split<V> t = Split<V>{w.re, w.im * sign} * Split<V>{a.re - b.re, a.im + b.im};
  a = {mul_add(half, s.re, t.re), mul_add(half, s.im, t.im)};
  b = {mul_add(half, s.re, -t.re), neg_mul_add(half, s.im, t.im)};
}

// Entries 0 and `half` of a real line's transform are real, and both come from entry 0 of the other.
template <class V, class T>
ARGAND_INLINE void fold_ends(const Fold<T>& fold) {
  const V a = load<V>(fold.from.re);
  const V b = load<V>(fold.inverse ? fold.from.at(fold.half, 0).re : fold.from.im);
  if (fold.inverse) return store(Split<V>{(a + b) * T{0.5}, (a - b) * T{0.5}}, fold.to.re, fold.to.im);
  const Matrix<T> last = fold.to.at(fold.half, 0);
  store(Split<V>{a + b, V{}}, fold.to.re, fold.to.im);
  store(Split<V>{a - b, V{}}, last.re, last.im);
}

template <class V, class T>
void fold_rows(const Fold<T>& fold, int64_t first, int64_t last) {
  const Matrix<const T> from = fold.from;
  const Matrix<T> to = fold.to;
  const T sign = fold.inverse ? -1 : 1;
  for (int64_t k = first; k < last; ++k) {
    const int64_t j = fold.half - k;
    Split<V> a = load<V>(from.re + k * from.row_step, from.im + k * from.row_step);
    Split<V> b = load<V>(from.re + j * from.row_step, from.im + j * from.row_step);
    fold_pair(a, b, splat<V>(fold.twiddles[k], fold.twiddles[fold.half / 2 + 1 + k]), sign);
    store(a, to.re + k * to.row_step, to.im + k * to.row_step);
    store(b, to.re + j * to.row_step, to.im + j * to.row_step);
  }
}

template <class T>
void fold_strip(const Fold<T>& fold) {
  fold_ends<Pack<T>>(fold);
  fold_rows<Pack<T>>(fold, 1, fold.half / 2 + 1);
}

template <class T>
void fold_line(const Fold<T>& fold, int64_t first, int64_t last) {
  using V = Pack<T>;
  if (first == 0) {
    fold_ends<T>(fold);
    ++first;
  }
  if (last - first < width<T>) return fold_rows<T>(fold, first, last);
  const T sign = fold.inverse ? -1 : 1;
  cover<width<T>>(last - first, [&](int64_t i) ARGAND_INLINE_LAMBDA {
    const int64_t k = first + i;
    const int64_t j = fold.half - k - (width<T> - 1);
    Split<V> a = load_once(fold.from.re + k, fold.from.im + k);
    Split<V> b = {load_reversed(fold.from.re + j), load_reversed(fold.from.im + j)};
    fold_pair(a, b, load_once(fold.twiddles + k, fold.twiddles + fold.half / 2 + 1 + k), sign);
    store(a, fold.to.re + k, fold.to.im + k);
    store_reversed(b.re, fold.to.re + j);
    store_reversed(b.im, fold.to.im + j);
  });
}

template <class T>
void multiply(const Matrix<const T>& from, const T* factors, const Matrix<T>& to, int64_t rows) {
  for (int64_t row = 0; row < rows; ++row, factors += 2 * width<T>) {
    const int64_t i = row * from.row_step;
    const int64_t j = row * to.row_step;
    store(load_once(from.re + i, from.im + i) * load_once(factors, factors + width<T>), to.re + j, to.im + j);
  }
}

}  // namespace

template <class T>
FftKernels<T> fft_kernels() {
  return {width<T>,     bind<T>,     short_kernel<T>, turn<T>,    fold_strip<T>,
          fold_line<T>, multiply<T>, scale_strip<T>,  copy_matrix};
}

template FftKernels<float> fft_kernels();
template FftKernels<double> fft_kernels();

}  // namespace argand::cpu::ARGAND_TARGET
