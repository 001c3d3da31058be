#include <algorithm>

#include "argand/core/check.h"
#include "argand/dispatch/contract.h"
#include "argand/graph/custom_gradient.h"
#include "argand/graph/impl/on_lists.h"
#include "argand/graph/transform/blocks.h"
#include "argand/graph/transform/movement.h"
#include "argand/graph/transform/op_call.h"
#include "argand/ops/copy.h"

namespace argand {
namespace detail::transform {
namespace {

bool takes_tensors(const Parameter& parameter) {
  return kind_of(parameter.type) == Value::Kind::tensor || kind_of(parameter.type) == Value::Kind::tensors;
}

// A rule may write to what it gets, and within a trace a copy costs nothing.
Value copies_of(const Value& value) {
  return map_tensors(value, [](const Tensor& tensor) { return tensor.defined() ? clone(tensor) : tensor; });
}

// `arguments` puts the tangents or cotangents among the rule's others.
template <class F>
TensorList run_rule(const Function& rule, const Call& call, SlotKind kind, const TensorList& directions,
                    const TensorList& models, F arguments) {
  const ValueGraph graph = functionalize(
      [&](const TensorList& traced) {
        return all_tensors(rule({call.op, arguments(traced)}));
      },
      directions);
  check_rule(fmt::format("the {} of {}", name_of(kind), call.op.name()), graph, 0, models);
  return run(graph, directions);
}

Value run_users_derivative(const Function& rule, const DerivativeCall& call) {
  TensorList tangents;
  for (std::size_t i = 0; i < call.args.size(); ++i)
    tangents = joined(tangents, or_zeros(all_tensors(call.tangents[i]), all_tensors(call.args[i])));
  return run_rule(rule, call, SlotKind::derivative, tangents, call.results, [&](const TensorList& traced) {
    std::vector<Value> args;
    for (const Value& arg : call.args) args.push_back(copies_of(arg));
    const std::vector<Value> directions = with_tensors(call.args, traced);
    for (std::size_t i = 0; i < directions.size(); ++i) {
      if (takes_tensors(call.op.schema().parameters()[i])) args.push_back(directions[i]);
    }
    return args;
  });
}

Value run_users_adjoint(const Function& adjoint, const AdjointCall& call) {
  return run_rule(adjoint, call, SlotKind::adjoint, or_zeros(call.cotangents, call.types), {call.arg(0)},
                  [&](const TensorList& traced) {
                    std::vector<Value> args(traced.begin(), traced.end());
                    for (const Value& arg : call.args)
                      args.push_back(copies_of(&arg == call.args.data() ? zeros_of(call.arg(0)) : arg));
                    return args;
                  })[0];
}

void fill_rule(Registry& registry, const OpNames& ops, SlotKind kind, const Function& rule, RegisterOptions options) {
  ARGAND_CHECK(rule, ValueError, "the {} is an empty Function; pass a function or a lambda", name_of(kind));
  const bool is_adjoint = kind == SlotKind::adjoint;
  for (const OpNames::Name& op : ops.names()) {
    const Schema schema = op.declaration ? Schema(op.declaration->schema()) : registry.at(op.name).schema();
    const std::vector<Parameter>& parameters = schema.parameters();
    ARGAND_CHECK(!is_adjoint || (!parameters.empty() && parameters[0].type == Parameter::Type::tensor), TypeError,
                 "an adjoint is for the first argument, which must be a Tensor, but the op is {}", schema.text());
    const int64_t extra = is_adjoint ? std::ssize(schema.results()) : std::ranges::count_if(parameters, takes_tensors);
    ARGAND_CHECK(rule.arity() < 0 || rule.arity() == std::ssize(parameters) + extra, TypeError,
                 "the {} takes {} arguments, but must take {}: {} those of {}{}", name_of(kind), rule.arity(),
                 std::ssize(parameters) + extra, is_adjoint ? "a cotangent for each result, and then" : "all",
                 schema.text(), is_adjoint ? "" : ", and then a tangent for each that holds tensors");
  }
  const auto body = [rule, is_adjoint](const Call& call) {
    return is_adjoint ? run_users_adjoint(rule, static_cast<const AdjointCall&>(call))
                      : run_users_derivative(rule, static_cast<const DerivativeCall&>(call));
  };
  options.exact_overload = true;
  registry.fill(ops, kind, "", {.function = body, .linear_forms = {1}}, options);
}

}  // namespace
}  // namespace detail::transform

void register_derivative(Registry& registry, const OpNames& ops, const Function& rule, const RegisterOptions& options) {
  detail::transform::fill_rule(registry, ops, detail::SlotKind::derivative, rule, options);
}

void register_adjoint(Registry& registry, const OpNames& ops, const Function& adjoint, const RegisterOptions& options) {
  detail::transform::fill_rule(registry, ops, detail::SlotKind::adjoint, adjoint, options);
}

TensorList detail::run_checkpointed(const Body& function, Args args) {
  const OnLists on_lists(function, args);
  return transform::call_checkpointed(on_lists, on_lists.tensors);
}

TensorList detail::run_with_rule(const Body& function, Args args, OwnRule kind, const Body& rule) {
  const OnLists on_lists(function, args);
  const auto on_list = [&](const TensorList& list) { return all_tensors(rule.run(std::vector{Value(list)})); };
  return (kind == OwnRule::adjoint ? transform::call_with_adjoint : transform::call_with_derivative)(on_lists, on_list,
                                                                                                     on_lists.tensors);
}

}  // namespace argand
