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

bool needs_spare(const Request& request) { return request.kind == FftKind::from_half && request.dims.size() > 1; }

// Calls `f` with the transform along each dimension in turn. `spare` has room for the input if it `needs_spare`.
template <class T, class F>
void for_each_round(const Tensor& out, const Tensor& self, const Request& request, const Strided<const T>& from,
                    const Strided<T>& to, T* spare, F f) {
  const FftKind kind = request.kind;
  const Dims& shape = kind == FftKind::to_half ? self.shape() : out.shape();
  Dims dims = request.dims;
  for (int64_t& dim : dims) dim += dim < 0 ? shape.size() : 0;
  const auto scale = static_cast<T>(detail::fft_scale(shape, dims, request.normalization));
  if (dims.empty()) {  // A transform of length 1 copies.
    const Dims from_strides = detail::concat(from.strides, 1);
    const Dims to_strides = detail::concat(to.strides, 1);
    return f({kind,
              detail::concat(shape, 1),
              shape.size(),
              {from.re, from.im, from_strides},
              {to.re, to.im, to_strides},
              false,
              1});
  }

  // The halved dimension is the last named. Without one, the input is first read the way that it lies.
  if (kind == FftKind::complex)
    std::ranges::sort(dims, std::greater(), [&](int64_t dim) { return std::abs(from.strides[dim]); });
  const int64_t axis = dims.back();
  dims.pop_back();
  if (needs_spare(request)) {
    const Dims strides = detail::row_major_strides(self.shape());
    const Strided<T> rest{spare, spare ? spare + self.numel() : nullptr, strides};
    for (const int64_t dim : dims)
      f({FftKind::complex, self.shape(), dim, dim == dims[0] ? from : as_input(rest), rest, true, 1});
    f({kind, shape, axis, as_input(rest), to, true, scale});
  } else {
    f({kind, shape, axis, from, to, request.inverse, scale});
    for (const int64_t dim : dims) f({FftKind::complex, out.shape(), dim, as_input(to), to, request.inverse, 1});
  }
}

template <class T>
void transform_as(const Tensor& out, const Tensor& self, const Request& request) {
  // A complex transform can overwrite the elements that it reads. Any other shared memory is read first.
  const bool is_clobbered =
      detail::may_overlap(out, self) && (self.dtype() != out.dtype() || self.strides() != out.strides() ||
                                         detail::plane_data(self, 0) != detail::plane_data(out, 0) ||
                                         detail::plane_data(self, 1) != detail::plane_data(out, 1));
  const Widened input(self, dtype_of<T>, is_clobbered ? Widened::Use::copy : Widened::Use::input);
  const Widened output(out, dtype_of<T>, Widened::Use::result);
  std::optional<detail::Scratch> spare;
  if (needs_spare(request)) spare.emplace(2 * self.numel() * int64_t{sizeof(T)});
  for_each_round<T>(out, self, request, strided<const T>(input), strided<T>(output), spare ? spare->data<T>() : nullptr,
                    [](const AxisTransform<T>& round) { transform_axis(round); });
  output.store();
}

backend::Independence independent_lines(const Call& call, const Tensor& out) {
  const auto& self = call.args[0].to<Tensor>();
  const Dims dims = detail::wrap_dims(call.args[1].to<Dims>(), self.dim());
  const FftKind kind = !out.is_complex()                                   ? FftKind::from_half
                       : !self.is_complex() && call.args.back().to<bool>() ? FftKind::to_half
                                                                           : FftKind::complex;
  backend::Independence parts;
  detail::visit_float_type(out.dtype(), [&]<class T>(T /*type*/) {
    if (real_dtype(self.dtype()) != dtype_of<T> || real_dtype(out.dtype()) != dtype_of<T>) return;
    parts = backend::Independence::beside(dims, self.dim(), out.dim());
    for_each_round<T>(out, self, {kind, dims, detail::fft_unscaled, false}, {nullptr, nullptr, self.strides()},
                      {nullptr, nullptr, out.strides()}, nullptr, [&](const AxisTransform<T>& round) {
                        parts.method.push_back(2 * round.axis + int64_t{takes_strips(round)});
                      });
  });
  return parts;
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
  const backend::Abilities by_lines{.independence = independent_lines};
  const backend::Abilities overwriting{.may_overwrite = true, .independence = independent_lines};
  writers.complex(detail::scaled_fft_c2c, c2c, overwriting);
  writers.complex(detail::fft_in_place, c2c, by_lines);
  writers.complex(detail::scaled_fft_c2r, c2r, by_lines);
  writers.real(detail::scaled_fft_r2c, r2c, by_lines);
  writers.complex(prims::op::fft_c2c, &unscaled<c2c, bool>, overwriting);
  writers.complex(prims::op::fft_c2r, &unscaled<c2r, int64_t>, by_lines);
  writers.real(prims::op::fft_r2c, &unscaled<r2c, bool>, by_lines);
}

}  // namespace argand::cpu
