// The kinds of rule that follow from an op's being linear.

#include <algorithm>
#include <functional>
#include <tuple>

#include "argand/complex/by_primitives.h"
#include "argand/complex/rules.h"
#include "argand/decomp/helpers.h"
#include "argand/prims/elementwise_plan.h"

namespace argand {
namespace {

using Type = Parameter::Type;

bool has_tensors(const Parameter& parameter) {
  return detail::kind_of(parameter.type) == Value::Kind::tensor ||
         detail::kind_of(parameter.type) == Value::Kind::tensors;
}

// Past the last parameter if there is none.
std::size_t position_of(const Schema& schema, std::string_view name) {
  const auto& parameters = schema.parameters();
  return static_cast<std::size_t>(std::ranges::find(parameters, name, &Parameter::name) - parameters.begin());
}

// Likewise, that of the second operand of a binary-linear op.
std::size_t second_operand(const Schema& schema) {
  const auto& parameters = schema.parameters();
  for (std::size_t i = 1; i < parameters.size(); ++i) {
    const auto& [type, name] = std::tie(parameters[i].type, parameters[i].name);
    if ((type == Type::tensor || type == Type::scalar) && name != "index" && name != "mask" && name != "alpha")
      return i;
  }
  return position_of(schema, "alpha");
}

// The first tensor is data, even when only the dtype makes the call complex. Without tensors, the numbers are.
unsigned simple_operands(const Call& call) {
  const bool takes_tensors = std::ranges::any_of(call.op.schema().parameters(), has_tensors);
  unsigned operands = 0;
  for (std::size_t i = 0; i < call.args.size(); ++i) {
    const Value& arg = call.args[i];
    const bool is_data = takes_tensors ? !arg.tensors().empty() && (operands == 0 || is_complex(arg))
                                       : call.op.schema().parameters()[i].type == Type::scalar && is_complex(arg);
    operands |= unsigned{is_data} << i;
  }
  return operands;
}

// An argument that is no operand, as the real calls get it.
Value as_coefficient(const Call& call, std::size_t position, const char* rule) {
  const Value& arg = call.args[position];
  const Parameter& parameter = call.op.schema().parameters()[position];
  if (arg.kind() == Value::Kind::dtype) return real_dtype(arg.to<DType>());
  ARGAND_CHECK(!parameter.is_written || arg.is_none(), TypeError,
               "'{}' is {}, which its {} rule would write once for each plane; pass a complex tensor", parameter.name,
               to_string(arg), rule);
  if (!is_complex(arg)) return arg;
  const SplitValue parts = split_complex_arg(arg);
  const auto is_zero = [](const Scalar& number) { return number == 0; };
  ARGAND_CHECK(arg.is_scalar()
                   ? is_zero(parts.im.to<Scalar>())
                   : arg.tensors().empty() && std::ranges::all_of(parts.im.to<std::vector<Scalar>>(), is_zero),
               TypeError, "'{}' is {}, but its {} rule needs that to be real; pass a real one, or write a custom rule",
               parameter.name, to_string(arg), rule);
  return parts.re;
}

// re + i im, where the planes' results may be complex themselves.
Tensor pair_planes(const Tensor& re, const Tensor& im) {
  if (re.is_complex() || im.is_complex()) return re + im * std::complex(0.0, 1.0);
  if (re.dtype() == im.dtype() && real_dtype(complex_dtype(re.dtype())) == re.dtype()) return ComplexTensor(re, im);
  const DType dtype = real_dtype(complex_dtype(promote_types(re.dtype(), im.dtype())));
  return ComplexTensor(re.to(dtype), im.to(dtype));
}

// `f` of each pair of tensors.
template <class F>
Value zip_results(const Value& a, const Value& b, F f) {
  if (a.is_tensor()) return f(a.to<Tensor>(), b.to<Tensor>());
  ARGAND_CHECK(a.tensors().size() == b.tensors().size(), ValueError,
               "the planes gave {} and {}, which do not pair up; write a custom rule", to_string(a), to_string(b));
  const Tensor* next = b.tensors().data();
  return detail::map_tensors(a, [&](const Tensor& tensor) { return f(tensor, next[&tensor - a.tensors().data()]); });
}

// Calls the op once for each plane of the `operands`, which stand in `args`.
Value call_on_planes(const Call& call, Args args, unsigned operands, const char* rule) {
  std::vector<Value> re;
  std::vector<Value> im;
  bool are_floating = true;
  for (std::size_t i = 0; i < args.size(); ++i) {
    const bool is_operand =
        (operands >> i & 1U) != 0 && (is_complex(args[i]) || !call.op.schema().parameters()[i].is_written);
    for (const Tensor& tensor : args[i].tensors()) are_floating &= !is_operand || is_inexact(tensor.dtype());
    const Value whole = is_operand ? args[i] : as_coefficient({call.op, args}, i, rule);
    SplitValue parts = is_operand ? split_complex_arg(whole) : SplitValue{whole, whole};
    re.push_back(std::move(parts.re));
    im.push_back(std::move(parts.im));
  }
  const Value first = call.op.call(re);
  for (const Tensor& tensor : first.tensors()) {
    ARGAND_CHECK(!tensor.defined() || is_inexact(tensor.dtype()) || !are_floating || !is_complex(args[0]), TypeError,
                 "a plane gave {}, which is not linear in it, so its {} rule cannot serve; write a custom rule",
                 detail::describe(tensor), rule);
  }
  const Value second = call.op.call(im);
  if (first.is_scalar()) return std::complex(first.to<double>(), second.to<double>());
  return zip_results(first, second, pair_planes);
}

Value simple_rule(const Call& call) {
  for (const Value& arg : call.args) {
    ARGAND_CHECK(arg.kind() != Value::Kind::dtype || is_complex(arg), TypeError,
                 "dtype {} would drop the imaginary parts; ask for a complex dtype, or pass real(z)", to_string(arg));
  }
  return call_on_planes(call, call.args, simple_operands(call), "simple");
}

// The full complex product, even for a real operand. A number is multiplied in the precision of `self`.
Value scaled(const Value& operand, const Scalar& factor, const Value& self) {
  if (operand.is_tensor()) {
    const auto& tensor = operand.to<Tensor>();
    return tensor.to(complex_dtype(tensor.dtype())) * factor;
  }
  return detail::visit_float_type(
      self.is_tensor() ? self.to<Tensor>().dtype() : DType::float64, [&]<class T>(T /*type*/) -> Value {
        const auto a = operand.to<std::complex<T>>();
        const auto b = factor.to<std::complex<T>>();
        // Spelled out, since std::complex treats infinities in another way than `mul` does.
        const T products[] = {a.real() * b.real(), a.imag() * b.imag(), a.real() * b.imag(), a.imag() * b.real()};
        return std::complex<T>(products[0] - products[1], products[2] + products[3]);
      });
}

// The arguments, with a complex `alpha` multiplied into the one at `operand`.
std::vector<Value> with_alpha_in(const Call& call, std::size_t operand) {
  std::vector<Value> args(call.args.begin(), call.args.end());
  const std::size_t alpha = position_of(call.op.schema(), "alpha");
  if (alpha == 0 || alpha == operand || alpha == args.size() || !args[alpha].is_scalar() || !is_complex(args[alpha]))
    return args;
  if (!args[operand].is_none()) args[operand] = scaled(args[operand], args[alpha].to<Scalar>(), args[0]);
  args[alpha] = 1;
  return args;
}

Value binary_linear_rule(const Call& call) {
  const std::size_t second = second_operand(call.op.schema());
  return call_on_planes(call, with_alpha_in(call, second), 1U | 1U << second, "binary-linear");
}

Value binary_nonlinear_rule(const Call& call) {
  const Schema& schema = call.op.schema();
  std::vector<Value> args = with_alpha_in(call, 1);
  const std::size_t bias_at = position_of(schema, "bias");
  const bool has_bias =
      bias_at >= 2 && bias_at < args.size() && !args[bias_at].is_none() &&
      (schema.parameters()[bias_at].type == Type::tensor || schema.parameters()[bias_at].type == Type::scalar);
  detail::Promotion promotion;
  std::optional<DType> asked;
  for (std::size_t i = 0; i < args.size(); ++i) {
    if (args[i].kind() == Value::Kind::dtype && is_complex(args[i])) asked = args[i].to<DType>();
    if (i >= 2 && !(has_bias && i == bias_at)) {
      args[i] = as_coefficient({call.op, args}, i, "binary-nonlinear");
    } else {
      args[i].is_tensor() ? promotion.add(args[i].to<Tensor>()) : promotion.add(args[i].to<Scalar>());
    }
  }
  const DType dtype = complex_dtype(promotion.result());
  const DType wide = real_dtype(compute_dtype(dtype));
  // A real operand has None for im.
  const auto parts_of = [&](const Value& operand) {
    const auto widen = [&](const Value& part) { return part.is_tensor() ? Value(part.to<Tensor>().to(wide)) : part; };
    if (!is_complex(operand)) return SplitValue{widen(operand), {}};
    const SplitValue parts = split_complex_arg(operand);
    return SplitValue{widen(parts.re), widen(parts.im)};
  };
  const SplitValue x = parts_of(args[0]);
  const SplitValue y = parts_of(args[1]);
  const SplitValue bias = has_bias ? parts_of(args[bias_at]) : SplitValue();
  const auto zeros_for = [](const Value& real_part) { return split_complex_arg(real_part).im; };
  const auto product = [&](const Value& a, const Value& b, const Value& addend = {}) {
    args[0] = a;
    args[1] = b;
    if (has_bias)
      args[bias_at] = addend.is_none() && !schema.parameters()[bias_at].optional ? zeros_for(bias.re) : addend;
    return call.op.call(args);
  };
  Value re = product(x.re, y.re, bias.re);
  Value im = !y.im.is_none()
                 ? product(x.re, y.im, bias.im)
                 : product(x.im.is_none() ? zeros_for(x.re) : x.im, x.im.is_none() ? zeros_for(y.re) : y.re, bias.im);
  if (!x.im.is_none() && !y.im.is_none()) {
    re = zip_results(re, product(x.im, y.im), std::minus());
    im = zip_results(im, product(x.im, y.re), std::plus());
  }
  return zip_results(re, im, [&](const Tensor& a, const Tensor& b) {
    ARGAND_CHECK(is_inexact(a.dtype()), TypeError,
                 "a real call gave {}, which is not linear in it, so its binary-nonlinear rule cannot serve; write a "
                 "custom rule",
                 detail::describe(a));
    return pair_planes(a, b).to(asked.value_or(dtype));
  });
}

// What a kind of rule needs and the schema lacks, or null.
const char* schema_fault(RuleKind kind, const Schema& schema) {
  const auto& parameters = schema.parameters();
  const auto& results = schema.results();
  // A rule would change one plane before the next is read or checked.
  if (schema.return_kind() == ReturnKind::in_place)
    return "an op that is not in place; give the rule to its functional form, and use register_in_place or "
           "register_out";
  if (kind == RuleKind::binary_nonlinear) {
    const auto is_operand = [](const Parameter& parameter) {
      return parameter.type == Type::tensor || detail::kind_of(parameter.type) == Value::Kind::scalar;
    };
    if (parameters.size() < 2 || !is_operand(parameters[0]) || !is_operand(parameters[1]))
      return "two operands first, each a tensor or a number";
    if (std::ranges::any_of(parameters, &Parameter::is_written)) return "an op that writes no argument";
    return results.empty() || !std::ranges::all_of(results, has_tensors) ? "results that are tensors" : nullptr;
  }
  if (kind == RuleKind::binary_linear && second_operand(schema) >= parameters.size()) return "two operands";
  const bool gives_number =
      results.size() == 1 && (results[0].type == Type::scalar || results[0].type == Type::floating);
  return gives_number || std::ranges::all_of(results, has_tensors) ? nullptr
                                                                   : "results that are tensors, or one Scalar";
}

void check_schema(RuleKind kind, const Schema& schema) {
  const char* const fault = schema_fault(kind, schema);
  ARGAND_CHECK(!fault, ValueError, "a {} rule cannot serve {}: it needs {}", detail::name_of(kind), schema.text(),
               fault);
}

// An op of the elementwise table keeps its plan: its checks, its promotion, its layout, and one rounding at the end.
template <RuleKind Kind, Value (*Rule)(const Call&)>
Value linear_rule(const Call& call) {
  if (!call.op.elementwise()) {
    check_schema(Kind, call.op.schema());  // It may be another overload than those that were checked.
    return Rule(call);
  }
  const detail::ElementwisePlan plan(*call.op.elementwise(), call.args);
  std::vector<Value> args;
  for (const Value& arg : call.args)
    args.push_back(arg.is_tensor() ? detail::in_precision(arg.to<Tensor>(), plan.compute) : arg);
  return detail::as_planned(plan, Rule({call.op, args}).template to<Tensor>());
}

template <RuleKind Kind, Value (*Rule)(const Call&)>
void register_linear(Registry& registry, const OpNames& ops, const RegisterOptions& options) {
  for (const OpNames::Name& name : ops.names()) {
    std::vector<const OpEntry*> overloads = registry.overloads(name.name);
    if (options.exact_overload || name.declaration)
      std::erase_if(overloads, [&](const OpEntry* op) { return op != registry.find(name.name); });
    if (overloads.empty() && name.declaration) check_schema(Kind, Schema(name.declaration->schema()));
    const auto is_refused = [](const OpEntry* op) { return schema_fault(Kind, op->schema()) != nullptr; };
    if (!overloads.empty() && std::ranges::all_of(overloads, is_refused)) check_schema(Kind, overloads[0]->schema());
  }
  registry.fill(ops, detail::SlotKind::rule, "", {linear_rule<Kind, Rule>, Kind}, options);
}

}  // namespace

std::vector<unsigned> detail::linear_operands(RuleKind kind, const Call& call) {
  const Schema& schema = call.op.schema();
  const unsigned bias = 1U << position_of(schema, "bias");
  switch (kind) {
    case RuleKind::simple: return {simple_operands(call)};
    case RuleKind::binary_linear: return {1U | 1U << second_operand(schema)};
    case RuleKind::binary_nonlinear: return {1U | bias, 2U | bias};
    default: return {};
  }
}

void register_simple(Registry& registry, const OpNames& ops, const RegisterOptions& options) {
  register_linear<RuleKind::simple, simple_rule>(registry, ops, options);
}

void register_binary_linear(Registry& registry, const OpNames& ops, const RegisterOptions& options) {
  register_linear<RuleKind::binary_linear, binary_linear_rule>(registry, ops, options);
}

void register_binary_nonlinear(Registry& registry, const OpNames& ops, const RegisterOptions& options) {
  register_linear<RuleKind::binary_nonlinear, binary_nonlinear_rule>(registry, ops, options);
}

}  // namespace argand
