#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include "argand/core/system.h"
#include "argand/decomp/helpers.h"
#include "argand/decomp/repeats.h"
#include "argand/ops/pointwise.h"
#include "argand/ops/reduction.h"
#include "argand/ops/shape.h"
#include "argand/prims/elementwise.h"
#include "argand/prims/shape.h"

namespace argand::detail {

/// `formula` of the operands, computed in at least single precision and rounded once to `dtype`.
template <class Formula, class... Tensors>
Tensor computed_as(DType dtype, Formula formula, const Tensors&... operands) {
  return formula(operands.to(compute_dtype(dtype))...).to(dtype);
}

template <class Bound>
Tensor clamp_decomp(const Tensor& self, const std::optional<Bound>& low, const std::optional<Bound>& high) {
  ARGAND_CHECK(low || high, ValueError, "got no bound, but needs min, max or both");
  if (low && high && std::same_as<Bound, Scalar> && is_floating_point(result_type(self, *low, *high)) &&
      is_floating_point(self.dtype()))
    return apply_formula(Fn::clamp, self, *low, *high);
  const Tensor raised = low ? maximum(self, *low) : self;
  return high ? minimum(raised, *high) : raised;
}

inline Tensor truncated_quotient(const Tensor& a, const Tensor& b) {
  if (is_inexact(a.dtype())) return trunc(a / b);
  const TensorList both = broadcast_tensors({a, b});
  return prims::div(both[0], both[1]);
}

/// floor(a / b) would be wrong where the quotient rounds up to a whole number, as 1 / 0.1 does.
inline Tensor floored_quotient(const Tensor& a, const Tensor& b) {
  const auto overshoots = [&](const Tensor& rest) { return ((rest != 0) & ((rest < 0) != (b < 0))).to(a.dtype()); };
  if (!is_inexact(a.dtype())) {
    const Tensor truncated = truncated_quotient(a, b);
    return truncated - overshoots(a - truncated * b);
  }
  const Tensor rest = fmod(a, b);
  const Tensor plain = a / b;
  return where(b == 0, plain, copysign(round((a - rest) / b - overshoots(rest)), plain));
}

inline Tensor div_mode_decomp(const Tensor& self, const Tensor& other, const std::optional<std::string>& mode) {
  if (!mode) return self / other;
  ARGAND_CHECK(mode == "trunc" || mode == "floor", ValueError,
               "rounding_mode is '{}', but must be 'trunc', 'floor' or none", *mode);
  return computed_as(result_type(self, other), mode == "trunc" ? truncated_quotient : floored_quotient, self, other);
}

/// To the nearest multiple of 10^digits, ties to even.
inline Tensor round_integers(const Tensor& self, int64_t digits) {
  int64_t unit = 1;
  for (int64_t i = 0; i < digits; ++i) {
    if (mul_overflows(unit, 10, unit)) return zeros_like(self);  // No other multiple fits.
  }
  const Tensor x = self.to(DType::int64);
  const Tensor multiples = floor_divide(x, unit);
  const Tensor rest = x - multiples * unit;
  return ((multiples + (rest + (multiples & 1) > unit / 2)) * unit).to(self.dtype());
}

inline Tensor round_decimals_decomp(const Tensor& self, int64_t decimals) {
  if (!is_inexact(self.dtype()))
    return decimals >= 0 ? clone(self) : round_integers(self, -std::max<int64_t>(decimals, -20));
  const double scale = std::pow(10.0, std::min(std::abs(static_cast<double>(decimals)), 308.0));
  const Tensor x = self.to(DType::float64);
  if (decimals < 0) return (round(x / scale) * scale).to(self.dtype());
  const Tensor scaled = x * scale;
  return where(abs(scaled) < 0x1p52, round(scaled) / scale, x).to(self.dtype());
}

inline Tensor lerp_decomp(const Tensor& self, const Tensor& end, const Tensor& weight) {
  const DType dtype = result_type(self, end, weight);
  check_inexact(dtype);
  return computed_as(
      dtype, [](const auto&... operands) { return apply_formula(Fn::lerp, operands...); }, self, end, weight);
}

inline Tensor logaddexp_decomp(const Tensor& a, const Tensor& b) {
  const Tensor a_leads = real(a) >= real(b);
  const Tensor high = where(a_leads, a, b);
  const Tensor low = where(a_leads, b, a);
  return where(isinf(real(high)) & (real(high) == real(low)), high, high + log1p(exp(low - high)));
}

/// Whole turns come off exactly before the product with pi can round them.
inline Tensor sinc_decomp(const Tensor& x) {
  const Tensor whole = round(real(x));
  const Tensor sine = sin(std::numbers::pi * (x - whole)) * (1 - 2 * abs(fmod(whole, 2)));
  return where(x == 0, 1, sine / (std::numbers::pi * x));
}

inline Tensor nan_to_num_decomp(const Tensor& self, std::optional<double> nan, std::optional<double> posinf,
                                std::optional<double> neginf) {
  if (self.is_complex())
    return ComplexTensor(nan_to_num_decomp(real(self), nan, posinf, neginf),
                         nan_to_num_decomp(imag(self), nan, posinf, neginf));
  if (!is_inexact(self.dtype())) return clone(self);
  const auto largest = prims::maximum_value(self.dtype()).to<double>();
  return apply_formula(Fn::nan_to_num, self, Scalar(nan.value_or(0)), Scalar(posinf.value_or(largest)),
                       Scalar(neginf.value_or(-largest)));
}

inline Tensor isclose_decomp(const Tensor& self, const Tensor& other, double rtol, double atol, bool equal_nan) {
  ARGAND_CHECK(rtol >= 0 && atol >= 0, ValueError, "rtol is {} and atol {}, but both must be 0 or more", rtol, atol);
  const DType common = result_type(self, other);
  const DType wide = is_inexact(common) ? compute_dtype(common) : DType::float64;
  const Tensor distance = abs(difference_as(wide, self, other));
  const Tensor close = (self == other) | (isfinite(distance) & (distance <= abs(other.to(wide)) * rtol + atol));
  return equal_nan ? close | (isnan(self) & isnan(other)) : close;
}

template <class Relation>
bool holds_everywhere(const Tensor& self, const Tensor& other, const Relation& relation) {
  const auto holds = [&](const Tensor& a, const Tensor& b) { return all(relation(a, b)).template item<bool>(); };
  if (!is_inflated(self) && !is_inflated(other)) return holds(self, other);
  // A 0-d operand stays so, since it promotes otherwise than its broadcast.
  return std::ranges::all_of(pieces_of(broadcast_tensors({self, other})), [&](const TensorList& piece) {
    return holds(self.dim() > 0 ? piece[0] : self, other.dim() > 0 ? piece[1] : other);
  });
}

inline void add_pointwise_decompositions(const Decomposer& decompose) {
  using Operand = const Tensor&;
  using std::numbers::pi;
  decompose(op::clamp, clamp_decomp<Scalar>);
  decompose(op::clamp_tensor, clamp_decomp<Tensor>);
  decompose(op::clamp_min, [](Operand self, const Scalar& low) { return maximum(self, low); });
  decompose(op::clamp_min_tensor, [](Operand self, Operand low) { return maximum(self, low); });
  decompose(op::clamp_max, [](Operand self, const Scalar& high) { return minimum(self, high); });
  decompose(op::clamp_max_tensor, [](Operand self, Operand high) { return minimum(self, high); });
  decompose(op::relu, [](Operand self) { return maximum(self, false); });
  decompose(op::frac, [](Operand self) { return self - trunc(self); });
  decompose(op::round_decimals, round_decimals_decomp);
  decompose(op::div_mode, div_mode_decomp);
  decompose(op::floor_divide, [](Operand self, Operand other) { return div_mode_decomp(self, other, "floor"); });
  decompose(op::div_scalar_mode, [](Operand self, const Scalar& other, const std::optional<std::string>& mode) {
    if (!mode) return self / other;
    const DType dtype = result_type(self, other);
    return div_mode_decomp(self.to(compute_dtype(dtype)), scalar_tensor(other, compute_dtype(dtype)), mode).to(dtype);
  });
  decompose(op::floor_divide_scalar, [](Operand self, const Scalar& other) { return div(self, other, {"floor"}); });
  decompose(op::true_divide, [](Operand self, Operand other) { return self / other; });
  decompose(op::true_divide_scalar, [](Operand self, const Scalar& other) { return self / other; });
  decompose(op::rsub, [](Operand self, Operand other, const Scalar& alpha) { return sub(other, self, {alpha}); });
  decompose(op::rsub_scalar,
            [](Operand self, const Scalar& other, const Scalar& alpha) { return sub(other, self, alpha); });
  decompose(op::addcmul, [](Operand self, Operand tensor1, Operand tensor2, const Scalar& value) {
    const DType dtype = result_type(self, tensor1, tensor2);
    const Scalar factor = is_inexact(dtype) ? value : value.to<int64_t>();  // As in PyTorch, integers truncate it.
    const bool is_plain = is_inexact(dtype) && value.dtype() == DType::int64 && value.to<int64_t>() == 1;
    const auto formula = [&](Operand a, Operand b, Operand c) {
      return is_plain ? apply_formula(Fn::addcmul, a, b, c) : add(a, b * c, {factor});
    };
    return computed_as(dtype, formula, self, tensor1, tensor2);
  });
  decompose(op::addcdiv, [](Operand self, Operand tensor1, Operand tensor2, const Scalar& value) {
    return computed_as(
        inexact_dtype(result_type(self, tensor1, tensor2)),
        [&](Operand a, Operand b, Operand c) { return add(a, b / c, {value}); }, self, tensor1, tensor2);
  });
  decompose(op::lerp, lerp_decomp);
  decompose(op::lerp_scalar, [](Operand self, Operand end, const Scalar& weight) {
    const DType dtype = result_type(self, end, weight);
    return lerp_decomp(self.to(compute_dtype(dtype)), end, scalar_tensor(weight, compute_dtype(dtype))).to(dtype);
  });
  decompose(op::logaddexp, [](Operand self, Operand other) {
    return computed_as(inexact_dtype(result_type(self, other)), logaddexp_decomp, self, other);
  });
  decompose(op::xlogy, [](Operand self, Operand other) {
    return computed_as(
        inexact_dtype(result_type(self, other)),
        [](Operand x, Operand y) { return where((x == 0) & (y == y), 0, x * log(y)); }, self, other);
  });
  decompose(op::heaviside,
            [](Operand self, Operand values) { return where(self == 0, values, (self > 0).to(self.dtype())); });
  decompose(op::sinc, [](Operand self) { return computed_as(inexact_dtype(self.dtype()), sinc_decomp, self); });
  decompose(op::deg2rad, [](Operand self) { return self * (pi / 180); });
  decompose(op::rad2deg, [](Operand self) { return self * (180 / pi); });
  decompose(op::conj_physical, [](Operand self) { return conj(self); });
  decompose(op::conj_physical_, [](Operand self) { return conj_(self); });
  decompose(op::nan_to_num, nan_to_num_decomp);
  decompose(op::isreal,
            [](Operand self) { return self.is_complex() ? imag(self) == 0 : ones_like(self, DType::bool_); });
  decompose(op::isclose, isclose_decomp);
  decompose(op::allclose, [](Operand self, Operand other, double rtol, double atol, bool equal_nan) {
    return holds_everywhere(self, other, [&](Operand a, Operand b) { return isclose(a, b, rtol, atol, equal_nan); });
  });
  decompose(op::equal, [](Operand self, Operand other) {
    return self.shape() == other.shape() && holds_everywhere(self, other, [](Operand a, Operand b) { return a == b; });
  });
  decompose.in_place({op::clamp_, op::clamp_tensor_, op::div_mode_, op::div_scalar_mode_, op::addcmul_, op::addcdiv_});
}

}  // namespace argand::detail
