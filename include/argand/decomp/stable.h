#pragma once

// Reductions whose textbook forms cancel or overflow. Each first shifts or scales its input.

#include <algorithm>
#include <cmath>

#include "argand/decomp/reduction.h"
#include "argand/dispatch/mode.h"

namespace argand::detail {

inline Tensor without_dims(const Tensor& kept, const Dims& dims, bool keepdim) {
  return keepdim ? kept : squeeze(kept, dims);
}

/// Both in the dtype that arithmetic runs in, and with `dims` kept. The variance takes a second pass, about the mean.
inline VarAndMean moments(const Tensor& self, const Dims& dims, double correction) {
  check_inexact(self.dtype());
  const auto total = [&](const Tensor& terms) { return restore_dims(prims::sum(terms, dims), dims, true); };
  const Tensor wide = in_compute_dtype(self);
  const auto count = static_cast<double>(count_over(self, dims));
  const Tensor centre = total(wide) / count;
  return {total(abs2(wide - centre)) / std::max(count - correction, 0.0), centre};
}

inline VarAndMean moments(const Tensor& self, const OptionalDims& dim, const std::optional<Scalar>& correction,
                          bool keepdim) {
  const Dims dims = dims_or_all(self, dim);
  const VarAndMean kept = moments(self, dims, correction.value_or(1).to<double>());
  return {without_dims(kept.var, dims, keepdim), without_dims(kept.mean, dims, keepdim)};
}

/// The largest real part over `dim`, kept. Less that, no exponential overflows.
inline Tensor peak_over(const Tensor& self, const Dims& dim) {
  return self.numel() > 0 ? amax(real(self), dim, true) : sum(real(self), dim, true);
}

inline Tensor log_of_summed_exp(const Tensor& self, const Dims& dim, bool keepdim) {
  const DType dtype = inexact_dtype(self.dtype());
  const Tensor wide = self.to(compute_dtype(dtype));
  const Tensor peak = peak_over(wide, dim);
  const Tensor shift = where(isfinite(peak), peak, 0);  // inf - inf would be NaN.
  return without_dims(log(sum(exp(wide - shift), dim, true)) + shift, dims_or_all(self, dim), keepdim).to(dtype);
}

template <bool logarithm>
Tensor normalised_exp(const Tensor& self, int64_t dim, std::optional<DType> given) {
  const DType dtype = given.value_or(self.dtype());
  check_inexact(dtype);
  const Tensor wide = in_compute_dtype(self.to(dtype));
  const Tensor shifted = wide - peak_over(wide, dim);
  const Tensor weights = exp(shifted);
  const Tensor total = sum(weights, dim, true);
  return (logarithm ? shifted - log(total) : weights / total).to(dtype);
}

/// The norm over `dims`, kept, of a tensor that is not empty.
inline Tensor kept_norm(const Tensor& x, double ord, const Dims& dims) {
  if (ord == 0) return sum(x != 0, dims, true, real_dtype(x.dtype()));
  if (ord == 1) return sum(abs(x), dims, true);
  if (ord == 2 && !MetaScope::active()) {  // Far from the ends of the range, the scaling below changes nothing.
    const Tensor squares = sum(abs2(x), dims, true);
    const double least = squares.dtype() == DType::float32 ? 0x1p-60 : 0x1p-900;
    if (!squares.is_meta() && holds(isfinite(squares) & (squares > least))) return sqrt(squares);
  }
  const Tensor sizes = ord == 2 && x.is_complex() ? maximum(abs(real(x)), abs(imag(x))) : abs(x);
  Tensor extreme = ord > 0 ? amax(sizes, dims, true) : amin(sizes, dims, true);
  if (std::isinf(ord)) return extreme;
  const Tensor is_ordinary = isfinite(extreme) & (extreme > 0);
  if (ord == 2) {  // A power of two divides exactly.
    const Tensor unit = where(is_ordinary, ldexp(1.0, ilogb(extreme)), 1);
    return sqrt(sum(abs2(x / unit), dims, true)) * unit;
  }
  const Tensor unit = where(is_ordinary, extreme, 1);
  return pow(sum(pow(sizes / unit, ord), dims, true), 1 / ord) * unit;
}

inline Tensor scaled_norm(const Tensor& self, double ord, const OptionalDims& dim, bool keepdim,
                          std::optional<DType> given) {
  check_inexact(self.dtype());
  const DType dtype = given.value_or(self.dtype());
  ARGAND_CHECK(is_complex(dtype) == self.is_complex() && promote_types(dtype, self.dtype()) == dtype, TypeError,
               "dtype is {}, but must be {} or a wider one of its kind", dtype, self.dtype());
  const Dims dims = dims_or_all(self, dim);
  ARGAND_CHECK(count_over(self, dims) > 0 || (ord >= 0 && std::isfinite(ord)), ShapeError,
               "shape {} is empty along a reduced dimension, but the norm of order {} needs an element", self.shape(),
               ord);
  const Tensor kept = kept_norm(self.to(compute_dtype(dtype)), self.numel() > 0 ? ord : 1, dims);
  return without_dims(kept, dims, keepdim).to(real_dtype(dtype));
}

inline void add_stable_decompositions(const Decomposer& decompose) {
  using Correction = const std::optional<Scalar>&;
  decompose(prims::op::var, [](const Tensor& inp, const OptionalDims& given, std::optional<double> correction,
                               std::optional<DType> dtype) {
    const Dims dims = reduced_dims(inp, given);
    return squeeze(moments(inp, dims, correction.value_or(1)).var, dims).to(dtype.value_or(real_dtype(inp.dtype())));
  });
  decompose(op::var, [](const Tensor& self, const OptionalDims& dim, Correction correction, bool keepdim) {
    return moments(self, dim, correction, keepdim).var.to(real_dtype(self.dtype()));
  });
  decompose(op::std, [](const Tensor& self, const OptionalDims& dim, Correction correction, bool keepdim) {
    return sqrt(moments(self, dim, correction, keepdim).var).to(real_dtype(self.dtype()));
  });
  decompose(op::var_mean, [](const Tensor& self, const OptionalDims& dim, Correction correction, bool keepdim) {
    const VarAndMean wide = moments(self, dim, correction, keepdim);
    return TensorList{wide.var.to(real_dtype(self.dtype())), wide.mean.to(self.dtype())};
  });
  decompose(op::std_mean, [](const Tensor& self, const OptionalDims& dim, Correction correction, bool keepdim) {
    const VarAndMean wide = moments(self, dim, correction, keepdim);
    return TensorList{sqrt(wide.var).to(real_dtype(self.dtype())), wide.mean.to(self.dtype())};
  });
  decompose(op::logsumexp, log_of_summed_exp);
  decompose(op::softmax, normalised_exp<false>);
  decompose(op::log_softmax, normalised_exp<true>);
  decompose(op::linalg_vector_norm, scaled_norm);
}

}  // namespace argand::detail
