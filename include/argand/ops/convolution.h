#pragma once

// Ops on sliding windows. As in PyTorch, a convolution neither flips nor conjugates its weight. A list of one entry
// serves every dimension.

#include "argand/dispatch/op.h"

namespace argand {

namespace ARGAND_PER_MODULE op {
inline constinit Op convolution{
    "aten::convolution(Tensor input, Tensor weight, Tensor? bias, int[] stride, int[] padding, int[] dilation, bool "
    "transposed, int[] output_padding, int groups) -> Tensor",
    "Slides weight [out, in / groups, ...] over input [batch, in, ...], in any number of dimensions."};
inline constinit Op conv1d{
    "aten::conv1d(Tensor input, Tensor weight, Tensor? bias=None, int[1] stride=[1], int[1] padding=[0], int[1] "
    "dilation=[1], int groups=1) -> Tensor",
    "A 1-d convolution; the batch dimension may be left out."};
inline constinit Op conv1d_padding{
    "aten::conv1d.padding(Tensor input, Tensor weight, Tensor? bias=None, int[1] stride=[1], str padding=\"valid\", "
    "int[1] dilation=[1], int groups=1) -> Tensor",
    "conv1d with \"valid\" padding, which is none, or \"same\", which keeps the size."};
inline constinit Op conv_transpose1d{
    "aten::conv_transpose1d(Tensor input, Tensor weight, Tensor? bias=None, int[1] stride=[1], int[1] padding=[0], "
    "int[1] output_padding=[0], int groups=1, int[1] dilation=[1]) -> Tensor",
    "The transpose of conv1d, with weight [in, out / groups, ...]."};
inline constinit Op conv2d{
    "aten::conv2d(Tensor input, Tensor weight, Tensor? bias=None, int[2] stride=[1, 1], int[2] padding=[0, 0], int[2] "
    "dilation=[1, 1], int groups=1) -> Tensor",
    "A 2-d convolution; the batch dimension may be left out."};
inline constinit Op conv2d_padding{
    "aten::conv2d.padding(Tensor input, Tensor weight, Tensor? bias=None, int[2] stride=[1, 1], str padding=\"valid\", "
    "int[2] dilation=[1, 1], int groups=1) -> Tensor",
    "conv2d with \"valid\" padding, which is none, or \"same\", which keeps the size."};
inline constinit Op conv_transpose2d{
    "aten::conv_transpose2d.input(Tensor input, Tensor weight, Tensor? bias=None, int[2] stride=[1, 1], int[2] "
    "padding=[0, 0], int[2] output_padding=[0, 0], int groups=1, int[2] dilation=[1, 1]) -> Tensor",
    "The transpose of conv2d, with weight [in, out / groups, ...]."};
inline constinit Op conv3d{
    "aten::conv3d(Tensor input, Tensor weight, Tensor? bias=None, int[3] stride=[1, 1, 1], int[3] padding=[0, 0, 0], "
    "int[3] dilation=[1, 1, 1], int groups=1) -> Tensor",
    "A 3-d convolution; the batch dimension may be left out."};
inline constinit Op conv3d_padding{
    "aten::conv3d.padding(Tensor input, Tensor weight, Tensor? bias=None, int[3] stride=[1, 1, 1], str "
    "padding=\"valid\", int[3] dilation=[1, 1, 1], int groups=1) -> Tensor",
    "conv3d with \"valid\" padding, which is none, or \"same\", which keeps the size."};
inline constinit Op conv_transpose3d{
    "aten::conv_transpose3d.input(Tensor input, Tensor weight, Tensor? bias=None, int[3] stride=[1, 1, 1], int[3] "
    "padding=[0, 0, 0], int[3] output_padding=[0, 0, 0], int groups=1, int[3] dilation=[1, 1, 1]) -> Tensor",
    "The transpose of conv3d, with weight [in, out / groups, ...]."};
inline constinit Op avg_pool1d{
    "aten::avg_pool1d(Tensor self, int[1] kernel_size, int[1] stride=[], int[1] padding=0, bool ceil_mode=False, bool "
    "count_include_pad=True) -> Tensor",
    "The mean of each 1-d window; stride is kernel_size by default."};
inline constinit Op avg_pool2d{
    "aten::avg_pool2d(Tensor self, int[2] kernel_size, int[2] stride=[], int[2] padding=0, bool ceil_mode=False, bool "
    "count_include_pad=True, int? divisor_override=None) -> Tensor",
    "The mean of each 2-d window; stride is kernel_size by default."};
inline constinit Op avg_pool3d{
    "aten::avg_pool3d(Tensor self, int[3] kernel_size, int[3] stride=[], int[3] padding=0, bool ceil_mode=False, bool "
    "count_include_pad=True, int? divisor_override=None) -> Tensor",
    "The mean of each 3-d window; stride is kernel_size by default."};
inline constinit Op im2col{
    "aten::im2col(Tensor self, int[2] kernel_size, int[2] dilation, int[2] padding, int[2] stride) -> Tensor",
    "Each window of an image, with all its channels, as a column."};
inline constinit Op col2im{
    "aten::col2im(Tensor self, int[2] output_size, int[2] kernel_size, int[2] dilation, int[2] padding, int[2] stride) "
    "-> Tensor",
    "The transpose of im2col: adds each column back into its window."};
}  // namespace op

inline Tensor convolution(const Tensor& input, const Tensor& weight, const std::optional<Tensor>& bias,
                          const Dims& stride, const Dims& padding, const Dims& dilation, bool transposed,
                          const Dims& output_padding, int64_t groups) {
  return dispatch(op::convolution, input, weight, bias, stride, padding, dilation, transposed, output_padding, groups);
}
inline Tensor conv1d(const Tensor& input, const Tensor& weight, const std::optional<Tensor>& bias = {},
                     const Dims& stride = {1}, const Dims& padding = {0}, const Dims& dilation = {1},
                     int64_t groups = 1) {
  return dispatch(op::conv1d, input, weight, bias, stride, padding, dilation, groups);
}
inline Tensor conv_transpose1d(const Tensor& input, const Tensor& weight, const std::optional<Tensor>& bias = {},
                               const Dims& stride = {1}, const Dims& padding = {0}, const Dims& output_padding = {0},
                               int64_t groups = 1, const Dims& dilation = {1}) {
  return dispatch(op::conv_transpose1d, input, weight, bias, stride, padding, output_padding, groups, dilation);
}
inline Tensor conv2d(const Tensor& input, const Tensor& weight, const std::optional<Tensor>& bias = {},
                     const Dims& stride = {1, 1}, const Dims& padding = {0, 0}, const Dims& dilation = {1, 1},
                     int64_t groups = 1) {
  return dispatch(op::conv2d, input, weight, bias, stride, padding, dilation, groups);
}
inline Tensor conv_transpose2d(const Tensor& input, const Tensor& weight, const std::optional<Tensor>& bias = {},
                               const Dims& stride = {1, 1}, const Dims& padding = {0, 0},
                               const Dims& output_padding = {0, 0}, int64_t groups = 1, const Dims& dilation = {1, 1}) {
  return dispatch(op::conv_transpose2d, input, weight, bias, stride, padding, output_padding, groups, dilation);
}
inline Tensor conv3d(const Tensor& input, const Tensor& weight, const std::optional<Tensor>& bias = {},
                     const Dims& stride = {1, 1, 1}, const Dims& padding = {0, 0, 0}, const Dims& dilation = {1, 1, 1},
                     int64_t groups = 1) {
  return dispatch(op::conv3d, input, weight, bias, stride, padding, dilation, groups);
}
inline Tensor conv_transpose3d(const Tensor& input, const Tensor& weight, const std::optional<Tensor>& bias = {},
                               const Dims& stride = {1, 1, 1}, const Dims& padding = {0, 0, 0},
                               const Dims& output_padding = {0, 0, 0}, int64_t groups = 1,
                               const Dims& dilation = {1, 1, 1}) {
  return dispatch(op::conv_transpose3d, input, weight, bias, stride, padding, output_padding, groups, dilation);
}
inline Tensor avg_pool1d(const Tensor& self, const Dims& kernel_size, const Dims& stride = {}, const Dims& padding = 0,
                         bool ceil_mode = false, bool count_include_pad = true) {
  return dispatch(op::avg_pool1d, self, kernel_size, stride, padding, ceil_mode, count_include_pad);
}
inline Tensor avg_pool2d(const Tensor& self, const Dims& kernel_size, const Dims& stride = {}, const Dims& padding = 0,
                         bool ceil_mode = false, bool count_include_pad = true,
                         std::optional<int64_t> divisor_override = {}) {
  return dispatch(op::avg_pool2d, self, kernel_size, stride, padding, ceil_mode, count_include_pad, divisor_override);
}
inline Tensor avg_pool3d(const Tensor& self, const Dims& kernel_size, const Dims& stride = {}, const Dims& padding = 0,
                         bool ceil_mode = false, bool count_include_pad = true,
                         std::optional<int64_t> divisor_override = {}) {
  return dispatch(op::avg_pool3d, self, kernel_size, stride, padding, ceil_mode, count_include_pad, divisor_override);
}
inline Tensor im2col(const Tensor& self, const Dims& kernel_size, const Dims& dilation, const Dims& padding,
                     const Dims& stride) {
  return dispatch(op::im2col, self, kernel_size, dilation, padding, stride);
}
inline Tensor col2im(const Tensor& self, const Dims& output_size, const Dims& kernel_size, const Dims& dilation,
                     const Dims& padding, const Dims& stride) {
  return dispatch(op::col2im, self, output_size, kernel_size, dilation, padding, stride);
}
template <std::convertible_to<std::string> Text>
Tensor conv1d(const Tensor& input, const Tensor& weight, const std::optional<Tensor>& bias, const Dims& stride,
              const Text& padding, const Dims& dilation = 1, int64_t groups = 1) {
  return dispatch(op::conv1d_padding, input, weight, bias, stride, std::string(padding), dilation, groups);
}
template <std::convertible_to<std::string> Text>
Tensor conv2d(const Tensor& input, const Tensor& weight, const std::optional<Tensor>& bias, const Dims& stride,
              const Text& padding, const Dims& dilation = 1, int64_t groups = 1) {
  return dispatch(op::conv2d_padding, input, weight, bias, stride, std::string(padding), dilation, groups);
}
template <std::convertible_to<std::string> Text>
Tensor conv3d(const Tensor& input, const Tensor& weight, const std::optional<Tensor>& bias, const Dims& stride,
              const Text& padding, const Dims& dilation = 1, int64_t groups = 1) {
  return dispatch(op::conv3d_padding, input, weight, bias, stride, std::string(padding), dilation, groups);
}

}  // namespace argand
