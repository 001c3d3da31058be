#include "argand/core/check.h"
#include "argand/decomp/in_place.h"
#include "argand/ops/copy.h"
#include "argand/prims/elementwise_plan.h"

namespace argand {

Tensor detail::store_in_place(const Tensor& self, const Tensor& result) {
  check_in_place(self, result.shape(), result.dtype());
  return copy_(self, result);
}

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

}  // namespace argand
