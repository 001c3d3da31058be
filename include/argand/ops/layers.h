#pragma once

// The layers of neural networks. The functions are templates, so that a program's own of these names still win.

#include "argand/ops/random.h"

namespace argand {

namespace ARGAND_PER_MODULE op {
inline constinit Op linear{"aten::linear(Tensor input, Tensor weight, Tensor? bias=None) -> Tensor",
                           "input times the transpose of weight, plus bias."};
inline constinit Op layer_norm{
    "aten::layer_norm(Tensor input, int[] normalized_shape, Tensor? weight=None, Tensor? bias=None, float eps=1e-05, "
    "bool cudnn_enable=True) -> Tensor",
    "Mean 0 and variance 1 over the last dimensions, and then weight and bias."};
inline constinit Op batch_norm{
    "aten::batch_norm(Tensor input, Tensor? weight, Tensor? bias, Tensor(a!)? running_mean, Tensor(b!)? running_var, "
    "bool training, float momentum=0.1, float eps=1e-05, bool cudnn_enabled=True) -> Tensor",
    "The same for each channel, dimension 1. Training updates the running statistics; otherwise they are used."};
inline constinit Op whitening_batch_norm{
    "argand::whitening_batch_norm(Tensor input, Tensor? weight, Tensor? bias, Tensor(a!)? running_mean, "
    "Tensor(b!)? running_cov, bool training, float momentum=0.1, float eps=1e-05) -> Tensor",
    "batch_norm for complex input, after which re and im are uncorrelated too. weight and running_cov are real "
    "[channels, 2, 2]."};
inline constinit Op dropout{"aten::dropout(Tensor input, float p, bool train, *, Generator? generator=None) -> Tensor",
                            "In training, zeroes each element with probability p, and divides the others by 1 - p."};
inline constinit Op max_pool2d{
    "aten::max_pool2d(Tensor self, int[2] kernel_size, int[2] stride=[], int[2] padding=0, int[2] dilation=1, "
    "bool ceil_mode=False) -> Tensor",
    "The largest element of each 2-d window; stride is kernel_size by default."};
inline constinit Op gelu{"aten::gelu(Tensor self, *, str approximate=\"none\") -> Tensor",
                         "self times the normal distribution function of it, or times its \"tanh\" approximation."};
inline constinit Op silu{"aten::silu(Tensor self) -> Tensor", "self times sigmoid(self)."};
inline constinit Op leaky_relu{"aten::leaky_relu(Tensor self, Scalar negative_slope=0.01) -> Tensor",
                               "self where it is positive, and negative_slope times self elsewhere."};
inline constinit Op modrelu{"argand::modrelu(Tensor self, Tensor bias) -> Tensor",
                            "relu(abs(self) + bias) with the phase of self, for a real bias."};
inline constinit Op scaled_dot_product_attention{
    "aten::scaled_dot_product_attention(Tensor query, Tensor key, Tensor value, Tensor? attn_mask=None, "
    "float dropout_p=0.0, bool is_causal=False, *, float? scale=None, bool enable_gqa=False, "
    "Generator? generator=None) -> Tensor",
    "softmax(scale query key^T + attn_mask) value. A bool mask is true where a query may attend."};
}  // namespace op

struct GeluOptions {
  std::string approximate = "none";
};

struct AttentionOptions {
  std::optional<double> scale = {};  ///< 1 / sqrt(the last size of query) by default.
  bool enable_gqa = false;           ///< Groups of query heads share a head of key and value.
  std::optional<Generator> generator = {};
};

template <class = void>
Tensor linear(const Tensor& input, const Tensor& weight, const std::optional<Tensor>& bias = {}) {
  return dispatch(op::linear, input, weight, bias);
}
template <class = void>
Tensor layer_norm(const Tensor& input, const Dims& normalized_shape, const std::optional<Tensor>& weight = {},
                  const std::optional<Tensor>& bias = {}, double eps = 1e-5) {
  return dispatch(op::layer_norm, input, normalized_shape, weight, bias, eps, true);
}
template <class = void>
Tensor batch_norm(const Tensor& input, const std::optional<Tensor>& weight, const std::optional<Tensor>& bias,
                  const std::optional<Tensor>& running_mean, const std::optional<Tensor>& running_var, bool training,
                  double momentum = 0.1, double eps = 1e-5) {
  return dispatch(op::batch_norm, input, weight, bias, running_mean, running_var, training, momentum, eps, true);
}
template <class = void>
Tensor whitening_batch_norm(const Tensor& input, const std::optional<Tensor>& weight, const std::optional<Tensor>& bias,
                            const std::optional<Tensor>& running_mean, const std::optional<Tensor>& running_cov,
                            bool training, double momentum = 0.1, double eps = 1e-5) {
  return dispatch(op::whitening_batch_norm, input, weight, bias, running_mean, running_cov, training, momentum, eps);
}
template <class = void>
Tensor dropout(const Tensor& input, double p, bool train, const GeneratorOptions& options = {}) {
  return dispatch(op::dropout, input, p, train, options.generator);
}
template <class = void>
Tensor max_pool2d(const Tensor& self, const Dims& kernel_size, const Dims& stride = {}, const Dims& padding = 0,
                  const Dims& dilation = 1, bool ceil_mode = false) {
  return dispatch(op::max_pool2d, self, kernel_size, stride, padding, dilation, ceil_mode);
}
template <class = void>
Tensor gelu(const Tensor& self, const GeluOptions& options = {}) {
  return dispatch(op::gelu, self, options.approximate);
}
template <class = void>
Tensor silu(const Tensor& self) {
  return dispatch(op::silu, self);
}
template <class = void>
Tensor leaky_relu(const Tensor& self, const Scalar& negative_slope = 0.01) {
  return dispatch(op::leaky_relu, self, negative_slope);
}
template <class = void>
Tensor modrelu(const Tensor& self, const Tensor& bias) {
  return dispatch(op::modrelu, self, bias);
}
template <class = void>
Tensor scaled_dot_product_attention(const Tensor& query, const Tensor& key, const Tensor& value,
                                    const std::optional<Tensor>& attn_mask = {}, double dropout_p = 0,
                                    bool is_causal = false, const AttentionOptions& options = {}) {
  return dispatch(op::scaled_dot_product_attention, query, key, value, attn_mask, dropout_p, is_causal, options.scale,
                  options.enable_gqa, options.generator);
}

}  // namespace argand
