#pragma once

#include <complex>
#include <cstdint>
#include <numbers>
#include <vector>

namespace argand::math {

/// The roots of unity exp(-2 pi i k / n). Each is a quarter turn times two entries of short tables in a wider type, so
/// it is rounded once, and exact on the axes.
template <class T>
class Roots {
 public:
  explicit Roots(int64_t n) : n_(n) {
    while (int64_t{1} << (2 * bits_) <= n / 2) ++bits_;
    const Wide unit = -std::numbers::pi_v<Wide> / static_cast<Wide>(2 * n);
    for (int64_t i = 0; i < int64_t{1} << bits_; ++i) {
      fine_.push_back(std::polar<Wide>(1, unit * static_cast<Wide>(i)));
      coarse_.push_back(std::polar<Wide>(1, unit * static_cast<Wide>(i << bits_)));
    }
  }

  /// For k from 0 to n.
  std::complex<T> operator()(int64_t k) const {
    const int64_t quarters = (4 * k + n_ / 2) / n_;
    const int64_t rest = 4 * k - quarters * n_;
    const auto index = static_cast<std::size_t>(std::abs(rest));
    const std::complex<Wide> a = coarse_[index >> bits_];
    const std::complex<Wide> b = fine_[index & (fine_.size() - 1)];
    const auto re = static_cast<T>(a.real() * b.real() - a.imag() * b.imag());
    const auto im = static_cast<T>((a.real() * b.imag() + a.imag() * b.real()) * (rest < 0 ? -1 : 1));
    const std::complex<T> turned = quarters % 2 == 1 ? std::complex<T>(im, -re) : std::complex<T>(re, im);
    return quarters % 4 >= 2 ? -turned : turned;
  }

 private:
  using Wide = std::conditional_t<sizeof(T) == sizeof(float), double, long double>;

  int64_t n_;
  int bits_ = 0;
  std::vector<std::complex<Wide>> fine_;
  std::vector<std::complex<Wide>> coarse_;
};

}  // namespace argand::math
