#pragma once

// Recursive filters, as in scipy.signal with output="sos". A design is float64 [sections, 6], and each row is b0, b1,
// b2, 1, a1, a2. Ripples and attenuations are in decibels. The functions are templates, so that a program's own of
// these names still win.

#include <string>

#include "argand/core/tensor.h"
#include "argand/ops/frequencies.h"

namespace argand::signal {

struct IirOptions {
  std::string btype = "lowpass";  ///< Or "highpass", or with two cutoffs "bandpass" or "bandstop".
  double fs = 2;
};

struct BesselOptions {
  std::string btype = "lowpass";
  /// "phase" has Butterworth's asymptotes, "delay" a group delay of one over the cutoff, and "mag" is 3 dB down there.
  std::string norm = "phase";
  double fs = 2;
};

struct IirDesignOptions {
  std::string ftype = "ellip";  ///< Or "butter", "cheby1" or "cheby2".
  double fs = 2;
};

/// The least order that meets a specification, and the arguments that go with it.
struct OrderEstimate {
  int64_t order;
  Frequencies cutoff;
  std::string btype;
};

}  // namespace argand::signal

namespace argand::detail {

struct IirFamily {
  std::string name;
  double ripple = 0;
  double attenuation = 0;
  std::string norm = {};
};

Tensor design_iir(const IirFamily& family, int64_t order, const signal::Frequencies& cutoff,
                  const signal::IirOptions& options);
signal::OrderEstimate estimate_order(const IirFamily& family, const signal::Frequencies& pass,
                                     const signal::Frequencies& stop, double fs);
Tensor design_resonator(bool is_notch, double frequency, double quality, double fs);
Tensor sections_of_roots(const Tensor& zeros, const Tensor& poles, double gain);

}  // namespace argand::detail

namespace argand::signal {

/// Maximally flat, and 3 dB down at the cutoff. Two cutoffs double the order, in every family.
template <class = void>
Tensor butter(int64_t order, const Frequencies& cutoff, const IirOptions& options = {}) {
  return detail::design_iir({"butter"}, order, cutoff, options);
}
/// Ripples by `rp` up to the cutoff.
template <class = void>
Tensor cheby1(int64_t order, double rp, const Frequencies& cutoff, const IirOptions& options = {}) {
  return detail::design_iir({"cheby1", rp}, order, cutoff, options);
}
/// Stays `rs` down from the cutoff on.
template <class = void>
Tensor cheby2(int64_t order, double rs, const Frequencies& cutoff, const IirOptions& options = {}) {
  return detail::design_iir({"cheby2", 0, rs}, order, cutoff, options);
}
/// Ripples by `rp` up to the cutoff, and falls to `rs` down as soon as any filter can.
template <class = void>
Tensor ellip(int64_t order, double rp, double rs, const Frequencies& cutoff, const IirOptions& options = {}) {
  return detail::design_iir({"ellip", rp, rs}, order, cutoff, options);
}
/// The flattest group delay, well below Nyquist.
template <class = void>
Tensor bessel(int64_t order, const Frequencies& cutoff, const BesselOptions& options = {}) {
  return detail::design_iir({"bessel", 0, 0, options.norm}, order, cutoff, {options.btype, options.fs});
}

/// For a loss of at most `gpass` up to the edges `wp`, and of at least `gstop` from the edges `ws`.
template <class = void>
OrderEstimate buttord(const Frequencies& wp, const Frequencies& ws, double gpass, double gstop,
                      const RateOptions& options = {}) {
  return detail::estimate_order({"butter", gpass, gstop}, wp, ws, options.fs);
}
template <class = void>
OrderEstimate cheb1ord(const Frequencies& wp, const Frequencies& ws, double gpass, double gstop,
                       const RateOptions& options = {}) {
  return detail::estimate_order({"cheby1", gpass, gstop}, wp, ws, options.fs);
}
template <class = void>
OrderEstimate cheb2ord(const Frequencies& wp, const Frequencies& ws, double gpass, double gstop,
                       const RateOptions& options = {}) {
  return detail::estimate_order({"cheby2", gpass, gstop}, wp, ws, options.fs);
}
template <class = void>
OrderEstimate ellipord(const Frequencies& wp, const Frequencies& ws, double gpass, double gstop,
                       const RateOptions& options = {}) {
  return detail::estimate_order({"ellip", gpass, gstop}, wp, ws, options.fs);
}
/// The filter of that estimate.
template <class = void>
Tensor iirdesign(const Frequencies& wp, const Frequencies& ws, double gpass, double gstop,
                 const IirDesignOptions& options = {}) {
  const detail::IirFamily family{options.ftype, gpass, gstop};
  const OrderEstimate least = detail::estimate_order(family, wp, ws, options.fs);
  return detail::design_iir(family, least.order, least.cutoff, {least.btype, options.fs});
}

/// One section that removes `w0`, or keeps only it. Its 3 dB points are `w0 / quality` apart.
template <class = void>
Tensor iirnotch(double w0, double quality, const RateOptions& options = {}) {
  return detail::design_resonator(true, w0, quality, options.fs);
}
template <class = void>
Tensor iirpeak(double w0, double quality, const RateOptions& options = {}) {
  return detail::design_resonator(false, w0, quality, options.fs);
}

/// Sections for vectors of zeros and poles, each real or beside its conjugate in the list.
template <class = void>
Tensor zpk2sos(const Tensor& zeros, const Tensor& poles, double gain) {
  return detail::sections_of_roots(zeros, poles, gain);
}

}  // namespace argand::signal
