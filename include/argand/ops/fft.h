#pragma once

// Discrete Fourier transforms of any length. `n` and `s` pad the signal with zeros or trim it. `norm` names the
// direction that divides by the length, "backward" (the default) or "forward", or is "ortho" for its root in both.

#include "argand/dispatch/op.h"
#include "argand/prims/fft.h"
#include "argand/prims/options.h"

namespace argand::fft {

/// X(name, what it does). Each has a form for one dimension, `name2` for two and `namen` for any number.
#define ARGAND_TRANSFORMS(X)                                                \
  X(fft, "The Fourier transform")                                           \
  X(ifft, "The inverse Fourier transform")                                  \
  X(rfft, "The non-negative frequencies of a real signal's transform")      \
  X(irfft, "The real signal with these non-negative frequencies")           \
  X(hfft, "The real transform of a Hermitian signal, given its first half") \
  X(ihfft, "The first half of the Hermitian signal with this real transform")

#define ARGAND_TRANSFORM(name, doc)                                                                               \
  namespace op {                                                                                                  \
  inline constinit Op name{"aten::fft_" #name "(Tensor self, int? n=None, int dim=-1, str? norm=None) -> Tensor", \
                           doc ", along one dimension."};                                                         \
  inline constinit Op name##2 {"aten::fft_" #name                                                                 \
                               "2(Tensor self, int[1]? s=None, int[1] dim=[-2, -1], str? norm=None) -> Tensor",   \
                               doc ", over two dimensions."};                                                     \
  inline constinit Op name##n{"aten::fft_" #name                                                                  \
                              "n(Tensor self, int[1]? s=None, int[1]? dim=None, str? norm=None) -> Tensor",       \
                              doc ", over any dimensions."};                                                      \
  }                                                                                                               \
  inline Tensor name(const Tensor& self, std::optional<int64_t> n = {}, int64_t dim = -1,                         \
                     const std::optional<std::string>& norm = {}) {                                               \
    return dispatch(op::name, self, n, dim, norm);                                                                \
  }                                                                                                               \
  inline Tensor name##2(const Tensor& self, const OptionalDims& s = {}, const Dims& dim = {-2, -1},               \
                        const std::optional<std::string>& norm = {}) {                                            \
    return dispatch(op::name##2, self, s, dim, norm);                                                             \
  }                                                                                                               \
  inline Tensor name##n(const Tensor& self, const OptionalDims& s = {}, const OptionalDims& dim = {},             \
                        const std::optional<std::string>& norm = {}) {                                            \
    return dispatch(op::name##n, self, s, dim, norm);                                                             \
  }
ARGAND_TRANSFORMS(ARGAND_TRANSFORM)
#undef ARGAND_TRANSFORM
#undef ARGAND_TRANSFORMS

namespace op {
inline constinit Op fftshift{"aten::fft_fftshift(Tensor self, int[1]? dim=None) -> Tensor",
                             "Moves frequency zero to the middle."};
inline constinit Op ifftshift{"aten::fft_ifftshift(Tensor self, int[1]? dim=None) -> Tensor",
                              "Moves frequency zero back to the start."};
inline constinit Op fftfreq{"aten::fft_fftfreq(int n, float d=1., *, ScalarType? dtype=None) -> Tensor",
                            "The frequencies of fft, for n samples that are d apart."};
inline constinit Op rfftfreq{"aten::fft_rfftfreq(int n, float d=1., *, ScalarType? dtype=None) -> Tensor",
                             "The frequencies of rfft, for n samples that are d apart."};
}  // namespace op

inline Tensor fftshift(const Tensor& self, const OptionalDims& dim = {}) { return dispatch(op::fftshift, self, dim); }
inline Tensor ifftshift(const Tensor& self, const OptionalDims& dim = {}) { return dispatch(op::ifftshift, self, dim); }
template <DTypeOrOptions O = DTypeOptions>
Tensor fftfreq(int64_t n, double d = 1, const O& dtype = {}) {
  return dispatch(op::fftfreq, n, d, detail::dtype_in(dtype));
}
template <DTypeOrOptions O = DTypeOptions>
Tensor rfftfreq(int64_t n, double d = 1, const O& dtype = {}) {
  return dispatch(op::rfftfreq, n, d, detail::dtype_in(dtype));
}

}  // namespace argand::fft

namespace argand {

namespace op {
inline constinit Op stft{
    "aten::stft.center(Tensor self, int n_fft, int? hop_length=None, int? win_length=None, Tensor? window=None, "
    "bool center=True, str pad_mode=\"reflect\", bool normalized=False, bool? onesided=None, "
    "bool? return_complex=None, bool? align_to_window=None) -> Tensor",
    "The transforms of overlapping windowed frames, as frequencies by frames."};
inline constinit Op istft{
    "aten::istft(Tensor self, int n_fft, int? hop_length=None, int? win_length=None, Tensor? window=None, "
    "bool center=True, bool normalized=False, bool? onesided=None, int? length=None, bool return_complex=False) "
    "-> Tensor",
    "The signal whose stft is closest to self, by overlap-add."};
}  // namespace op

/// The result is complex unless `return_complex` is false, which gives a last dimension of (re, im).
inline Tensor stft(const Tensor& self, int64_t n_fft, std::optional<int64_t> hop_length = {},
                   std::optional<int64_t> win_length = {}, const std::optional<Tensor>& window = {}, bool center = true,
                   const std::string& pad_mode = "reflect", bool normalized = false, std::optional<bool> onesided = {},
                   std::optional<bool> return_complex = {}, std::optional<bool> align_to_window = {}) {
  return dispatch(op::stft, self, n_fft, hop_length, win_length, window, center, pad_mode, normalized, onesided,
                  return_complex, align_to_window);
}
inline Tensor istft(const Tensor& self, int64_t n_fft, std::optional<int64_t> hop_length = {},
                    std::optional<int64_t> win_length = {}, const std::optional<Tensor>& window = {},
                    bool center = true, bool normalized = false, std::optional<bool> onesided = {},
                    std::optional<int64_t> length = {}, bool return_complex = false) {
  return dispatch(op::istft, self, n_fft, hop_length, win_length, window, center, normalized, onesided, length,
                  return_complex);
}

}  // namespace argand
