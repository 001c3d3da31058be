#pragma once

// The layers that normalise.

#include "argand/decomp/reduction.h"
#include "argand/ops/arrange.h"
#include "argand/ops/layers.h"
#include "argand/ops/shape.h"

namespace argand::detail {

using MaybeTensor = std::optional<Tensor>;

inline void check_parameter(const MaybeTensor& given, const Dims& shape, const char* name) {
  ARGAND_CHECK(!given || given->shape() == shape, ShapeError, "{} is {}, but must be {}", name, given->shape(), shape);
}

inline Tensor layer_norm_decomp(const Tensor& input, const Dims& shape, const MaybeTensor& weight,
                                const MaybeTensor& bias, double eps, bool /*cudnn_enable*/) {
  check_inexact(input.dtype());
  const int64_t first = input.dim() - shape.size();
  ARGAND_CHECK(!shape.empty() && first >= 0 && input.shape().slice(first, input.dim()) == shape, ShapeError,
               "normalized_shape is {}, but must be one or more of the last sizes of {}", shape, input.shape());
  check_parameter(weight, shape, "weight");
  check_parameter(bias, shape, "bias");
  const Dims dims = Dims::range(first, input.dim());
  Tensor x = in_compute_dtype(input);
  x = x - mean(x, dims, true);
  x = x * rsqrt(mean(square(x), dims, true) + eps);
  if (weight) x = x * *weight;
  return (bias ? x + *bias : x).to(input.dtype());
}

/// What both kinds of batch normalisation do with their statistics, each of which has an entry for each channel.
class BatchStatistics {
 public:
  BatchStatistics(const Tensor& input, bool training, double momentum)
      : input_(input), training_(training), momentum_(momentum) {
    check_inexact(input.dtype());
    ARGAND_CHECK(input.dim() >= 2, ShapeError, "got shape {}, but needs [batch, channels, ...]", input.shape());
    dims_ = other_dims({1}, input.dim());
    count_ = static_cast<double>(count_over(input, dims_));
    ARGAND_CHECK(!training || count_ > 1, ShapeError,
                 "got shape {}, but training needs 2 or more values in each channel", input.shape());
  }

  Tensor per_channel(const Tensor& vector) const { return along_dim(vector, 1, input_.dim()); }

  /// In training the mean of `terms()`, which moves `running`, and otherwise that.
  template <class Terms>
  Tensor mean_of(const Terms& terms, const MaybeTensor& running, bool is_spread) const {
    ARGAND_CHECK(training_ || running, ValueError, "got no running statistics, but needs both unless training is true");
    if (!training_) return per_channel(in_compute_dtype(*running));
    const Tensor found = mean(terms(), dims_);
    if (running)
      copy_(*running, *running * (1 - momentum_) + detach(found) * (momentum_ * count_ / (count_ - is_spread)));
    return per_channel(found);
  }

 private:
  const Tensor& input_;
  bool training_;
  double momentum_;
  Dims dims_;
  double count_ = 0;
};

inline Tensor batch_norm_decomp(const Tensor& input, const MaybeTensor& weight, const MaybeTensor& bias,
                                const MaybeTensor& running_mean, const MaybeTensor& running_var, bool training,
                                double momentum, double eps, bool /*cudnn_enabled*/) {
  const BatchStatistics batch(input, training, momentum);
  check_parameter(weight, input.size(1), "weight");
  check_parameter(bias, input.size(1), "bias");
  check_parameter(running_mean, input.size(1), "running_mean");
  check_parameter(running_var, input.size(1), "running_var");
  Tensor x = in_compute_dtype(input);
  x = x - batch.mean_of([&] { return x; }, running_mean, false);
  const Tensor scale = rsqrt(batch.mean_of([&] { return square(x); }, running_var, true) + eps);
  x = x * (weight ? scale * batch.per_channel(*weight) : scale);
  return (bias ? x + batch.per_channel(*bias) : x).to(input.dtype());
}

/// As in Trabelsi et al., Deep Complex Networks (2018). The inverse root of a 2 x 2 covariance V is (adj V + s) / (s
/// t), where s^2 is its determinant and t^2 its trace plus 2 s.
inline Tensor whitening_batch_norm_decomp(const Tensor& input, const MaybeTensor& weight, const MaybeTensor& bias,
                                          const MaybeTensor& running_mean, const MaybeTensor& running_cov,
                                          bool training, double momentum, double eps) {
  ARGAND_CHECK(input.is_complex(), TypeError, "got {}, but needs complex input; batch_norm takes real", input.dtype());
  const BatchStatistics batch(input, training, momentum);
  check_parameter(weight, {input.size(1), 2, 2}, "weight");
  check_parameter(bias, input.size(1), "bias");
  check_parameter(running_mean, input.size(1), "running_mean");
  check_parameter(running_cov, {input.size(1), 2, 2}, "running_cov");
  ARGAND_CHECK(!(weight && weight->is_complex()) && !(running_cov && running_cov->is_complex()) &&
                   (!running_mean || running_mean->is_complex()),
               TypeError, "weight and running_cov act on (re, im), so they must be real, and running_mean complex");
  const auto entry = [](const MaybeTensor& matrices, int row, int column) {
    return matrices ? MaybeTensor((*matrices)[{Slice(), row, column}]) : std::nullopt;
  };
  Tensor z = in_compute_dtype(input);
  z = z - batch.mean_of([&] { return z; }, running_mean, false);
  const Tensor x = real(z);
  const Tensor y = imag(z);
  const Tensor xx = batch.mean_of([&] { return x * x; }, entry(running_cov, 0, 0), true);
  const Tensor xy = batch.mean_of([&] { return x * y; }, entry(running_cov, 0, 1), true);
  const Tensor yy = batch.mean_of([&] { return y * y; }, entry(running_cov, 1, 1), true);
  if (training && running_cov) copy_(*entry(running_cov, 1, 0), *entry(running_cov, 0, 1));
  // Rounding could take the determinant of points on a line below zero.
  const Tensor s = sqrt(relu(xx * yy - xy * xy) + eps * (xx + yy + eps));
  const Tensor scale = 1 / (s * sqrt(xx + yy + 2 * eps + 2 * s));
  Tensor parts[] = {x * ((yy + eps + s) * scale) - y * (xy * scale), y * ((xx + eps + s) * scale) - x * (xy * scale)};
  const auto mixed = [&](int row) {
    if (!weight) return parts[row];
    return parts[0] * batch.per_channel(*entry(weight, row, 0)) + parts[1] * batch.per_channel(*entry(weight, row, 1));
  };
  z = ComplexTensor(mixed(0), mixed(1));
  return (bias ? z + batch.per_channel(*bias) : z).to(input.dtype());
}

inline void add_normalization_decompositions(const Decomposer& decompose) {
  decompose(op::layer_norm, layer_norm_decomp);
  decompose(op::batch_norm, batch_norm_decomp);
  decompose(op::whitening_batch_norm, whitening_batch_norm_decomp);
}

}  // namespace argand::detail
