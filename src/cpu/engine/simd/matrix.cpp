#include "cpu/engine/matrix.h"

#include "cpu/engine/tuning.h"
#include "cpu/simd/pack.h"

namespace argand::cpu::ARGAND_TARGET {
namespace {

template <class T>
ARGAND_INLINE void prefetch_row(const T* row, int64_t step, int64_t columns) {
  for (int64_t i = 0; i < columns; i += 64 / int{sizeof(T)}) __builtin_prefetch(row + tuning::rows_ahead * step + i);
}

template <class T>
void copy_rows(const T* from, int64_t from_step, T* to, int64_t to_step, int64_t rows, int64_t columns) {
  const auto is_far = [&](int64_t step) { return columns <= 64 && step >= 256; };
  const int64_t from_ahead = is_far(from_step) ? columns : 0;
  const int64_t to_ahead = is_far(to_step) ? columns : 0;
  for (int64_t row = 0; row < rows; ++row, from += from_step, to += to_step) {
    prefetch_row(from, from_step, from_ahead);
    prefetch_row(to, to_step, to_ahead);
    cover_quickly<width<T>>(columns, [&](int64_t i) { store(load<Pack<T>>(from + i), to + i); });
  }
}

// The source's columns and the destination's rows are arrays.
template <int Block, class T>
void copy_transposing(const T* from, int64_t from_step, T* to, int64_t to_step, int64_t rows, int64_t columns) {
  constexpr int n = Block / sizeof(T);
  const auto tile = [=](int64_t row, int64_t column) ARGAND_INLINE_LAMBDA {
    Pack<T> packs[n];
    load_transposed<Block>(from + column * from_step + row, from_step, packs);
    ARGAND_UNROLL for (int i = 0; i < n; ++i) store(packs[i], to + (row + i) * to_step + column);
  };
  // The inner loop finishes the cache lines of whichever side has them further apart.
  if (from_step >= to_step) {
    cover<width<T>>(columns, [&](int64_t column) { cover<n>(rows, [&](int64_t row) { tile(row, column); }); });
  } else {
    cover<n>(rows, [&](int64_t row) { cover<width<T>>(columns, [&](int64_t column) { tile(row, column); }); });
  }
}

// As bytes, since the elements may be integers.
template <class T>
void copy_singly(Matrix<const T> from, Matrix<T> to, int64_t rows, int64_t columns) {
  for (int64_t row = 0; row < rows; ++row) {
    const T* const source = from.re + row * from.row_step;
    T* const line = to.re + row * to.row_step;
    const auto copy_row = [=](int64_t to_step, int64_t from_step) ARGAND_INLINE_LAMBDA {
      _Pragma("GCC unroll 8") for (int64_t i = 0; i < columns; ++i)
          __builtin_memcpy(line + i * to_step, source + i * from_step, sizeof(T));
    };
    to.column_step == 2 && from.column_step == 1 ? copy_row(2, 1) : copy_row(to.column_step, from.column_step);
  }
}

// Every `Step`th element, from `Step` loads. The last of those ends at the last element.
template <int Step, int Part = Step - 1, class T, int... Lane>
ARGAND_INLINE Pack<T> load_spaced(const T* from, std::integer_sequence<int, Lane...> all) {
  constexpr int first = Part < Step - 1 ? Part * width<T> : (Step - 1) * (width<T> - 1);
  const auto part = load<Pack<T>>(from + first);
  if constexpr (Part == 0) {
    return __builtin_shufflevector(part, part, (Lane * Step % width<T>)...);
  } else {
    return __builtin_shufflevector(
        load_spaced<Step, Part - 1>(from, all), part,
        (Lane * Step >= first && Lane * Step < first + width<T> ? width<T> + Lane * Step - first : Lane)...);
  }
}

// One store for a whole pack, where single elements would be bound by their stores.
template <int Step, class T, int... Lane>
void gather_rows(const Matrix<const T>& from, const Matrix<T>& to, int64_t rows, int64_t columns,
                 std::integer_sequence<int, Lane...> all) {
  const int64_t step = from.column_step;
  for (int64_t row = 0; row < rows; ++row) {
    cover<width<T>>(columns, [&, source = from.at(row, 0).re, line = to.at(row, 0).re](int64_t i) {
      // The loop engine takes a tile of each operand in turn, which is too short for the hardware's prefetcher.
      constexpr int lines = Step > 0 ? Step : 2;
      ARGAND_UNROLL for (int part = 0; part < lines; ++part)
          __builtin_prefetch(source + (i + 512) * step + part * width<T> * step / lines, 0, 2);
      if constexpr (Step > 0) {
        store(load_spaced<Step>(source + i * Step, all), line + i);
      } else {
        store(Pack<T>{load<T>(source + (i + Lane) * step)...}, line + i);
      }
    });
  }
}

template <class T>
void copy_plane(const Matrix<const T>& from, const Matrix<T>& to, int64_t rows, int64_t columns) {
  if (to.column_step == 1 && columns >= width<T>) {
    if (from.column_step == 1) return copy_rows(from.re, from.row_step, to.re, to.row_step, rows, columns);
    if (from.row_step == 1 && rows >= wide_block / int{sizeof(T)})
      return copy_transposing<wide_block>(from.re, from.column_step, to.re, to.row_step, rows, columns);
    if (from.row_step == 1 && rows >= block_width<T>)
      return copy_transposing<block_bytes>(from.re, from.column_step, to.re, to.row_step, rows, columns);
    if (from.column_step == -1) {
      for (int64_t row = 0; row < rows; ++row) {
        const T* const last = from.at(row, width<T> - 1).re;
        cover_quickly<width<T>>(columns,
                                [&, line = to.at(row, 0).re](int64_t i) { store(load_reversed(last - i), line + i); });
      }
      return;
    }
    if (from.column_step == 0) {
      for (int64_t row = 0; row < rows; ++row) {
        const auto value = splat<Pack<T>>(*from.at(row, 0).re);
        cover_quickly<width<T>>(columns, [&, line = to.at(row, 0).re](int64_t i) { store(value, line + i); });
      }
      return;
    }
    constexpr auto all = std::make_integer_sequence<int, width<T>>();
    if (from.column_step == 2) return gather_rows<2>(from, to, rows, columns, all);
    if (from.column_step == 3) return gather_rows<3>(from, to, rows, columns, all);
    return gather_rows<0>(from, to, rows, columns, all);
  }
  if (columns < width<T> && rows > columns) return copy_singly(from.transposed(), to.transposed(), columns, rows);
  copy_singly(from, to, rows, columns);
}

// Whether im lies half a step after re, which makes the planes one real matrix, twice as long that way.
template <class T>
bool planes_alternate(const Matrix<T>& matrix, int64_t step) {
  return step % 2 == 0 && matrix.im == matrix.re + step / 2;
}

template <class T>
void copy(const Matrix<const T>& from, const Matrix<T>& to, int64_t rows, int64_t columns) {
  if (rows > 1 && (columns == 1 || __builtin_llabs(to.row_step) < __builtin_llabs(to.column_step)))
    return copy(from.transposed(), to.transposed(), columns, rows);
  if (!from.im || !to.im) {
    static constexpr T zero = 0;
    if (to.im) copy_plane<T>({&zero}, to.imag(), rows, columns);
    return copy_plane(from, to, rows, columns);
  }
  if (planes_alternate(from, from.column_step) && planes_alternate(to, to.column_step)) {
    return copy_plane(from.with_steps(from.row_step, from.column_step / 2),
                      to.with_steps(to.row_step, to.column_step / 2), rows, 2 * columns);
  }
  const bool splits = from.has_paired_rows() && to.column_step == 1;
  if (columns >= width<T> && (splits || (to.has_paired_rows() && from.column_step == 1))) {
    for (int64_t row = 0; row < rows; ++row) {
      const Matrix<const T> source = from.at(row, 0);
      const Matrix<T> line = to.at(row, 0);
      if (splits) {
        cover<width<T>>(columns, [&](int64_t i) { store(load_pairs(source.re + 2 * i), line.re + i, line.im + i); });
      } else {
        cover<width<T>>(columns,
                        [&](int64_t i) { store_pairs(load<Pack<T>>(source.re + i, source.im + i), line.re + 2 * i); });
      }
    }
    return;
  }
  if (planes_alternate(from, from.row_step) && planes_alternate(to, to.row_step)) {
    return copy_plane(from.with_steps(from.row_step / 2, from.column_step),
                      to.with_steps(to.row_step / 2, to.column_step), 2 * rows, columns);
  }
  copy_plane(from, to, rows, columns);
  copy_plane(from.imag(), to.imag(), rows, columns);
}

}  // namespace

void copy_matrix(const Matrix<const float>& from, const Matrix<float>& to, int64_t rows, int64_t columns) {
  copy(from, to, rows, columns);
}

void copy_matrix(const Matrix<const double>& from, const Matrix<double>& to, int64_t rows, int64_t columns) {
  copy(from, to, rows, columns);
}

}  // namespace argand::cpu::ARGAND_TARGET
