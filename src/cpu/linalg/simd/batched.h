#pragma once

// Small square problems, one in each lane. Every lane picks its own pivots, and none affects another.

#include "cpu/engine/tuning.h"
#include "cpu/linalg/simd.h"
#include "cpu/linalg/simd/arithmetic.h"
#include "cpu/product/simd/batched.h"

namespace argand::cpu::ARGAND_TARGET {

/// The problems from `first` on that fill one pack.
template <class T, bool Complex>
class LaneGroup {
 public:
  ARGAND_INLINE LaneGroup(const linalg::Problems<T>& problems, int64_t first, T* work)
      : p_(problems), n_(problems.rows), first_(first), count_(smaller(width<T>, problems.count - first)) {
    T* const b_work = work + n_ * n_ * entry;
    if (count_ < width<T>) {  // Stale subnormals in the idle lanes would be slow.
      for (T* pack = work; pack < b_work + n_ * p_.right_sides * entry; pack += width<T>) store(V{}, pack);
    }
    read(p_.a, n_, work, a_);
    if (p_.right_sides > 0) read(p_.b, p_.right_sides, b_work, b_);
  }

  /// Gives whether all succeed.
  bool run() {
    switch (p_.method) {
      case linalg::Method::lu: eliminate(); return finish(a_, n_);
      case linalg::Method::cholesky: cholesky(); return finish(a_, n_);
      case linalg::Method::solve:
        eliminate();
        substitute_backwards(a_, b_);
        break;
      case linalg::Method::solve_triangular: solve_triangular(); break;
    }
    return finish(b_, p_.right_sides);
  }

 private:
  using V = Pack<T>;
  using Z = RealOrSplit<V, Complex>;
  using Mask = BitsOf<V>;

  static constexpr int64_t entry = sizeof(Z) / sizeof(T);
  static constexpr T infinity = std::numeric_limits<T>::infinity();
  static constexpr T not_a_number = std::numeric_limits<T>::quiet_NaN();

  // Entries move part by part: GCC copies a whole `Split` in 16-byte pieces, which stalls the load after it.
  struct Entries : LaneMatrix<T> {
    ARGAND_INLINE Z operator()(int64_t row, int64_t column) const {
      const T* const re = this->data + row * this->row_step + column * this->column_step;
      return load_parts<Z>(re, re + width<T>);
    }
    ARGAND_INLINE void set(int64_t row, int64_t column, Z value) const {
      T* const re = this->data + row * this->row_step + column * this->column_step;
      store_parts(value, re, re + width<T>);
    }
  };

  ARGAND_INLINE static V number(int64_t value) { return splat<V>(static_cast<T>(value)); }

  // Whether the lanes are full of row-major planar matrices made of whole blocks. The general copy would spend longer
  // on choosing its method than on moving the smallest of them.
  ARGAND_INLINE bool moves_by_blocks(const Matrix<T>& matrix, int64_t columns) const {
    return count_ == width<T> && matrix.row_step == columns && (columns == 1 || matrix.column_step == 1) &&
           n_ * columns % block_width<T> == 0;
  }

  ARGAND_INLINE void read(const linalg::Run<T>& from, int64_t columns, T* work, Entries& to) const {
    if (!moves_by_blocks(from.first, columns)) {
      to = {to_lanes<T>(from[first_], n_, columns, from.step, count_, work)};
      return;
    }
    to = {{work, columns * entry, entry}};
    read_plane(from.first.re + first_ * from.step, from.step, n_ * columns, work);
    if (Complex) read_plane(from.first.im + first_ * from.step, from.step, n_ * columns, work + width<T>);
  }

  ARGAND_INLINE static void read_plane(const T* from, int64_t step, int64_t count, T* to) {
    for (int64_t first = 0; first < count; first += block_width<T>) {
      V packs[block_width<T>];
      load_transposed<block_bytes>(from + first, step, packs);
      ARGAND_UNROLL for (int i = 0; i < block_width<T>; ++i) store(packs[i], to + (first + i) * entry);
    }
  }

