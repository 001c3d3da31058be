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

// Lane l is from[l ^ flip].
template <class T>
ARGAND_INLINE Pack<T> load_flipped(const T* from, int flip) {
  if constexpr (target == Isa::portable) {
    Pack<T> value = {};
    ARGAND_UNROLL for (int lane = 0; lane < width<T>; ++lane) value[lane] = from[lane ^ flip];
    return value;
  } else {
    const hn::RebindToSigned<Full<T>> whole;
    // Highway 1.0 would build its Iota on the stack, a lane at a time.
    static constexpr hn::TFromD<decltype(whole)> places[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const auto order = hn::IndicesFromVec(Full<T>(), hn::Xor(hn::LoadU(whole, places), hn::Set(whole, flip)));
    return hn::TableLookupLanes(hn::LoadU(Full<T>(), from), order).raw;
  }
}

// Calls `run(at)` with the addresses of `Group` places at a time. They share each load of a weight, and use whole
// cache lines, as rows a power of two apart evict each other. A short last group repeats a place, so `run` must
// read everything before it writes.
template <int Group, class T, class Run>
ARGAND_INLINE void for_each_group(const Mixing<T>& mixing, T* data, int64_t count, int64_t step, Run run) {
  for (; count > 0; --count, data += step) {
    for (int64_t place = 0; place < mixing.place_count; place += Group) {
      T* at[Group];
      ARGAND_UNROLL for (int i = 0; i < Group; ++i) at[i] = data + mixing.places[place + i];
      run(at);
    }
  }
}

// The subset of `mask` that follows `flip`, or 0 after the last.
ARGAND_INLINE int next_flip(int flip, int mask) { return (flip - mask) & mask; }

constexpr int any_mask = -1;

// Few enough rows for all the sums to stay in registers. The masks 0 and 1, of planar and interleaved states with no
// chosen axis inside a vector, need no shuffle that is picked at run time.
template <class T, int Rows, int Mask>
[[gnu::noinline]] void mix_few(const Mixing<T> mixing, T* data, int64_t count, int64_t step) {
  using V = Pack<T>;
  constexpr int group = Rows == 4 ? 2 : mixed_together;
  for_each_group<group>(mixing, data, count, step, [&](T* const* at) ARGAND_INLINE_LAMBDA {
    const T* weight = mixing.weights;
    V sums[Rows][group] = {};
    const auto add = [&](auto read) ARGAND_INLINE_LAMBDA {
      ARGAND_UNROLL for (int in = 0; in < Rows; ++in) {
        V x[group];
        ARGAND_UNROLL for (int i = 0; i < group; ++i) x[i] = read(at[i] + mixing.row_offsets[in]);
        ARGAND_UNROLL for (int out = 0; out < Rows; ++out, weight += width<T>) {
          const V factor = in_register(load<V>(weight));
          ARGAND_UNROLL for (int i = 0; i < group; ++i) sums[out][i] = mul_add(factor, x[i], sums[out][i]);
        }
      }
    };
    add([](const T* from) ARGAND_INLINE_LAMBDA { return load<V>(from); });
    if (Mask == 1) add([](const T* from) ARGAND_INLINE_LAMBDA { return shuffle<neighbour>(load<V>(from), V{}); });
    for (int flip = 0; Mask == any_mask && (flip = next_flip(flip, mixing.lane_mask)) != 0;)
      add([flip](const T* from) ARGAND_INLINE_LAMBDA { return load_flipped(from, flip); });
    ARGAND_UNROLL for (int out = 0; out < Rows; ++out) {
      ARGAND_UNROLL for (int i = 0; i < group; ++i) store(sums[out][i], at[i] + mixing.row_offsets[out]);
    }
  });
}

// The commonest gate. Its eight distinct weights stay in registers.
template <class T>
[[gnu::noinline]] void mix_planar_gate(const Mixing<T> mixing, T* data, int64_t count, int64_t step) {
  using V = Pack<T>;
  const auto entry = [&](int out, int in) {
    return load<V>(mixing.weights + (4 * in + out) * width<T>, mixing.weights + (4 * in + out + 2) * width<T>);
  };
  const Split<V> gate[2][2] = {{entry(0, 0), entry(0, 1)}, {entry(1, 0), entry(1, 1)}};
  const int64_t next = mixing.row_offsets[1];
  const int64_t to_im = mixing.row_offsets[2];
  for_each_group<1>(mixing, data, count, step, [&](T* const* at) ARGAND_INLINE_LAMBDA {
    T* const re = *at;
    T* const im = re + to_im;
    const Split<V> a = load<V>(re, im);
    const Split<V> b = load<V>(re + next, im + next);
    store(gate[0][0] * a + gate[0][1] * b, re, im);
    store(gate[1][0] * a + gate[1][1] * b, re + next, im + next);
  });
}

// The same of order 4, which loads each weight for four products.
template <class T>
[[gnu::noinline]] void mix_planar_wide_gate(const Mixing<T> mixing, T* data, int64_t count, int64_t step) {
  using V = Pack<T>;
  const int64_t rows[] = {0, mixing.row_offsets[1], mixing.row_offsets[2], mixing.row_offsets[3]};
  const int64_t to_im = mixing.row_offsets[4];
  for_each_group<1>(mixing, data, count, step, [&](T* const* at) ARGAND_INLINE_LAMBDA {
    T* const re = *at;
    T* const im = re + to_im;
    Split<V> sums[4];
    ARGAND_UNROLL for (int in = 0; in < 4; ++in) {
      const Split<V> x{in_register(load<V>(re + rows[in])), in_register(load<V>(im + rows[in]))};
      ARGAND_UNROLL for (int out = 0; out < 4; ++out) {
        const T* const weight = mixing.weights + (8 * in + out) * width<T>;
        const Split<V> entry{in_register(load<V>(weight)), in_register(load<V>(weight + 4 * width<T>))};
        if (in == 0) sums[out] = entry * x;
        if (in > 0) sums[out].add_product(entry, x);
      }
    }
    ARGAND_UNROLL for (int out = 0; out < 4; ++out) store(sums[out], re + rows[out], im + rows[out]);
  });
}

// Copies the inputs, and makes two output rows at a time.
template <class T>
[[gnu::noinline]] void mix_many(const Mixing<T> mixing, T* data, int64_t count, int64_t step) {
  using V = Pack<T>;
  constexpr int group = mixed_together;
  for_each_group<group>(mixing, data, count, step, [&](T* const* at) ARGAND_INLINE_LAMBDA {
    V x[most_mixed][group];
    int inputs = 0;
    for (int flip = 0; inputs == 0 || flip != 0; flip = next_flip(flip, mixing.lane_mask)) {
      for (int row = 0; row < mixing.rows; ++row, ++inputs) {
        ARGAND_UNROLL for (int i = 0; i < group; ++i) {
          const T* const from = at[i] + mixing.row_offsets[row];
          x[inputs][i] = flip == 0 ? load<V>(from) : load_flipped(from, flip);
        }
      }
    }
    for (int first = 0; first < mixing.rows; first += 2) {
      const int64_t out = smaller(first, mixing.rows - 2);
      const T* weight = mixing.weights + out * width<T>;
      V sums[2][group] = {};
      for (int in = 0; in < inputs; ++in, weight += mixing.rows * width<T>) {
        const V factors[] = {in_register(load<V>(weight)), in_register(load<V>(weight + width<T>))};
        ARGAND_UNROLL for (int i = 0; i < 2 * group; ++i) sums[i % 2][i / 2] =
            mul_add(factors[i % 2], x[in][i / 2], sums[i % 2][i / 2]);
      }
      ARGAND_UNROLL for (int i = 0; i < 2 * group; ++i)
          store(sums[i / group][i % group], at[i % group] + mixing.row_offsets[out + i / group]);
    }
  });
}

template <class T, int Rows>
auto few_for(int mask) {
  return mask == 0 ? mix_few<T, Rows, 0> : mask == 1 ? mix_few<T, Rows, 1> : mix_few<T, Rows, any_mask>;
}

template <class T>
void mix(const Mixing<T>& mixing, T* data, int64_t count, int64_t step) {
  if (mixing.is_planar_gate)
    return (mixing.rows == 4 ? mix_planar_gate<T> : mix_planar_wide_gate<T>)(mixing, data, count, step);
  switch (mixing.rows) {
    case 1: return few_for<T, 1>(mixing.lane_mask)(mixing, data, count, step);
    case 2: return few_for<T, 2>(mixing.lane_mask)(mixing, data, count, step);
    case 4: return few_for<T, 4>(mixing.lane_mask)(mixing, data, count, step);
    default: return mix_many(mixing, data, count, step);
  }
}

// `Tile` input rows from `in` against as many output rows from `out`. Rows past the last repeat it, and are not stored.
template <class T, int Tile, bool Flips>
[[gnu::noinline]] void correlate_tile(const Mixing<T> mixing, int in, int out, int flip, const T* left, const T* right,
                                      int64_t count, int64_t step, T* sums) {
  using V = Pack<T>;
  const T* lefts[Tile];
  const T* rights[Tile];
  ARGAND_UNROLL for (int i = 0; i < Tile; ++i) {
    lefts[i] = left + mixing.row_offsets[smaller(out + i, mixing.rows - 1)];
    rights[i] = right + mixing.row_offsets[smaller(in + i, mixing.rows - 1)];
  }
  V totals[Tile * Tile] = {};
  for (int64_t run = 0; run < count; ++run) {
    for (int64_t place = 0; place < mixing.place_count; ++place) {
      const int64_t at = run * step + mixing.places[place];
      V x[Tile];
      ARGAND_UNROLL for (int i = 0; i < Tile; ++i) x[i] =
          in_register(Flips ? load_flipped(rights[i] + at, flip) : load<V>(rights[i] + at));
      ARGAND_UNROLL for (int j = 0; j < Tile; ++j) {
        const V y = in_register(load<V>(lefts[j] + at));
        ARGAND_UNROLL for (int i = 0; i < Tile; ++i) totals[i * Tile + j] = mul_add(x[i], y, totals[i * Tile + j]);
      }
    }
  }
  ARGAND_UNROLL for (int k = 0; k < Tile * Tile; ++k) {
    if (in + k / Tile >= mixing.rows || out + k % Tile >= mixing.rows) continue;
    T* const sum = sums + ((in + k / Tile) * mixing.rows + out + k % Tile) * width<T>;
    store(load<V>(sum) + totals[k], sum);
  }
}

template <class T>
void correlate(const Mixing<T>& mixing, const T* left, const T* right, int64_t count, int64_t step, T* sums) {
  const int tile = mixing.rows > 2 ? 4 : 2;
  int flip = 0;
  do {
    const auto run = tile == 2   ? correlate_tile<T, 2, true>
                     : flip == 0 ? correlate_tile<T, 4, false>
                                 : correlate_tile<T, 4, true>;
    for (int in = 0; in < mixing.rows; in += tile) {
      for (int out = 0; out < mixing.rows; out += tile) run(mixing, in, out, flip, left, right, count, step, sums);
    }
    sums += mixing.rows * mixing.rows * width<T>;
  } while ((flip = next_flip(flip, mixing.lane_mask)) != 0);
}

}  // namespace

template <class T>
SignalKernels<T> signal_kernels() {
  static_assert(width<T> <= most_lanes);
  return {width<T>, filter<T>, filter_vectors<T>, dots<T>, rotate<T>, mix<T>, correlate<T>};
}

template SignalKernels<float> signal_kernels();
template SignalKernels<double> signal_kernels();

}  // namespace argand::cpu::ARGAND_TARGET
