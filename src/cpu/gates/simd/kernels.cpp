#include "cpu/gates/simd.h"
#include "cpu/simd/pack.h"

namespace argand::cpu::ARGAND_TARGET {
namespace {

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
GateKernels<T> gate_kernels() {
  return {width<T>, mix<T>, correlate<T>};
}

template GateKernels<float> gate_kernels();
template GateKernels<double> gate_kernels();

}  // namespace argand::cpu::ARGAND_TARGET
