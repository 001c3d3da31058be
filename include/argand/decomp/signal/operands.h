#pragma once

// What the ops of scipy.signal share. Inside them, time is the last dimension.

#include "argand/decomp/fft.h"
#include "argand/ops/order.h"
#include "argand/ops/pointwise.h"
#include "argand/ops/reduction.h"
#include "argand/ops/shape.h"

namespace argand::detail {

/// Integers become float32.
inline Tensor time_last(const Tensor& x, int64_t dim, int64_t least = 0) {
  ARGAND_CHECK(x.dim() > 0 && x.size(dim) >= least, ShapeError,
               "got shape {}, but needs {} or more samples along dim {}", x.shape(), least, dim);
  return movedim(x.to(inexact_dtype(x.dtype())), dim, -1);
}

/// `dtype`'s precision, and complex if `y` is.
inline DType with_kind_of(const Tensor& y, DType dtype) {
  return y.is_complex() ? complex_dtype(inexact_dtype(dtype)) : real_dtype(inexact_dtype(dtype));
}

/// The result for a signal `x`.
inline Tensor time_back(const Tensor& y, int64_t dim, const Tensor& x) {
  return contiguous(movedim(y, -1, dim).to(with_kind_of(y, x.dtype())));
}

inline Tensor in_double(const Tensor& x) { return x.to(with_kind_of(x, DType::float64)); }

/// A vector, for which a single number may stand.
inline Tensor coefficients_in(const Tensor& given, const char* name) {
  ARGAND_CHECK(given.dim() <= 1 && given.numel() > 0, ShapeError, "{} has shape {}, but must be a vector of 1 or more",
               name, given.shape());
  return with_a_dim(given);
}

inline void check_sections(const Tensor& sos) {
  ARGAND_CHECK(sos.dim() == 2 && sos.size(0) > 0 && sos.size(1) == 6, ShapeError,
               "sos has shape {}, but must be [sections, 6], with 1 or more", sos.shape());
}

inline void check_sample_rate(double fs) {
  ARGAND_CHECK(fs > 0 && std::isfinite(fs), ValueError, "fs is {}, but must be finite and above 0", fs);
}

}  // namespace argand::detail
