#include <algorithm>
#include <cmath>

#include "argand/core/check.h"
#include "argand/core/layout.h"
#include "argand/core/print.h"
#include "argand/core/promotion.h"
#include "argand/prims/elementwise_plan.h"

namespace argand::detail {
namespace {

using Takes = Traits::Takes;
using Gives = Traits::Gives;

void check_dtype(Takes takes, DType dtype) {
  switch (takes) {
    case Takes::any: return;
    case Takes::numeric:
    case Takes::quotient:
      return ARGAND_CHECK(dtype != DType::bool_, TypeError,
                          "bool is not a number here; use a logical op, or convert with to()");
    case Takes::floating:
      return ARGAND_CHECK(is_inexact(dtype), TypeError,
                          "got {}, but the primitive needs floating point; the aten:: op promotes", dtype);
    case Takes::bitwise:
      return ARGAND_CHECK(!is_inexact(dtype), TypeError, "got {}, but needs integers or bool", dtype);
    case Takes::integer: return ARGAND_CHECK(is_integer(dtype), TypeError, "got {}, but needs integers", dtype);
  }
}

[[gnu::noinline]] void check_strict(Args operands, std::size_t first_number) {
  const auto& model = operands.back().to<Tensor>();
  for (std::size_t i = 0; i + 1 < operands.size(); ++i) {
    const auto& operand = operands[i].to<Tensor>();
    ARGAND_CHECK(operand.shape() == model.shape(), ShapeError,
                 "got shapes {} and {}, but a primitive needs one shape; the aten:: op broadcasts", operand.shape(),
                 model.shape());
    ARGAND_CHECK(i < first_number || operand.dtype() == model.dtype(), TypeError,
                 "got {} and {}, but a primitive needs one dtype; the aten:: op promotes", operand.dtype(),
                 model.dtype());
  }
}

[[gnu::noinline]] DType promoted_dtype(Args operands) {
  Promotion promotion;
  for (const Value& operand : operands)
    operand.is_tensor() ? promotion.add(operand.to<Tensor>()) : promotion.add(operand.to<Scalar>());
  return promotion.result();
}

// The number as a half-precision tensor would hold it.
Scalar as_half(DType half, const Scalar& value) {
  const auto round = [&](const Scalar& part) -> double {
    return half == DType::bfloat16 ? float{part.to<BFloat16>()} : float{part.to<Float16>()};
  };
  return value.is_complex() ? Scalar(std::complex(round(value.real()), round(value.imag()))) : Scalar(round(value));
}

std::optional<Fn> power_function(double exponent, bool is_real_inexact) {
  constexpr std::pair<double, Fn> for_all[] = {
      {2, Fn::square}, {0.5, Fn::sqrt}, {-0.5, Fn::rsqrt}, {-1, Fn::reciprocal}};
  // The conjugate of a real number is itself.
  constexpr std::pair<double, Fn> for_reals[] = {
      {0, Fn::zeroth_power}, {1, Fn::conj}, {3, Fn::cube}, {-2, Fn::inverse_square}};
  for (const auto& [power, fn] : for_all) {
    if (exponent == power) return fn;
  }
  for (const auto& [power, fn] : for_reals) {
    if (exponent == power && is_real_inexact) return fn;
  }
  return {};
}

}  // namespace

bool fits_in(const Scalar& value, DType dtype) {
  if (is_inexact(value.dtype()) && !(std::abs(value.real().to<double>()) < 0x1p63)) return false;
  const auto whole = value.real().to<int64_t>();
  return visit_plane_type(dtype, [&]<class T>(T /*type*/) { return convert<int64_t>(convert<T>(whole)) == whole; });
}

ElementwisePlan::ElementwisePlan(const ElementwiseOp& op, Args args)
    : fn(op.fn), count(row_of(fn).operands), in_place(op.in_place()) {
  const ElementwiseRow& row = row_of(fn);
  const bool is_strict = op.form == Form::primitive;
  if (is_strict) check_strict(args, row.has(Trait::has_condition) ? 1 : 0);
  const TensorImpl* first = nullptr;
  bool has_numbers = false;
  bool has_one_dtype = true;
  for (int i = 0; i < count; ++i) {
    const Value& arg = args[static_cast<std::size_t>(i)];
    if (arg.is_scalar()) {
      new (&operands[i]) Value(arg.to<Scalar>());  // It holds none, so there is nothing to destroy.
      has_numbers = true;
      continue;
    }
    const auto& tensor = arg.to<Tensor>();
    const TensorImpl& impl = tensor.impl();
    new (&operands[i]) Value(Value::borrow(tensor));
    complex_operands |= unsigned{is_complex(impl.dtype)} << i;
    uniform &= impl.is_contiguous;
    if (!first) {
      first = &impl;
      device = tensor.device();
      shape = impl.shape;
      continue;
    }
    has_one_dtype &= impl.dtype == first->dtype;
    if (impl.shape != shape) {
      shape = broadcast_shapes(shape, impl.shape);
      uniform = false;
    }
  }
  ARGAND_CHECK(!row.has(Trait::has_condition) || first->dtype == DType::bool_, TypeError,
               "the condition is {}, but must be bool; compare it with 0", first->dtype);
  const auto [takes, gives, others] = row.traits;
  const bool widens = !is_strict && (takes == Takes::floating || takes == Takes::quotient);
  const DType promoted =
      has_one_dtype && !has_numbers ? first->dtype : promoted_dtype(args.first(static_cast<std::size_t>(count)));
  const DType common = widens ? inexact_dtype(promoted) : promoted;
  check_dtype(takes, common);
  compute = row.has(Trait::keeps_halves) ? common : compute_dtype(common);
  result = gives == Gives::truth ? DType::bool_ : gives == Gives::real ? real_dtype(common) : common;
  if (row.scaled && !is_strict) take_alpha(args[2].to<Scalar>(), common);
  if (row.has(Trait::raises) && operands[1].is_scalar()) simplify_power(common);
  if (has_numbers || count > row.operands) fit_numbers(common);
  if (in_place) check_in_place(args[0].to<Tensor>(), shape, result);
}

void ElementwisePlan::take_alpha(const Scalar& alpha, DType common) {
  if (alpha.dtype() == DType::int64 && alpha.to<int64_t>() == 1) return;
  ARGAND_CHECK(kind_of(alpha.dtype()) <= std::max(kind_of(common), 1), TypeError,
               "alpha is {}, which {} operands cannot take; convert them with to()", alpha, common);
  fn = *row_of(fn).scaled;
  operands[count++] = alpha;
}

void ElementwisePlan::simplify_power(DType common) {
  if (operands[1].to<Scalar>().imag() != 0) return;
  const auto exponent = operands[1].to<Scalar>().real().to<double>();
  ARGAND_CHECK(is_inexact(common) || exponent >= 0, ValueError,
               "{} to the power {} is not whole; convert the base to floating point", common, exponent);
  if (is_complex(common) && complex_operands == 0) return;
  if (const std::optional<Fn> simpler = power_function(exponent, is_floating_point(common))) {
    fn = *simpler;
    count = 1;
  } else if (is_complex(common) && exponent == std::trunc(exponent) && std::abs(exponent) <= max_whole_power) {
    fn = Fn::whole_power;
    operands[1] = exponent;
  }
}

void ElementwisePlan::fit_numbers(DType common) {
  for (int i = 0; i < count; ++i) {
    if (!operands[i].is_scalar()) continue;
    const auto& number = operands[i].to<Scalar>();
    complex_operands |= unsigned{number.is_complex()} << i;
    // So that uint8 < 300 holds, and float16(0.1) == 0.1.
    if (is_integer(common) && !fits_in(number, common)) compute = DType::int64;
    if (result == DType::bool_ && is_inexact(common) && compute != common) operands[i] = as_half(common, number);
  }
}

void check_in_place(const Tensor& self, const Dims& shape, DType result) {
  ARGAND_CHECK(shape == self.shape(), ShapeError,
               "the result has shape {}, which does not fit in self {}; use the op without the underscore", shape,
               self.shape());
  ARGAND_CHECK(can_cast(result, self.dtype()), TypeError,
               "the result is {}, which self of dtype {} cannot hold; use the op without the underscore", result,
               self.dtype());
  check_writable(self);
}

Dims ElementwisePlan::result_strides() const {
  for (int i = 0; i < count && !uniform; ++i) {
    if (!operands[i].is_tensor()) continue;
    const auto& tensor = operands[i].to<Tensor>();
    if (tensor.shape() == shape && !tensor.strides().contains(0)) return dense_strides_like(shape, tensor.strides());
  }
  return row_major_strides(shape);
}

Value ElementwisePlan::new_result(bool meta) const {
  const auto make = [&] {
    return uniform ? make_tensor(shape, result, meta, device)
                   : make_tensor(shape, result_strides(), result, meta, device);
  };
  if (result_count() == 1) return make();
  return TensorList{make(), make()};
}

}  // namespace argand::detail
