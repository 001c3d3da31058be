#pragma once

// exp(A) = exp(A / 2^s)^(2^s), with a Taylor polynomial inside. As in Al-Mohy and Higham (2009), s follows from the
// norms of A's powers, and a triangular matrix gets its two leading diagonals from formulas after each squaring.

#include "cpu/linalg/grading.h"

namespace argand::cpu::linalg {

template <class T>
class Exponential {
 public:
  Exponential(Matrix<T> input, int64_t n) : n_(n), work_(n, (stride + 2) * n, input.im), has_one_(n), a_(input) {}

  void store(Matrix<T> result) {
    const bool is_upper = is_banded(a_, n_, n_, 0, n_);
    const bool is_lower = !is_upper && is_banded(a_, n_, n_, -n_, 0);
    if (is_lower) a_ = a_.transposed();
    copy(a_, power(1), n_, n_);
    const T largest = largest_part(power(1), n_, n_);
    if (std::isinf(largest)) return fill_nan(result, n_, n_);
    int squarings = scale_powers(largest);
    sum_series();
    for (std::fill_n(has_one_.data(), n_, true);; --squarings) {
      if (is_upper || is_lower) mend_diagonals(squarings);
      if (squarings == 0) break;
      square();
    }
    add_ones(rest_);
    copy(rest_, is_lower ? result.transposed() : result, n_, n_);
  }

 private:
  using Complex = std::complex<double>;

  // The series is exact to rounding after so many terms, if the powers grow no faster than those of 1.
  static constexpr int terms = sizeof(T) == sizeof(float) ? 12 : 20;
  static constexpr int stride = 4;

  Matrix<T> power(int exponent) const { return work_.at(0, (exponent - 1) * n_); }
  // The padding between columns is zero, so a matrix is one long column.
  int64_t whole() const { return n_ * work_.column_step; }

  // A bound on the 1-norm.
  double norm_of(Matrix<T> a) const {
    T norm = 0;
    for (int64_t j = 0; j < n_; ++j) {
      T parts[2] = {};
      for (int64_t i = 0; i < n_; ++i) {
        parts[0] += std::abs(*a.at(i, j).re);
        if (a.im) parts[1] += std::abs(*a.at(i, j).im);
      }
      norm = std::max(norm, parts[0] + parts[1]);
    }
    return norm;
  }

  // Leaves the first powers of A / 2^s, and gives s. Every power from the sixth on is a product of cubes and fourth
  // powers, so those two bound the rest of the series, often far below what A's own norm does.
  int scale_powers(T largest) {
    constexpr int finite_powers = std::numeric_limits<T>::max_exponent / stride - 3;
    const int first = largest > 1 ? std::max(std::ilogb(largest) + std::ilogb(n_) + 1 - finite_powers, 0) : 0;
    if (first > 0) divide(power(1), std::ldexp(T{1}, first), whole());
    for (int k = 2; k <= stride; ++k) gemm<T>({n_, n_, n_, power(k - 1), power(1), power(k)});
    int second = 0;
    for (const int k : {3, 4}) {
      if (const double norm = norm_of(power(k)); norm > 1) second = std::max(second, std::ilogb(norm) / k + 1);
    }
    for (int k = 1; second > 0 && k <= stride; ++k) divide(power(k), std::ldexp(T{1}, k * second), whole());
    return first + second;
  }

  // As a polynomial in A^4, whose coefficients are cubics in A. It leaves out the leading 1.
  void sum_series() {
    double coefficients[terms] = {1};
    for (int i = 1; i < terms; ++i) coefficients[i] = coefficients[i - 1] / i;
    for (int first = terms - stride;; first -= stride) {
      for (int i = stride - 1; i > 0; --i)
        subtract_multiple(rest_, static_cast<T>(-coefficients[first + i]), power(i), whole());
      if (first == 0) return;
      add_to_diagonal(rest_, n_, static_cast<T>(coefficients[first]));
      gemm<T>({n_, n_, n_, rest_, power(stride), spare_});
      std::swap(rest_, spare_);
    }
  }

  void add_ones(Matrix<T> a) const {
    for (int64_t i = 0; i < n_; ++i) *a.at(i, i).re += static_cast<T>(has_one_[i]);
  }

  // The exponential so far is D + E, where D has a 1 wherever the diagonal is still near that. Kept apart, the ones do
  // not round away the slow modes of a stiff matrix. (D + E)^2 = D + (D + E) E + E D.
  void square() {
    for (int64_t i = 0; i < n_; ++i) {
      if (has_one_[i] && pivot_size(get(rest_, i, i)) > 0.5) {
        *rest_.at(i, i).re += 1;
        has_one_[i] = false;
      }
    }
    const Matrix<T> sum = power(1);
    copy(rest_, sum, whole(), 1);
    add_ones(sum);
    gemm<T>({n_, n_, n_, sum, rest_, spare_});
    for (int64_t j = 0, end = 0; j < n_; j = end + 1) {
      for (end = j; end < n_ && has_one_[end];) ++end;
      subtract_multiple(spare_.at(0, j), -1, rest_.at(0, j), (end - j) * work_.column_step);
    }
    std::swap(rest_, spare_);
  }

  static Complex expm1(Complex z) {
    const double half_sine = std::sin(z.imag() / 2);
    return {std::expm1(z.real()) * std::cos(z.imag()) - 2 * half_sine * half_sine,
            std::exp(z.real()) * std::sin(z.imag())};
  }

  // exp([[a, t], [0, b]]) has t (e^a - e^b) / (a - b) in its corner. The zeros stay zeros beside an infinity.
  void mend_diagonals(int squarings_left) {
    const auto element = [&](int64_t i, int64_t j) {
      return Complex(std::ldexp(double{get(a_, i, j).real()}, -squarings_left),
                     std::ldexp(double{get(a_, i, j).imag()}, -squarings_left));
    };
    for (int64_t i = 0; i < n_; ++i) {
      Complex a = element(i, i);
      has_one_[i] = false;
      set(rest_, i, i, std::complex<T>(std::exp(a)));
      fill<T>(rest_.at(i + 1, i), n_ - i - 1, 1, 0);
      if (i + 1 == n_) break;
      Complex b = element(i + 1, i + 1);
      if (a.real() < b.real()) std::swap(a, b);
      const Complex corner = element(i, i + 1) * (a == b ? 1 : expm1(b - a) / (b - a));
      const Complex root = std::exp(a / 2.0);
      set(rest_, i, i + 1, std::complex<T>(corner == 0.0 ? 0 : corner * root * root));
    }
  }

  int64_t n_;
  Workspace<T> work_;
  Buffer<bool> has_one_;
  Matrix<T> a_;
  Matrix<T> rest_ = power(stride + 1);
  Matrix<T> spare_ = power(stride + 2);
};

}  // namespace argand::cpu::linalg
