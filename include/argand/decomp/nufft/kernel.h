#pragma once

// The Kaiser-Bessel kernel for a grid of twice the modes, with its peak at 1.

#include <cmath>
#include <numbers>

#include "argand/decomp/helpers.h"
#include "argand/ops/literal.h"

namespace argand::detail {

class NufftKernel {
 public:
  static constexpr int64_t widest = 16;

  /// The aliases of a kernel of `width` cells have a norm of about 3.4 / 9.3^width along each dimension.
  static int64_t width_for(double eps, int64_t dims) {
    const double width = std::log(3.9 * std::sqrt(static_cast<double>(dims)) / eps) / std::log(9.3);
    return std::clamp<int64_t>(std::lround(std::ceil(width)), 2, widest);
  }

  /// The shape is that of Beatty, Nishimura and Pauly.
  explicit NufftKernel(int64_t width)
      : width_(static_cast<double>(width)), beta_(std::numbers::pi * std::sqrt(std::pow(0.75 * width_, 2) - 0.7)) {}

  /// The `kernel` of `Footprints`: for each cell, the polynomial through the kernel's values at Chebyshev's points.
  Tensor polynomials() const {
    const auto cells = static_cast<std::size_t>(width_);
    const std::size_t terms = cells + 2;
    std::vector<double> table(terms * cells);
    for (std::size_t cell = 0; cell < cells; ++cell) {
      std::vector<double> nodes;
      std::vector<double> values;
      for (std::size_t i = 0; i < terms; ++i) {
        nodes.push_back(std::cos(std::numbers::pi * (static_cast<double>(i) + 0.5) / static_cast<double>(terms)));
        values.push_back(bessel(1 - std::pow((static_cast<double>(2 * cell + 1) - nodes[i]) / width_ - 1, 2)) / peak_);
      }
      // Newton's divided differences, and then his form multiplied out.
      for (std::size_t k = 1; k < terms; ++k) {
        for (std::size_t i = terms - 1; i >= k; --i)
          values[i] = (values[i] - values[i - 1]) / (nodes[i] - nodes[i - k]);
      }
      for (std::size_t k = terms - 1; k-- > 0;) {
        for (std::size_t i = k; i + 1 < terms; ++i) values[i] -= nodes[k] * values[i + 1];
      }
      for (std::size_t i = 0; i < terms; ++i) table[(terms - 1 - i) * cells + cell] = values[i];
    }
    return view(tensor(table), {terms, cells});
  }

  /// Its Fourier transform, at frequencies of up to a quarter cycle a cell.
  Tensor transform(const Tensor& frequencies) const {
    const Tensor root = sqrt(beta_ * beta_ - square(frequencies * (std::numbers::pi * width_)));
    return sinh(root) / root * (width_ / peak_);
  }

 private:
  // i0(beta sqrt(u))
  double bessel(double u) const {
    double total = 1;
    for (double k = 1, term = 1; term > 0x1p-56 * total; ++k) total += term *= beta_ * beta_ * u / (4 * k * k);
    return total;
  }

  double width_;
  double beta_;
  double peak_ = bessel(1);
};

}  // namespace argand::detail