  // The reverse: each round of unzipping undoes one of `load_transposed`.
  ARGAND_INLINE static void write_plane(const T* from, int64_t count, T* to, int64_t step) {
    constexpr int n = block_width<T>;
    for (int64_t first = 0; first < count; first += n) {
      V packs[n];
      ARGAND_UNROLL for (int i = 0; i < n; ++i) packs[i] = load<V>(from + (first + i) * entry);
      ARGAND_UNROLL for (int round = 1; round < n; round *= 2) {
        V unzipped[n];
        ARGAND_UNROLL for (int i = 0; i < n / 2; ++i) {
          unzipped[i] = shuffle<evens>(packs[2 * i], packs[2 * i + 1]);
          unzipped[i + n / 2] = shuffle<odds>(packs[2 * i], packs[2 * i + 1]);
        }
        ARGAND_UNROLL for (int i = 0; i < n; ++i) packs[i] = unzipped[i];
      }
      ARGAND_UNROLL for (int i = 0; i < n; ++i) store_blocks<block_bytes>(packs[i], to + first + i * step, n * step);
    }
  }

  // Fails the lanes where pivot k is not positive and finite, unless they have failed already.
  ARGAND_INLINE void check_pivot(V size, int64_t k) {
    status_ = choose(((size > 0) & (size < infinity)) | (status_ != 0), status_, number(k + 1));
  }

  // One step of Gaussian elimination on a and b.
  ARGAND_INLINE void eliminate_column(int64_t k) {
    const Entries a = a_;
    const Entries b = b_;
    const int64_t n = n_;
    V size = pivot_size(a(k, k));
    V pivot_row = number(k);
    for (int64_t i = k + 1; i < n; ++i) {
      const V candidate = pivot_size(a(i, k));
      pivot_row = candidate > size ? number(i) : pivot_row;
      size = candidate > size ? candidate : size;
    }
    check_pivot(size, k);
    Mask is_pivot[tuning::small_matrix];
    for (int64_t i = k + 1; i < n; ++i) is_pivot[i] = pivot_row == number(i);

    // Exchanges the pivot's row with row k in one column, and passes each entry below through `f`.
    const auto exchange = [&](Entries m, int64_t column, auto f) ARGAND_INLINE_LAMBDA {
      Z old = m(k, column);
      Z top = old;
      for (int64_t i = k + 1; i < n; ++i) top = choose(is_pivot[i], m(i, column), top);
      for (int64_t i = k + 1; i < n; ++i) m.set(i, column, f(choose(is_pivot[i], old, m(i, column)), top, i));
      m.set(k, column, top);
    };
    const auto keep = [](Z value, Z /*top*/, int64_t /*i*/) { return value; };
    const auto reduce = [&](Z value, Z top, int64_t i) { return minus_product(value, a(i, k), top); };

    exchange(a, k, keep);
    // A zero pivot has only zeros below it, which stay.
    divisors_[k].set(choose(size == 0, from_parts<Z>(number(1), V{}), a(k, k)));
    for (int64_t i = k + 1; i < n; ++i) a.set(i, k, divisors_[k].divide(a(i, k)));
    for (int64_t column = k + 1; column < n; ++column) exchange(a, column, reduce);
    for (int64_t column = 0; column < p_.right_sides; ++column) exchange(b, column, reduce);
    if (p_.method != linalg::Method::lu) return;
    for (int64_t column = 0; column < k; ++column) exchange(a, column, keep);
    write_integers(pivot_row + 1, p_.pivots, k);
  }

  void eliminate() {
    for (int64_t k = 0; k < n_; ++k) eliminate_column(k);
  }

  // Solves by the upper triangle of `a`, whose diagonal is in `divisors_`.
  ARGAND_INLINE void substitute_backwards(Entries a, Entries b) {
    for (int64_t k = n_ - 1; k >= 0; --k) {
      for (int64_t column = 0; column < p_.right_sides; ++column) {
        Z x = divisors_[k].divide(b(k, column));
        b.set(k, column, x);
        for (int64_t i = 0; i < k; ++i) b.set(i, column, minus_product(b(i, column), a(i, k), x));
      }
    }
  }

