// The kernels of the transforms, as one round over each dimension.

#include "cpu/kernels.h"

#include <algorithm>
#include <cstdlib>

#include "argand/core/element.h"
#include "argand/prims/meta/fft.h"
#include "cpu/engine/widened.h"
#include "cpu/fft/axis.h"

namespace argand::cpu {
namespace {

struct Request {
  FftKind kind;
  const Dims& dims;
  int64_t normalization;
  bool inverse;
};

template <class T>
Strided<T> strided(const Widened& tensor) {
  return {tensor.plane<T>(0), tensor.plane<T>(1), tensor.strides()};
}

template <class T>
Strided<const T> as_input(const Strided<T>& memory) {
  return {memory.re, memory.im, memory.strides};
}

template <class T>
void transform_as(const Tensor& out, const Tensor& self, const Request& request) {
  const FftKind kind = request.kind;
  // A complex transform can overwrite the elements that it reads. Any other shared memory is read first.
  const bool is_clobbered =
      detail::may_overlap(out, self) && (self.dtype() != out.dtype() || self.strides() != out.strides() ||
                                         detail::plane_data(self, 0) != detail::plane_data(out, 0) ||
                                         detail::plane_data(self, 1) != detail::plane_data(out, 1));
  const Widened input(self, dtype_of<T>, is_clobbered ? Widened::Use::copy : Widened::Use::input);
  const Widened output(out, dtype_of<T>, Widened::Use::result);
  const Strided<const T> from = strided<const T>(input);
  const Strided<T> to = strided<T>(output);
  const Dims& shape = kind == FftKind::to_half ? self.shape() : out.shape();
  Dims dims = request.dims;
  for (int64_t& dim : dims) dim += dim < 0 ? shape.size() : 0;
  const auto scale = static_cast<T>(detail::fft_scale(shape, dims, request.normalization));
  if (dims.empty()) {  // A transform of length 1 copies.
    const Dims from_strides = detail::concat(from.strides, 1);
    const Dims to_strides = detail::concat(to.strides, 1);
    transform_axis<T>({kind,
                       detail::concat(shape, 1),
                       shape.size(),
                       {from.re, from.im, from_strides},
                       {to.re, to.im, to_strides},
                       false,
                       1});
    return output.store();
  }

  // The halved dimension is the last named. Without one, the input is first read the way that it lies.
  if (kind == FftKind::complex)
    std::ranges::sort(dims, std::greater(), [&](int64_t dim) { return std::abs(from.strides[dim]); });
  const int64_t axis = dims.back();
  dims.pop_back();
  if (kind == FftKind::from_half && !dims.empty()) {
    const detail::Scratch scratch(2 * self.numel() * int64_t{sizeof(T)});
    const Dims strides = detail::row_major_strides(self.shape());
    const Strided<T> rest{scratch.data<T>(), scratch.data<T>() + self.numel(), strides};
    for (const int64_t dim : dims)
      transform_axis<T>({FftKind::complex, self.shape(), dim, dim == dims[0] ? from : as_input(rest), rest, true, 1});
    transform_axis<T>({kind, shape, axis, as_input(rest), to, true, scale});
  } else {
    transform_axis<T>({kind, shape, axis, from, to, request.inverse, scale});
    for (const int64_t dim : dims)
      transform_axis<T>({FftKind::complex, out.shape(), dim, as_input(to), to, request.inverse, 1});
  }
  output.store();
}

void transform(const Tensor& out, const Tensor& self, const Request& request) {
  if (out.numel() == 0) return;
  detail::visit_float_type(out.dtype(), [&]<class T>(T /*type*/) { transform_as<T>(out, self, request); });
}

void c2c(const Tensor& out, const Tensor& self, const Dims& dim, int64_t normalization, bool forward) {
  transform(out, self, {FftKind::complex, dim, normalization, !forward});
}

void r2c(const Tensor& out, const Tensor& self, const Dims& dim, int64_t normalization, bool onesided) {
  transform(out, self, {onesided ? FftKind::to_half : FftKind::complex, dim, normalization, false});
}

void c2r(const Tensor& out, const Tensor& self, const Dims& dim, int64_t normalization, int64_t /*last_dim_size*/) {
  transform(out, self, {FftKind::from_half, dim, normalization, true});
}

template <auto Kernel, class Last>
void unscaled(const Tensor& out, const Tensor& self, const Dims& dim, Last last) {
  Kernel(out, self, dim, detail::fft_unscaled, last);
}

}  // namespace

void add_fft_kernels(const Writers& writers) {
  writers.complex(detail::scaled_fft_c2c, c2c, {.may_overwrite = true});
  writers.complex(detail::fft_in_place, c2c);
  writers.complex(detail::scaled_fft_c2r, c2r);
  writers.real(detail::scaled_fft_r2c, r2c);
  writers.complex(prims::op::fft_c2c, &unscaled<c2c, bool>, {.may_overwrite = true});
  writers.complex(prims::op::fft_c2r, &unscaled<c2r, int64_t>);
  writers.real(prims::op::fft_r2c, &unscaled<r2c, bool>);
}

}  // namespace argand::cpu
