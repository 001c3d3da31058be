#pragma once

// Filters on whole signals, with the names and values of scipy.signal. A result has the precision of `x`, and is
// complex if any operand is. The functions are templates, so that a program's own of these names still win.

#include "argand/ops/series.h"

namespace argand::signal {

namespace ARGAND_PER_MODULE op {
inline constinit Op lfilter{"argand::signal_lfilter(Tensor b, Tensor a, Tensor x, int dim=-1) -> Tensor",
                            "x through the filter with the numerator b and the denominator a."};
inline constinit Op lfilter_from{
    "argand::signal_lfilter.zi(Tensor b, Tensor a, Tensor x, Tensor zi, int dim=-1) -> (Tensor y, Tensor zf)",
    "lfilter from the state zi, which has the filter's order along dim, and the state that it leaves."};
inline constinit Op sosfilt{"argand::signal_sosfilt(Tensor sos, Tensor x, int dim=-1) -> Tensor",
                            "x through second-order sections, each a row b0, b1, b2, a0, a1, a2."};
inline constinit Op sosfilt_from{
    "argand::signal_sosfilt.zi(Tensor sos, Tensor x, Tensor zi, int dim=-1) -> (Tensor y, Tensor zf)",
    "sosfilt from the state zi, which has that of lfilter for each section, and the state that it leaves."};
inline constinit Op lfilter_zi{"argand::signal_lfilter_zi(Tensor b, Tensor a) -> Tensor",
                               "The state of lfilter after a long run of ones."};
inline constinit Op sosfilt_zi{"argand::signal_sosfilt_zi(Tensor sos) -> Tensor",
                               "The state of sosfilt after a long run of ones."};
inline constinit Op lfiltic{"argand::signal_lfiltic(Tensor b, Tensor a, Tensor y, Tensor? x=None) -> Tensor",
                            "The state of lfilter after the outputs y and the inputs x, the latest first."};
inline constinit Op filtfilt{
    "argand::signal_filtfilt(Tensor b, Tensor a, Tensor x, int dim=-1, *, str padtype=\"odd\", int? padlen=None) -> "
    "Tensor",
    "lfilter forward and then backward, which leaves no delay. padtype may also be \"even\" or \"constant\"."};
inline constinit Op sosfiltfilt{
    "argand::signal_sosfiltfilt(Tensor sos, Tensor x, int dim=-1, *, str padtype=\"odd\", int? padlen=None) -> Tensor",
    "filtfilt for sections."};
inline constinit Op medfilt{"argand::signal_medfilt(Tensor x, int kernel_size=3, int dim=-1) -> Tensor",
                            "The median of an odd number of samples around each, with zeros beyond the ends."};
inline constinit Op detrend{"argand::signal_detrend(Tensor x, str type=\"linear\", int dim=-1) -> Tensor",
                            "x less its least-squares line, or for \"constant\" its mean."};
inline constinit Op find_peaks{
    "argand::signal_find_peaks(Tensor x, *, float? height=None, int? distance=None, float? prominence=None) -> Tensor",
    "The positions of a vector's local maxima that reach those least values. The count depends on the data."};
}  // namespace op

struct FiltfiltOptions {
  int64_t dim = -1;
  std::string padtype = "odd";
  std::optional<int64_t> padlen = {};  ///< At each end. By default three times one more than the order.
};

struct MedfiltOptions {
  int64_t kernel_size = 3;
  int64_t dim = -1;
};

struct DetrendOptions {
  std::string type = "linear";
  int64_t dim = -1;
};

struct FindPeaksOptions {
  std::optional<double> height = {};
  std::optional<int64_t> distance = {};   ///< To any higher peak that is kept.
  std::optional<double> prominence = {};  ///< The descent on the way to higher ground, or to an end, on either side.
};

struct FilterResult {
  Tensor y;
  Tensor zf;  ///< It keeps the precision of the coefficients.
};

template <class = void>
Tensor lfilter(const Tensor& b, const Tensor& a, const Tensor& x, const DimOptions& options = {}) {
  return dispatch(op::lfilter, b, a, x, options.dim);
}
template <std::derived_from<Tensor> State>
FilterResult lfilter(const Tensor& b, const Tensor& a, const Tensor& x, const State& zi,
                     const DimOptions& options = {}) {
  return dispatch<FilterResult>(op::lfilter_from, b, a, x, zi, options.dim);
}
template <class = void>
Tensor sosfilt(const Tensor& sos, const Tensor& x, const DimOptions& options = {}) {
  return dispatch(op::sosfilt, sos, x, options.dim);
}
template <std::derived_from<Tensor> State>
FilterResult sosfilt(const Tensor& sos, const Tensor& x, const State& zi, const DimOptions& options = {}) {
  return dispatch<FilterResult>(op::sosfilt_from, sos, x, zi, options.dim);
}
template <class = void>
Tensor lfilter_zi(const Tensor& b, const Tensor& a) {
  return dispatch(op::lfilter_zi, b, a);
}
template <class = void>
Tensor sosfilt_zi(const Tensor& sos) {
  return dispatch(op::sosfilt_zi, sos);
}
template <class = void>
Tensor lfiltic(const Tensor& b, const Tensor& a, const Tensor& y, const std::optional<Tensor>& x = {}) {
  return dispatch(op::lfiltic, b, a, y, x);
}
template <class = void>
Tensor filtfilt(const Tensor& b, const Tensor& a, const Tensor& x, const FiltfiltOptions& options = {}) {
  return dispatch(op::filtfilt, b, a, x, options.dim, options.padtype, options.padlen);
}
template <class = void>
Tensor sosfiltfilt(const Tensor& sos, const Tensor& x, const FiltfiltOptions& options = {}) {
  return dispatch(op::sosfiltfilt, sos, x, options.dim, options.padtype, options.padlen);
}
template <class = void>
Tensor medfilt(const Tensor& x, const MedfiltOptions& options = {}) {
  return dispatch(op::medfilt, x, options.kernel_size, options.dim);
}
template <class = void>
Tensor detrend(const Tensor& x, const DetrendOptions& options = {}) {
  return dispatch(op::detrend, x, options.type, options.dim);
}
template <class = void>
Tensor find_peaks(const Tensor& x, const FindPeaksOptions& options = {}) {
  return dispatch(op::find_peaks, x, options.height, options.distance, options.prominence);
}

}  // namespace argand::signal

namespace argand::detail {

inline constinit Op cascade{"argand::_cascade(Tensor x, Tensor b, Tensor a, Tensor state) -> (Tensor y, Tensor state)",
                            "The last dimension of x through each row of b over that of a, in the transposed direct "
                            "form. state is [channels..., "
                            "rows, order], in the dtype to compute in."};
inline constinit Op all_pole{
    "argand::_all_pole(Tensor x, Tensor a) -> Tensor",
    "The y whose convolution with the vector a, which starts with 1, is x. That has the dtype to compute in."};
inline constinit Op running_median{
    "argand::_running_median(Tensor x, int size) -> Tensor",
    "Along the last dimension, where the median of each run of an odd size is, or else a NaN."};

}  // namespace argand::detail
