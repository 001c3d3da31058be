#include "cpu/fft/simd/join.h"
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
ARGAND_INLINE void untangle_pair(Split<V>& a, Split<V>& b, Split<V> w, T sign) {
  const V half = splat<V>(T{0.5});
  const Split<V> s{a.re + b.re, a.im - b.im};
  const Split<V> t = Split<V>{w.re, w.im * sign} * Split<V>{a.re - b.re, a.im + b.im};
  a = {mul_add(half, s.re, t.re), mul_add(half, s.im, t.im)};
  b = {mul_add(half, s.re, -t.re), neg_mul_add(half, s.im, t.im)};
}

// Entries 0 and `half` of a real line's transform are real, and both come from entry 0 of the other.
template <class V, class T>
ARGAND_INLINE void untangle_ends(const Untangling<T>& job) {
  const V a = load<V>(job.from.re);
  const V b = load<V>(job.inverse ? job.from.at(job.half, 0).re : job.from.im);
  if (job.inverse) return store(Split<V>{(a + b) * T{0.5}, (a - b) * T{0.5}}, job.to.re, job.to.im);
  const Matrix<T> last = job.to.at(job.half, 0);
  store(Split<V>{a + b, V{}}, job.to.re, job.to.im);
  store(Split<V>{a - b, V{}}, last.re, last.im);
}

template <class V, class T>
void untangle_rows(const Untangling<T>& job, int64_t first, int64_t last) {
  const Matrix<const T> from = job.from;
  const Matrix<T> to = job.to;
  const T sign = job.inverse ? -1 : 1;
  for (int64_t k = first; k < last; ++k) {
    const int64_t j = job.half - k;
    Split<V> a = load<V>(from.re + k * from.row_step, from.im + k * from.row_step);
    Split<V> b = load<V>(from.re + j * from.row_step, from.im + j * from.row_step);
    untangle_pair(a, b, splat<V>(job.twiddles[k], job.twiddles[job.half / 2 + 1 + k]), sign);
    store(a, to.re + k * to.row_step, to.im + k * to.row_step);
    store(b, to.re + j * to.row_step, to.im + j * to.row_step);
  }
}

template <class T>
void untangle_strip(const Untangling<T>& job) {
  untangle_ends<Pack<T>>(job);
  untangle_rows<Pack<T>>(job, 1, job.half / 2 + 1);
}

template <class T>
void untangle_line(const Untangling<T>& job, int64_t first, int64_t last) {
  using V = Pack<T>;
  if (first == 0) {
    untangle_ends<T>(job);
    ++first;
  }
  if (last - first < width<T>) return untangle_rows<T>(job, first, last);
  const T sign = job.inverse ? -1 : 1;
  cover<width<T>>(last - first, [&](int64_t i) ARGAND_INLINE_LAMBDA {
    const int64_t k = first + i;
    const int64_t j = job.half - k - (width<T> - 1);
    Split<V> a = load_once(job.from.re + k, job.from.im + k);
    Split<V> b = {load_reversed(job.from.re + j), load_reversed(job.from.im + j)};
    untangle_pair(a, b, load_once(job.twiddles + k, job.twiddles + job.half / 2 + 1 + k), sign);
    store(a, job.to.re + k, job.to.im + k);
    store_reversed(b.re, job.to.re + j);
    store_reversed(b.im, job.to.im + j);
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
  return {width<T>,          bind<T>,          short_kernel<T>, join<T>,        turn<T>,
          untangle_strip<T>, untangle_line<T>, multiply<T>,     scale_strip<T>, copy_matrix};
}

template FftKernels<float> fft_kernels();
template FftKernels<double> fft_kernels();

}  // namespace argand::cpu::ARGAND_TARGET
