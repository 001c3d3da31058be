#pragma once

// Small square problems, one in each lane. Every lane picks its own pivots, and none affects another.

#include "cpu/linalg/simd.h"
#include "cpu/simd/linalg/arithmetic.h"
#include "cpu/simd/product/batched.h"

namespace argand::cpu::ARGAND_TARGET {

/// The problems from `first` on that fill one pack.
template <class T, bool Complex>
class LaneGroup {
 public:
  LaneGroup(const linalg::Problems<T>& problems, int64_t first, T* work)
      : p_(problems), n_(problems.rows), first_(first), count_(smaller(width<T>, problems.count - first)) {
    T* const b_work = work + n_ * n_ * entry;
    if (count_ < width<T>) {  // Stale subnormals in the idle lanes would be slow.
      for (T* pack = work; pack < b_work + n_ * p_.right_sides * entry; pack += width<T>) store(V{}, pack);
    }
    a_ = {to_lanes<T>(p_.a[first], n_, n_, p_.a.step, count_, work)};
    if (p_.right_sides > 0) b_ = {to_lanes<T>(p_.b[first], n_, p_.right_sides, p_.b.step, count_, b_work)};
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

  struct Entries : LaneMatrix<T> {
    ARGAND_INLINE Z& operator()(int64_t row, int64_t column) const {
      return *reinterpret_cast<Z*>(this->data + row * this->row_step + column * this->column_step);
    }
  };

  ARGAND_INLINE static V number(int64_t value) { return splat<V>(static_cast<T>(value)); }

  // Fails the lanes where pivot k is not positive and finite, unless they have failed already.
  ARGAND_INLINE void check_pivot(V size, int64_t k) {
    status_ = choose(((size > 0) & (size < infinity)) | (status_ != 0), status_, number(k + 1));
  }

  // Gaussian elimination on a and b. `Below` is the number of rows under the pivot, or 0 for a number known only at
  // run time.
  template <int Below>
  ARGAND_INLINE void eliminate_column(int64_t k, int64_t rows_below) {
    const int64_t below = Below > 0 ? Below : rows_below;
    const Entries a = a_;
    const Entries b = b_;
    V size = pivot_size(a(k, k));
    V offset = {};
    _Pragma("GCC unroll 4") for (int64_t i = 1; i <= below; ++i) {
      const V candidate = pivot_size(a(k + i, k));
      offset = candidate > size ? number(i) : offset;
      size = candidate > size ? candidate : size;
    }
    check_pivot(size, k);
    Mask is_pivot[linalg::small_size];
    Z multipliers[linalg::small_size];
    _Pragma("GCC unroll 4") for (int64_t i = 1; i <= below; ++i) is_pivot[i] = offset == number(i);

    // Exchanges the pivot's row with row k in one column, and passes each entry below through `f`.
    const auto exchange = [&](Entries m, int64_t column, auto f) ARGAND_INLINE_LAMBDA {
      const Z old = m(k, column);
      Z top = old;
      _Pragma("GCC unroll 4") for (int64_t i = 1; i <= below; ++i) top = choose(is_pivot[i], m(k + i, column), top);
      m(k, column) = top;
      _Pragma("GCC unroll 4") for (int64_t i = 1; i <= below; ++i) {
        m(k + i, column) = f(choose(is_pivot[i], old, m(k + i, column)), top, i);
      }
    };
    const auto keep = [](Z value, Z /*top*/, int64_t /*i*/) { return value; };
    const auto reduce = [&](Z value, Z top, int64_t i) { return minus_product(value, multipliers[i], top); };

    exchange(a, k, keep);
    // A zero pivot has only zeros below it, which stay.
    const Divisor<T, Complex> divisor(choose(size == 0, from_parts<Z>(number(1), V{}), a(k, k)));
    divisors_[k] = divisor;
    _Pragma("GCC unroll 4") for (int64_t i = 1; i <= below; ++i) multipliers[i] = divisor.divide(a(k + i, k));
    for (int64_t column = k + 1; column <= k + below; ++column) exchange(a, column, reduce);
    for (int64_t column = 0; column < p_.right_sides; ++column) exchange(b, column, reduce);
    if (p_.method != linalg::Method::lu) return;
    for (int64_t i = 1; i <= below; ++i) a(k + i, k) = multipliers[i];
    for (int64_t column = 0; column < k; ++column) exchange(a, column, keep);
    write_integers(offset + number(k + 1), p_.pivots, k);
  }

  void eliminate() {
    for (int64_t k = 0; k < n_; ++k) eliminate_column<0>(k, n_ - 1 - k);
  }

  // Solves by the upper triangle of `a`, whose diagonal is in `divisors_`.
  void substitute_backwards(Entries a, Entries b) {
    for (int64_t k = n_ - 1; k >= 0; --k) {
      const Divisor<T, Complex> divisor = divisors_[k];
      for (int64_t column = 0; column < p_.right_sides; ++column) {
        const Z x = b(k, column) = divisor.divide(b(k, column));
        for (int64_t i = 0; i < k; ++i) b(i, column) = minus_product(b(i, column), a(i, k), x);
      }
    }
  }

  void solve_triangular() {
    const bool upper = p_.triangle.upper;
    for (int64_t k = 0; k < n_; ++k) {
      const Z pivot = p_.triangle.unit ? from_parts<Z>(number(1), V{}) : a_(k, k);
      check_pivot(pivot_size(pivot), k);
      divisors_[upper ? k : n_ - 1 - k] = Divisor<T, Complex>(pivot);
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
      a(k, k) = from_parts<Z>(root, V{});
      for (int64_t i = k + 1; i < n; ++i) {
        const Z factor = a(i, k) = a(i, k) * reciprocal;
        a(k, i) = Z{};
        for (int64_t j = k + 1; j <= i; ++j) a(i, j) = minus_product(a(i, j), factor, conjugated(a(j, k)));
      }
    }
  }

  ARGAND_INLINE void write_integers(V values, linalg::Run<std::int32_t> to, int64_t row) const {
    const auto integers = __builtin_convertvector(values, Pack<std::int32_t, 4 * width<T>>);
    std::int32_t* const start = to[first_].at(row, 0).re;
    if (to.step == 1 && count_ == width<T>) return store(integers, start);
    for (int64_t lane = 0; lane < count_; ++lane) start[lane * to.step] = integers[lane];
  }

  bool finish(Entries result, int64_t columns) const {
    write_integers(status_, p_.info, 0);
    if (count_ == width<T> ? sum_of_lanes(status_) == 0 : first_lanes_succeed()) {
      write(result, columns);
      return true;
    }
    const Z failed = from_parts<Z>(splat<V>(not_a_number), splat<V>(not_a_number));
    for (int64_t row = 0; row < n_ && p_.method != linalg::Method::lu; ++row) {
      for (int64_t j = 0; j < columns; ++j) result(row, j) = choose(status_ != 0, failed, result(row, j));
    }
    write(result, columns);
    return false;
  }

  bool first_lanes_succeed() const {
    for (int64_t lane = 0; lane < count_; ++lane) {
      if (status_[lane] != 0) return false;
    }
    return true;
  }

  void write(Entries from, int64_t columns) const {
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
  Divisor<T, Complex> divisors_[linalg::small_size];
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
