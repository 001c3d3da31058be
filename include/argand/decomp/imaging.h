#pragma once

// Centred transforms, shrinking and differences.

#include <numbers>

#include "argand/decomp/fft.h"
#include "argand/ops/imaging.h"
#include "argand/ops/pointwise.h"

namespace argand::detail {

/// A shift on one side is a phase on the other. With c = floor(n / 2), (j - c)(k - c) is j k - c j - c k + c^2.
inline Tensor centered_fft_decomp(const Tensor& self, const OptionalDims& dim, FftNorm norm, bool forward) {
  const Dims dims = dim ? fft_dims(self, *dim) : Dims::range(0, self.dim());
  const int64_t normalization = fft_normalization(norm, forward);
  const Tensor x = as_computed_inexact(self);
  const DType dtype = complex_dtype(x.dtype());
  const double turn = (forward ? 2 : -2) * std::numbers::pi;
  Tensor phases = ones({}, real_dtype(dtype));
  std::complex<double> constant = 1;
  for (const int64_t each : dims) {
    const int64_t size = self.size(each);
    check_fft_length(size, each);
    const Tensor places = along_dim(arange(size), each, self.dim());
    if (size % 2 == 0) {
      phases = phases * (1 - 2 * (places & 1));
      constant *= size / 2 % 2 == 0 ? 1 : -1;
      continue;
    }
    const std::complex<double> step(0, turn / static_cast<double>(size));
    phases = phases * exp(remainder(places * (size / 2), size).to(DType::float64) * step).to(dtype);
    constant *= std::exp(-step * static_cast<double>(checked_mul(size / 2, size / 2) % size));
  }
  const bool saves_a_copy = fft_in_place.entry().route(Backend::current(), true).is_kernel();
  const Tensor result = dispatch(saves_a_copy ? fft_in_place : scaled_fft_c2c, contiguous((x * phases).to(dtype)), dims,
                                 normalization, forward);
  if (constant != 1.0) phases = phases * (constant.imag() == 0 ? Scalar(constant.real()) : Scalar(constant));
  return mul_(result, phases).to(complex_dtype(inexact_dtype(self.dtype())));
}

inline Dims difference_dims(const Tensor& self, const OptionalDims& dim, int64_t rank) {
  check_inexact(self.dtype());
  ARGAND_CHECK(rank > 0 && (!dim || !dim->empty()), ShapeError,
               "got shape {}, and needs a dimension to take differences along", self.shape());
  return dim ? wrap_dims(*dim, rank) : Dims::range(0, rank);
}

inline Tensor finite_difference_decomp(const Tensor& self, const OptionalDims& dim, bool periodic) {
  TensorList steps;
  for (const int64_t each : difference_dims(self, dim, self.dim())) {
    steps.push_back(periodic ? roll(self, -1, each) - self
                             : resized_along(slice(self, each, 1) - slice(self, each, 0, -1), each, self.size(each)));
  }
  return stack(steps);
}

inline Tensor finite_difference_adjoint_decomp(const Tensor& self, const OptionalDims& dim, bool periodic) {
  const Dims dims = difference_dims(self, dim, self.dim() - 1);
  ARGAND_CHECK(self.size(0) == dims.size(), ShapeError,
               "got shape {}, but needs a first size of {}, one for each of dim", self.shape(), dims.size());
  Tensor total;
  for (int64_t i = 0; i < dims.size(); ++i) {
    const Tensor steps =
        periodic ? self[i] : resized_along(slice(self[i], dims[i], 0, -1), dims[i], self.size(dims[i] + 1));
    const Tensor term = roll(steps, 1, dims[i]) - steps;
    total = i == 0 ? term : total + term;
  }
  return total;
}

inline void add_imaging_decompositions(const Decomposer& decompose) {
  for (const bool forward : {true, false}) {
    decompose(forward ? fft::op::centered_fft : fft::op::centered_ifft,
              [=](const Tensor& self, const OptionalDims& dim, FftNorm norm) {
                return centered_fft_decomp(self, dim, norm, forward);
              });
  }
  decompose(op::softshrink, [](const Tensor& self, const Scalar& lambd) {
    check_inexact(self.dtype());
    const Tensor x = in_compute_dtype(self);
    ARGAND_CHECK(!lambd.is_complex(), TypeError, "lambd is complex, but it is taken off a magnitude");
    const Tensor threshold = scalar_tensor(lambd, real_dtype(x.dtype()));
    require(threshold >= 0, "lambd is {value}, but must be 0 or more", {.value = threshold});
    const Tensor size = abs(x);
    const Tensor is_small = size <= threshold;
    return where(is_small, 0, x.is_complex() ? sgn(x) * (size - threshold) : x - sgn(x) * threshold).to(self.dtype());
  });
  decompose(op::finite_difference, finite_difference_decomp);
  decompose(op::finite_difference_adjoint, finite_difference_adjoint_decomp);
}

}  // namespace argand::detail
