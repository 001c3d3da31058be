#include "argand/backend/region.h"
#include "argand/complex/formulas/recipe.h"
#include "argand/prims/elementwise_row.h"

namespace argand::backend {

Region to_primitives(const Region& region) {
  Region lowered = region;
  lowered.code.clear();
  const auto copy = [&](int from, int to) { lowered.code.push_back({Fn::copy, lowered.type_of(to), 0, {from}, {to}}); };
  const auto gives_truth = [](Fn fn) { return detail::row_of(fn).traits.gives == detail::Traits::Gives::truth; };
  for (const Instruction& instruction : region.code) {
    std::vector<int> values = instruction.inputs;
    if (instruction.fn == Fn::copy) {
      for (std::size_t i = 0; i < values.size(); ++i) copy(values[i], instruction.outputs[i]);
      continue;
    }
    const DType dtype = detail::formula::recipe_dtype(instruction.fn, instruction.dtype);
    for (int& value : values) {
      if (dtype == instruction.dtype) break;
      const int given = std::exchange(value, lowered.add_value(dtype));
      copy(given, value);
    }
    const detail::formula::Recipe recipe =
        detail::formula::recipe_of(instruction.fn, dtype, instruction.complex_operands, is_inexact(dtype));
    const auto value_of = [&](const detail::formula::Term& term) {
      if (!term.is_constant()) return values[static_cast<std::size_t>(term.value)];
      return lowered.constants.emplace_back(lowered.add_value(dtype), term.constant).first;
    };
    for (const detail::formula::Step& step : recipe.steps) {
      Instruction made{step.primitive, dtype, 0, {}, {}};
      for (const detail::formula::Term& term : step.operands) made.inputs.push_back(value_of(term));
      made.dtype = lowered.type_of(made.inputs.back());  // A formula also combines masks.
      for (int i = 0; i <= int{detail::row_of(made.fn).has(detail::Trait::gives_two)}; ++i)
        made.outputs.push_back(
            values.emplace_back(lowered.add_value(gives_truth(made.fn) ? DType::bool_ : made.dtype)));
      lowered.code.push_back(std::move(made));
    }
    for (std::size_t i = 0; i < recipe.results.size(); ++i) copy(value_of(recipe.results[i]), instruction.outputs[i]);
  }
  return lowered;
}

}  // namespace argand::backend