  void solve_triangular() {
    const bool upper = p_.triangle.upper;
    for (int64_t k = 0; k < n_; ++k) {
      Z pivot = p_.triangle.unit ? from_parts<Z>(number(1), V{}) : a_(k, k);
      check_pivot(pivot_size(pivot), k);
      divisors_[upper ? k : n_ - 1 - k].set(pivot);
    }
    if (upper) return substitute_backwards(a_, b_);
    // Read from its last entry, a lower triangle is an upper one.
    substitute_backwards({{a_.data + (n_ - 1) * (a_.row_step + a_.column_step), -a_.row_step, -a_.column_step}},
                         {{b_.data + (n_ - 1) * b_.row_step, -b_.row_step, b_.column_step}});
  }

  void cholesky() {
    const Entries a = a_;
    const int64_t n = n_;
    for (int64_t k = 0; k < n; ++k) {
      const V pivot = checked_real(a(k, k));
      check_pivot(pivot, k);
      const V root = square_root<T>(pivot);
      const V reciprocal = 1 / root;
      a.set(k, k, from_parts<Z>(root, V{}));
      for (int64_t i = k + 1; i < n; ++i) {
        Z factor = a(i, k) * reciprocal;
        a.set(i, k, factor);
        a.set(k, i, Z{});
        for (int64_t j = k + 1; j <= i; ++j) a.set(i, j, minus_product(a(i, j), factor, conjugated(a(j, k))));
      }
    }
  }

  ARGAND_INLINE void write_integers(V values, const linalg::Run<std::int32_t>& to, int64_t row) const {
    const auto integers = __builtin_convertvector(values, Pack<std::int32_t, 4 * width<T>>);
    std::int32_t* const start = to[first_].at(row, 0).re;
    if (to.step == 1 && count_ == width<T>) return store(integers, start);
    for (int64_t lane = 0; lane < count_; ++lane) start[lane * to.step] = integers[lane];
  }

  bool finish(const Entries& result, int64_t columns) const {
    write_integers(status_, p_.info, 0);
    bool succeeded = true;
    if (sum_of_lanes(status_) != 0) {
      for (int64_t lane = 0; lane < count_; ++lane) succeeded &= status_[lane] == 0;  // Idle lanes do not count.
    }
    if (!succeeded && p_.method != linalg::Method::lu) {
      const Z failed = from_parts<Z>(splat<V>(not_a_number), splat<V>(not_a_number));
      for (int64_t row = 0; row < n_; ++row) {
        for (int64_t j = 0; j < columns; ++j) result.set(row, j, choose(status_ != 0, failed, result(row, j)));
      }
    }
    write(result, columns);
    return succeeded;
  }

  ARGAND_INLINE void write(const Entries& from, int64_t columns) const {
    const Matrix<T>& to = p_.result.first;
    if (!moves_by_blocks(to, columns) || from.row_step != columns * entry) return write_any_layout(from, columns);
    const int64_t step = p_.result.step;
    write_plane(from.data, n_ * columns, to.re + first_ * step, step);
    if (Complex) write_plane(from.data + width<T>, n_ * columns, to.im + first_ * step, step);
  }

  void write_any_layout(Entries from, int64_t columns) const {
    if (columns == 0) return;
    Matrix<T> to = p_.result[first_];
    int64_t rows = n_;
    if (columns == 1) {
      from.column_step = from.row_step;
      to.column_step = to.row_step;
    }
    if (from.row_step == columns * from.column_step && to.row_step == columns * to.column_step) {
      columns *= rows;
      rows = 1;
    }
    for (int64_t row = 0; row < rows; ++row) {
      const T* const start = from.data + row * from.row_step;
      copy_matrix({start, Complex ? start + width<T> : nullptr, 1, from.column_step},
                  to.at(row, 0).with_steps(p_.result.step, to.column_step), count_, columns);
    }
  }

  const linalg::Problems<T>& p_;
  int64_t n_;
  int64_t first_;
  int64_t count_;
  Entries a_ = {};
  Entries b_ = {};
  V status_ = {};
  Divisor<T, Complex> divisors_[tuning::small_matrix];
};

template <class T>
bool solve_across_batch(const linalg::Problems<T>& problems, T* work) {
  bool succeeded = true;
  for (int64_t first = 0; first < problems.count; first += width<T>) {
    succeeded &= problems.a.first.im ? LaneGroup<T, true>(problems, first, work).run()
                                     : LaneGroup<T, false>(problems, first, work).run();
  }
  return succeeded;
}

}  // namespace argand::cpu::ARGAND_TARGET
