#include <algorithm>

#include "argand/core/error.h"
#include "argand/graph/complex_mode.h"
#include "argand/graph/trace/ir.h"
#include "argand/ops/parts.h"

namespace argand {

Value ComplexTensorMode::handle(const Call& call) {
  if (inside_call_) return run_rule(call);
  if (options_.compile && is_complex(call.args)) return run_compiled(call);
  const detail::Override<bool> inside(inside_call_, true);
  const Value result = run_rule(call);
  if (call.op.schema().return_kind() != ReturnKind::fresh) return result;
  return detail::map_tensors(
      result, [](const Tensor& tensor) { return tensor.is_complex() ? Tensor(as_interleaved(tensor)) : tensor; });
}

Value ComplexTensorMode::run_rule(const Call& call) {
  return pass_on({.op = call.op, .args = call.args, .prefer_rule = true, .modes = call.modes});
}

Value ComplexTensorMode::run_compiled(const Call& call) {
  // While the entry is kept, no other op can have its address.
  const auto eager = [&op = call.op, kept = call.op.registry_data()](Args args) {
    ComplexTensorMode mode;
    return op.call(args);
  };
  auto known = std::ranges::find(compiled_, &call.op, [](const auto& entry) { return entry.first; });
  if (known == compiled_.end()) {
    std::erase_if(compiled_, [](const auto& entry) { return entry.first->registry_data()->has_ended.load(); });
    known = compiled_.emplace(compiled_.end(), &call.op, detail::boxed_body(eager));
  }
  try {
    return known->second.call(call.args);
  } catch (const NoDataError&) {
    return eager(call.args);
  }
}

}  // namespace argand
