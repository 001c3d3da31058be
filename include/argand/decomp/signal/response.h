#pragma once

#include <map>

#include "argand/decomp/signal/operands.h"
#include "argand/decomp/window.h"
#include "argand/ops/response.h"

namespace argand::detail {

inline Tensor get_window_decomp(const std::string& name, int64_t length, bool periodic, std::optional<double> beta) {
  using std::numbers::pi;
  const std::map<std::string, std::vector<double>> cosine_sums = {
      {"boxcar", {1}},
      {"blackmanharris", {0.35875, 0.48829, 0.14128, 0.01168}},
      {"nuttall", {0.3635819, 0.4891775, 0.1365995, 0.0106411}},
      {"flattop", {0.21557895, 0.41663158, 0.277263158, 0.083578947, 0.006947368}}};
  const bool needs_beta = name == "kaiser" || name == "gaussian";
  ARGAND_CHECK(beta || !needs_beta, ValueError, "the window '{}' needs its parameter, beta", name);
  ARGAND_CHECK(!beta || needs_beta || name == "tukey", ValueError,
               "beta is {}, but the window is '{}'; only 'kaiser', 'tukey' and 'gaussian' take it", *beta, name);
  ARGAND_CHECK(!beta || (std::isfinite(*beta) && (name == "gaussian" ? *beta > 0 : *beta >= 0)), ValueError,
               "beta is {}, but must be finite and not negative, and for 'gaussian' above 0", *beta);
  if (name == "hann") return hann_window(length, periodic, DType::float64);
  if (name == "hamming") return hamming_window(length, periodic, DType::float64);
  if (name == "blackman") return blackman_window(length, periodic, DType::float64);
  if (name == "bartlett") return bartlett_window(length, periodic, DType::float64);
  if (name == "kaiser") return kaiser_window(length, periodic, *beta, DType::float64);
  const auto sampled = [&](auto shape) { return sampled_window(length, periodic, DType::float64, shape); };
  const double span = static_cast<double>(length) - double(!periodic);  // From -1 to 1, in samples.
  if (name == "triang")
    return sampled([&](const Tensor& x) { return 1 - abs(x) * span / (span + 2 - std::fmod(span, 2)); });
  if (name == "cosine") return sampled([&](const Tensor& x) { return cos(x * (pi / 2 * span / (span + 1))); });
  if (name == "gaussian") return sampled([&](const Tensor& x) { return exp(-0.5 * square(x * (span / 2) / *beta)); });
  if (name == "tukey") {
    const double taper = std::min(beta.value_or(0.5), 1.0);
    return sampled([&](const Tensor& x) {
      return taper == 0 ? ones_like(x) : 0.5 - 0.5 * cos(pi * clamp((1 - abs(x)) / taper, 0, 1));
    });
  }
  const auto weights = cosine_sums.find(name);
  ARGAND_CHECK(weights != cosine_sums.end(), ValueError,
               "the window is '{}', but must be boxcar, triang, bartlett, cosine, hann, hamming, blackman, "
               "blackmanharris, nuttall, flattop, kaiser, tukey or gaussian",
               name);
  return sampled([&](const Tensor& x) {
    return sum(tensor(weights->second) * cos(unsqueeze(pi * x, 1) * arange(std::ssize(weights->second))), 1);
  });
}

inline Tensor firwin_decomp(int64_t numtaps, const Tensor& cutoff, const std::string& window,
                            std::optional<double> beta, bool pass_zero, double fs) {
  check_sample_rate(fs);
  ARGAND_CHECK(numtaps >= 1, ValueError, "numtaps is {}, but must be 1 or more", numtaps);
  ARGAND_CHECK(!cutoff.is_complex(), TypeError, "cutoff is {}, but frequencies are real", cutoff.dtype());
  const Tensor given = in_double(coefficients_in(cutoff, "cutoff"));
  const bool passes_nyquist = (given.numel() % 2 == 1) != pass_zero;
  ARGAND_CHECK(!passes_nyquist || numtaps % 2 == 1, ValueError,
               "numtaps is {}, but an even number has no gain at fs / 2, which this filter passes; take one more",
               numtaps);
  prims::check((given > constant_pad_nd(given, {1, -1})) & (given < fs / 2),
               fmt::format("cutoff has {{value}}, but must rise, between 0 and fs / 2, which is {}", fs / 2),
               {.value = given});
  const Tensor edges =
      constant_pad_nd(constant_pad_nd(given / (fs / 2), {int{pass_zero}, 0}), {0, int{passes_nyquist}}, 1);
  const Tensor times = arange(numtaps, DType::float64) - static_cast<double>(numtaps - 1) / 2;
  const Tensor below = unsqueeze(edges, 1) * sinc(unsqueeze(edges, 1) * times);
  const Tensor taps = sum(slice(below, 0, 1, {}, 2) - slice(below, 0, 0, {}, 2), 0) *
                      signal::get_window(window, numtaps, {.fftbins = false, .beta = beta});
  // The gain is 1 at the centre of the first band, or at 0 or Nyquist if that reaches it.
  const Tensor centre = pass_zero ? edges[0] : given.numel() == 1 ? edges[1] : (edges[0] + edges[1]) / 2;
  const Tensor gain = sum(taps * cos(std::numbers::pi * centre * times));
  require(gain != 0, fmt::format("the window '{}' leaves nothing of {} taps; take more", window, numtaps));
  return taps / gain;
}

/// Evenly spaced frequencies, at which a polynomial in 1 / z is the transform of its coefficients.
class FrequencyGrid {
 public:
  FrequencyGrid(int64_t count, bool whole, double fs)
      : count_(count), circle_(whole ? count : checked_mul(count, 2)), fs_(fs) {
    check_sample_rate(fs);
    ARGAND_CHECK(count >= 1, ValueError, "count is {}, but must be 1 or more", count);
  }

