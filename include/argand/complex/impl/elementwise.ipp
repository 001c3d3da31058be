#include "argand/complex/by_primitives.h"
#include "argand/complex/elementwise.h"
#include "argand/complex/formulas/recipe.h"
#include "argand/decomp/in_place.h"
#include "argand/prims/elementwise.h"
#include "argand/prims/elementwise_row.h"

namespace argand::detail {

namespace {

const char* why_not_complex(const ElementwiseRow& row) {
  if (row.has(Trait::compares)) return "complex numbers have no order; compare abs(z) or real(z)";
  if (row.has(Trait::rounds))
    return "rounding needs an order, which complex numbers lack; apply it to real(z) and imag(z)";
  if (row.has(Trait::needs_sign)) return "complex numbers have no sign; sgn(z) gives z / abs(z)";
  return "it is defined for real input only; apply it to real(z), imag(z) or abs(z)";
}

Value by_functional_form(const Call& call) {
  const ElementwiseOp& op = *call.op.elementwise();
  const OpEntry& functional = elementwise_op(op.fn, op.form == Form::tensor_in_place ? Form::tensor : Form::scalar);
  return store_in_place(call.args[0].to<Tensor>(), functional.call(call.args).to<Tensor>());
}

}  // namespace

void add_elementwise_rules(Registry& registry) {
  const RegisterOptions exact{.exact_overload = true};
  const Function body = by_primitives;
  const Function store = by_functional_form;
  for (const ElementwiseOp& op : elementwise_ops()) {
    if (op.form != Form::primitive) registry.register_decomposition(op.name, op.in_place() ? store : body, exact);
    if (op.in_place()) continue;
    const ElementwiseRow& row = row_of(op.fn);
    if (row.has(Trait::linear)) {
      (row.operands == 1 ? register_simple : register_binary_linear)(registry, op.name, exact);
    } else if (row.has(Trait::bilinear)) {
      register_binary_nonlinear(registry, op.name, exact);
    } else if (formula::takes_complex(op.fn)) {
      register_complex(registry, op.name, body, exact);
    } else {
      register_error(registry, op.name, why_not_complex(row), exact);
    }
  }
}

}  // namespace argand::detail
