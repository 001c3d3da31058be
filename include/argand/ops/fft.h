#pragma once

// Discrete Fourier transforms of any length. `n` and `s` pad the signal with zeros or trim it. `norm` names the
// direction that divides by the length, "backward" (the default) or "forward", or is "ortho" for its root in both.

#include "argand/dispatch/op.h"
#include "argand/prims/fft.h"
#include "argand/prims/options.h"

namespace argand::detail {

/// The base of a function that takes its arguments in order or as options. Overloads would keep programs from passing
/// it by name, so it is an object that converts to the plain function. The positional call is a template, and so loses
/// where GCC lets designated initialisers reach both.
template <class... Ps>
class FunctionWithOptions {
 public:
  using PlainFunction = Tensor (*)(const Tensor&, Ps...);

  template <const Op& op>
  static constexpr PlainFunction of() {
    return [](const Tensor& self, Ps... args) { return dispatch(op, self, args...); };
  }

  template <std::convertible_to<PlainFunction> F>
  constexpr FunctionWithOptions(const F& function) : function_(function) {}
  constexpr operator PlainFunction() const { return function_; }
  constexpr PlainFunction operator&() const { return function_; }  // NOLINT(google-runtime-operator)

 protected:
  PlainFunction function_;
};

}  // namespace argand::detail

namespace argand::fft {

/// For one dimension: `fft(x, {.dim = 0, .norm = "ortho"})`.
struct FftOptions {
  detail::OnlyByName by_name = detail::OnlyByName();
  std::optional<int64_t> n = {};
  int64_t dim = -1;
  std::optional<std::string> norm = {};
};

/// For two dimensions, by default the last, or for any number, by default all.
struct FftnOptions {
  detail::OnlyByName by_name = detail::OnlyByName();
  OptionalDims s = {};
  OptionalDims dim = {};
  std::optional<std::string> norm = {};
};

struct FftshiftOptions {
  detail::OnlyByName by_name = detail::OnlyByName();
  OptionalDims dim = {};
};

}  // namespace argand::fft

namespace argand::detail {

using NormName = std::optional<std::string>;

struct FftFunction : FunctionWithOptions<std::optional<int64_t>, int64_t, const NormName&> {
  using FunctionWithOptions::FunctionWithOptions;

  template <class = void>
  Tensor operator()(const Tensor& self, std::optional<int64_t> n = {}, int64_t dim = -1,
                    const NormName& norm = {}) const {
    return function_(self, n, dim, norm);
  }
  Tensor operator()(const Tensor& self, const fft::FftOptions& options) const {
    return function_(self, options.n, options.dim, options.norm);
  }
};

struct Fft2Function : FunctionWithOptions<const OptionalDims&, const Dims&, const NormName&> {
  using FunctionWithOptions::FunctionWithOptions;

  template <class = void>
  Tensor operator()(const Tensor& self, const OptionalDims& s = {}, const Dims& dim = {-2, -1},
                    const NormName& norm = {}) const {
    return function_(self, s, dim, norm);
  }
  Tensor operator()(const Tensor& self, const fft::FftnOptions& options) const {
    return function_(self, options.s, options.dim.value_or(Dims{-2, -1}), options.norm);
  }
};

struct FftnFunction : FunctionWithOptions<const OptionalDims&, const OptionalDims&, const NormName&> {
  using FunctionWithOptions::FunctionWithOptions;

  template <class = void>
  Tensor operator()(const Tensor& self, const OptionalDims& s = {}, const OptionalDims& dim = {},
                    const NormName& norm = {}) const {
    return function_(self, s, dim, norm);
  }
  Tensor operator()(const Tensor& self, const fft::FftnOptions& options) const {
    return function_(self, options.s, options.dim, options.norm);
  }
};

struct FftshiftFunction : FunctionWithOptions<const OptionalDims&> {
  using FunctionWithOptions::FunctionWithOptions;

  template <class = void>
  Tensor operator()(const Tensor& self, const OptionalDims& dim = {}) const {
    return function_(self, dim);
  }
  Tensor operator()(const Tensor& self, const fft::FftshiftOptions& options) const {
    return function_(self, options.dim);
  }
};

}  // namespace argand::detail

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
  namespace ARGAND_PER_MODULE op {                                                                                \
  inline constinit Op name{"aten::fft_" #name "(Tensor self, int? n=None, int dim=-1, str? norm=None) -> Tensor", \
                           doc ", along one dimension."};                                                         \
  inline constinit Op name##2 {"aten::fft_" #name                                                                 \
                               "2(Tensor self, int[1]? s=None, int[1] dim=[-2, -1], str? norm=None) -> Tensor",   \
                               doc ", over two dimensions."};                                                     \
  inline constinit Op name##n{"aten::fft_" #name                                                                  \
                              "n(Tensor self, int[1]? s=None, int[1]? dim=None, str? norm=None) -> Tensor",       \
                              doc ", over any dimensions."};                                                      \
  }                                                                                                               \
  inline constexpr detail::FftFunction name = detail::FftFunction::of<op::name>();                                \
  inline constexpr detail::Fft2Function name##2 = detail::Fft2Function::of<op::name##2>();                        \
  inline constexpr detail::FftnFunction name##n = detail::FftnFunction::of<op::name##n>();
