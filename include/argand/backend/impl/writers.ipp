#include <algorithm>

#include "argand/backend/primitives.h"
#include "argand/backend/writers.h"
#include "argand/complex/formulas/recipe.h"
#include "argand/core/check.h"
#include "argand/core/float_mode.h"
#include "argand/core/override.h"
#include "argand/ops/copy.h"

namespace argand {

namespace {

constinit thread_local const detail::ReadyDecomposition* ready_decomposition = nullptr;

}  // namespace

detail::ReadyDecomposition::ReadyDecomposition() : outer_(std::exchange(ready_decomposition, this)) {}
detail::ReadyDecomposition::~ReadyDecomposition() { ready_decomposition = outer_; }

void detail::write_elementwise(backend::ElementwiseWriter writer, ElementwisePlan& plan,
                               std::span<const Tensor> results) {
  for (Value& operand : std::span(plan.operands, static_cast<std::size_t>(plan.count))) {
    if (operand.is_tensor() && write_clobbers(results[0], operand.to<Tensor>())) operand = clone(operand.to<Tensor>());
  }
  writer(plan, results);
}

namespace backend {
namespace {

using detail::SlotKind;

Value run_functional(ElementwiseWriter writer, const Call& call) {
  const ElementwisePlan plan(*call.op.elementwise(), call.args);
  Value result = plan.new_result(false);
  writer(plan, result.tensors());
  return result;
}

Value run_in_place(ElementwiseWriter writer, const Call& call) {
  ElementwisePlan plan(*call.op.elementwise(), call.args);
  const auto& self = call.args[0].to<Tensor>();
  if (self.is_complex() && !is_complex(plan.result))
    return copy_(self, run_functional(writer, call).to<Tensor>());  // It clears im.
  write_elementwise(writer, plan, {&self, 1});
  return self;
}

}  // namespace

unsigned complex_operands_of(const ElementwisePlan& plan) {
  return detail::formula::complex_operands_for(plan.fn, plan.complex_operands);
}

void write_by_decomposition(const Call& call) {
  const Function* const body = call.op.decomposition();
  ARGAND_CHECK(body, NotImplementedError, "{} has no decomposition; its writer must serve every call", call.op.name());
  const std::span<const Tensor> results = call.args[0].tensors();
  const DeviceScope scope(results[0].device());
  const detail::KeepingSubnormals subnormals;  // Such calls are those at the ends of the range.
  const detail::ReadyDecomposition* const ready = ready_decomposition;
  const detail::Override<const detail::ReadyDecomposition*> only_for_this_call(ready_decomposition, nullptr);
  if (ready && ready->run(call.args.subspan(1), results)) return;
  const Value made = (*body)({call.op, call.args.subspan(1)});
  for (std::size_t i = 0; i < results.size(); ++i) copy_(results[i], made.tensors()[i]);
}

void Writers::add(const OpNames& ops, SlotKind kind, const Function& writer, const Abilities& abilities) const {
  for (const OpNames::Name& name : ops.names()) {
    const OpEntry* const op = registry_.find(name.name);
    ARGAND_CHECK(!op || op->is_core(), ValueError,
                 "{} has no meta function to describe a writer's result; register one first, or use register_kernel",
                 name.name);
  }
  registry_.fill(ops, kind, backend_,
                 {.function = writer,
                  .writes_result = true,
                  .may_overwrite = abilities.may_overwrite,
                  .takes_conjugates = abilities.takes_conjugates,
                  .may_decompose = abilities.may_decompose,
                  .independence = abilities.independence});
}

void Writers::real(const OpNames& ops, const Function& writer, const Abilities& abilities) const {
  add(ops, SlotKind::real_kernel, writer, abilities);
}

void Writers::complex(const OpNames& ops, const Function& writer, const Abilities& abilities) const {
  add(ops, SlotKind::complex_kernel, writer, abilities);
}

void Writers::real_and_complex(const OpNames& ops, const Function& writer, const Abilities& abilities) const {
  real(ops, writer, abilities);
  complex(ops, writer, abilities);
}

void Writers::decomposition(const OpNames& ops, const Function& body) const {
  for (const SlotKind kind : {SlotKind::real_kernel, SlotKind::complex_kernel})
    registry_.fill(ops, kind, backend_, {.function = body, .is_decomposition = true});
}

void Writers::elementwise(ElementwiseWriter writer, Coverage coverage, const std::vector<Fn>& only) const {
  ARGAND_CHECK(writer, ValueError, "the elementwise writer is null; pass a function");
  const detail::Implementation functional{
      .function = [writer](const Call& call) { return run_functional(writer, call); }, .elementwise = writer};
  const detail::Implementation in_place{.function = [writer](const Call& call) { return run_in_place(writer, call); },
                                        .elementwise = writer};
  for (const detail::ElementwiseOp& op : detail::elementwise_ops()) {
    const bool is_primitive = op.form == detail::Form::primitive;
    if ((!is_primitive && coverage != Coverage::all) || (!only.empty() && std::ranges::count(only, op.fn) == 0))
      continue;
    const detail::Implementation& kernel = op.in_place() ? in_place : functional;
    registry_.fill(op.name, SlotKind::real_kernel, backend_, kernel);
    if (!is_primitive && detail::formula::takes_complex(op.fn))
      registry_.fill(op.name, SlotKind::complex_kernel, backend_, kernel);
  }
}

void Writers::borrow_missing(std::string_view lender) const {
  const Backend& from = Backend::get(lender);
  const Backend& to = Backend::define(backend_);
  for (const Primitive& primitive : primitives()) {
    const OpEntry& op = registry_.at(primitive.name);
    const auto borrow = [&](bool is_complex, SlotKind kind) {
      const Route lent = op.route(from, is_complex);
      if (lent.is_kernel() && !op.route(to, is_complex).is_kernel())
        registry_.fill(op.name(), kind, backend_, *lent.implementation);
    };
    borrow(false, SlotKind::real_kernel);
    if (primitive.needs_complex_kernel) borrow(true, SlotKind::complex_kernel);
  }
}

}  // namespace backend

}  // namespace argand
