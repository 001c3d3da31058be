#pragma once

#include <charconv>
#include <complex>

#include "argand/decomp/signal/operands.h"
#include "argand/ops/imaging.h"
#include "argand/ops/literal.h"
#include "argand/ops/signal.h"

namespace argand::detail {

/// Daubechies' low-pass filter: `moments` zeros at -1, and the inner zeros of the polynomial in y = (2 - z - 1 / z) / 4
/// whose coefficients are the binomials (moments - 1 + k, k).
inline std::vector<double> daubechies_taps(int moments) {
  using Wide = std::complex<long double>;
  std::vector<long double> binomials{1};
  std::vector<Wide> roots;
  for (int k = 1; k < moments; ++k) {
    binomials.push_back(binomials.back() * (moments - 1 + k) / k);
    roots.push_back(std::polar(0.3L, (6.2L * k + 1) / moments));
  }
  for (int round = 0; round < 10 + 2 * moments; ++round) {  // The iteration of Durand and Kerner.
    for (Wide& root : roots) {
      Wide value = 0;
      Wide slope = binomials.back();
      for (auto term = binomials.rbegin(); term != binomials.rend(); ++term) value = value * root + *term;
      for (const Wide& other : roots) slope *= &other == &root ? 1 : root - other;
      root -= value / slope;
    }
  }
  std::vector<Wide> taps{std::sqrt(2.0L)};
  const auto add_zero = [&](Wide zero) {
    taps.emplace_back();
    for (std::size_t i = taps.size(); i-- > 0;) taps[i] = (taps[i] - (i > 0 ? zero * taps[i - 1] : 0)) / (1.0L - zero);
  };
  add_zero(-1);
  for (const Wide& y : roots) {
    const Wide z = 1.0L - 2.0L * y + 2.0L * std::sqrt(y * (y - 1.0L));
    add_zero(std::abs(z) < 1 ? z : 1.0L / z);
    add_zero(-1);
  }
  std::vector<double> rounded(taps.size());
  std::ranges::transform(taps, rounded.begin(), [](Wide tap) { return static_cast<double>(tap.real()); });
  return rounded;
}

class Wavelet {
 public:
  Wavelet(const std::string& name, DType dtype) {
    int moments = name == "haar" ? 1 : 0;
    if (name.starts_with("db")) std::from_chars(name.data() + 2, name.data() + name.size(), moments);
    ARGAND_CHECK(moments >= 1 && moments <= 20 && (name == "haar" || name == fmt::format("db{}", moments)), ValueError,
                 "the wavelet is '{}', but must be 'haar', or 'db1' to 'db20'", name);
    std::vector<double> taps = daubechies_taps(moments);
    for (std::size_t i = taps.size(); i-- > 0;) taps.push_back(i % 2 == 1 ? taps[i] : -taps[i]);
    taps_ = view(tensor(taps, real_dtype(dtype)), {2, -1});
    half_ = moments;
  }

  /// Along the last dimension, the low band and then the high one.
  Tensor split(const Tensor& x) const {
    const Tensor samples = unsqueeze(wrapped(x, half_ - 1), -2);
    return flatten(convolution_part(samples, flip(taps_, 1), 2 * half_ - 1, x.size(-1) / 2, 1, 2), -2);
  }
  Tensor merge(const Tensor& bands) const {
    const Tensor both = wrapped(unflatten(bands, -1, {2, bands.size(-1) / 2}), half_ / 2);
    return sum(convolution_part(both, taps_, half_ / 2 * 2 + half_ - 1, bands.size(-1), 2, 1), -2);
  }

 private:
  static Tensor wrapped(const Tensor& x, int64_t margin) {
    const int64_t length = x.size(-1);
    if (margin <= length) return cat({slice(x, -1, length - margin), x, slice(x, -1, 0, margin)}, -1);
    return narrow(wrapped(cat({x, x, x}, -1), margin), -1, length, length + 2 * margin);
  }

  Tensor taps_;  // Of synthesis: the low-pass filter, and the high-pass one.
  int64_t half_;
};

inline Tensor wavelet_transform(const Tensor& x, const std::string& name, int64_t level, const OptionalDims& dim,
                                bool is_inverse) {
  const Dims dims = dim ? wrap_dims(*dim, x.dim()) : Dims::range(0, x.dim());
  ARGAND_CHECK(x.dim() > 0, ShapeError, "got a 0-d tensor, but needs samples along a dimension");
  ARGAND_CHECK(level >= 0 && level <= 40, ValueError, "level is {}, but must be from 0 to 40", level);
  for (const int64_t each : dims) {
    ARGAND_CHECK(x.size(each) % (int64_t{1} << level) == 0, ShapeError,
                 "dim {} of shape {} has {} samples, but level {} needs a multiple of {}; pad it, or lower the level",
                 each, x.shape(), x.size(each), level, int64_t{1} << level);
  }
  const Tensor result = copy_(new_empty(x, x.shape(), compute_dtype(inexact_dtype(x.dtype()))), x);
  const Wavelet wavelet(name, result.dtype());
  for (int64_t step = 0; step < level && x.numel() > 0; ++step) {
    Tensor corner = result;
    for (const int64_t each : dims)
      corner = narrow(corner, each, 0, x.size(each) >> (is_inverse ? level - 1 - step : step));
    Tensor bands = corner;
    for (const int64_t each : dims) {
      const Tensor lines = transpose(bands, each, -1);
      bands = transpose(is_inverse ? wavelet.merge(lines) : wavelet.split(lines), each, -1);
    }
    copy_(corner, bands);
  }
  return result.to(inexact_dtype(x.dtype()));
}

inline void add_wavelet_decompositions(const Decomposer& decompose) {
  for (const bool is_inverse : {false, true}) {
    decompose(is_inverse ? signal::op::waverec : signal::op::wavedec,
              [=](const Tensor& x, const std::string& name, int64_t level, const OptionalDims& dim) {
                return wavelet_transform(x, name, level, dim, is_inverse);
              });
  }
}

}  // namespace argand::detail
