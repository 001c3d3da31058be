#pragma once

// Products with a vector. They use each element of the matrix once, so they read it where it lies.

#include "cpu/product/simd/update.h"

namespace argand::cpu::ARGAND_TARGET {

// Calls `add(sums, i)` for each pack of [0, count), on `Ways` sets of `Size` sums so that additions overlap, and
// leaves their totals in `total`. `count` is a multiple of the width. The sums start again every 64 terms, which keeps
// their error small.
template <class T, int Ways, int Size, class Add>
ARGAND_INLINE void accumulate(int64_t count, Pack<T>* total, Add add) {
  ARGAND_UNROLL for (int j = 0; j < Size; ++j) total[j] = Pack<T>{};
  for (int64_t i = 0; i < count;) {
    const int64_t end = smaller(count, i + 64 * Ways * width<T>);
    Pack<T> sums[Ways][Size] = {};
    for (; i + Ways * width<T> <= end; i += Ways * width<T>) {
      ARGAND_UNROLL for (int way = 0; way < Ways; ++way) add(sums[way], i + way * width<T>);
    }
    for (; i < end; i += width<T>) add(sums[0], i);
    ARGAND_UNROLL for (int j = 0; j < Size; ++j) {
      ARGAND_UNROLL for (int way = 1; way < Ways; ++way) sums[0][j] += sums[way][j];
      total[j] += sums[0][j];
    }
  }
}

// Both rows are planar arrays or both interleaved, and `count` is a multiple of the width.
template <class T>
ARGAND_INLINE Factor<T> dot_of_packs(Matrix<const T> a, Matrix<const T> b, int64_t count, T sign) {
  using V = Pack<T>;
  V total[4];
  if (!a.im) {
    accumulate<T, 8, 1>(count, total,
                        [&](V* sums, int64_t i) { *sums = mul_add(load<V>(a.re + i), load<V>(b.re + i), *sums); });
    return {sum_of_lanes(total[0]), 0};
  }
  if (a.column_step == 2) {  // Even lanes collect re re and re im; odd ones im im and im re.
    accumulate<T, 4, 2>(2 * count, total, [&](V* sums, int64_t i) {
      const V x = load<V>(a.re + i);
      const V y = load<V>(b.re + i);
      sums[0] = mul_add(x, y, sums[0]);
      sums[1] = mul_add(x, shuffle<neighbour>(y, y), sums[1]);
    });
    const V one = splat<V>(T{1});
    return {sum_of_lanes(total[0] * shuffle<zip_low>(one, splat<V>(-sign))),
            sum_of_lanes(total[1] * shuffle<zip_low>(one, splat<V>(sign)))};
  }
  accumulate<T, 2, 4>(count, total, [&](V* sums, int64_t i) {
    const Split<V> x = load<V>(a.re + i, a.im + i);
    const Split<V> y = load<V>(b.re + i, b.im + i);
    sums[0] = mul_add(x.re, y.re, sums[0]);
    sums[1] = mul_add(x.im, y.im, sums[1]);
    sums[2] = mul_add(x.re, y.im, sums[2]);
    sums[3] = mul_add(x.im, y.re, sums[3]);
  });
  return {sum_of_lanes(total[0] - total[1] * sign), sum_of_lanes(total[2] + total[3] * sign)};
}

template <class T>
void dots(const Matrix<const T>& a, const Matrix<const T>& b, int64_t rows, int64_t count, bool conjugate_a, T* re,
          T* im) {
  const T sign = conjugate_a ? -1 : 1;
  const int64_t whole = count / width<T> * width<T>;
  const bool are_paired = a.has_paired_rows() && b.has_paired_rows();
  alignas(64) T tiles[2][2 * row_block<T>];
  const auto as_array = [&](Matrix<const T> row, T* tile) ARGAND_INLINE_LAMBDA -> Matrix<const T> {
    if (row.column_step == 1 || are_paired) return row;
    const Matrix<T> copy{tile, row.im ? tile + whole : nullptr, 0, 1};
    copy_matrix(Matrix<const T>(row), copy, 1, whole);
    return copy;
  };
  const Matrix<const T> left = as_array(a, tiles[0]);
  for (int64_t row = 0; row < rows; ++row) {
    Factor<T> total = whole > 0 ? dot_of_packs(left, as_array(b.at(row, 0), tiles[1]), whole, sign) : Factor<T>{0, 0};
    for (int64_t i = whole; i < count; ++i) {
      const Matrix<const T> x = a.at(0, i);
      const Matrix<const T> y = b.at(row, i);
      total.re += a.im ? *x.re * *y.re - sign * *x.im * *y.im : *x.re * *y.re;
      if (a.im) total.im += *x.re * *y.im + sign * *x.im * *y.re;
    }
    re[row] = total.re;
    im[row] = total.im;
  }
}

// The dot products of a few rows and a few columns share their loads. `read` gives a pack of terms.
template <bool Complex, int Rows, int Columns, class T, class Read>
ARGAND_INLINE void dot_tile(const Product<T>& p, int64_t row, int64_t column, Read read) {
  using V = Pack<T>;
  const T sign = p.conjugate_a != p.conjugate_b ? -1 : 1;  // a conj(b) is conj(conj(a) b).
  Matrix<const T> a[Rows];
  Matrix<const T> b[Columns];
  ARGAND_UNROLL for (int i = 0; i < Rows; ++i) a[i] = p.a.at(smaller(row + i, p.m - 1), 0);
  ARGAND_UNROLL for (int j = 0; j < Columns; ++j) b[j] = p.b.transposed().at(smaller(column + j, p.n - 1), 0);
  Split<V> sums[Rows * Columns];
  ARGAND_UNROLL for (Split<V>& sum : sums) sum = Split<V>{};
  int64_t term = 0;
  for (; term + width<T> <= p.k; term += width<T>) {
    Split<V> y[Columns];
    ARGAND_UNROLL for (int j = 0; j < Columns; ++j) y[j] = read(b[j], term);
    ARGAND_UNROLL for (int i = 0; i < Rows; ++i) {
      const Split<V> x = read(a[i], term);
      ARGAND_UNROLL for (int j = 0; j < Columns; ++j) {
        Split<V>& sum = sums[i * Columns + j];
        Complex ? sum.add_product({x.re, x.im * sign}, y[j]) : void(sum.re = mul_add(x.re, y[j].re, sum.re));
      }
    }
  }
  Split<T> totals[Rows * Columns];
  ARGAND_UNROLL for (int i = 0; i < Rows * Columns; ++i)
      totals[i] = {sum_of_lanes(sums[i].re), sum_of_lanes(sums[i].im)};
  for (int64_t i = 0; i < smaller(Rows, p.m - row); ++i) {
    for (int64_t j = 0; j < smaller(Columns, p.n - column); ++j) {
      Split<T> total = totals[i * Columns + j];
      for (int64_t last = term; last < p.k; ++last) {
        const Matrix<const T> x = a[i].at(0, last);
        const Matrix<const T> y = b[j].at(0, last);
        total.add_product({*x.re, Complex ? *x.im * sign : 0}, {*y.re, Complex ? *y.im : 0});
      }
      const Matrix<T> c = p.c.at(row + i, column + j);
      *c.re = total.re;
      if (Complex) *c.im = p.conjugate_b ? 0 - total.im : total.im;
    }
  }
}

template <bool Complex, class T, class Read>
ARGAND_INLINE void each_dot_tile(const Product<T>& p, Read read) {
  constexpr int rows = Complex ? 2 : 4;
  constexpr int columns = pack_registers / 8;
  for (int64_t row = 0; row < p.m; row += rows) {
    for (int64_t column = 0; column < p.n; column += columns) dot_tile<Complex, rows, columns>(p, row, column, read);
  }
}

template <class T>
void dot_tiles(const Product<T>& p) {
  using V = Pack<T>;
  const auto real = [](Matrix<const T> x, int64_t i) ARGAND_INLINE_LAMBDA { return Split<V>{load<V>(x.re + i), {}}; };
  const auto planar = [](Matrix<const T> x, int64_t i) ARGAND_INLINE_LAMBDA { return load<V>(x.re + i, x.im + i); };
  const auto paired = [](Matrix<const T> x, int64_t i) ARGAND_INLINE_LAMBDA { return load_pairs(x.re + 2 * i); };
  if (!p.c.im) return each_dot_tile<false>(p, real);
  p.a.column_step == 1 ? each_dot_tile<true>(p, planar) : each_dot_tile<true>(p, paired);
}

// Adds `Rows` rows of B from `first`, each times its entry of A, to `sums`.
template <int Rows, class T>
void add_rows(const Product<T>& product, int64_t first, Matrix<T> sums) {
  using V = Pack<T>;
  const Matrix<const T> b = product.b.at(first, 0);
  Split<V> x[Rows];
  ARGAND_UNROLL for (int row = 0; row < Rows; ++row) {
    const Matrix<const T> a = product.a.at(0, first + row);
    x[row] = splat<V>(*a.re, !a.im ? T{0} : product.conjugate_a != product.conjugate_b ? -*a.im : *a.im);
  }
  const int64_t whole = product.n / width<T> * width<T>;
  const auto add_complex = [&](auto load_at) {
    for (int64_t i = 0; i < whole; i += width<T>) {
      Split<V> sum = load<V>(sums.re + i, sums.im + i);
      ARGAND_UNROLL for (int row = 0; row < Rows; ++row) sum.add_product(x[row], load_at(row * b.row_step, i));
      store(sum, sums.re + i, sums.im + i);
    }
  };
  if (!b.im) {
    for (int64_t i = 0; i < whole; i += width<T>) {
      V sum = load<V>(sums.re + i);
      ARGAND_UNROLL for (int row = 0; row < Rows; ++row) {
        sum = mul_add(x[row].re, load<V>(b.re + row * b.row_step + i), sum);
      }
      store(sum, sums.re + i);
    }
  } else if (b.column_step == 1) {
    add_complex([&](int64_t row, int64_t i) { return load<V>(b.re + row + i, b.im + row + i); });
  } else {
    add_complex([&](int64_t row, int64_t i) { return load_pairs(b.re + row + 2 * i); });
  }
  for (int64_t i = whole; i < product.n; ++i) {
    Split<T> sum = load<T>(sums.re + i, sums.im + i);
    ARGAND_UNROLL for (int row = 0; row < Rows; ++row) {
      sum.add_product({x[row].re[0], x[row].im[0]}, {*b.at(row, i).re, b.im ? *b.at(row, i).im : 0});
    }
    store(sum, sums.re + i, sums.im + i);
  }
}

template <class T>
void combine_rows(const Product<T>& product) {
  constexpr int rows_at_once = 4;
  alignas(64) T tile[2 * row_block<T>];
  const Matrix<T> sums{tile, tile + row_block<T>, 0, 1};
  for (int64_t start = 0; start < product.k; start += depth_block<T>) {
    for (int64_t i = 0; i < product.n; i += width<T>) store(Split<Pack<T>>{}, sums.re + i, sums.im + i);
    const int64_t end = smaller(start + depth_block<T>, product.k);
    int64_t row = start;
    for (; row + rows_at_once <= end; row += rows_at_once) add_rows<rows_at_once>(product, row, sums);
    for (; row < end; ++row) add_rows<1>(product, row, sums);
    for (int64_t i = 0; i < product.n && product.conjugate_b; i += width<T>)  // a conj(b) is conj(conj(a) b).
      store(Pack<T>{} - load<Pack<T>>(sums.im + i), sums.im + i);
    update<T>(sums, product.c, 1, product.n, product.alpha, start == 0 ? product.beta : Factor<T>{1, 0});
  }
}

}  // namespace argand::cpu::ARGAND_TARGET
