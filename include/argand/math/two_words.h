#pragma once

#include <cstdint>
#include <limits>

namespace argand::math {

/// A sum of two long doubles, which has twice their digits: over 100, whatever the compiler.
class TwoWords {
 public:
  TwoWords(long double value) : hi_(value) {}
  explicit operator double() const { return static_cast<double>(hi_); }

  friend TwoWords operator+(TwoWords a, TwoWords b) {
    const TwoWords high = exact_sum(a.hi_, b.hi_);
    const TwoWords low = exact_sum(a.lo_, b.lo_);
    const TwoWords most = exact_sum(high.hi_, high.lo_ + low.hi_);
    return exact_sum(most.hi_, most.lo_ + low.lo_);
  }
  friend TwoWords operator-(TwoWords a, TwoWords b) { return a + TwoWords(-b.hi_, -b.lo_); }
  /// By Dekker's product.
  friend TwoWords operator*(TwoWords a, TwoWords b) {
    const TwoWords x = halves(a.hi_);
    const TwoWords y = halves(b.hi_);
    const volatile long double product = a.hi_ * b.hi_;  // Not to be fused.
    const long double error = ((x.hi_ * y.hi_ - product) + x.hi_ * y.lo_ + x.lo_ * y.hi_) + x.lo_ * y.lo_;
    return exact_sum(product, error + (a.hi_ * b.lo_ + a.lo_ * b.hi_));
  }
  friend TwoWords operator/(TwoWords a, TwoWords b) {
    const long double quotient = a.hi_ / b.hi_;
    return exact_sum(quotient, (a - b * quotient).hi_ / b.hi_);
  }

 private:
  TwoWords(long double hi, long double lo) : hi_(hi), lo_(lo) {}

  static TwoWords exact_sum(long double a, long double b) {
    const long double sum = a + b;
    const long double from_b = sum - a;
    return {sum, (a - (sum - from_b)) + (b - from_b)};
  }

  static TwoWords halves(long double x) {
    constexpr int bits = (std::numeric_limits<long double>::digits + 1) / 2;
    const volatile long double spread = x * static_cast<long double>((std::uint64_t{1} << bits) + 1);
    const long double high = spread - (spread - x);
    return {high, x - high};
  }

  long double hi_;
  long double lo_ = 0;
};

}  // namespace argand::math
