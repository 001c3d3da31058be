#pragma once

// Analytic signals, chirps, and the transform that is a convolution with one.

#include <bit>
#include <numbers>

#include "argand/decomp/signal/operands.h"
#include "argand/ops/spectrum.h"

namespace argand::detail {

inline Tensor hilbert_decomp(const Tensor& given, int64_t dim) {
  ARGAND_CHECK(!given.is_complex(), TypeError, "got {}, but needs a real signal; pass real(z)", given.dtype());
  const Tensor x = in_compute_dtype(time_last(given, dim, 1));
  // The inverse drops the imaginary parts at 0 and Nyquist, which is all that the quarter turn leaves there.
  const Tensor turned = fft::irfft(fft::rfft(x) * std::complex<double>(0, -1), x.size(-1));
  return time_back(complex(x, turned), dim, given);
}

inline Tensor chirp_decomp(const Tensor& times, double f0, double t1, double f1, const std::string& method, double phi,
                           bool is_complex) {
  ARGAND_CHECK(!times.is_complex(), TypeError, "t is {}, but times are real", times.dtype());
  ARGAND_CHECK(std::isfinite(f0 + t1 + f1 + phi) && t1 != 0, ValueError,
               "f0 is {}, t1 is {}, f1 is {} and phi is {}, but all must be finite, and t1 not 0", f0, t1, f1, phi);
  const bool is_polynomial = method == "linear" || method == "quadratic";
  ARGAND_CHECK(is_polynomial || method == "logarithmic" || method == "hyperbolic", ValueError,
               "method is '{}', but must be 'linear', 'quadratic', 'logarithmic' or 'hyperbolic'", method);
  ARGAND_CHECK(is_polynomial || (method == "hyperbolic" ? f0 != 0 && f1 != 0 : f0 * f1 > 0), ValueError,
               "f0 is {} and f1 is {}, but a {} chirp cannot reach or pass 0", f0, f1, method);
  const Tensor t = in_double(times);
  const auto cycles = [&] {
    if (method == "linear" || f0 == f1) return t * (f0 + (f1 - f0) / (2 * t1) * t);
    if (method == "quadratic") return t * (f0 + (f1 - f0) / (3 * t1 * t1) * square(t));
    const double rate = (method == "logarithmic" ? std::log(f1 / f0) : f0 / f1 - 1) / t1;
    return f0 / rate * (method == "logarithmic" ? expm1(rate * t) : log(abs(1 + rate * t)));
  };
  const Tensor phase = 2 * std::numbers::pi * (cycles() + phi / 360);
  const Tensor tone = is_complex ? complex(cos(phase), sin(phase)) : cos(phase);
  return tone.to(with_kind_of(tone, times.dtype()));
}

/// Bluestein's identity: n k is (n^2 + k^2 - (k - n)^2) / 2.
inline Tensor czt_decomp(const Tensor& given, std::optional<int64_t> m, const std::optional<Scalar>& w, const Scalar& a,
                         int64_t dim) {
  const Tensor x = time_last(given, dim, 1);
  const int64_t length = x.size(-1);
  const int64_t points = m.value_or(length);
  const int64_t longer = std::max(length, points);
  ARGAND_CHECK(points >= 1 && longer <= 1 << 30, ValueError,
               "m is {} and x has {} samples, but each must be from 1 to 2^30", points, length);
  const std::complex<double> log_a = std::log(a.to<std::complex<double>>());
  const std::complex<double> log_w = w ? std::log(w->to<std::complex<double>>())
                                       : std::complex<double>(0, -2 * std::numbers::pi / static_cast<double>(points));
  ARGAND_CHECK(std::isfinite(std::abs(log_a + log_w)), ValueError,
               "a is {} and w is {}, but each must be finite, and not 0", a, w.value_or(std::exp(log_w)));
  const Tensor n = arange(length, DType::float64);
  const double growth = std::abs(log_w.real()) * std::pow(static_cast<double>(longer), 2) / 2;
  if (growth > 8) {  // Off the unit circle, the chirps would grow until the answer is lost in their rounding.
    const int64_t rows = std::max<int64_t>(current_tuning().cached_elements / std::max(x.numel(), length), 1);
    TensorList sums;
    for (int64_t first = 0; first < points; first += rows) {
      const Tensor k = unsqueeze(arange(first, std::min(first + rows, points), DType::float64), 1);
      sums.push_back(sum(unsqueeze(x, -2) * exp(n * (k * log_w - log_a)), -1));
    }
    return time_back(cat(sums, -1), dim, x);
  }
  const DType dtype = growth > 1 ? DType::complex128 : complex_dtype(compute_dtype(x.dtype()));
  const Tensor squares = square(arange(longer));
  const Tensor exponents = (w ? squares : remainder(squares, 2 * points)).to(DType::float64) * (log_w / 2.0);
  const Tensor inverse = exp(-exponents).to(dtype);
  const auto size = static_cast<int64_t>(std::bit_ceil(static_cast<std::uint64_t>(length + points - 1)));
  const Tensor kernel = cat({flip(narrow(inverse, 0, 1, length - 1), 0), narrow(inverse, 0, 0, points)});
  const Tensor weighted = x * exp(narrow(exponents, 0, 0, length) - n * log_a).to(dtype);
  const Tensor sums = narrow(fft::ifft(fft::fft(weighted, size) * fft::fft(kernel, size)), -1, length - 1, points);
  return time_back(sums / narrow(inverse, 0, 0, points), dim, x);
}

inline void add_analytic_decompositions(const Decomposer& decompose) {
  decompose(signal::op::hilbert, hilbert_decomp);
  decompose(signal::op::chirp, chirp_decomp);
  decompose(signal::op::czt, czt_decomp);
}

}  // namespace argand::detail
