#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <map>

#include "argand/complex/formulas/short.h"
#include "argand/complex/formulas/signature.h"
#include "argand/complex/variants.h"
#include "argand/graph/compiler/emit.h"

namespace argand::detail {
namespace {

using Texts = std::vector<std::string>;

struct Text {
  std::string text;
};

[[gnu::noinline]] Text infix(const Text& a, const char* symbol, const Text& b) {
  return {fmt::format("({} {} {})", a.text, symbol, b.text)};
}

[[gnu::noinline]] Text applied(const char* function, std::initializer_list<const Text*> operands) {
  std::string list;
  for (const Text* const operand : operands) list += (list.empty() ? "" : ", ") + operand->text;
  return {fmt::format("{}({})", function, list)};
}

// The real type that turns a formula into an expression.
struct RealText : Text {
  using Number = double;
  using R = const RealText&;

  struct Mask : Text {
    using M = const Mask&;

    friend Mask operator&(M a, M b) { return {infix(a, "&", b)}; }
    friend Mask operator|(M a, M b) { return {infix(a, "|", b)}; }
    friend Mask operator^(M a, M b) { return {infix(a, "^", b)}; }
    friend Mask operator!(M a) { return {applied("~", {&a})}; }
    friend RealText where(M mask, R a, R b) { return applied("where", {&mask, &a, &b}); }
  };

  RealText(Text expression) : Text(std::move(expression)) {}
  RealText(double number) : Text{fmt::format("constant({:#x})", std::bit_cast<std::uint64_t>(number))} {}

  friend RealText operator+(R a, R b) { return infix(a, "+", b); }
  friend RealText operator-(R a, R b) { return infix(a, "-", b); }
  friend RealText operator*(R a, R b) { return infix(a, "*", b); }
  friend RealText operator/(R a, R b) { return infix(a, "/", b); }
  friend RealText operator-(R a) { return applied("-", {&a}); }
  friend Mask operator==(R a, R b) { return {infix(a, "==", b)}; }
  friend Mask operator!=(R a, R b) { return {infix(a, "!=", b)}; }
  friend Mask operator<(R a, R b) { return {infix(a, "<", b)}; }
  friend Mask operator<=(R a, R b) { return {infix(a, "<=", b)}; }
  friend Mask operator>(R a, R b) { return b < a; }
  friend Mask operator>=(R a, R b) { return b <= a; }
  friend Mask signbit(R a) { return {applied("signbit", {&a})}; }
  friend Mask isfinite(R a) { return abs(a) < formula::infinity; }
  friend RealText abs(R a) { return applied("abs", {&a}); }
  friend RealText sign(R a) { return where(a > 0, 1, where(a < 0, -1, 0)); }
  friend RealText sqrt(R a) { return applied("sqrt", {&a}); }
  friend RealText copysign(R a, R b) { return applied("copysign", {&a, &b}); }
  friend RealText fma(R a, R b, R c) { return applied("fma", {&a, &b, &c}); }
};

// From the names of an instruction's inputs to the expressions of its outputs.
using Writer = Texts (*)(const Texts&);
using Writers = std::array<Variants<Writer>, fn_count>;

template <class F>
Texts write_formula(const Texts& inputs) {
  auto next = inputs.begin();
  const auto result = formula::Signature<F>::call([&]<class T>(std::type_identity<T> /*operand*/) {
    if constexpr (std::same_as<T, formula::Parts<RealText>>) {
      return T{Text{*next++}, Text{*next++}};
    } else {
      return T{Text{*next++}};
    }
  });
  if constexpr (requires { result.im; }) {
    return {result.re.text, result.im.text};
  } else {
    return {result.text};
  }
}

auto adder(Writers& table) {
  return [&]<class F>(Fn fn, F /*formula*/) {
    table[static_cast<int>(fn)].by_complex_operands[formula::Signature<F>::complex_operands] = write_formula<F>;
  };
}

Writer writer_of(const Region& region, const Instruction& instruction) {
  using Mask = RealText::Mask;
  static const Writers for_reals = [] {
    Writers table{};
    formula::for_each_short_primitive<RealText>(adder(table));
    formula::for_each_short_formula<RealText>(adder(table));
    return table;
  }();
  static const Writers for_masks = [] {
    Writers table{};
    for (const Fn fn : {Fn::bitwise_and, Fn::logical_and}) adder(table)(fn, [](Mask a, Mask b) { return a & b; });
    for (const Fn fn : {Fn::bitwise_or, Fn::logical_or}) adder(table)(fn, [](Mask a, Mask b) { return a | b; });
    for (const Fn fn : {Fn::bitwise_xor, Fn::logical_xor}) adder(table)(fn, [](Mask a, Mask b) { return a ^ b; });
    for (const Fn fn : {Fn::bitwise_not, Fn::logical_not}) adder(table)(fn, [](Mask a) { return !a; });
    return table;
  }();
  const bool is_real = instruction.dtype == DType::float32 || instruction.dtype == DType::float64;
  if (!is_real && instruction.dtype != DType::bool_) return nullptr;
  if (instruction.fn != Fn::copy)
    return (is_real ? for_reals : for_masks)[static_cast<int>(instruction.fn)]
        .by_complex_operands[instruction.complex_operands];
  if (!region.converts(instruction)) return [](const Texts& inputs) { return inputs; };
  constexpr auto to_number = [](Mask mask) { return where(mask, 1, 0); };
  return region.type_of(instruction.inputs[0]) == DType::bool_ ? write_formula<std::remove_const_t<decltype(to_number)>>
                                                               : nullptr;
}

std::string kernel_name(std::size_t position) { return fmt::format("kernel{}", position); }

}  // namespace

bool is_emittable(const Region& region, const Instruction& instruction) {
  return writer_of(region, instruction) != nullptr;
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
    const Texts expressions = writer_of(region, instruction)(names_of(instruction.inputs));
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

}  // namespace argand::detail
