#pragma once

// Elementwise ops that are a few others put together. They promote and broadcast as those do.

#include "argand/dispatch/op.h"
#include "argand/ops/elementwise.h"

namespace argand {

namespace ARGAND_PER_MODULE op {
inline constinit Op clamp{"aten::clamp(Tensor self, Scalar? min=None, Scalar? max=None) -> Tensor",
                          "self, raised to min and then lowered to max."};
inline constinit Op clamp_tensor{"aten::clamp.Tensor(Tensor self, Tensor? min=None, Tensor? max=None) -> Tensor",
                                 "clamp with a bound for each element."};
inline constinit Op clamp_{"aten::clamp_(Tensor self, Scalar? min=None, Scalar? max=None) -> Tensor",
                           "clamp, in place."};
inline constinit Op clamp_tensor_{"aten::clamp_.Tensor(Tensor self, Tensor? min=None, Tensor? max=None) -> Tensor",
                                  "clamp with a bound for each element, in place."};
inline constinit Op clamp_min{"aten::clamp_min(Tensor self, Scalar min) -> Tensor", "self, raised to min."};
inline constinit Op clamp_min_tensor{"aten::clamp_min.Tensor(Tensor self, Tensor min) -> Tensor",
                                     "self, raised to min."};
inline constinit Op clamp_max{"aten::clamp_max(Tensor self, Scalar max) -> Tensor", "self, lowered to max."};
inline constinit Op clamp_max_tensor{"aten::clamp_max.Tensor(Tensor self, Tensor max) -> Tensor",
                                     "self, lowered to max."};
inline constinit Op relu{"aten::relu(Tensor self) -> Tensor", "self, raised to 0."};
inline constinit Op frac{"aten::frac(Tensor self) -> Tensor", "self - trunc(self)."};
inline constinit Op round_decimals{"aten::round.decimals(Tensor self, *, int decimals) -> Tensor",
                                   "Rounds to a number of decimal places, which may be negative."};
inline constinit Op div_mode{"aten::div.Tensor_mode(Tensor self, Tensor other, *, str? rounding_mode) -> Tensor",
                             "The quotient, rounded by \"trunc\" or \"floor\"; integers then stay integers."};
inline constinit Op div_mode_{"aten::div_.Tensor_mode(Tensor self, Tensor other, *, str? rounding_mode) -> Tensor",
                              "The rounded quotient, in place."};
inline constinit Op div_scalar_mode{"aten::div.Scalar_mode(Tensor self, Scalar other, *, str? rounding_mode) -> Tensor",
                                    "The rounded quotient by a number."};
inline constinit Op div_scalar_mode_{
    "aten::div_.Scalar_mode(Tensor self, Scalar other, *, str? rounding_mode) -> Tensor",
    "The rounded quotient by a number, in place."};
inline constinit Op floor_divide{"aten::floor_divide(Tensor self, Tensor other) -> Tensor", "Python's self // other."};
inline constinit Op floor_divide_scalar{"aten::floor_divide.Scalar(Tensor self, Scalar other) -> Tensor",
                                        "Python's self // other."};
inline constinit Op true_divide{"aten::true_divide.Tensor(Tensor self, Tensor other) -> Tensor",
                                "NumPy's name for div."};
inline constinit Op true_divide_scalar{"aten::true_divide.Scalar(Tensor self, Scalar other) -> Tensor",
                                       "NumPy's name for div."};
inline constinit Op rsub{"aten::rsub.Tensor(Tensor self, Tensor other, *, Scalar alpha=1) -> Tensor",
                         "other - alpha * self."};
inline constinit Op rsub_scalar{"aten::rsub.Scalar(Tensor self, Scalar other, Scalar alpha=1) -> Tensor",
                                "other - alpha * self."};
inline constinit Op addcmul{"aten::addcmul(Tensor self, Tensor tensor1, Tensor tensor2, *, Scalar value=1) -> Tensor",
                            "self + value * tensor1 * tensor2."};
inline constinit Op addcmul_{"aten::addcmul_(Tensor self, Tensor tensor1, Tensor tensor2, *, Scalar value=1) -> Tensor",
                             "addcmul, in place."};
inline constinit Op addcdiv{"aten::addcdiv(Tensor self, Tensor tensor1, Tensor tensor2, *, Scalar value=1) -> Tensor",
                            "self + value * tensor1 / tensor2."};
inline constinit Op addcdiv_{"aten::addcdiv_(Tensor self, Tensor tensor1, Tensor tensor2, *, Scalar value=1) -> Tensor",
                             "addcdiv, in place."};
inline constinit Op lerp{"aten::lerp.Tensor(Tensor self, Tensor end, Tensor weight) -> Tensor",
                         "self + weight * (end - self), exact at both ends."};
inline constinit Op lerp_scalar{"aten::lerp.Scalar(Tensor self, Tensor end, Scalar weight) -> Tensor",
                                "self + weight * (end - self), exact at both ends."};
inline constinit Op logaddexp{"aten::logaddexp(Tensor self, Tensor other) -> Tensor",
                              "log(exp(self) + exp(other)), without overflow."};
inline constinit Op xlogy{"aten::xlogy.Tensor(Tensor self, Tensor other) -> Tensor",
                          "self * log(other), but 0 where self is 0 and other is not NaN."};
inline constinit Op heaviside{"aten::heaviside(Tensor self, Tensor values) -> Tensor",
                              "The step function: 0 below zero, 1 above it, and values at it."};
inline constinit Op sinc{"aten::sinc(Tensor self) -> Tensor",
                         "sin(pi self) / (pi self): 1 at zero, and exactly 0 at the other whole numbers."};
inline constinit Op deg2rad{"aten::deg2rad(Tensor self) -> Tensor", "Degrees as radians."};
inline constinit Op rad2deg{"aten::rad2deg(Tensor self) -> Tensor", "Radians as degrees."};
inline constinit Op conj_physical{"aten::conj_physical(Tensor self) -> Tensor",
                                  "Another name for conj, which is never lazy."};
inline constinit Op conj_physical_{"aten::conj_physical_(Tensor self) -> Tensor", "Another name for conj_."};
inline constinit Op nan_to_num{
    "aten::nan_to_num(Tensor self, float? nan=None, float? posinf=None, float? neginf=None) -> Tensor",
    "Replaces NaN and infinities in each part, by default with 0 and the largest finite numbers."};
inline constinit Op isreal{"aten::isreal(Tensor self) -> Tensor", "Whether the imaginary part is zero."};
inline constinit Op isclose{
    "aten::isclose(Tensor self, Tensor other, float rtol=1e-05, float atol=1e-08, bool equal_nan=False) -> Tensor",
    "Whether abs(self - other) <= atol + rtol * abs(other), or the two are equal."};
inline constinit Op allclose{
    "aten::allclose(Tensor self, Tensor other, float rtol=1e-05, float atol=1e-08, bool equal_nan=False) -> bool",
    "Whether isclose holds everywhere."};
inline constinit Op equal{"aten::equal(Tensor self, Tensor other) -> bool", "Whether shapes and elements are equal."};
}  // namespace op

struct ValueOptions {
  Scalar value = 1;
};

struct RoundOptions {
  int64_t decimals = 0;
};

struct DivOptions {
  std::optional<std::string> rounding_mode = {};
};

inline Tensor clamp(const Tensor& self, const std::optional<Scalar>& min = {}, const std::optional<Scalar>& max = {}) {
  return dispatch(op::clamp, self, min, max);
}
inline Tensor clamp_(const Tensor& self, const std::optional<Scalar>& min = {}, const std::optional<Scalar>& max = {}) {
  return dispatch(op::clamp_, self, min, max);
}
inline Tensor clamp_min(const Tensor& self, const Scalar& min) { return dispatch(op::clamp_min, self, min); }
inline Tensor clamp_min(const Tensor& self, const Tensor& min) { return dispatch(op::clamp_min_tensor, self, min); }
inline Tensor clamp_max(const Tensor& self, const Scalar& max) { return dispatch(op::clamp_max, self, max); }
inline Tensor clamp_max(const Tensor& self, const Tensor& max) { return dispatch(op::clamp_max_tensor, self, max); }
inline Tensor relu(const Tensor& self) { return dispatch(op::relu, self); }
inline Tensor frac(const Tensor& self) { return dispatch(op::frac, self); }
inline Tensor floor_divide(const Tensor& self, const Tensor& other) { return dispatch(op::floor_divide, self, other); }
inline Tensor floor_divide(const Tensor& self, const Scalar& other) {
  return dispatch(op::floor_divide_scalar, self, other);
}
inline Tensor true_divide(const Tensor& self, const Tensor& other) { return dispatch(op::true_divide, self, other); }
inline Tensor true_divide(const Tensor& self, const Scalar& other) {
  return dispatch(op::true_divide_scalar, self, other);
}
inline Tensor rsub(const Tensor& self, const Tensor& other, const AlphaOptions& options = {}) {
  return dispatch(op::rsub, self, other, options.alpha);
}
inline Tensor rsub(const Tensor& self, const Scalar& other, const Scalar& alpha = 1) {
  return dispatch(op::rsub_scalar, self, other, alpha);
}
inline Tensor addcmul(const Tensor& self, const Tensor& tensor1, const Tensor& tensor2,
                      const ValueOptions& options = {}) {
  return dispatch(op::addcmul, self, tensor1, tensor2, options.value);
}
inline Tensor addcmul_(const Tensor& self, const Tensor& tensor1, const Tensor& tensor2,
                       const ValueOptions& options = {}) {
  return dispatch(op::addcmul_, self, tensor1, tensor2, options.value);
}
inline Tensor addcdiv(const Tensor& self, const Tensor& tensor1, const Tensor& tensor2,
                      const ValueOptions& options = {}) {
  return dispatch(op::addcdiv, self, tensor1, tensor2, options.value);
}
inline Tensor addcdiv_(const Tensor& self, const Tensor& tensor1, const Tensor& tensor2,
                       const ValueOptions& options = {}) {
  return dispatch(op::addcdiv_, self, tensor1, tensor2, options.value);
}
inline Tensor lerp(const Tensor& self, const Tensor& end, const Tensor& weight) {
  return dispatch(op::lerp, self, end, weight);
}
inline Tensor lerp(const Tensor& self, const Tensor& end, const Scalar& weight) {
  return dispatch(op::lerp_scalar, self, end, weight);
}
inline Tensor logaddexp(const Tensor& self, const Tensor& other) { return dispatch(op::logaddexp, self, other); }
inline Tensor xlogy(const Tensor& self, const Tensor& other) { return dispatch(op::xlogy, self, other); }
inline Tensor heaviside(const Tensor& self, const Tensor& values) { return dispatch(op::heaviside, self, values); }
inline Tensor sinc(const Tensor& self) { return dispatch(op::sinc, self); }
inline Tensor deg2rad(const Tensor& self) { return dispatch(op::deg2rad, self); }
inline Tensor rad2deg(const Tensor& self) { return dispatch(op::rad2deg, self); }
inline Tensor conj_physical(const Tensor& self) { return dispatch(op::conj_physical, self); }
inline Tensor conj_physical_(const Tensor& self) { return dispatch(op::conj_physical_, self); }
inline Tensor nan_to_num(const Tensor& self, std::optional<double> nan = {}, std::optional<double> posinf = {},
                         std::optional<double> neginf = {}) {
  return dispatch(op::nan_to_num, self, nan, posinf, neginf);
}
inline Tensor isreal(const Tensor& self) { return dispatch(op::isreal, self); }
inline Tensor isclose(const Tensor& self, const Tensor& other, double rtol = 1e-05, double atol = 1e-08,
                      bool equal_nan = false) {
  return dispatch(op::isclose, self, other, rtol, atol, equal_nan);
}
inline bool allclose(const Tensor& self, const Tensor& other, double rtol = 1e-05, double atol = 1e-08,
                     bool equal_nan = false) {
  return dispatch<bool>(op::allclose, self, other, rtol, atol, equal_nan);
}
inline bool equal(const Tensor& self, const Tensor& other) { return dispatch<bool>(op::equal, self, other); }
template <class = void>  // A template loses a tie, so bounds that are all `{}` pick the overload of numbers.
Tensor clamp(const Tensor& self, const std::optional<Tensor>& min, const std::optional<Tensor>& max = {}) {
  return dispatch(op::clamp_tensor, self, min, max);
}
inline Tensor div(const Tensor& self, const Tensor& other, const DivOptions& options) {
  return dispatch(op::div_mode, self, other, options.rounding_mode);
}
template <class = void>
Tensor clamp_(const Tensor& self, const std::optional<Tensor>& min, const std::optional<Tensor>& max = {}) {
  return dispatch(op::clamp_tensor_, self, min, max);
}
inline Tensor div_(const Tensor& self, const Tensor& other, const DivOptions& options) {
  return dispatch(op::div_mode_, self, other, options.rounding_mode);
}
inline Tensor div(const Tensor& self, const Scalar& other, const DivOptions& options) {
  return dispatch(op::div_scalar_mode, self, other, options.rounding_mode);
}
inline Tensor div_(const Tensor& self, const Scalar& other, const DivOptions& options) {
  return dispatch(op::div_scalar_mode_, self, other, options.rounding_mode);
}
inline Tensor round(const Tensor& self, const RoundOptions& options) {
  return dispatch(op::round_decimals, self, options.decimals);
}

}  // namespace argand
