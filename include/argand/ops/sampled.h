#pragma once

// Factories that sample a function on an even grid, in double precision and rounded once. A periodic window is the
// symmetric one of one more sample, without its last.

#include "argand/dispatch/op.h"
#include "argand/prims/options.h"

namespace argand {

namespace ARGAND_PER_MODULE op {
inline constinit Op linspace{"aten::linspace(Scalar start, Scalar end, int steps, *, ScalarType? dtype=None) -> Tensor",
                             "steps evenly spaced numbers, with both ends exact."};
inline constinit Op logspace{
    "aten::logspace(Scalar start, Scalar end, int steps, float base=10., *, ScalarType? dtype=None) -> Tensor",
    "base to the power of linspace(start, end, steps)."};
inline constinit Op bartlett_window{"aten::bartlett_window(int window_length, *, ScalarType? dtype=None) -> Tensor",
                                    "The periodic Bartlett window."};
inline constinit Op bartlett_window_periodic{
    "aten::bartlett_window.periodic(int window_length, bool periodic, *, ScalarType? dtype=None) -> Tensor",
    "The Bartlett window, periodic or symmetric."};
inline constinit Op blackman_window{"aten::blackman_window(int window_length, *, ScalarType? dtype=None) -> Tensor",
                                    "The periodic Blackman window."};
inline constinit Op blackman_window_periodic{
    "aten::blackman_window.periodic(int window_length, bool periodic, *, ScalarType? dtype=None) -> Tensor",
    "The Blackman window, periodic or symmetric."};
inline constinit Op hamming_window{"aten::hamming_window(int window_length, *, ScalarType? dtype=None) -> Tensor",
                                   "The periodic Hamming window."};
inline constinit Op hamming_window_periodic{
    "aten::hamming_window.periodic(int window_length, bool periodic, *, ScalarType? dtype=None) -> Tensor",
    "The Hamming window, periodic or symmetric."};
inline constinit Op hann_window{"aten::hann_window(int window_length, *, ScalarType? dtype=None) -> Tensor",
                                "The periodic Hann window."};
inline constinit Op hann_window_periodic{
    "aten::hann_window.periodic(int window_length, bool periodic, *, ScalarType? dtype=None) -> Tensor",
    "The Hann window, periodic or symmetric."};
inline constinit Op kaiser_window{"aten::kaiser_window(int window_length, *, ScalarType? dtype=None) -> Tensor",
                                  "The periodic Kaiser window, with beta 12."};
inline constinit Op kaiser_window_periodic{
    "aten::kaiser_window.periodic(int window_length, bool periodic, *, ScalarType? dtype=None) -> Tensor",
    "The Kaiser window, periodic or symmetric."};
inline constinit Op kaiser_window_beta{
    "aten::kaiser_window.beta(int window_length, bool periodic, float beta, *, ScalarType? dtype=None) -> Tensor",
    "The Kaiser window; a larger beta gives lower sidelobes."};
}  // namespace op

template <DTypeOrOptions O = DTypeOptions>
Tensor linspace(const Scalar& start, const Scalar& end, detail::StrictInteger steps, const O& dtype = {}) {
  return dispatch(op::linspace, start, end, steps.value, detail::dtype_in(dtype));
}
template <DTypeOrOptions O = DTypeOptions>
Tensor logspace(const Scalar& start, const Scalar& end, detail::StrictInteger steps, double base = 10,
                const O& dtype = {}) {
  return dispatch(op::logspace, start, end, steps.value, base, detail::dtype_in(dtype));
}
template <DTypeOrOptions O = DTypeOptions>
Tensor bartlett_window(int64_t window_length, const O& dtype = {}) {
  return dispatch(op::bartlett_window, window_length, detail::dtype_in(dtype));
}
template <DTypeOrOptions O = DTypeOptions>
Tensor bartlett_window(int64_t window_length, std::same_as<bool> auto periodic, const O& dtype = {}) {
  return dispatch(op::bartlett_window_periodic, window_length, periodic, detail::dtype_in(dtype));
}
template <DTypeOrOptions O = DTypeOptions>
Tensor blackman_window(int64_t window_length, const O& dtype = {}) {
  return dispatch(op::blackman_window, window_length, detail::dtype_in(dtype));
}
template <DTypeOrOptions O = DTypeOptions>
Tensor blackman_window(int64_t window_length, std::same_as<bool> auto periodic, const O& dtype = {}) {
  return dispatch(op::blackman_window_periodic, window_length, periodic, detail::dtype_in(dtype));
}
template <DTypeOrOptions O = DTypeOptions>
Tensor hamming_window(int64_t window_length, const O& dtype = {}) {
  return dispatch(op::hamming_window, window_length, detail::dtype_in(dtype));
}
template <DTypeOrOptions O = DTypeOptions>
Tensor hamming_window(int64_t window_length, std::same_as<bool> auto periodic, const O& dtype = {}) {
  return dispatch(op::hamming_window_periodic, window_length, periodic, detail::dtype_in(dtype));
}
template <DTypeOrOptions O = DTypeOptions>
Tensor hann_window(int64_t window_length, const O& dtype = {}) {
  return dispatch(op::hann_window, window_length, detail::dtype_in(dtype));
}
template <DTypeOrOptions O = DTypeOptions>
Tensor hann_window(int64_t window_length, std::same_as<bool> auto periodic, const O& dtype = {}) {
  return dispatch(op::hann_window_periodic, window_length, periodic, detail::dtype_in(dtype));
}
template <DTypeOrOptions O = DTypeOptions>
Tensor kaiser_window(int64_t window_length, const O& dtype = {}) {
  return dispatch(op::kaiser_window, window_length, detail::dtype_in(dtype));
}
template <DTypeOrOptions O = DTypeOptions>
Tensor kaiser_window(int64_t window_length, std::same_as<bool> auto periodic, const O& dtype = {}) {
  return dispatch(op::kaiser_window_periodic, window_length, periodic, detail::dtype_in(dtype));
}
template <DTypeOrOptions O = DTypeOptions>
Tensor kaiser_window(int64_t window_length, std::same_as<bool> auto periodic, double beta, const O& dtype = {}) {
  return dispatch(op::kaiser_window_beta, window_length, periodic, beta, detail::dtype_in(dtype));
}

}  // namespace argand
