#pragma once

// The general product. A block of B is packed into panels that stay in cache; then A is packed `tile_rows` rows at a
// time, which stay in L1 while the micro-kernel runs them against each panel. Packing hides every layout from it.

#include "cpu/product/simd/update.h"

namespace argand::cpu::ARGAND_TARGET {

template <class T>
class PackedProduct {
 public:
  static PackedKernel<T> kernel(const Product<T>& product) {
    const PackedProduct plan(product, nullptr);
    return {plan.tile_columns_, plan.block_panels() * plan.tile_columns_,
            2 * a_size + plan.b_parts() * plan.block_panels() * panel_size,
            [](const Product<T>& block, T* work) { PackedProduct(block, work).run(); }};
  }

 private:
  using V = Pack<T>;

  enum class Method {
    real,
    complex,    // Four multiplications in one kernel.
    complex_a,  // The real kernel on each plane of the one complex operand.
    complex_b,
    three  // The real kernel on re, im and re + im.
  };

  // A row of a panel or of a tile has this many packs; the complex kernel takes half of them for im.
  static constexpr int row_packs = pack_registers / 8;
  static constexpr int64_t row_size = row_packs * width<T>;
  static constexpr int64_t tile_size = tile_rows * row_size;
  static constexpr int64_t panel_size = depth_block<T> * row_size;
  // The widest kernel needs B in L2. L3 keeps up with the others, and a larger block packs A less often.
  static constexpr int64_t block_size = (pack_bytes == 64 ? 1 << 19 : 1 << 21) / sizeof(T);
  // In packed A, each row of re is followed by its im. The padding spreads rows over the cache's sets.
  static constexpr int64_t a_plane = depth_block<T> + 64 / sizeof(T);
  static constexpr int64_t a_row = 2 * a_plane;
  static constexpr int64_t a_size = tile_rows * a_row;

  PackedProduct(const Product<T>& product, T* work)
      : product_(product),
        method_(method_for(product)),
        work_(work),
        tile_columns_(method_ == Method::complex ? row_size / 2 : row_size) {}

  static Method method_for(const Product<T>& product) {
    if (!product.a.im) return product.b.im ? Method::complex_b : Method::real;
    if (!product.b.im) return Method::complex_a;
    return product.three_multiplications ? Method::three : Method::complex;
  }

  int64_t b_parts() const { return method_ == Method::three ? 3 : method_ == Method::complex_b ? 2 : 1; }
  int64_t block_panels() const { return block_size / panel_size / (b_parts() > 1 ? 2 : 1); }

  // Where the sums of a tile go: the first half of each row to `low`, and the second to `high`.
  struct Target {
    T* low;
    T* high;
    int64_t row_step;
    bool adds = false;
  };

  static Target in_tile(T* tile) { return {tile, tile + row_size / 2, row_size}; }

  template <int Rows, bool Complex>
  [[gnu::noinline]] static void multiply_tile(const T* a, const T* b, int64_t depth, const Target& result) {
    constexpr int half_row = row_packs / 2;
    V sums[Rows][row_packs];
    ARGAND_UNROLL for (int row = 0; row < Rows; ++row) {
      ARGAND_UNROLL for (int i = 0; i < row_packs; ++i) sums[row][i] = V{};
    }
    _Pragma("GCC unroll 2") for (const T* const end = a + depth; a != end; ++a, b += row_size) {
      V y[row_packs];
      ARGAND_UNROLL for (int i = 0; i < row_packs; ++i) y[i] = load<V>(b + i * width<T>);
      ARGAND_UNROLL for (int row = 0; row < Rows; ++row) {
        const V re = splat<V>(a[row * a_row]);
        ARGAND_UNROLL for (int i = 0; i < row_packs; ++i) sums[row][i] = mul_add(re, y[i], sums[row][i]);
      }
      ARGAND_UNROLL for (int row = 0; row < (Complex ? Rows : 0); ++row) {
        const V im = splat<V>(a[row * a_row + a_plane]);
        ARGAND_UNROLL for (int i = 0; i < half_row; ++i) {
          sums[row][i] = neg_mul_add(im, y[half_row + i], sums[row][i]);
          sums[row][half_row + i] = mul_add(im, y[i], sums[row][half_row + i]);
        }
      }
    }
    const auto finish = [&, to = result](auto combine) ARGAND_INLINE_LAMBDA {
      ARGAND_UNROLL for (int row = 0; row < Rows; ++row) {
        ARGAND_UNROLL for (int i = 0; i < row_packs; ++i) {
          T* const place = (i < half_row ? to.low : to.high) + row * to.row_step + i % half_row * width<T>;
          store(combine(sums[row][i], place), place);
        }
      }
    };
    if (result.adds) return finish([](V sum, const T* place) ARGAND_INLINE_LAMBDA { return sum + load<V>(place); });
    finish([](V sum, const T* /*place*/) ARGAND_INLINE_LAMBDA { return sum; });
  }

  template <bool Complex, int Rows = tile_rows>
  static auto tile_kernel(int64_t rows) -> void (*)(const T*, const T*, int64_t, const Target&) {
    if constexpr (Rows > 1) {
      if (rows < Rows) return tile_kernel<Complex, Rows - 1>(rows);
    }
    return multiply_tile<Rows, Complex>;
  }

