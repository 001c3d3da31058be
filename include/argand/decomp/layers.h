#pragma once

#include <cmath>
#include <numbers>

#include "argand/decomp/convolution.h"
#include "argand/decomp/pointwise.h"
#include "argand/ops/indexing.h"
#include "argand/ops/layers.h"

namespace argand::detail {

inline Tensor linear_decomp(const Tensor& input, const Tensor& weight, const std::optional<Tensor>& bias) {
  ARGAND_CHECK(input.dim() > 0 && (weight.dim() == 1 || weight.dim() == 2) && input.size(-1) == weight.size(-1),
               ShapeError, "input is {} and weight {}, but they must be [..., in] and [out, in]", input.shape(),
               weight.shape());
  const Tensor product = inner(input, weight);
  return bias ? product + *bias : product;
}

inline Tensor dropout_decomp(const Tensor& input, double p, bool train, const std::optional<Generator>& generator) {
  ARGAND_CHECK(p >= 0 && p <= 1, ValueError, "p is {}, but must be from 0 to 1", p);
  if (!train || p == 0) return clone(input);
  check_inexact(input.dtype());
  const Tensor keeps = rand_like(input, {generator, real_dtype(compute_dtype(input.dtype()))}) >= p;
  return where(keeps, input * (p < 1 ? 1 / (1 - p) : 0), 0);
}

/// Of equal elements it takes the first, which then gets the whole gradient, as in PyTorch.
inline Tensor first_largest(const Tensor& windows) {
  constexpr int64_t most_compared = 8;
  if (windows.size(-1) > most_compared) return max(windows, -1).values;
  Tensor best = select(windows, -1, 0);
  for (int64_t tap = 1; tap < windows.size(-1); ++tap) {
    const Tensor next = select(windows, -1, tap);
    best = where((next > best) | (next != next), next, best);
  }
  return windows.size(-1) > 1 ? best : clone(best);
}

inline Tensor max_pool2d_decomp(const Tensor& self, const Dims& kernel_size, const Dims& stride, const Dims& padding,
                                const Dims& dilation, bool ceil_mode) {
  check_channels_and_batch(self, 2);
  Sliding sliding(2, kernel_size, stride.empty() ? kernel_size : stride, padding, dilation);
  sliding.fit_pooling(self, ceil_mode);
  const Scalar lowest = is_inexact(self.dtype()) ? Scalar(-INFINITY) : prims::minimum_value(self.dtype());
  return sliding.in_pieces(self, self.dim() - 2, [&](const Tensor& x, const Sliding& part) {
    return contiguous(first_largest(first_largest(part.windows(x, lowest))));
  });
}

inline Tensor gelu_decomp(const Tensor& self, const std::string& approximate) {
  check_inexact(self.dtype());
  ARGAND_CHECK(approximate == "none" || approximate == "tanh", ValueError,
               "approximate is '{}', but must be 'none' or 'tanh'", approximate);
  using std::numbers::sqrt2;
  // 1 + erf and 1 + tanh would cancel on the negative side.
  const Tensor x = in_compute_dtype(self);
  const Tensor share = approximate == "none"
                           ? 0.5 * erfc(x * (-1 / sqrt2))
                           : sigmoid(x * (1 + 0.044715 * square(x)) * (2 * sqrt2 * std::numbers::inv_sqrtpi));
  return (x * share).to(self.dtype());
}

inline Tensor attention_decomp(const Tensor& query, const Tensor& key, const Tensor& value,
                               const std::optional<Tensor>& mask, double dropout_p, bool is_causal,
                               std::optional<double> scale, bool shares_heads,
                               const std::optional<Generator>& generator) {
  const DType dtype = result_type(query, key, value);
  check_inexact(dtype);
  ARGAND_CHECK(std::min({query.dim(), key.dim(), value.dim()}) >= (shares_heads ? 3 : 2) &&
                   query.size(-1) == key.size(-1) && key.size(-2) == value.size(-2),
               ShapeError, "got {}, {} and {}, but needs query [..., L, E], key [..., S, E] and value [..., S, V]{}",
               query.shape(), key.shape(), value.shape(), shares_heads ? ", each with a dimension of heads" : "");
  ARGAND_CHECK(!mask || !is_causal, ValueError, "got both attn_mask and is_causal, but takes one at most");
  const auto for_each_head = [&](const Tensor& x) {
    if (!shares_heads) return in_compute_dtype(x);
    ARGAND_CHECK(x.size(-3) > 0 && query.size(-3) % x.size(-3) == 0, ShapeError,
                 "query has {} heads, but needs a multiple of the {} of key and value", query.size(-3), x.size(-3));
    return repeat_interleave(in_compute_dtype(x), query.size(-3) / x.size(-3), -3);
  };
  Tensor scores = matmul(in_compute_dtype(query) * scale.value_or(1 / std::sqrt(static_cast<double>(query.size(-1)))),
                         mT(for_each_head(key)));
  if (is_causal) scores = where(arange(key.size(-2)) <= unsqueeze(arange(query.size(-2)), 1), scores, -INFINITY);
  Tensor weights;
  if (mask) {
    scores = mask->dtype() == DType::bool_ ? where(*mask, scores, -INFINITY) : scores + *mask;
    const Tensor attends = any(scores != -INFINITY, -1, true);  // A query that may attend to nothing gives zeros.
    weights = where(attends, softmax(where(attends, scores, 0), -1), 0);
  } else {
    weights = softmax(scores, -1);
  }
  return matmul(dropout_p == 0 ? weights : dropout(weights, dropout_p, true, {generator}), for_each_head(value))
      .to(dtype);
}

inline void add_layer_decompositions(const Decomposer& decompose) {
  decompose(op::linear, linear_decomp);
  decompose(op::dropout, dropout_decomp);
  decompose(op::max_pool2d, max_pool2d_decomp);
  decompose(op::gelu, gelu_decomp);
  decompose(op::silu, [](const Tensor& self) {
    check_inexact(self.dtype());
    return computed_as(
        self.dtype(), [](const Tensor& x) { return x * sigmoid(x); }, self);
  });
  decompose(op::leaky_relu, [](const Tensor& self, const Scalar& negative_slope) {
    check_inexact(self.dtype());
    return where(self > 0, self, self * negative_slope);
  });
  decompose(op::modrelu, [](const Tensor& self, const Tensor& bias) {
    ARGAND_CHECK(!bias.is_complex(), TypeError, "bias is {}, but it is added to a magnitude, so it must be real",
                 bias.dtype());
    return computed_as(
        inexact_dtype(result_type(self, bias)), [&](const Tensor& z) { return relu(abs(z) + bias) * sgn(z); }, self);
  });
  decompose(op::scaled_dot_product_attention, attention_decomp);
}

}  // namespace argand::detail
