#pragma once

// Spectra and their estimates, with the conventions of ops/filter.h.

#include "argand/ops/filter.h"
#include "argand/prims/options.h"

#define ARGAND_SEGMENTS(window)                                              \
  "*, float fs=1, str window=\"" window                                      \
  "\", int nperseg=256, int? noverlap=None, bool detrend=True, str scaling=" \
  "\"density\", int dim=-1, int? nfft=None, bool return_onesided=True, float? beta=None"

namespace argand::signal {

namespace ARGAND_PER_MODULE op {
inline constinit Op hilbert{"argand::signal_hilbert(Tensor x, int dim=-1) -> Tensor",
                            "The analytic signal, whose real part is x and which has no negative frequencies."};
inline constinit Op czt{"argand::signal_czt(Tensor x, int? m=None, Scalar? w=None, Scalar a=1, int dim=-1) -> Tensor",
                        "The z-transform at the m points a w^-k. By default that is the FFT."};
inline constinit Op welch{
    "argand::signal_welch(Tensor x, " ARGAND_SEGMENTS("hann") ") -> (Tensor frequencies, Tensor power)",
    "The mean power of windowed segments, for each unit of frequency, or for \"spectrum\" of a tone."};
inline constinit Op csd{
    "argand::signal_csd(Tensor x, Tensor y, " ARGAND_SEGMENTS("hann") ") -> (Tensor frequencies, Tensor power)",
    "welch for the conjugate of x's spectrum times y's."};
inline constinit Op coherence{"argand::signal_coherence(Tensor x, Tensor y, " ARGAND_SEGMENTS(
                                  "hann") ") -> (Tensor frequencies, Tensor coherence)",
                              "The squared magnitude of csd over the product of both powers, from 0 to 1."};
inline constinit Op spectrogram{
    "argand::signal_spectrogram(Tensor x, " ARGAND_SEGMENTS("tukey") ", str mode=\"psd\") -> (Tensor frequencies, "
                                                                     "Tensor times, Tensor spectra)",
    "The terms of welch along a new last dimension. mode may also be \"complex\" or \"magnitude\"."};
inline constinit Op chirp{
    "argand::signal_chirp(Tensor t, float f0, float t1, float f1, str method=\"linear\", float phi=0, *, "
    "bool complex=False) -> Tensor",
    "A tone at the times t, whose frequency is f0 at 0 and f1 at t1. method may also be \"quadratic\", "
    "\"logarithmic\" or \"hyperbolic\"."};
}  // namespace op

#undef ARGAND_SEGMENTS

struct CztOptions {
  std::optional<int64_t> m = {};
  std::optional<Scalar> w = {};
  Scalar a = 1;
  int64_t dim = -1;
};

struct WelchOptions {
  double fs = 1;
  std::string window = "hann";           ///< A name of `get_window`.
  int64_t nperseg = 256;                 ///< A shorter signal is one segment.
  std::optional<int64_t> noverlap = {};  ///< Half a segment by default.
  detail::StrictBool detrend = true;     ///< Removes each segment's mean, and so a carrier at frequency 0.
  std::string scaling = "density";
  int64_t dim = -1;
  std::optional<int64_t> nfft = {};  ///< Pads each segment with zeros.
  bool return_onesided = true;       ///< Complex input always gives two sides, in the order of the FFT.
  std::optional<double> beta = {};   ///< The window's parameter.
};

struct SpectrogramOptions {
  double fs = 1;
  std::string window = "tukey";
  int64_t nperseg = 256;
  std::optional<int64_t> noverlap = {};  ///< An eighth of a segment by default.
  detail::StrictBool detrend = true;
  std::string scaling = "density";
  int64_t dim = -1;
  std::optional<int64_t> nfft = {};
  bool return_onesided = true;
  std::optional<double> beta = {};  ///< 0.25 for "tukey" by default.
  std::string mode = "psd";
};

struct ChirpOptions {
  std::string method = "linear";
  double phi = 0;        ///< The phase at time 0, in degrees.
  bool complex = false;  ///< Gives exp(i phase) in the place of its cosine.
};

struct PowerResult {
  Tensor frequencies;
  Tensor power;
};

struct CoherenceResult {
  Tensor frequencies;
  Tensor coherence;
};

struct SpectrogramResult {
  Tensor frequencies;
  Tensor times;
  Tensor spectra;
};

template <class = void>
Tensor hilbert(const Tensor& x, const DimOptions& options = {}) {
  return dispatch(op::hilbert, x, options.dim);
}
template <class = void>
Tensor czt(const Tensor& x, const CztOptions& options = {}) {
  return dispatch(op::czt, x, options.m, options.w, options.a, options.dim);
}
template <class = void>
PowerResult welch(const Tensor& x, const WelchOptions& options = {}) {
  const auto& [fs, window, nperseg, noverlap, detrend, scaling, dim, nfft, onesided, beta] = options;
  return dispatch<PowerResult>(op::welch, x, fs, window, nperseg, noverlap, detrend.value, scaling, dim, nfft, onesided,
                               beta);
}
template <class = void>
PowerResult csd(const Tensor& x, const Tensor& y, const WelchOptions& options = {}) {
  const auto& [fs, window, nperseg, noverlap, detrend, scaling, dim, nfft, onesided, beta] = options;
  return dispatch<PowerResult>(op::csd, x, y, fs, window, nperseg, noverlap, detrend.value, scaling, dim, nfft,
                               onesided, beta);
}
template <class = void>
CoherenceResult coherence(const Tensor& x, const Tensor& y, const WelchOptions& options = {}) {
  const auto& [fs, window, nperseg, noverlap, detrend, scaling, dim, nfft, onesided, beta] = options;
  return dispatch<CoherenceResult>(op::coherence, x, y, fs, window, nperseg, noverlap, detrend.value, scaling, dim,
                                   nfft, onesided, beta);
}
template <class = void>
SpectrogramResult spectrogram(const Tensor& x, const SpectrogramOptions& options = {}) {
  const auto& [fs, window, nperseg, noverlap, detrend, scaling, dim, nfft, onesided, beta, mode] = options;
  return dispatch<SpectrogramResult>(op::spectrogram, x, fs, window, nperseg, noverlap, detrend.value, scaling, dim,
                                     nfft, onesided, beta, mode);
}
template <class = void>
Tensor chirp(const Tensor& t, double f0, double t1, double f1, const ChirpOptions& options = {}) {
  return dispatch(op::chirp, t, f0, t1, f1, options.method, options.phi, options.complex);
}

}  // namespace argand::signal
