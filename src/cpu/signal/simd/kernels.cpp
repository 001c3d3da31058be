#include "cpu/signal/simd.h"
#include "cpu/simd/pack.h"

namespace argand::cpu::ARGAND_TARGET {
namespace {

// Calls `run<Packs>(first)` over [0, count), with `Most` packs at a time, which hides latency, and fewer at the end.
template <class T, int Most, class Run>
ARGAND_INLINE void in_groups(int64_t count, Run run) {
  int64_t at = 0;
  for (; at + (Most - 1) * width<T> < count; at += Most * width<T>) run.template operator()<Most>(at);
  for (; at + width<T> < count; at += 2 * width<T>) run.template operator()<2>(at);
  if (at < count) run.template operator()<1>(at);
}

template <class T>
[[gnu::noinline]] void filter_plane(const T* x, const int64_t* offsets, const T* taps, int64_t tap_count, T* y,
                                    int64_t count) {
  using V = Pack<T>;
  in_groups<T, 8>(count, [=]<int Packs>(int64_t at) ARGAND_INLINE_LAMBDA {
    V sums[Packs] = {};
    for (int64_t k = 0; k < tap_count; ++k) {
      const V tap = splat<V>(taps[k]);
      const T* const from = x + offsets[k] + at;
      ARGAND_UNROLL for (int i = 0; i < Packs; ++i) sums[i] = mul_add(load<V>(from + i * width<T>), tap, sums[i]);
    }
    ARGAND_UNROLL for (int i = 0; i < Packs; ++i) store(sums[i], y + at + i * width<T>);
  });
}

template <class T>
void filter(Matrix<const T> x, const int64_t* offsets, Matrix<const T> taps, int64_t tap_count, Matrix<T> y,
            int64_t count) {
  using V = Pack<T>;
  if (!x.im || !taps.im) {
    filter_plane(x.re, offsets, taps.re, tap_count, y.re, count);
    if (y.im) filter_plane(x.im ? x.im : x.re, offsets, taps.im ? taps.im : taps.re, tap_count, y.im, count);
    return;
  }
  in_groups<T, 4>(count, [=]<int Packs>(int64_t at) ARGAND_INLINE_LAMBDA {
    Split<V> sums[Packs] = {};
    for (int64_t k = 0; k < tap_count; ++k) {
      const Split<V> tap = splat<V>(taps.re[k], taps.im[k]);
      const T* const re = x.re + offsets[k] + at;
      const T* const im = x.im + offsets[k] + at;
      ARGAND_UNROLL for (int i = 0; i < Packs; ++i) sums[i].add_product(load<V>(re + i * width<T>, im + i * width<T>),
                                                                        tap);
    }
    ARGAND_UNROLL for (int i = 0; i < Packs; ++i) store(sums[i], y.re + at + i * width<T>, y.im + at + i * width<T>);
  });
}

template <class T>
void filter_vectors(Matrix<const T> x, int64_t step, Matrix<const T> taps, int64_t tap_count, Matrix<T> y,
                    int64_t count) {
  using V = Pack<T>;
  const auto run = [=]<int Packs>(int64_t at) ARGAND_INLINE_LAMBDA {
    V sums[Packs] = {};
    const int64_t apart = step * x.column_step;
    const T* from = x.re + at * apart;
    const T* next_tap = taps.re;
    for (int64_t k = 0; k < tap_count; ++k, from -= x.column_step, next_tap += taps.column_step) {
      const V tap = splat<V>(*next_tap);
      ARGAND_UNROLL for (int i = 0; i < Packs; ++i) sums[i] = mul_add(load<V>(from + i * apart), tap, sums[i]);
    }
    ARGAND_UNROLL for (int i = 0; i < Packs; ++i) store(sums[i], y.re + (at + i) * y.column_step);
  };
  int64_t at = 0;
  for (; at + 8 <= count; at += 8) run.template operator()<8>(at);
  for (; at < count; at += 4) run.template operator()<4>(at);
}

// Lane i is the sum of the lanes of `term(first + i)`, each in the same order.
template <int Count, class Term>
ARGAND_INLINE auto lane_totals(int64_t first, Term term) {
  if constexpr (Count == 1) {
    return term(first);
  } else {
    const auto a = lane_totals<Count / 2>(first, term);
    const auto b = lane_totals<Count / 2>(first + Count / 2, term);
    return shuffle<evens, pack_bytes>(a, b) + shuffle<odds, pack_bytes>(a, b);
  }
}

// A row has `Packs` packs, or for 0 any number. The first is masked, so that a zero tap spreads no NaN.
template <class T, int Packs, bool Blends>
[[gnu::noinline]] void dots_of(const Dots<T> dots, const T* x, const T* taps, T* y, int64_t count) {
  using V = Pack<T>;
  using Bits = decltype(V{} < V{});
  const int64_t packs = Packs > 0 ? Packs : (dots.length + width<T> - 1) / width<T>;
  const int64_t skipped = dots.width - packs * width<T>;
  Bits kept;
  for (int lane = 0; lane < width<T>; ++lane) kept[lane] = lane >= packs * width<T> - dots.length ? -1 : 0;
  const auto term = [=, first = x + skipped, rows = taps + skipped](int64_t n) ARGAND_INLINE_LAMBDA {
    const T* const samples = first + dots.sample_offsets[n];
    const T* const row = rows + dots.tap_offsets[n];
    const auto tap = [&](int64_t i) ARGAND_INLINE_LAMBDA {
      const V own = load<V>(row + i * width<T>);
      return Blends ? mul_add(splat<V>(dots.blends[n]), load<V>(row + dots.width + i * width<T>) - own, own) : own;
    };
    V sum = reinterpret_cast<V>(load<Bits>(samples) & kept) * tap(0);
    if constexpr (Packs > 0) {
      ARGAND_UNROLL for (int i = 1; i < Packs; ++i) sum = mul_add(load<V>(samples + i * width<T>), tap(i), sum);
    } else {
      for (int64_t i = 1; i < packs; ++i) sum = mul_add(load<V>(samples + i * width<T>), tap(i), sum);
    }
    return sum;
  };
  for (int64_t n = 0; n < count; n += width<T>) store(lane_totals<width<T>>(n, term), y + n);
}

template <class T>
void dots(const Dots<T>& dots, const T* x, const T* taps, T* y, int64_t count) {
  constexpr decltype(&dots_of<T, 0, false>) by_packs[] = {dots_of<T, 1, false>, dots_of<T, 2, false>,
                                                          dots_of<T, 3, false>, dots_of<T, 0, false>};
  (dots.blends ? dots_of<T, 0, true> : by_packs[smaller((dots.length - 1) / width<T>, 3)])(dots, x, taps, y, count);
}

template <class T>
void rotate(Matrix<T> z, Matrix<const T> table, T re, T im, int64_t count) {
  using V = Pack<T>;
  const Split<V> anchor = splat<V>(re, im);
  for (int64_t i = 0; i < count; i += width<T>)
    store(load<V>(z.re + i, z.im + i) * (anchor * load<V>(table.re + i, table.im + i)), z.re + i, z.im + i);
}

}  // namespace

template <class T>
SignalKernels<T> signal_kernels() {
  static_assert(width<T> <= most_lanes);
  return {width<T>, filter<T>, filter_vectors<T>, dots<T>, rotate<T>};
}

template SignalKernels<float> signal_kernels();
template SignalKernels<double> signal_kernels();

}  // namespace argand::cpu::ARGAND_TARGET
