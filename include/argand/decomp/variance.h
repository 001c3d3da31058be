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

inline Tensor prims_var_decomp(const Tensor& inp, const OptionalDims& given, std::optional<double> correction,
                               std::optional<DType> dtype) {
  const Dims dims = reduced_dims(inp, given);
  return squeeze(kept_spread(inp, dims, correction.value_or(1), false), dims)
      .to(dtype.value_or(real_dtype(inp.dtype())));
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

/// Variables, each less one of its observations and over a power of two. Inflated ones are taken in runs of
/// observations.
class ScaledVariables {
 public:
  /// An observation without weight sets neither the origin nor the scale.
  explicit ScaledVariables(const Tensor& rows, const Tensor& weights = {})
      : rows_(rows),
        weights_(weights),
        origin_(weights.defined() && rows.size(1) > 0 ? argmax(weights, 0, true) : Tensor()),
        run_(is_inflated(rows) ? std::max(current_tuning().cached_elements / rows.size(0), rows.size(0))
                               : std::max<int64_t>(rows.size(1), 1)) {
    const Tensor first = unscaled_from(0);
    Tensor largest = largest_part_over(first, {1});
    for (int64_t at = run_; at < rows.size(1); at += run_)
      largest = maximum(largest, largest_part_over(unscaled_from(at), {1}));
    exponents_ = finite_or_zero(ilogb(largest));
    offsets_ = scaled_down(as_numbers(origin_of(rows)), exponents_);
    first_ = sub_(scaled_down(first, exponents_), offsets_);
  }

  /// The weighted sums of products about the means, for weights that add up to `total`.
  template <class Total>
  Tensor scatter(const Total& total) const {
    const Tensor means = over_runs([&](const Tensor& x, int64_t at) { return sum(weighted(x, at), 1, true); }) / total;
    return over_runs([&](const Tensor& x, int64_t at) {
      const Tensor centred = x - means;
      return mm(weighted(centred, at), mH(centred));
    });
  }

  Tensor unscaled(const Tensor& products) const { return times_power_of_two(products, exponents_ + mT(exponents_)); }

 private:
  Tensor run_of(const Tensor& x, int64_t at) const { return run_ < x.size(-1) ? slice(x, -1, at, at + run_) : x; }
  Tensor origin_of(const Tensor& x) const {
    return origin_.defined() ? index_select(x, 1, origin_) : slice(x, 1, 0, 1);
  }
  Tensor weighted(const Tensor& x, int64_t at) const { return weights_.defined() ? x * run_of(weights_, at) : x; }

  Tensor as_numbers(const Tensor& x) const {
    const DType dtype = compute_dtype(inexact_dtype(x.dtype()));
    return is_inexact(x.dtype()) ? x.to(dtype) : difference_as(dtype, x, origin_of(rows_));
  }

  Tensor unscaled_from(int64_t at) const {
    const Tensor x = as_numbers(run_of(rows_, at));
    return weights_.defined() ? x * (run_of(weights_, at) != 0) : x;
  }

  template <class Term>
  Tensor over_runs(const Term& term) const {
    Tensor total = term(first_, 0);
    for (int64_t at = run_; at < rows_.size(1); at += run_)
      add_(total, term(sub_(scaled_down(unscaled_from(at), exponents_), offsets_), at));
    return total;
  }

  Tensor rows_;
  Tensor weights_;
  Tensor origin_;
  int64_t run_;
  Tensor exponents_;
  Tensor offsets_;
  Tensor first_;  // The first run, which is usually all.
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
  const ScaledVariables x(rows, weights);
  const Tensor freedom = relu(total - sum(weights * importance) / total * correction);
  return x.unscaled(x.scatter(total) / freedom);
}

inline Tensor cov_decomp(const Tensor& self, int64_t correction, const std::optional<Tensor>& fweights,
                         const std::optional<Tensor>& aweights) {
  const Tensor rows = variables_of(self);
  const auto result = [&](const Tensor& matrix) { return squeeze(matrix).to(inexact_dtype(self.dtype())); };
  if (fweights || aweights) return result(weighted_cov(rows, correction, fweights, aweights));
  const ScaledVariables x(rows);
  const double freedom = std::max(static_cast<double>(rows.size(1)) - static_cast<double>(correction), 0.0);
  return result(x.unscaled(x.scatter(rows.size(1)) / (rows.size(1) > 0 ? freedom : 0)));
}

inline Tensor corrcoef_decomp(const Tensor& self) {
  const Tensor rows = variables_of(self);
  const Tensor c = ScaledVariables(rows).scatter(rows.size(1));
  const Tensor spread = sqrt(real(diagonal(c)));
  const Tensor r = squeeze(c / spread / unsqueeze(spread, 1));
  const Tensor re = clamp(real(r), -1, 1);  // Rounding may overshoot.
  return (r.is_complex() ? ComplexTensor(re, clamp(imag(r), -1, 1)) : re).to(inexact_dtype(self.dtype()));
}

inline void add_variance_decompositions(const Decomposer& decompose) {
  decompose(prims::op::var, by_slabs(prims_var_decomp));
  decompose(op::var, by_slabs(var_std_decomp<false>));
  decompose(op::std, by_slabs(var_std_decomp<true>));
  decompose(op::var_mean, by_slabs(var_std_mean_decomp<false>));
  decompose(op::std_mean, by_slabs(var_std_mean_decomp<true>));
  decompose(op::cov, cov_decomp);
  decompose(op::corrcoef, corrcoef_decomp);
}

}  // namespace argand::detail
