#pragma once

// What reconstruction of images leans on. The functions are templates, so that a program's own of these names still
// win.

#include "argand/dispatch/op.h"
#include "argand/prims/options.h"

namespace argand {

namespace ARGAND_PER_MODULE op {
inline constinit Op softshrink{"aten::softshrink(Tensor self, Scalar lambd=0.5) -> Tensor",
                               "Takes lambd off each magnitude, down to 0, and keeps the sign or phase."};
inline constinit Op finite_difference{
    "argand::finite_difference(Tensor self, int[1]? dim=None, *, bool periodic=False) -> Tensor",
    "The step to the next element along each of dim, stacked in front. The last is 0 unless periodic."};
inline constinit Op finite_difference_adjoint{
    "argand::finite_difference_adjoint(Tensor self, int[1]? dim=None, *, bool periodic=False) -> Tensor",
    "The adjoint of finite_difference with those arguments, which is minus the divergence."};
}  // namespace op

struct FiniteDifferenceOptions {
  detail::OnlyByName by_name = detail::OnlyByName();
  OptionalDims dim = {};  ///< All by default.
  bool periodic = false;
};

template <class = void>
Tensor softshrink(const Tensor& self, const Scalar& lambd = 0.5) {
  return dispatch(op::softshrink, self, lambd);
}
template <class = void>
Tensor finite_difference(const Tensor& self, const FiniteDifferenceOptions& options = {}) {
  return dispatch(op::finite_difference, self, options.dim, options.periodic);
}
template <class = void>
Tensor finite_difference_adjoint(const Tensor& self, const FiniteDifferenceOptions& options = {}) {
  return dispatch(op::finite_difference_adjoint, self, options.dim, options.periodic);
}

}  // namespace argand

namespace argand::fft {

namespace ARGAND_PER_MODULE op {
inline constinit Op centered_fft{"argand::fft_centered_fft(Tensor self, int[1]? dim=None, str? norm=None) -> Tensor",
                                 "fftshift(fftn(ifftshift(self))), in the memory of the result."};
inline constinit Op centered_ifft{"argand::fft_centered_ifft(Tensor self, int[1]? dim=None, str? norm=None) -> Tensor",
                                  "The same for ifftn."};
}  // namespace op

struct CenteredOptions {
  OptionalDims dim = {};  ///< All by default.
  std::optional<std::string> norm = {};
};

template <class = void>
Tensor centered_fft(const Tensor& self, const CenteredOptions& options = {}) {
  return dispatch(op::centered_fft, self, options.dim, options.norm);
}
template <class = void>
Tensor centered_ifft(const Tensor& self, const CenteredOptions& options = {}) {
  return dispatch(op::centered_ifft, self, options.dim, options.norm);
}

}  // namespace argand::fft

namespace argand::signal {

namespace ARGAND_PER_MODULE op {
inline constinit Op wavedec{
    "argand::signal_wavedec(Tensor x, str wavelet=\"db4\", int level=1, int[1]? dim=None) -> Tensor",
    "The orthogonal transform by \"haar\", or \"db1\" to \"db20\", of periodic x. Each level halves the front corner."};
inline constinit Op waverec{
    "argand::signal_waverec(Tensor x, str wavelet=\"db4\", int level=1, int[1]? dim=None) -> Tensor",
    "The inverse of wavedec, which is also its adjoint."};
}  // namespace op

/// A result is laid out as PyWavelets' `coeffs_to_array` of `wavedecn` in the mode "periodization".
struct WaveletOptions {
  std::string wavelet = "db4";
  int64_t level = 1;      ///< Each size must be a multiple of 2^level.
  OptionalDims dim = {};  ///< All by default.
};

template <class = void>
Tensor wavedec(const Tensor& x, const WaveletOptions& options = {}) {
  return dispatch(op::wavedec, x, options.wavelet, options.level, options.dim);
}
template <class = void>
Tensor waverec(const Tensor& x, const WaveletOptions& options = {}) {
  return dispatch(op::waverec, x, options.wavelet, options.level, options.dim);
}

}  // namespace argand::signal
