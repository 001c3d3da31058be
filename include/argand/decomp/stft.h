#pragma once

// The short-time transform and its inverse.

#include "argand/decomp/fft.h"
#include "argand/ops/reduction.h"

namespace argand::detail {

/// The frames that the arguments of `stft` and `istft` describe.
struct Framing {
  Framing(int64_t n_fft, std::optional<int64_t> hop_length, std::optional<int64_t> win_length,
          const std::optional<Tensor>& given, DType dtype)
      : hop(hop_length.value_or(n_fft / 4)), width(win_length.value_or(n_fft)) {
    ARGAND_CHECK(n_fft > 0, ValueError, "n_fft is {}, but must be 1 or more", n_fft);
    ARGAND_CHECK(hop > 0, ValueError, "hop_length is {} (n_fft / 4 unless given), but must be 1 or more", hop);
    ARGAND_CHECK(width > 0 && width <= n_fft, ValueError, "win_length is {}, but must be from 1 to n_fft, {}", width,
                 n_fft);
    ARGAND_CHECK(!given || given->shape() == Dims{width}, ShapeError,
                 "the window has shape {}, but must be a vector of win_length, {}", given->shape(), width);
    margins = {(n_fft - width) / 2, n_fft - width - (n_fft - width) / 2};
    window = given ? *given : ones({width}, real_dtype(dtype));
    result_dtype = promote_types(dtype, window.dtype());
    window = window.to(compute_dtype(window.is_complex() ? result_dtype : real_dtype(result_dtype)));
    if (width < n_fft) window = constant_pad_nd(window, margins);
  }

