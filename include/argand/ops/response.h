#pragma once

// Windows, the taps that they give, and what a filter does to each frequency. The functions are templates, so that a
// program's own of these names still win.

#include "argand/ops/frequencies.h"
#include "argand/ops/literal.h"
#include "argand/prims/options.h"

namespace argand::signal {

namespace ARGAND_PER_MODULE op {
inline constinit Op get_window{
    "argand::signal_get_window(str window, int length, *, bool fftbins=True, float? beta=None) -> Tensor",
    "A float64 window, periodic unless fftbins is false: \"boxcar\", \"triang\", \"bartlett\", \"cosine\", \"hann\", "
    "\"hamming\", \"blackman\", \"blackmanharris\", \"nuttall\" or \"flattop\", or with the parameter beta \"kaiser\", "
    "\"tukey\" or \"gaussian\"."};
inline constinit Op firwin{
    "argand::signal_firwin(int numtaps, Tensor cutoff, *, str window=\"hamming\", float? beta=None, "
    "bool pass_zero=True, float fs=2) -> Tensor",
    "Float64 taps by the window method. Passing and stopping bands alternate at the cutoffs."};
inline constinit Op freqz{
    "argand::signal_freqz(Tensor b, Tensor a, int count=512, *, bool whole=False, float fs=6.283185307179586) -> "
    "(Tensor frequencies, Tensor response)",
    "The response of b over a at count frequencies below fs / 2, or if whole below fs. Leading dimensions broadcast."};
inline constinit Op sosfreqz{
    "argand::signal_sosfreqz(Tensor sos, int count=512, *, bool whole=False, float fs=6.283185307179586) -> "
    "(Tensor frequencies, Tensor response)",
    "freqz for sections."};
inline constinit Op group_delay{
    "argand::signal_group_delay(Tensor b, Tensor a, int count=512, *, bool whole=False, float fs=6.283185307179586) -> "
    "(Tensor frequencies, Tensor delay)",
    "The delay in samples at the frequencies of freqz, and 0 at a zero or a pole."};
}  // namespace op

struct WindowOptions {
  bool fftbins = true;
  /// Kaiser's beta, the tapered fraction of Tukey's window (0.5 by default), or a Gaussian's deviation in samples.
  std::optional<double> beta = {};
};

struct FirwinOptions {
  std::string window = "hamming";
  std::optional<double> beta = {};
  detail::StrictBool pass_zero = true;
  double fs = 2;
};

struct FreqzOptions {
  int64_t count = 512;
  bool whole = false;
  double fs = 6.283185307179586;
};

struct FreqzResult {
  Tensor frequencies;
  Tensor response;
};

struct GroupDelayResult {
  Tensor frequencies;
  Tensor delay;
};

template <class = void>
Tensor get_window(const std::string& window, int64_t length, const WindowOptions& options = {}) {
  return dispatch(op::get_window, window, length, options.fftbins, options.beta);
}
template <std::derived_from<Tensor> Cutoff>
Tensor firwin(int64_t numtaps, const Cutoff& cutoff, const FirwinOptions& options = {}) {
  return dispatch(op::firwin, numtaps, cutoff, options.window, options.beta, options.pass_zero.value, options.fs);
}
template <class Number = double>
Tensor firwin(int64_t numtaps, const Frequencies& cutoff, const FirwinOptions& options = {}) {
  return firwin(numtaps, tensor(std::span<const Number>(cutoff.values)), options);
}
template <class = void>
FreqzResult freqz(const Tensor& b, const Tensor& a, const FreqzOptions& options = {}) {
  return dispatch<FreqzResult>(op::freqz, b, a, options.count, options.whole, options.fs);
}
template <class = void>
FreqzResult sosfreqz(const Tensor& sos, const FreqzOptions& options = {}) {
  return dispatch<FreqzResult>(op::sosfreqz, sos, options.count, options.whole, options.fs);
}
template <class = void>
GroupDelayResult group_delay(const Tensor& b, const Tensor& a, const FreqzOptions& options = {}) {
  return dispatch<GroupDelayResult>(op::group_delay, b, a, options.count, options.whole, options.fs);
}

}  // namespace argand::signal
