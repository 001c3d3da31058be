#include "cpu/nufft/simd.h"
#include "cpu/simd/pack.h"

namespace argand::cpu::ARGAND_TARGET {
namespace {

template <class T>
void weigh(const T* polynomials, int64_t terms, int64_t span, const T* offsets, int64_t count, T* weights) {
  using V = Pack<T>;
  for (int64_t first = 0; first < count; first += weighed_together) {
    for (int64_t at = 0; at < span; at += width<T>) {
      V totals[weighed_together];
      V offset[weighed_together];
      ARGAND_UNROLL for (int i = 0; i < weighed_together; ++i) {
        offset[i] = splat<V>(offsets[first + i]);
        totals[i] = load<V>(polynomials + at);
      }
      for (int64_t term = 1; term < terms; ++term) {
        const V coefficient = load<V>(polynomials + term * span + at);
        ARGAND_UNROLL for (int i = 0; i < weighed_together; ++i) totals[i] = mul_add(totals[i], offset[i], coefficient);
      }
      ARGAND_UNROLL for (int i = 0; i < weighed_together; ++i) store(totals[i], weights + (first + i) * span + at);
    }
  }
}

// The sums of the even lanes and of the odd ones.
template <class V>
ARGAND_INLINE auto pair_total(V value) {
  if constexpr (sizeof(V) == 2 * sizeof(value[0])) {
    return value;
  } else {
    return pair_total(half<0>(value) + half<1>(value));
  }
}

// A `Width` of 0 stands for any chunk, and the others for that of a strip.
template <int Width, class T>
ARGAND_INLINE Chunk<T> with_constants(Chunk<T> chunk) {
  if constexpr (Width > 0) {
    chunk.width = Width;
    chunk.span = chunk.row_step = 2 * strip_cells;
  }
  return chunk;
}

template <class T>
ARGAND_INLINE const T* weights_of(const Chunk<T>& chunk, int64_t dim, int64_t point) {
  return chunk.weights + (dim * gridding_chunk + point) * chunk.span;
}

template <class T, int Dims, int Width>
[[gnu::noinline]] void interpolate_as(const Chunk<T>& given, const T* tile, T* pairs) {
  using V = Pack<T>;
  const Chunk<T> chunk = with_constants<Width>(given);
  const int64_t cells = chunk.width;
  for (int64_t point = 0; point < chunk.count; ++point) {
    const T* const along = weights_of(chunk, Dims - 1, point) - chunk.shifts[point];
    const T* const down = weights_of(chunk, Dims > 2 ? 1 : 0, point);
    const T* const deep = weights_of(chunk, 0, point);
    const auto of_plane = [&](const T* first) ARGAND_INLINE_LAMBDA {
      if constexpr (Dims == 1) return load<V>(first);
      V sum = load<V>(first) * splat<V>(down[0]);
      _Pragma("GCC unroll 8") for (int64_t row = 1; row < cells; ++row) sum =
          mul_add(load<V>(first + row * chunk.row_step), splat<V>(down[2 * row]), sum);
      return sum;
    };
    V total = {};
    for (int64_t at = 0; at < chunk.span; at += width<T>) {
      const T* first = tile + chunk.starts[point] + at;
      V sum = Dims == 3 ? V{} : of_plane(first);
      _Pragma("GCC unroll 6") for (int64_t plane = 0; plane < (Dims == 3 ? cells : 0);
                                   ++plane, first += chunk.plane_step) sum =
          mul_add(of_plane(first), splat<V>(deep[2 * plane]), sum);
      total = mul_add(sum, load<V>(along + at), total);
    }
    store(pair_total(total), pairs + 2 * point);
  }
}

template <class T, int Dims, int Width>
[[gnu::noinline]] void spread_as(const Chunk<T>& given, T* tile, const T* pairs) {
  using V = Pack<T>;
  const Chunk<T> chunk = with_constants<Width>(given);
  const int64_t cells = chunk.width;
  for (int64_t point = 0; point < chunk.count; ++point) {
    const T* const along = weights_of(chunk, Dims - 1, point) - chunk.shifts[point];
    const T* const down = weights_of(chunk, Dims > 2 ? 1 : 0, point);
    const T* const deep = weights_of(chunk, 0, point);
    V rows[Width > 0 ? Width : 1];  // The stores could change the weights, for all that the compiler knows.
    ARGAND_UNROLL for (int row = 0; row < Width; ++row) rows[row] = splat<V>(down[2 * row]);
    const auto to_plane = [&](T* first, V share) ARGAND_INLINE_LAMBDA {
      if constexpr (Dims == 1) return store(load<V>(first) + share, first);
      _Pragma("GCC unroll 8") for (int64_t row = 0; row < cells; ++row, first += chunk.row_step)
          store(mul_add(share, Width > 0 ? rows[row] : splat<V>(down[2 * row]), load<V>(first)), first);
    };
    const V value = shuffle<zip_low>(splat<V>(pairs[2 * point]), splat<V>(pairs[2 * point + 1]));
    for (int64_t at = 0; at < chunk.span; at += width<T>) {
      T* first = tile + chunk.starts[point] + at;
      const V share = value * load<V>(along + at);
      if constexpr (Dims < 3) to_plane(first, share);
      _Pragma("GCC unroll 6") for (int64_t plane = 0; plane < (Dims == 3 ? cells : 0);
                                   ++plane, first += chunk.plane_step)
          to_plane(first, share * splat<V>(deep[2 * plane]));
    }
  }
}

// Calls `run<Dims, Width>()`, with the widths of the usual tolerances known.
template <class T, class Run>
ARGAND_INLINE void with_footprint(const Chunk<T>& chunk, Run run) {
  const auto with_dims = [&]<int Dims>() ARGAND_INLINE_LAMBDA {
    switch (chunk.span == 2 * strip_cells && chunk.row_step == chunk.span ? chunk.width : 0) {
      case 4: return run.template operator()<Dims, 4>();
      case 5: return run.template operator()<Dims, 5>();
      case 6: return run.template operator()<Dims, 6>();
      default: return run.template operator()<Dims, 0>();
    }
  };
  if (chunk.dims == 1) return run.template operator()<1, 0>();
  chunk.dims == 2 ? with_dims.template operator()<2>() : with_dims.template operator()<3>();
}

template <class T>
void interpolate(const Chunk<T>& chunk, const T* tile, T* pairs) {
  with_footprint(chunk, [&]<int Dims, int Width>() { interpolate_as<T, Dims, Width>(chunk, tile, pairs); });
}

template <class T>
void spread(const Chunk<T>& chunk, T* tile, const T* pairs) {
  with_footprint(chunk, [&]<int Dims, int Width>() { spread_as<T, Dims, Width>(chunk, tile, pairs); });
}

template <class T>
void move_rows(Matrix<const T> from, Matrix<T> to, int64_t rows, int64_t columns, bool adds) {
  using V = Pack<T>;
  for (int64_t i = 0; i < columns; i += width<T>) {
    for (int64_t row = 0; row < rows; ++row) {
      const V value = load<V>(from.re + row * from.row_step + i);
      T* const place = to.re + row * to.row_step + i;
      store(adds ? load<V>(place) + value : value, place);
    }
  }
}

template <class T>
void add_pairs(Matrix<const T> from, Matrix<T> to, int64_t rows, int64_t columns) {
  using V = Pack<T>;
  for (int64_t row = 0; row < rows; ++row, from = from.at(1, 0), to = to.at(1, 0)) {
    int64_t i = 0;
    for (; i + width<T> <= columns; i += width<T>)
      store(load<V>(to.re + i, to.im + i) + load_pairs(from.re + 2 * i), to.re + i, to.im + i);
    for (; i < columns; ++i) {
      to.re[i] += from.re[2 * i];
      to.im[i] += from.re[2 * i + 1];
    }
  }
}

}  // namespace

template <class T>
GriddingKernels<T> gridding_kernels() {
  return {width<T>, weigh<T>, interpolate<T>, spread<T>, move_rows<T>, add_pairs<T>};
}

template GriddingKernels<float> gridding_kernels();
template GriddingKernels<double> gridding_kernels();

}  // namespace argand::cpu::ARGAND_TARGET