  Tensor values_of(const Tensor& coefficients) const {
    const Tensor terms = time_last(in_double(with_a_dim(coefficients)), -1, 1);
    const int64_t turns = ceil_div(terms.size(-1), circle_);
    const Tensor folded = sum(unflatten(resized_along(terms, -1, turns * circle_), -1, {turns, circle_}), -2);
    return narrow(fft::fft(folded), -1, 0, count_);
  }

  TensorList with(const Tensor& values, DType dtype) const {
    const Tensor frequencies = arange(count_, DType::float64) * (fs_ / static_cast<double>(circle_));
    return {frequencies.to(with_kind_of(frequencies, dtype)), contiguous(values.to(with_kind_of(values, dtype)))};
  }

 private:
  int64_t count_;
  int64_t circle_;
  double fs_;
};

inline TensorList group_delay_decomp(const Tensor& b, const Tensor& a, int64_t count, bool whole, double fs) {
  const FrequencyGrid grid(count, whole, fs);
  const auto delay_of = [&](const Tensor& given) -> std::pair<Tensor, Tensor> {
    const Tensor terms = in_double(with_a_dim(given));
    const Tensor values = grid.values_of(terms);
    const Tensor is_root = abs(values) <= 0x1p-52 * sum(abs(terms), -1, true);
    return {real(grid.values_of(terms * arange(terms.size(-1))) / where(is_root, 1, values)), is_root};
  };
  const auto [of_zeros, is_zero] = delay_of(b);
  const auto [of_poles, is_pole] = delay_of(a);
  return grid.with(where(is_zero | is_pole, 0, of_zeros - of_poles), joint_dtype({b, a}));
}

inline void add_response_decompositions(const Decomposer& decompose) {
  decompose(signal::op::get_window, get_window_decomp);
  decompose(signal::op::firwin, firwin_decomp);
  decompose(signal::op::freqz, [](const Tensor& b, const Tensor& a, int64_t count, bool whole, double fs) {
    const FrequencyGrid grid(count, whole, fs);
    return grid.with(grid.values_of(b) / grid.values_of(a), joint_dtype({b, a}));
  });
  decompose(signal::op::sosfreqz, [](const Tensor& sos, int64_t count, bool whole, double fs) {
    check_sections(sos);
    const FrequencyGrid grid(count, whole, fs);
    return grid.with(prod(grid.values_of(narrow(sos, 1, 0, 3)) / grid.values_of(narrow(sos, 1, 3, 3)), 0), sos.dtype());
  });
  decompose(signal::op::group_delay, group_delay_decomp);
}

}  // namespace argand::detail
