// From the rows of the table to ops with names and schemas.

#include <array>

#include "argand/core/check.h"
#include "argand/core/system.h"
#include "argand/prims/elementwise.h"
#include "argand/prims/elementwise_plan.h"

namespace argand::detail {
namespace columns {

using enum Trait;
constexpr Traits any{Traits::Takes::any};
constexpr Traits numeric{Traits::Takes::numeric};
constexpr Traits floating{Traits::Takes::floating};
constexpr Traits quotient{Traits::Takes::quotient};
constexpr Traits bitwise{Traits::Takes::bitwise};
constexpr Traits integer{Traits::Takes::integer};
constexpr Traits predicate{Traits::Takes::any, Traits::Gives::truth};
constexpr Traits magnitude{Traits::Takes::numeric, Traits::Gives::real};
constexpr Traits phase{Traits::Takes::floating, Traits::Gives::real};

}  // namespace columns

// clang-format off
#define ARGAND_TRAITS(traits) [] { using namespace columns; return traits; }()
#define ARGAND_UNARY(name, primitive, traits, doc) {#name, #primitive, 1, ARGAND_TRAITS(traits), "", doc},
#define ARGAND_SPECIAL(name, primitive, traits, doc) {"special_" #name, #primitive, 1, ARGAND_TRAITS(traits), "", doc, false},
#define ARGAND_UNARY_FORMULA(name, traits, doc) {#name, nullptr, 1, ARGAND_TRAITS(traits), "", doc},
#define ARGAND_BINARY(name, primitive, traits, overload, doc) {#name, #primitive, 2, ARGAND_TRAITS(traits), overload, doc},
#define ARGAND_SCALED(name, primitive, traits, overload, doc) \
  {#name, #primitive, 2, ARGAND_TRAITS(traits), overload, doc, true, Fn::name##_scaled},
#define ARGAND_SPECIAL_BINARY(name, primitive, traits, overload, doc) \
  {"special_" #name, #primitive, 2, ARGAND_TRAITS(traits), overload, doc, false},
#define ARGAND_BINARY_FORMULA(name, traits, doc) {#name, nullptr, 2, ARGAND_TRAITS(traits), "", doc},
#define ARGAND_OTHER(name, operands, traits, doc) {#name, #name, operands, ARGAND_TRAITS(traits), "", doc},
#define ARGAND_INTERNAL(name, operands, parameters) {#name, nullptr, operands, columns::any, nullptr, "", false, {}, parameters},

constinit const ElementwiseRow elementwise_rows[fn_count] = {
    ARGAND_UNARY_PRIMITIVES(ARGAND_UNARY)
    ARGAND_SPECIAL_PRIMITIVES(ARGAND_SPECIAL)
    ARGAND_UNARY_FORMULAS(ARGAND_UNARY_FORMULA)
    ARGAND_BINARY_PRIMITIVES(ARGAND_BINARY)
    ARGAND_SCALED_PRIMITIVES(ARGAND_SCALED)
    ARGAND_SPECIAL_BINARY_PRIMITIVES(ARGAND_SPECIAL_BINARY)
    ARGAND_BINARY_FORMULAS(ARGAND_BINARY_FORMULA)
    ARGAND_OTHER_PRIMITIVES(ARGAND_OTHER)
    ARGAND_INTERNAL_FORMULAS(ARGAND_INTERNAL)
};
// clang-format on

#undef ARGAND_TRAITS
#undef ARGAND_UNARY
#undef ARGAND_SPECIAL
#undef ARGAND_UNARY_FORMULA
#undef ARGAND_BINARY
#undef ARGAND_SCALED
#undef ARGAND_SPECIAL_BINARY
#undef ARGAND_BINARY_FORMULA
#undef ARGAND_OTHER
#undef ARGAND_INTERNAL

namespace {

void add_forms(Fn fn, std::vector<ElementwiseOp>& ops) {
  const ElementwiseRow& row = row_of(fn);
  const auto add = [&](Form form, const std::string& suffix, const std::string& parameters) {
    const std::string name = form == Form::primitive
                                 ? std::string("prims::") + row.primitive
                                 : (form == Form::internal ? "argand::_" : "aten::") + (row.name + suffix);
    ops.push_back({fn, form, name,
                   fmt::format("{}({}) -> {}", name, parameters,
                               row.has(Trait::gives_two) ? "(Tensor sin, Tensor cos)" : "Tensor")});
  };
  if (row.private_parameters) add(Form::internal, "", row.private_parameters);
  if (!row.overload) return;
  if (row.has(Trait::has_condition)) {
    add(Form::primitive, "", "Tensor pred, Tensor a, Tensor b");
    add(Form::tensor, ".self", "Tensor condition, Tensor self, Tensor other");
    add(Form::scalar, ".ScalarOther", "Tensor condition, Tensor self, Scalar other");
    add(Form::reflected, ".ScalarSelf", "Tensor condition, Scalar self, Tensor other");
    add(Form::scalars, ".Scalar", "Tensor condition, Scalar self, Scalar other");
    return;
  }
  const char* const operands[] = {"Tensor self", "Tensor self, Tensor other",
                                  "Tensor self, Tensor other, Tensor addend"};
  const std::string tensors = operands[row.operands - 1];
  if (row.primitive) add(Form::primitive, "", tensors);
  const bool is_pow = row.has(Trait::raises);
  const bool has_alpha = row.scaled.has_value();
  const std::string with_tensor =
      is_pow ? "Tensor self, Tensor exponent" : tensors + (has_alpha ? ", *, Scalar alpha=1" : "");
  const bool has_in_place = row.has_in_place && !row.has(Trait::gives_two);
  add(Form::tensor, is_pow ? ".Tensor_Tensor" : row.overload, with_tensor);
  if (has_in_place) add(Form::tensor_in_place, std::string("_") + row.overload, with_tensor);
  if (row.operands != 2) return;
  const std::string rest = std::string(is_pow ? "exponent" : "other") + (has_alpha ? ", Scalar alpha=1" : "");
  add(Form::scalar, is_pow ? ".Tensor_Scalar" : ".Scalar", "Tensor self, Scalar " + rest);
  add(Form::reflected, is_pow ? ".Scalar" : ".Scalar_Tensor", "Scalar self, Tensor " + rest);
  if (has_in_place) add(Form::scalar_in_place, "_.Scalar", "Tensor self, Scalar " + rest);
}

constinit std::atomic<const OpEntry*> default_entries[fn_count][form_count] = {};

[[gnu::noinline]] const OpEntry& resolve(Fn fn, Form form) {
  default_registry();
  for (const ElementwiseOp& op : elementwise_ops()) {
    if (op.fn != fn || op.form != form) continue;
    default_entries[static_cast<int>(fn)][static_cast<int>(form)].store(op.entry, std::memory_order_release);
    return *op.entry;
  }
  fail<NotImplementedError>("elementwise function {} has no form {}", static_cast<int>(fn), static_cast<int>(form));
}

}  // namespace

const std::vector<ElementwiseOp>& elementwise_ops() {
  return made_once([] {
    std::vector<ElementwiseOp> list;
    for (int fn = 0; fn < fn_count; ++fn) add_forms(static_cast<Fn>(fn), list);
    return list;
  });
}

const OpEntry& elementwise_op(Fn fn, Form form) {
  const OpEntry* const known =
      default_entries[static_cast<int>(fn)][static_cast<int>(form)].load(std::memory_order_acquire);
  return known ? *known : resolve(fn, form);
}

void add_elementwise_ops(Registry& registry) {
  for (const ElementwiseOp& op : elementwise_ops()) {
    op.entry = &registry.define(op.schema, row_of(op.fn).doc,
                                {.is_private = op.form == Form::internal, .purity = Purity::pure, .elementwise = &op});
    registry.register_meta(op.name, [&op](const Call& call) {
      const ElementwisePlan plan(op, call.args);
      return op.in_place() ? call.args[0] : plan.new_result(true);
    });
  }
}

}  // namespace argand::detail
