#pragma once

// Variances and covariances. The textbook form cancels, so each takes a second pass, about the mean.

#include <algorithm>

#include "argand/decomp/reduction.h"
#include "argand/ops/product.h"
#include "argand/ops/series.h"

namespace argand::detail {

/// Both in the dtype that arithmetic runs in, and with `dims` kept.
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

inline Tensor cov_decomp(const Tensor& self, int64_t correction, const std::optional<Tensor>& fweights,
                         const std::optional<Tensor>& aweights) {
  ARGAND_CHECK(self.dim() <= 2, ShapeError,
               "got shape {}, but needs a row for each variable and a column for each observation", self.shape());
  const Tensor rows = as_computed_inexact(self.dim() == 2 ? self : reshape(self, {1, self.numel()}));
  const DType real_type = real_dtype(rows.dtype());
  const auto checked_weights = [&](const std::optional<Tensor>& given, const char* name) {
    if (!given) return ones({rows.size(1)}, real_type);
    ARGAND_CHECK(with_a_dim(*given).shape() == Dims{rows.size(1)}, ShapeError, "{} is {}, but must be a vector of {}",
                 name, given->shape(), rows.size(1));
    require(*given >= 0, fmt::format("{} must all be 0 or more", name));
    return given->to(real_type);
  };
  ARGAND_CHECK(!fweights || is_integer(fweights->dtype()), TypeError,
               "fweights is {}, but must be integers; aweights need not", fweights->dtype());
  const Tensor importance = checked_weights(aweights, "aweights");
  const Tensor weights = checked_weights(fweights, "fweights") * importance;
  const Tensor total = sum(weights);
  const Tensor centred = rows - sum(rows * weights, 1, true) / total;
  const Tensor freedom = relu(total - sum(weights * importance) / total * correction);
  return squeeze(mm(centred * weights, mH(centred)) / freedom).to(inexact_dtype(self.dtype()));
}

inline Tensor corrcoef_decomp(const Tensor& self) {
  const Tensor c = cov(as_computed_inexact(self));
  const Tensor spread = sqrt(real(c.dim() > 0 ? diagonal(c) : c));
  const Tensor r = c / spread / (c.dim() > 0 ? unsqueeze(spread, 1) : spread);
  const Tensor re = clamp(real(r), -1, 1);  // Rounding may overshoot.
  return (r.is_complex() ? ComplexTensor(re, clamp(imag(r), -1, 1)) : re).to(inexact_dtype(self.dtype()));
}

inline void add_variance_decompositions(const Decomposer& decompose) {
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
  decompose(op::cov, cov_decomp);
  decompose(op::corrcoef, corrcoef_decomp);
}

}  // namespace argand::detail
