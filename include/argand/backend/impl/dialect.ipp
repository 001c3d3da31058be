#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <map>
#include <optional>

#include "argand/backend/dialect.h"
#include "argand/complex/formulas/recipe.h"
#include "argand/core/check.h"
#include "argand/prims/elementwise_row.h"

namespace argand::backend {
namespace {

using detail::formula::Recipe;
using detail::formula::Term;
using Texts = std::vector<std::string>;

// How a primitive is written, for operands {0} to {2}, and {3} to {6} for the constants 0, 1, -1 and infinity.
const char* spelling_of(Fn fn) {
  switch (fn) {
    case Fn::add: return "{0} + {1}";
    case Fn::sub: return "{0} - {1}";
    case Fn::mul: return "{0} * {1}";
    case Fn::div: return "{0} / {1}";
    case Fn::neg: return "-{0}";
    case Fn::eq: return "{0} == {1}";
    case Fn::ne: return "{0} != {1}";
    case Fn::lt: return "{0} < {1}";
    case Fn::le: return "{0} <= {1}";
    case Fn::gt: return "{1} < {0}";
    case Fn::ge: return "{1} <= {0}";
    case Fn::bitwise_and: return "{0} & {1}";
    case Fn::bitwise_or: return "{0} | {1}";
    case Fn::bitwise_xor: return "{0} ^ {1}";
    case Fn::bitwise_not: return "~{0}";
    case Fn::where: return "where({0}, {1}, {2})";
    case Fn::abs: return "abs({0})";
    case Fn::copysign: return "copysign({0}, {1})";
    case Fn::signbit: return "signbit({0})";
    case Fn::sqrt: return "sqrt({0})";
    case Fn::fma: return "fma({0}, {1}, {2})";
    case Fn::sign: return "where({3} < {0}, {4}, where({0} < {3}, {5}, {3}))";
    case Fn::isfinite: return "abs({0}) < {6}";
    default: return nullptr;
  }
}

std::string constant(double number) { return fmt::format("constant({:#x})", std::bit_cast<std::uint64_t>(number)); }

// On masks, a logical op is the bitwise one.
std::optional<Fn> on_masks(Fn fn) {
  constexpr std::pair<Fn, Fn> pairs[] = {{Fn::logical_and, Fn::bitwise_and},
                                         {Fn::logical_or, Fn::bitwise_or},
                                         {Fn::logical_xor, Fn::bitwise_xor},
                                         {Fn::logical_not, Fn::bitwise_not}};
  for (const auto& [logical, bitwise] : pairs) {
    if (fn == logical || fn == bitwise) return bitwise;
  }
  return {};
}

std::optional<Recipe> emittable_recipe(const Region& region, const Instruction& instruction) {
  const bool is_real = instruction.dtype == DType::float32 || instruction.dtype == DType::float64;
  if (!is_real && instruction.dtype != DType::bool_) return {};
  if (region.converts(instruction)) {
    if (region.type_of(instruction.inputs[0]) != DType::bool_) return {};
    return Recipe{2, {{Fn::where, {{0}, {.constant = 1}, {.constant = 0}}, 1}}, {{1}}};
  }
  if (instruction.fn == Fn::copy)
    return instruction.inputs.size() == 1 ? Recipe{1, {}, {{0}}} : Recipe{2, {}, {{0}, {1}}};
  const std::optional<Fn> fn = is_real ? instruction.fn : on_masks(instruction.fn);
  if (!fn) return {};
  Recipe recipe = detail::formula::recipe_of(*fn, instruction.dtype, instruction.complex_operands, true);
  if (!std::ranges::all_of(recipe.steps, spelling_of, &detail::formula::Step::primitive)) return {};
  return recipe;
}

// The expressions of the results, from the names of the inputs.
Texts expressions_of(const Recipe& recipe, Texts values) {
  const Texts constants{constant(0), constant(1), constant(-1), constant(std::numeric_limits<double>::infinity())};
  const auto text_of = [&](const Term& term) {
    return term.is_constant() ? constant(term.constant) : values[static_cast<std::size_t>(term.value)];
  };
  for (const detail::formula::Step& step : recipe.steps) {
    std::string x[3];
    std::ranges::transform(step.operands, x, text_of);
    values.push_back('(' +
                     fmt::format(fmt::runtime(spelling_of(step.primitive)), x[0], x[1], x[2], constants[0],
                                 constants[1], constants[2], constants[3]) +
                     ')');
  }
  Texts results;
  std::ranges::transform(recipe.results, std::back_inserter(results), text_of);
  return results;
}

std::string kernel_name(std::size_t position) { return fmt::format("kernel{}", position); }

}  // namespace

bool is_emittable(const Region& region, const Instruction& instruction) {
  return emittable_recipe(region, instruction).has_value();
}

std::string Module::add(const Region& region, const KernelPlan& plan) {
  std::map<int, std::size_t> numbers;  // In order of appearance, so that equal code gives equal text.
  const auto names_of = [&](const Port& values) {
    Texts names;
    for (const int value : values)
      names.push_back(fmt::format("v{}", numbers.try_emplace(value, numbers.size()).first->second));
    return names;
  };
  const auto is_mask = [&](int value) { return region.type_of(value) == DType::bool_; };
  Kernel kernel{plan.real, "", ""};
  for (const Operand& input : plan.inputs)
    (input.is_uniform ? kernel.set_up : kernel.body) +=
        dialect_.load(input, names_of(input.values), is_mask(input.values[0]));
  std::map<int, int> depths;
  for (const Instruction& instruction : plan.code) {
    int depth = 1;
    for (const int input : instruction.inputs) depth = std::max(depth, depths[input] + 1);
    for (const int output : instruction.outputs) depths[output] = depth;
    kernel.depth = std::max(kernel.depth, depth);
    const std::optional<Recipe> recipe = emittable_recipe(region, instruction);
    ARGAND_CHECK(recipe, ValueError, "{} cannot be written out in {}; ask is_emittable first",
                 detail::row_of(instruction.fn).name, instruction.dtype);
    const Texts expressions = expressions_of(*recipe, names_of(instruction.inputs));
    const Texts names = names_of(instruction.outputs);
    for (std::size_t i = 0; i < names.size(); ++i) {
      kernel.body += fmt::format("    const {} {} = {};\n", is_mask(instruction.outputs[i]) ? "Mask" : "Real", names[i],
                                 expressions[i]);
    }
  }
  // Stores come last, because an output may be the memory of an input.
  for (const Operand& output : plan.outputs)
    kernel.body += dialect_.store(output, names_of(output.values), is_mask(output.values[0]));
  const auto position = static_cast<std::size_t>(std::ranges::find(kernels_, kernel) - kernels_.begin());
  if (position == kernels_.size()) {
    kernels_.push_back(std::move(kernel));
    instruction_count_ += plan.code.size();
  }
  return kernel_name(position);
}

std::string Module::source() const {
  std::string text;
  for (const DType real : {DType::float32, DType::float64}) {
    std::string kernels;
    for (std::size_t i = 0; i < kernels_.size(); ++i) {
      if (kernels_[i].real == real)
        kernels += dialect_.kernel(kernel_name(i), kernels_[i].set_up, kernels_[i].body, kernels_[i].depth);
    }
    if (!kernels.empty())
      text += fmt::format("namespace {} {{\n{}{}}}\n", to_string(real), dialect_.prelude(real), kernels);
  }
  return text;
}

}  // namespace argand::backend
