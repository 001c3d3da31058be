#include <algorithm>

#include "argand/complex/by_primitives.h"
#include "argand/complex/formulas/recipe.h"
#include "argand/complex/rules.h"
#include "argand/core/float_mode.h"
#include "argand/decomp/helpers.h"
#include "argand/prims/elementwise_plan.h"
#include "argand/prims/memory.h"

namespace argand::detail {

namespace {

Tensor as_plane(const Value& part, DType dtype, const Dims& shape) {
  const Tensor plane = part.is_tensor() ? part.to<Tensor>().to(dtype) : prims::scalar_tensor(part.to<Scalar>(), dtype);
  return plane.shape() == shape ? plane : expand(plane, shape);
}

TensorList planes_of(const ElementwisePlan& plan, unsigned complex_operands) {
  TensorList planes;
  for (int i = 0; i < plan.count; ++i) {
    const auto add_plane = [&](const Value& part) {
      planes.push_back(as_plane(part, plan.operand_dtype(i), plan.shape));
    };
    if (plan.complex_operands >> i & 1U) {
      const SplitValue parts = split_complex_arg(plan.operands[i]);
      add_plane(parts.re);
      add_plane(parts.im);
    } else {
      add_plane(plan.operands[i]);
      if (complex_operands >> i & 1U) add_plane(0);
    }
  }
  return planes;
}

// A value goes after its last use, so that a long formula holds few.
TensorList run_recipe(const formula::Recipe& recipe, TensorList values, DType dtype, const Dims& shape) {
  values.resize(static_cast<std::size_t>(recipe.value_count));
  std::vector<int> uses(values.size());
  const auto count_uses = [&](const std::vector<formula::Term>& terms) {
    for (const formula::Term& term : terms) {
      if (!term.is_constant()) ++uses[static_cast<std::size_t>(term.value)];
    }
  };
  for (const formula::Step& step : recipe.steps) count_uses(step.operands);
  count_uses(recipe.results);
  const auto take = [&](const formula::Term& term) {
    if (term.is_constant()) return as_plane(term.constant, dtype, shape);
    const auto at = static_cast<std::size_t>(term.value);
    return --uses[at] > 0 ? values[at] : std::move(values[at]);
  };
  for (const formula::Step& step : recipe.steps) {
    Value args[max_operands];
    std::ranges::transform(step.operands, args, take);
    const Value made = elementwise_op(step.primitive, Form::primitive).call({args, step.operands.size()});
    std::ranges::copy(made.tensors(), values.begin() + step.result);
  }
  TensorList results;
  std::ranges::transform(recipe.results, std::back_inserter(results), take);
  return results;
}

// A formula may hand an operand back, as conj does its real part; the op's result has memory of its own.
Tensor as_result(const ElementwisePlan& plan, const Tensor& plane, const TensorList& inputs) {
  const Dims strides = plan.result_strides();
  const DType dtype = real_dtype(plan.result);
  const bool is_input = std::ranges::any_of(inputs, [&](const Tensor& input) { return input.is_same(plane); });
  if (!is_input && plane.dtype() == dtype && plane.strides() == strides) return plane;
  return prims::copy_to(prims::empty_strided(plan.shape, strides, dtype), plane);
}

Value run_formula(const Call& call, bool opens_primitives) {
  const KeepingSubnormals subnormals;
  ElementwisePlan plan(*call.op.elementwise(), call.args);
  plan.compute = formula::recipe_dtype(plan.fn, plan.compute);
  const DType dtype = real_dtype(plan.compute);
  const unsigned complex_operands = formula::complex_operands_for(plan.fn, plan.complex_operands);
  const TensorList inputs = planes_of(plan, complex_operands);
  TensorList outputs =
      run_recipe(formula::recipe_of(plan.fn, dtype, complex_operands, opens_primitives), inputs, dtype, plan.shape);
  for (Tensor& output : outputs) output = as_result(plan, output, inputs);
  if (is_complex(plan.result)) return ComplexTensor(outputs[0], outputs[1]);
  return plan.result_count() == 1 ? Value(outputs[0]) : Value(outputs);
}

}  // namespace

Value by_primitives(const Call& call) { return run_formula(call, false); }
Value by_simpler_primitives(const Call& call) { return run_formula(call, true); }

Tensor as_planned(const ElementwisePlan& plan, const Tensor& result) {
  const Dims strides = plan.result_strides();
  if (result.dtype() == plan.result && result.strides() == strides) return result;
  return prims::copy_to(prims::empty_strided(plan.shape, strides, plan.result), result);
}

}  // namespace argand::detail
