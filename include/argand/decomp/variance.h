#pragma once

// Variances and covariances.

#include <algorithm>

#include "argand/decomp/totals.h"
#include "argand/ops/indexing.h"
#include "argand/ops/product.h"
#include "argand/ops/series.h"

namespace argand::detail {

/// The variance or its root, in the dtype that arithmetic runs in, and with `dims` kept.
inline Tensor kept_spread(const Tensor& self, const Dims& dims, double correction, bool root) {
  check_inexact(self.dtype());
  const double freedom = std::max(static_cast<double>(count_over(self, dims)) - correction, 0.0);
  return dispatch(sum_of_squares, self, dims, true, freedom, root);
}

template <bool root>
Tensor var_std_decomp(const Tensor& self, const OptionalDims& dim, const std::optional<Scalar>& correction,
                      bool keepdim) {
  const Dims dims = dims_or_all(self, dim);
  return without_dims(kept_spread(self, dims, correction.value_or(1).to<double>(), root), dims, keepdim)
      .to(real_dtype(self.dtype()));
}

template <bool root>
TensorList var_std_mean_decomp(const Tensor& self, const OptionalDims& dim, const std::optional<Scalar>& correction,
                               bool keepdim) {
  return {var_std_decomp<root>(self, dim, correction, keepdim), mean(self, dim, keepdim)};
}

/// Variables, each less its observation at `origin`, and over 2^exponents.
struct ScaledVariables {
  explicit ScaledVariables(const Tensor& rows, const std::optional<Tensor>& origin = {}) {
    const auto reference = [&](const Tensor& x) { return origin ? index_select(x, 1, *origin) : slice(x, 1, 0, 1); };
    const DType dtype = compute_dtype(inexact_dtype(rows.dtype()));
    const Tensor x = is_inexact(rows.dtype()) ? rows.to(dtype) : difference_as(dtype, rows, reference(rows));
    exponents = exponent_over(x, {1});
    values = scaled_down(x, exponents);
    sub_(values, clone(reference(values)));
  }

  /// The sums of products about the means.
  Tensor scatter() const {
    const Tensor centred = values - sum(values, 1, true) / values.size(1);
    return mm(centred, mH(centred));
  }

  Tensor unscaled(const Tensor& products) const { return times_power_of_two(products, exponents + mT(exponents)); }

  Tensor values;
  Tensor exponents;
};

inline Tensor variables_of(const Tensor& self) {
  ARGAND_CHECK(self.dim() <= 2, ShapeError,
               "got shape {}, but needs a row for each variable and a column for each observation", self.shape());
  return self.dim() == 2 ? self : reshape(self, {1, self.numel()});
}

inline Tensor weighted_cov(const Tensor& rows, int64_t correction, const std::optional<Tensor>& fweights,
                           const std::optional<Tensor>& aweights) {
  const DType real_type = real_dtype(compute_dtype(inexact_dtype(rows.dtype())));
  const auto checked_weights = [&](const std::optional<Tensor>& given, const char* name) {
    if (!given) return ones({rows.size(1)}, real_type);
    ARGAND_CHECK(with_a_dim(*given).shape() == Dims{rows.size(1)}, ShapeError, "{} is {}, but must be a vector of {}",
                 name, given->shape(), rows.size(1));
    require(*given >= 0, fmt::format("{} must all be 0 or more", name));
    return with_a_dim(*given).to(real_type);
  };
  ARGAND_CHECK(!fweights || is_integer(fweights->dtype()), TypeError,
               "fweights is {}, but must be integers; aweights need not", fweights->dtype());
  Tensor importance = checked_weights(aweights, "aweights");
  importance = scaled_down(importance, exponent_over(importance, {0}));
  const Tensor weights = checked_weights(fweights, "fweights") * importance;
  const Tensor total = sum(weights);
  // An observation without weight must set neither the origin nor the scale.
  const ScaledVariables x(rows * (weights != 0),
                          rows.size(1) > 0 ? std::optional(argmax(weights, 0, true)) : std::nullopt);
  const Tensor centred = x.values - sum(x.values * weights, 1, true) / total;
  const Tensor freedom = relu(total - sum(weights * importance) / total * correction);
  return x.unscaled(mm(centred * weights, mH(centred)) / freedom);
}

inline Tensor cov_decomp(const Tensor& self, int64_t correction, const std::optional<Tensor>& fweights,
                         const std::optional<Tensor>& aweights) {
  const Tensor rows = variables_of(self);
  const auto result = [&](const Tensor& matrix) { return squeeze(matrix).to(inexact_dtype(self.dtype())); };
  if (fweights || aweights) return result(weighted_cov(rows, correction, fweights, aweights));
  const ScaledVariables x(rows);
  const double freedom = std::max(static_cast<double>(rows.size(1)) - static_cast<double>(correction), 0.0);
  return result(x.unscaled(x.scatter() / (rows.size(1) > 0 ? freedom : 0)));
}

inline Tensor corrcoef_decomp(const Tensor& self) {
  const Tensor c = ScaledVariables(variables_of(self)).scatter();
  const Tensor spread = sqrt(real(diagonal(c)));
  const Tensor r = squeeze(c / spread / unsqueeze(spread, 1));
  const Tensor re = clamp(real(r), -1, 1);  // Rounding may overshoot.
  return (r.is_complex() ? ComplexTensor(re, clamp(imag(r), -1, 1)) : re).to(inexact_dtype(self.dtype()));
}

inline void add_variance_decompositions(const Decomposer& decompose) {
  decompose(prims::op::var, [](const Tensor& inp, const OptionalDims& given, std::optional<double> correction,
                               std::optional<DType> dtype) {
    const Dims dims = reduced_dims(inp, given);
    return squeeze(kept_spread(inp, dims, correction.value_or(1), false), dims)
        .to(dtype.value_or(real_dtype(inp.dtype())));
  });
  decompose(op::var, var_std_decomp<false>);
  decompose(op::std, var_std_decomp<true>);
  decompose(op::var_mean, var_std_mean_decomp<false>);
  decompose(op::std_mean, var_std_mean_decomp<true>);
  decompose(op::cov, cov_decomp);
  decompose(op::corrcoef, corrcoef_decomp);
}

}  // namespace argand::detail
