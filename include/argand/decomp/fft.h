#pragma once

#include "argand/decomp/helpers.h"
#include "argand/ops/arrange.h"
#include "argand/ops/fft.h"
#include "argand/prims/meta/fft.h"

namespace argand::detail {

enum class Transform { fft, ifft, rfft, irfft, hfft, ihfft };

/// `self` with `size` entries along `dim`: its first ones, and then zeros.
inline Tensor resized_along(const Tensor& self, int64_t dim, int64_t size) {
  if (size <= self.size(dim)) return size == self.size(dim) ? self : narrow(self, dim, 0, size);
  Dims padding = Dims::filled(2 * (self.dim() - wrap_dim(dim, self.dim())), 0);
  padding.back() = size - self.size(dim);
  return constant_pad_nd(self, padding);
}

/// A size of -1 in `s` is the input's own.
inline Tensor fourier_transform(Transform kind, const Tensor& self, const OptionalDims& s, const OptionalDims& dim,
                                FftNorm norm) {
  const bool is_forward = kind == Transform::fft || kind == Transform::rfft || kind == Transform::hfft;
  const bool to_half = kind == Transform::rfft || kind == Transform::ihfft;
  const bool from_half = kind == Transform::irfft || kind == Transform::hfft;
  const int64_t normalization = fft_normalization(norm, is_forward);
  ARGAND_CHECK(!to_half || !self.is_complex(), TypeError, "got {}, but needs a real tensor; use fft or ifft",
               self.dtype());
  ARGAND_CHECK(!s || s->size() <= self.dim(), ShapeError, "s is {}, but shape {} has fewer dimensions", *s,
               self.shape());
  const Dims dims = dim ? fft_dims(self, *dim) : Dims::range(s ? self.dim() - s->size() : 0, self.dim());
  ARGAND_CHECK(!s || s->size() == dims.size(), ValueError, "s is {} and dim is {}, but they must be equally long", *s,
               dims);
  Tensor x = is_inexact(self.dtype()) ? self : self.to(DType::float32);
  int64_t length = 0;
  for (int64_t i = 0; i < dims.size(); ++i) {
    const bool is_half = from_half && i + 1 == dims.size();
    const int64_t own = self.shape()[dims[i]];
    length = s && (*s)[i] != -1 ? (*s)[i] : is_half ? checked_mul(2, own - 1) : own;
    check_fft_length(length, dims[i]);
    x = resized_along(x, dims[i], is_half ? length / 2 + 1 : length);
  }
  if (from_half) {
    if (kind == Transform::hfft && x.is_complex()) x = conj(x);
    return dispatch(scaled_fft_c2r, x.to(complex_dtype(x.dtype())), dims, normalization, length);
  }
  if (x.is_complex()) return dispatch(scaled_fft_c2c, x, dims, normalization, is_forward);
  const Tensor spectrum = dispatch(scaled_fft_r2c, x, dims, normalization, to_half);
  return is_forward ? spectrum : conj(spectrum);
}

/// A primitive, scaled before a half-precision result is rounded.
template <const Op& Primitive, auto Meta, class Last>
Tensor scaled_fft(const Tensor& self, const Dims& dim, int64_t normalization, Last last) {
  const Tensor model = scaled_fft_meta<Meta>(self, dim, normalization, last);
  const double scale = fft_scale(model.is_complex() ? self.shape() : model.shape(), fft_dims(self, dim), normalization);
  const Tensor result = dispatch(Primitive, self.to(compute_dtype(self.dtype())), dim, last);
  return (scale == 1 ? result : result * scale).to(model.dtype());
}

inline Tensor fftshift_decomp(const Tensor& self, const OptionalDims& dim, bool inverse) {
  const Dims dims = dim ? fft_dims(self, *dim) : Dims::range(0, self.dim());
  Dims shifts = pick(self.shape(), dims);
  for (int64_t& shift : shifts) shift = inverse ? shift - shift / 2 : shift / 2;
  return dims.empty() ? clone(self) : roll(self, shifts, dims);
}

inline Tensor fftfreq_decomp(int64_t n, double d, std::optional<DType> dtype, bool onesided) {
  ARGAND_CHECK(n >= 0, ValueError, "n is {}, but must be 0 or more", n);
  ARGAND_CHECK(is_inexact(dtype.value_or(DType::float32)), TypeError,
               "dtype is {}, but frequencies need a floating-point or complex one", *dtype);
  const Tensor bins = onesided ? arange(n / 2 + 1, DType::float64)
                               : fftshift_decomp(arange(-(n / 2), n - n / 2, DType::float64), {}, true);
  return (bins / (static_cast<double>(n) * d)).to(dtype.value_or(DType::float32));
}

inline void add_fft_decompositions(const Decomposer& decompose) {
  const auto add = [&](Transform kind, const Op& one, const Op& two, const Op& any) {
    decompose(one, [kind](const Tensor& self, std::optional<int64_t> n, int64_t dim, FftNorm norm) {
      if (n) check_fft_length(*n, dim);
      return fourier_transform(kind, self, n ? OptionalDims(*n) : OptionalDims(), dim, norm);
    });
    decompose({two, any}, [kind](const Tensor& self, const OptionalDims& s, const OptionalDims& dim, FftNorm norm) {
      return fourier_transform(kind, self, s, dim, norm);
    });
  };
  add(Transform::fft, fft::op::fft, fft::op::fft2, fft::op::fftn);
  add(Transform::ifft, fft::op::ifft, fft::op::ifft2, fft::op::ifftn);
  add(Transform::rfft, fft::op::rfft, fft::op::rfft2, fft::op::rfftn);
  add(Transform::irfft, fft::op::irfft, fft::op::irfft2, fft::op::irfftn);
  add(Transform::hfft, fft::op::hfft, fft::op::hfft2, fft::op::hfftn);
  add(Transform::ihfft, fft::op::ihfft, fft::op::ihfft2, fft::op::ihfftn);
  decompose(scaled_fft_c2c, &scaled_fft<prims::op::fft_c2c, fft_c2c_meta, bool>);
  decompose.private_core(
      fft_in_place,
      [](const Tensor& self, const Dims& /*dim*/, int64_t /*normalization*/, bool /*forward*/) { return self; },
      [](const Tensor& self, const Dims& dim, int64_t normalization, bool forward) {
        return copy_(self, dispatch(scaled_fft_c2c, self, dim, normalization, forward));
      });
  decompose(scaled_fft_r2c, &scaled_fft<prims::op::fft_r2c, fft_r2c_meta, bool>);
  decompose(scaled_fft_c2r, &scaled_fft<prims::op::fft_c2r, fft_c2r_meta, int64_t>);
  decompose(prims::op::fft_r2c, [](const Tensor& self, const Dims& dim, bool onesided) {
    const Tensor result = fft_r2c_meta(self, dim, onesided);
    const Tensor whole = prims::fft_c2c(self.to(result.dtype()), {dim, true});
    return onesided ? contiguous(narrow(whole, dim.back(), 0, result.size(dim.back()))) : whole;
  });
  decompose(fft::op::fftshift,
            [](const Tensor& self, const OptionalDims& dim) { return fftshift_decomp(self, dim, false); });
  decompose(fft::op::ifftshift,
            [](const Tensor& self, const OptionalDims& dim) { return fftshift_decomp(self, dim, true); });
  decompose(fft::op::fftfreq,
            [](int64_t n, double d, std::optional<DType> dtype) { return fftfreq_decomp(n, d, dtype, false); });
  decompose(fft::op::rfftfreq,
            [](int64_t n, double d, std::optional<DType> dtype) { return fftfreq_decomp(n, d, dtype, true); });
}

}  // namespace argand::detail