ARGAND_TRANSFORMS(ARGAND_TRANSFORM)
#undef ARGAND_TRANSFORM
#undef ARGAND_TRANSFORMS

namespace ARGAND_PER_MODULE op {
inline constinit Op fftshift{"aten::fft_fftshift(Tensor self, int[1]? dim=None) -> Tensor",
                             "Moves frequency zero to the middle."};
inline constinit Op ifftshift{"aten::fft_ifftshift(Tensor self, int[1]? dim=None) -> Tensor",
                              "Moves frequency zero back to the start."};
inline constinit Op fftfreq{"aten::fft_fftfreq(int n, float d=1., *, ScalarType? dtype=None) -> Tensor",
                            "The frequencies of fft, for n samples that are d apart."};
inline constinit Op rfftfreq{"aten::fft_rfftfreq(int n, float d=1., *, ScalarType? dtype=None) -> Tensor",
                             "The frequencies of rfft, for n samples that are d apart."};
}  // namespace op

inline constexpr detail::FftshiftFunction fftshift = detail::FftshiftFunction::of<op::fftshift>();
inline constexpr detail::FftshiftFunction ifftshift = detail::FftshiftFunction::of<op::ifftshift>();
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

namespace ARGAND_PER_MODULE op {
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

/// `stft(x, 512, {.hop_length = 128, .window = hann_window(512)})`.
struct StftOptions {
  detail::OnlyByName by_name = detail::OnlyByName();
  std::optional<int64_t> hop_length = {};
  std::optional<int64_t> win_length = {};
  std::optional<Tensor> window = {};
  bool center = true;
  std::string pad_mode = "reflect";
  bool normalized = false;
  std::optional<bool> onesided = {};
  std::optional<bool> return_complex = {};
  std::optional<bool> align_to_window = {};
};

struct IstftOptions {
  detail::OnlyByName by_name = detail::OnlyByName();
  std::optional<int64_t> hop_length = {};
  std::optional<int64_t> win_length = {};
  std::optional<Tensor> window = {};
  bool center = true;
  bool normalized = false;
  std::optional<bool> onesided = {};
  std::optional<int64_t> length = {};
  bool return_complex = false;
};

// These two are functions, which a call without the namespace finds by its arguments.

/// The result is complex unless `return_complex` is false, which gives a last dimension of (re, im).
template <class = void>
Tensor stft(const Tensor& self, int64_t n_fft, std::optional<int64_t> hop_length = {},
            std::optional<int64_t> win_length = {}, const std::optional<Tensor>& window = {}, bool center = true,
            const std::string& pad_mode = "reflect", bool normalized = false, std::optional<bool> onesided = {},
            std::optional<bool> return_complex = {}, std::optional<bool> align_to_window = {}) {
  return dispatch(op::stft, self, n_fft, hop_length, win_length, window, center, pad_mode, normalized, onesided,
                  return_complex, align_to_window);
}
inline Tensor stft(const Tensor& self, int64_t n_fft, const StftOptions& options) {
  return stft(self, n_fft, options.hop_length, options.win_length, options.window, options.center, options.pad_mode,
              options.normalized, options.onesided, options.return_complex, options.align_to_window);
}

template <class = void>
Tensor istft(const Tensor& self, int64_t n_fft, std::optional<int64_t> hop_length = {},
             std::optional<int64_t> win_length = {}, const std::optional<Tensor>& window = {}, bool center = true,
             bool normalized = false, std::optional<bool> onesided = {}, std::optional<int64_t> length = {},
             bool return_complex = false) {
  return dispatch(op::istft, self, n_fft, hop_length, win_length, window, center, normalized, onesided, length,
                  return_complex);
}
inline Tensor istft(const Tensor& self, int64_t n_fft, const IstftOptions& options) {
  return istft(self, n_fft, options.hop_length, options.win_length, options.window, options.center, options.normalized,
               options.onesided, options.length, options.return_complex);
}

}  // namespace argand