  int64_t hop;
  int64_t width;
  Dims margins;
  Tensor window;       ///< Centred in a frame, and at least in single precision.
  DType result_dtype;  ///< That of the input times the window.
};

inline Tensor stft_decomp(const Tensor& self, int64_t n_fft, std::optional<int64_t> hop_length,
                          std::optional<int64_t> win_length, const std::optional<Tensor>& window, bool center,
                          const std::string& pad_mode, bool normalized, std::optional<bool> onesided,
                          std::optional<bool> return_complex, std::optional<bool> align_to_window) {
  ARGAND_CHECK(self.dim() > 0, ShapeError, "got shape {}, but needs a signal or a batch of them", self.shape());
  ARGAND_CHECK(!center || !align_to_window.value_or(false), ValueError, "align_to_window needs center to be false");
  const Framing framing(n_fft, hop_length, win_length, window, inexact_dtype(self.dtype()));
  const bool is_half = onesided.value_or(!is_complex(framing.result_dtype));
  ARGAND_CHECK(!is_half || !is_complex(framing.result_dtype), ValueError,
               "the signal or the window is complex, so onesided must be false");
  Tensor signal = self;
  if (center || align_to_window.value_or(false)) {
    const Dims margins = center ? Dims{n_fft / 2, n_fft / 2} : framing.margins;
    const Dims batch = self.shape().slice(0, self.dim() - 1);
    signal = pad(reshape(self, {1, checked_numel(batch), self.size(-1)}), margins, pad_mode);
    signal = view(signal, concat(batch, {signal.size(-1)}));
  }
  ARGAND_CHECK(n_fft <= signal.size(-1), ShapeError,
               "n_fft is {}, but the signal has only {} samples, padding included", n_fft, signal.size(-1));
  Tensor frames = unfold(signal, -1, n_fft, framing.hop);
  if (window || framing.width < n_fft) frames = frames * framing.window;
  const Tensor spectra =
      fourier_transform(is_half ? Transform::rfft : Transform::fft, frames, {}, -1, normalized ? "ortho" : "backward");
  const Tensor result = mT(spectra.to(complex_dtype(framing.result_dtype)));
  return return_complex.value_or(true) ? result : view_as_real(result);
}

/// Adds up [batch, count, size] frames that start `hop` apart. Cut into hops, they form a matrix whose antidiagonals
/// are the sums; reading its padded rows as if they were one shorter lines those up.
inline Tensor overlap_add(const Tensor& frames, int64_t hop) {
  const int64_t batch = frames.size(0);
  const int64_t count = frames.size(1);
  const int64_t size = frames.size(2);
  const int64_t hops = ceil_div(size, hop);
  Tensor pieces = reshape(resized_along(frames, 2, hops * hop), {batch, count, hops, hop});
  if (count > hops) pieces = transpose(pieces, 1, 2);
  const int64_t rows = pieces.size(1);
  const int64_t sums = count + hops - 1;
  pieces = reshape(resized_along(pieces, 2, sums + 1), {batch, checked_mul(rows, sums + 1), hop});
  pieces = reshape(narrow(pieces, 1, 0, rows * sums), {batch, rows, sums * hop});
  return narrow(sum(pieces, 1), 1, 0, size + hop * (count - 1));
}

inline Tensor istft_decomp(const Tensor& self, int64_t n_fft, std::optional<int64_t> hop_length,
                           std::optional<int64_t> win_length, const std::optional<Tensor>& window, bool center,
                           bool normalized, std::optional<bool> onesided, std::optional<int64_t> length,
                           bool return_complex) {
  ARGAND_CHECK(self.is_complex(), TypeError, "got {}, but needs a complex tensor; view_as_complex reads (re, im) pairs",
               self.dtype());
  ARGAND_CHECK(self.dim() >= 2 && self.size(-1) > 0, ShapeError,
               "got shape {}, but needs frequencies by one or more frames, or a batch of such", self.shape());
  const Framing framing(n_fft, hop_length, win_length, window, self.dtype());
  const bool is_half = onesided.value_or(self.size(-2) != n_fft);
  ARGAND_CHECK(self.size(-2) == (is_half ? n_fft / 2 + 1 : n_fft), ShapeError,
               "got {} frequencies, but an n_fft of {} needs {} if onesided and else {}", self.size(-2), n_fft,
               n_fft / 2 + 1, n_fft);
  ARGAND_CHECK(framing.hop <= framing.width, ValueError,
               "hop_length is {}, which leaves gaps; it must be at most win_length, {}", framing.hop, framing.width);
  ARGAND_CHECK(!is_half || !return_complex, ValueError, "a onesided input gives a real signal; unset return_complex");
  ARGAND_CHECK(return_complex || !framing.window.is_complex(), TypeError, "a complex window needs return_complex");
  ARGAND_CHECK(length.value_or(1) > 0, ValueError, "length is {}, but must be 1 or more", *length);

  const Dims batch = self.shape().slice(0, self.dim() - 2);
  const Tensor spectra =
      mT(reshape(self, {checked_numel(batch), self.size(-2), self.size(-1)})).to(compute_dtype(framing.result_dtype));
  const Tensor frames = fourier_transform(return_complex ? Transform::ifft : Transform::irfft, spectra, n_fft, -1,
                                          normalized ? "ortho" : "backward");
  const Tensor sums = overlap_add(frames * framing.window, framing.hop);
  const Tensor weights = overlap_add(expand(framing.window * framing.window, {1, self.size(-1), n_fft}), framing.hop);
  const int64_t start = center ? n_fft / 2 : 0;
  const int64_t size = length.value_or(sums.size(1) - 2 * start);
  const int64_t known = std::min(size, sums.size(1) - start);
  const Tensor envelope = narrow(weights, 1, start, known);
  if (known > 0) {
    const Tensor least = amin(abs(envelope));
    require(least > 1e-11,
            "the squared windows add up to only {value} at some sample, which so is lost; use a shorter hop_length, "
            "center, or a window without zeros",
            {.value = least});
  }
  const Tensor signal = resized_along(narrow(sums, 1, start, known) / envelope, 1, size);
  return view(signal, concat(batch, {size}))
      .to(return_complex ? framing.result_dtype : real_dtype(framing.result_dtype));
}

inline void add_stft_decompositions(const Decomposer& decompose) {
  decompose(op::stft, stft_decomp);
  decompose(op::istft, istft_decomp);
}

}  // namespace argand::detail
