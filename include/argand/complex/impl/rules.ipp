#include <algorithm>

#include "argand/complex/rules.h"
#include "argand/decomp/helpers.h"
#include "argand/prims/elementwise_plan.h"
#include "argand/prims/memory.h"

namespace argand {
namespace {

using Type = Parameter::Type;

// The arguments of the real calls that one complex call becomes.
struct SplitCall {
  explicit SplitCall(const Call& call) : op(call.op), re(call.args.begin(), call.args.end()), im(re) {}

  void set(std::size_t position, const Value& value) {
    SplitValue parts = split_complex_arg(value);
    re[position] = std::move(parts.re);
    im[position] = std::move(parts.im);
  }

  const OpEntry& op;
  std::vector<Value> re;
  std::vector<Value> im;
};

Tensor pair_planes(const Tensor& re, const Tensor& im) {
  if (re.dtype() == im.dtype() && real_dtype(complex_dtype(re.dtype())) == re.dtype()) return ComplexTensor(re, im);
  const DType dtype = real_dtype(complex_dtype(promote_types(re.dtype(), im.dtype())));
  return ComplexTensor(re.to(dtype), im.to(dtype));
}

Value pair_up(const Value& re, const Value& im) {
  if (re.is_scalar()) return std::complex(re.to<double>(), im.to<double>());
  if (re.is_tensor()) return pair_planes(re.to<Tensor>(), im.to<Tensor>());
  ARGAND_CHECK(re.tensors().size() == im.tensors().size(), ValueError,
               "the planes gave {} and {}, which do not pair up; write a custom rule", to_string(re), to_string(im));
  TensorList pairs;
  for (std::size_t i = 0; i < re.tensors().size(); ++i) pairs.push_back(pair_planes(re.tensors()[i], im.tensors()[i]));
  return pairs;
}

Value call_on_planes(const SplitCall& split) {
  const Value re = split.op.call(split.re);
  return pair_up(re, split.op.call(split.im));
}

Value simple_rule(const Call& call) {
  SplitCall split(call);
  bool first_tensor = true;
  for (std::size_t i = 0; i < call.args.size(); ++i) {
    const Value& arg = call.args[i];
    ARGAND_CHECK(arg.kind() != Value::Kind::dtype || is_complex(arg), TypeError,
                 "dtype {} would drop the imaginary parts; ask for a complex dtype, or pass real(z)", to_string(arg));
    // The first tensor is the data, even when only the dtype makes the call complex.
    const bool is_data = !arg.tensors().empty() && std::exchange(first_tensor, false);
    if (is_data || is_complex(arg)) split.set(i, arg);
  }
  return call_on_planes(split);
}

std::size_t position_of(const Call& call, std::string_view name) {
  const auto& parameters = call.op.schema().parameters();
  return static_cast<std::size_t>(std::ranges::find(parameters, name, &Parameter::name) - parameters.begin());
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

Value binary_linear_rule(const Call& call) {
  const auto& parameters = call.op.schema().parameters();
  const auto is_operand = [](const Parameter& parameter) {
    return (parameter.type == Type::tensor || parameter.type == Type::scalar) && parameter.name != "index" &&
           parameter.name != "mask";
  };
  const auto second = static_cast<std::size_t>(
      std::find_if(parameters.begin() + int{!parameters.empty()}, parameters.end(), is_operand) - parameters.begin());
  ARGAND_CHECK(second < parameters.size(), TypeError, "a binary-linear rule needs two operands, but the schema is {}",
               call.op.schema().text());
  SplitCall split(call);
  Value other = call.args[second];
  if (const std::size_t alpha = position_of(call, "alpha"); alpha < parameters.size() && is_complex(call.args[alpha])) {
    other = scaled(other, call.args[alpha].to<Scalar>(), call.args[0]);
    split.re[alpha] = split.im[alpha] = 1;
  }
  split.set(0, call.args[0]);
  split.set(second, other);
  return call_on_planes(split);
}

Value binary_nonlinear_rule(const Call& call) {
  ARGAND_CHECK(call.args.size() >= 2, TypeError, "a binary-nonlinear rule needs two operands, but the schema is {}",
               call.op.schema().text());
  const std::size_t bias_at = position_of(call, "bias");
  const bool has_bias = bias_at < call.args.size() && call.args[bias_at].is_tensor();
  detail::Promotion promotion;
  for (const Value* const operand : {call.args.data(), &call.args[1], has_bias ? &call.args[bias_at] : &call.args[1]}) {
    if (operand->is_tensor()) {
      promotion.add(operand->to<Tensor>());
    } else {
      promotion.add(operand->to<Scalar>());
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
  const SplitValue x = parts_of(call.args[0]);
  const SplitValue y = parts_of(call.args[1]);
  const SplitValue bias = has_bias ? parts_of(call.args[bias_at]) : SplitValue();
  std::vector<Value> args(call.args.begin(), call.args.end());
  const auto product = [&](const Value& a, const Value& b, const Value& addend = {}) {
    args[0] = a;
    args[1] = b;
    if (has_bias) args[bias_at] = addend;
    return call.op.call(args).to<Tensor>();
  };
  const Tensor re = product(x.re, y.re, bias.re);
  if (x.im.is_none() && y.im.is_none()) {  // Only the bias is complex.
    ARGAND_CHECK(has_bias, TypeError, "only the two operands and the bias may be complex; write a custom rule");
    return ComplexTensor(re, product(split_complex_arg(x.re).im, split_complex_arg(y.re).im, bias.im)).to(dtype);
  }
  if (y.im.is_none()) return ComplexTensor(re, product(x.im, y.re, bias.im)).to(dtype);
  const Tensor im = product(x.re, y.im, bias.im);
  if (x.im.is_none()) return ComplexTensor(re, im).to(dtype);
  const Tensor whole_re = re - product(x.im, y.im);
  return ComplexTensor(whole_re, im + product(x.im, y.re)).to(dtype);
}

// An op of the elementwise table keeps its plan: its checks, its promotion, its layout, and one rounding at the end.
template <Value (*Rule)(const Call&)>
Value as_planned(const Call& call) {
  if (!call.op.elementwise()) return Rule(call);
  const detail::ElementwisePlan plan(*call.op.elementwise(), call.args);
  std::vector<Value> args;
  for (const Value& arg : call.args)
    args.push_back(arg.is_tensor() ? detail::in_precision(arg.to<Tensor>(), plan.compute) : arg);
  const Tensor result = Rule({call.op, args}).template to<Tensor>();
  const Dims strides = plan.result_strides();
  if (result.dtype() == plan.result && result.strides() == strides) return result;
  return prims::copy_to(prims::empty_strided(plan.shape, strides, plan.result), result);
}

// Rules that split a call into several would change one plane before the next is read or checked.
void register_functional(Registry& registry, const OpNames& ops, const Function& rule, RuleKind kind,
                         const RegisterOptions& options) {
  for (const OpNames::Name& name : ops.names()) {
    for (const OpEntry* const op : registry.overloads(name.name)) {
      ARGAND_CHECK(op->schema().return_kind() != ReturnKind::in_place, ValueError,
                   "{} works in place; give the rule to its functional form, and use register_in_place", op->name());
    }
  }
  registry.fill(ops, detail::SlotKind::rule, "", {rule, kind}, options);
}

}  // namespace

void register_complex(Registry& registry, const OpNames& ops, const Function& rule, const RegisterOptions& options) {
  registry.fill(ops, detail::SlotKind::rule, "", {rule, RuleKind::custom}, options);
}

void register_simple(Registry& registry, const OpNames& ops, const RegisterOptions& options) {
  register_functional(registry, ops, as_planned<simple_rule>, RuleKind::simple, options);
}

void register_binary_linear(Registry& registry, const OpNames& ops, const RegisterOptions& options) {
  register_functional(registry, ops, as_planned<binary_linear_rule>, RuleKind::binary_linear, options);
}

void register_binary_nonlinear(Registry& registry, const OpNames& ops, const RegisterOptions& options) {
  register_functional(registry, ops, as_planned<binary_nonlinear_rule>, RuleKind::binary_nonlinear, options);
}

void detail::register_thrower(Registry& registry, const OpNames& ops, void (*raise)(const std::string&),
                              const std::string& reason, const RegisterOptions& options) {
  const auto rule = [raise, message = "got complex input, but " + reason](const Call& /*call*/) {
    raise(message);
    return Value();
  };
  registry.fill(ops, detail::SlotKind::rule, "", {rule, RuleKind::error}, options);
}

Function lookup_complex(const Registry& registry, std::string_view name) {
  const Route route = registry.at(name).route(Backend::current(), true, true);
  return route.kind == Route::Kind::complex_rule ? route.implementation->function : Function();
}

SplitValue split_complex_arg(const Value& arg) {
  if (arg.is_scalar()) return {arg.to<Scalar>().real(), arg.to<Scalar>().imag()};
  if (arg.kind() == Value::Kind::dtype) return {real_dtype(arg.to<DType>()), real_dtype(arg.to<DType>())};
  if (arg.tensors().empty()) return {arg, arg};
  TensorList re;
  TensorList im;
  for (const Tensor& tensor : arg.tensors()) {
    re.push_back(detail::plane_of(tensor, 0));
    im.push_back(tensor.is_complex() ? detail::plane_of(tensor, 1) : zeros_like(tensor));
  }
  return arg.is_tensor() ? SplitValue{re[0], im[0]} : SplitValue{re, im};
}

TensorList promote_tensors(const TensorList& tensors) {
  detail::Promotion promotion;
  for (const Tensor& tensor : tensors) promotion.add(tensor);
  TensorList promoted;
  for (const Tensor& tensor : tensors) promoted.push_back(tensor.to(promotion.result()));
  return promoted;
}

}  // namespace argand
