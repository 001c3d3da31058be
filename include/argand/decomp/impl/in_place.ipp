#include <algorithm>

#include "argand/core/check.h"
#include "argand/decomp/in_place.h"
#include "argand/ops/copy.h"
#include "argand/prims/elementwise_plan.h"

namespace argand {

Tensor detail::store_in_place(const Tensor& self, const Tensor& result) {
  check_in_place(self, result.shape(), result.dtype());
  return copy_(self, result);
}

namespace {

// It is also the complex rule, since one that all overloads of the name share would come before a decomposition.
Value by_functional_overload(const Call& call) {
  const Schema& schema = call.op.schema();
  std::vector<Keyword> inputs;
  for (std::size_t i = 0; const Parameter& parameter : schema.parameters()) {
    if (const Value& arg = call.args[i++]; !parameter.is_written) inputs.push_back({parameter.name, arg});
  }
  TensorList destinations;
  detail::for_each_written(schema, call.args, [&](const Tensor& tensor) { destinations.push_back(tensor); });
  detail::store_results(destinations, call.op.registry().call(schema.base_name(), {}, inputs), "out");
  return {};
}

}  // namespace

void register_in_place(Registry& registry, const OpNames& ops, const RegisterOptions& options) {
  for (const OpNames::Name& op : ops.names()) {
    ARGAND_CHECK(op.name.substr(0, op.name.find('.')).ends_with('_'), ValueError,
                 "{} is not in place: its name must end with an underscore", op.name);
  }
  const auto body = [](const Call& call) {
    std::string functional = call.op.name();
    functional.erase(call.op.schema().base_name().size() - 1, 1);
    return detail::store_in_place(call.args[0].to<Tensor>(),
                                  call.op.registry().at(functional).call(call.args).to<Tensor>());
  };
  registry.register_decomposition(ops, body, options);
}

void register_out(Registry& registry, const OpNames& ops, const RegisterOptions& options) {
  for (const OpNames::Name& op : ops.names()) {
    const Schema schema = op.declaration ? Schema(op.declaration->schema()) : registry.at(op.name).schema();
    const auto is_written_tensor = [](const Parameter& each) {
      return each.is_written && each.type == Parameter::Type::tensor && !each.optional;
    };
    ARGAND_CHECK(std::ranges::any_of(schema.parameters(), is_written_tensor) &&
                     std::ranges::all_of(schema.results(), is_written_tensor),
                 ValueError, "{} is no out form: it needs a parameter such as Tensor(a!) out, and may give only those",
                 schema.text());
  }
  RegisterOptions exact = options;
  exact.exact_overload = true;
  registry.register_decomposition(ops, by_functional_overload, exact);
  registry.fill(ops, detail::SlotKind::rule, "", {by_functional_overload}, exact);
}

}  // namespace argand