  // Copies to `to`, zero-padded to `padded` columns, conjugating if asked. `sum`, if any, gets re + im.
  static void pack(Matrix<const T> from, Matrix<T> to, int64_t rows, int64_t columns, int64_t padded, bool conjugate,
                   T* sum) {
    if (!from.im) to.im = nullptr;
    if (columns < padded) {
      static constexpr T zero = 0;
      const int64_t whole = columns / width<T> * width<T>;
      copy_matrix({&zero}, to.at(0, whole), rows, padded - whole);
    }
    copy_matrix(from, to, rows, columns);
    if (!from.im || (!conjugate && !sum)) return;
    for (int64_t row = 0; row < rows; ++row) {
      for (int64_t i = row * to.row_step; i < row * to.row_step + padded; i += width<T>) {
        if (conjugate) store(-load<V>(to.im + i), to.im + i);
        if (sum) store(load<V>(to.re + i) + load<V>(to.im + i), sum + i);
      }
    }
  }

  // Asks for share `part` of `parts` of the rows of A that are packed next.
  static void prefetch_a(Matrix<const T> a, int64_t rows, int64_t depth, int64_t part, int64_t parts) {
    if (a.column_step != 1 && a.column_step != 2) return;
    constexpr int64_t line = 64 / sizeof(T);
    for (int64_t i = part * line; i < depth * a.column_step; i += parts * line) {
      for (int64_t row = 0; row < rows; ++row) {
        __builtin_prefetch(a.re + row * a.row_step + i, 0, 2);
        if (a.im) __builtin_prefetch(a.im + row * a.row_step + i, 0, 2);
      }
    }
  }

  static void prefetch_c(Matrix<T> c, int64_t rows, int64_t columns) {
    for (int64_t row = 0; row < rows; ++row) {
      for (int64_t column = 0; column < columns; column += 64 / int{sizeof(T)}) {
        __builtin_prefetch(c.at(row, column).re, 1);
        if (c.im) __builtin_prefetch(c.at(row, column).im, 1);
      }
    }
  }

  // The sums of one tile, in `tiles`. The parts of B's panel lie `part` elements apart.
  Matrix<const T> multiply(const T* a, const T* b, int64_t part, int64_t rows, int64_t depth, T* tiles) const {
    if (method_ == Method::complex) {
      tile_kernel<true>(rows)(a, b, depth, in_tile(tiles));
      return {tiles, tiles + row_size / 2, row_size, 1};
    }
    const auto real_kernel = tile_kernel<false>(rows);
    real_kernel(a, b, depth, in_tile(tiles));
    if (method_ == Method::real) return {tiles, nullptr, row_size, 1};
    real_kernel(product_.a.im ? a + a_plane : a, product_.b.im ? b + part : b, depth, in_tile(tiles + tile_size));
    if (method_ == Method::three) {
      real_kernel(a + a_size, b + 2 * part, depth, in_tile(tiles + 2 * tile_size));
      for (T* sums = tiles; sums < tiles + rows * row_size; sums += width<T>) {
        const V ac = load<V>(sums);
        const V bd = load<V>(sums + tile_size);
        store(Split<V>{ac - bd, load<V>(sums + 2 * tile_size) - ac - bd}, sums, sums + tile_size);
      }
    }
    return {tiles, tiles + tile_size, row_size, 1};
  }

  void run() const {
    const Product<T>& p = product_;
    const bool three = method_ == Method::three;
    const int64_t panels = (p.n + tile_columns_ - 1) / tile_columns_;
    T* const a = work_;
    T* const b = work_ + 2 * a_size;
    alignas(64) T tiles[3 * tile_size];
    for (int64_t start = 0; start < p.k; start += depth_block<T>) {
      const int64_t depth = smaller(depth_block<T>, p.k - start);
      const int64_t part = depth * row_size;
      const int64_t panel_step = b_parts() * part;
      const Factor<T> beta = start == 0 ? p.beta : Factor<T>{1, 0};
      const bool is_direct = method_ <= Method::complex && p.c.column_step == 1 && equals(p.alpha, T{1}) &&
                             (equals(beta, T{0}) || equals(beta, T{1}));
      for (int64_t panel = 0; panel < panels; ++panel) {
        T* const re = b + panel * panel_step;
        const int64_t column = panel * tile_columns_;
        pack(p.b.at(start, column), {re, re + (method_ == Method::complex ? row_size / 2 : part), row_size, 1}, depth,
             smaller(tile_columns_, p.n - column), tile_columns_, p.conjugate_b, three ? re + 2 * part : nullptr);
      }
      for (int64_t row = 0; row < p.m; row += tile_rows) {
        const int64_t rows = smaller(tile_rows, p.m - row);
        const int64_t next_rows = depth == depth_block<T> ? smaller(tile_rows, p.m - row - rows) : 0;
        pack(p.a.at(row, start), {a, a + a_plane, a_row, 1}, rows, depth, (depth + width<T> - 1) / width<T> * width<T>,
             p.conjugate_a, three ? a + a_size : nullptr);
        const auto kernel = p.c.im ? tile_kernel<true>(rows) : tile_kernel<false>(rows);
        for (int64_t panel = 0; panel < panels; ++panel) {
          const int64_t columns = smaller(tile_columns_, p.n - panel * tile_columns_);
          const Matrix<T> c = p.c.at(row, panel * tile_columns_);
          if (next_rows > 0) {
            prefetch_a(p.a.at(row + rows, start), next_rows, depth, panel, panels);
            prefetch_c(c, rows, columns);
          }
          if (is_direct && columns == tile_columns_) {
            kernel(a, b + panel * panel_step, depth,
                   {c.re, c.im ? c.im : c.re + row_size / 2, c.row_step, equals(beta, T{1})});
          } else {
            update(multiply(a, b + panel * panel_step, part, rows, depth, tiles), c, rows, columns, p.alpha, beta);
          }
        }
      }
    }
  }

  const Product<T>& product_;
  Method method_;
  T* work_;
  int64_t tile_columns_;
};

}  // namespace argand::cpu::ARGAND_TARGET
