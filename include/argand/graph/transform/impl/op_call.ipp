#include <algorithm>

#include "argand/decomp/helpers.h"
#include "argand/dispatch/contract.h"
#include "argand/graph/transform/movement.h"
#include "argand/graph/transform/op_call.h"
#include "argand/graph/transform/recorder.h"
#include "argand/ops/shape.h"
#include "argand/ops/signal.h"
#include "argand/prims/linalg.h"
#include "argand/prims/memory.h"

namespace argand::detail::transform {
namespace {

TensorList outputs_of(const Call& call, const Value& result) {
  TensorList outputs;
  for_each_written(call.op.schema(), call.args, [&](const Tensor& tensor) { outputs.push_back(tensor); });
  for (std::size_t i = 0; i < result.tensors().size(); ++i) {
    if (!result_at(call.op.schema(), i).is_written) outputs.push_back(result.tensors()[i]);
  }
  return outputs;
}

TensorList types_of(TensorList tensors) {
  for (Tensor& tensor : tensors) tensor = type_of(tensor);
  return tensors;
}

// `operand` with one entry in each dimension that it was broadcast in.
Tensor without_repeats(const Tensor& operand) {
  Dims shape = operand.shape();
  for (int64_t dim = 0; dim < shape.size(); ++dim)
    shape[dim] = operand.strides()[dim] == 0 ? std::min<int64_t>(shape[dim], 1) : shape[dim];
  return shape == operand.shape() ? operand : make_view(operand, shape, operand.strides());
}

class OpCall final : public Operation {
 public:
  OpCall(const Call& call, const Value& described)
      : Operation(types_of(outputs_of(call, described))), op_(call.op), registry_(call.op.registry_data()) {
    for (const Value& arg : call.args) {
      positions_.insert(positions_.end(), arg.tensors().size(), args_.size());
      args_.push_back(map_tensors(arg, type_of));
    }
  }

  std::string name() const override { return op_.name(); }
  bool gives_views() const override { return op_.schema().return_kind() == ReturnKind::view; }

  Effects effects() const override {
    if (op_.purity() == Purity::pure) return Effects::none;
    if (op_.purity() == Purity::random) return Effects::draws;
    const bool only_checks = op_.purity() == Purity::checks || &op_ == &prims::op::check.entry();
    // An op that has a derivative is a function of its arguments, whatever it declares.
    return only_checks || op_.derivative() || op_.adjoint() ? Effects::checks : Effects::any;
  }

  std::optional<int> passes() const override {
    if (!op_.elementwise()) return {};
    const ElementwiseRow& row = row_of(op_.elementwise()->fn);
    const bool is_dear = row.traits.takes == Traits::Takes::floating || row.has(Trait::iterates);
    return is_dear ? std::nullopt : std::optional(1);
  }

  TensorList run(const TensorList& inputs, bool may_overwrite) const override {
    TensorList own = inputs;
    // The cotangent of a sum is one number, and so is what is computed from it alone.
    if (const ElementwiseOp* const row = op_.elementwise();
        row && row->form != Form::primitive && !row->in_place() && types().size() == 1) {
      for (Tensor& operand : own) operand = without_repeats(operand);
      const Tensor result = op_.call(arguments(own)).to<Tensor>();
      return {result.shape() == types()[0].shape() ? result : broadcast_view(result, types()[0].shape())};
    }
    for (std::size_t i = 0; i < own.size(); ++i) {
      const bool is_written = own[i].defined() && op_.schema().parameters()[positions_[i]].is_written;
      if (is_written) own[i] = writable(own[i], i == 0 && may_overwrite);
    }
    const std::vector<Value> args = arguments(own);
    const Call call{op_, args};
    return outputs_of(call, op_.is_core() ? op_.call(args) : with_own_memory(call, op_.call(args)));
  }

  TensorList tangents(const TensorList& inputs, const TensorList& results, const TensorList& tangents) const override {
    const Implementation* const derivative = op_.derivative();
    if (!derivative) return tangents_of_multilinear(inputs, results, tangents);
    const std::vector<Value> args = arguments(inputs);
    const std::vector<Value> directions = arguments(tangents);
    const Value made = derivative->function(DerivativeCall{{{op_, args}}, directions, results});
    TensorList list(made.tensors().begin(), made.tensors().end());
    list.resize(std::max(list.size(), results.size()));
    return list;
  }

  bool has_poles() const override {
    return std::ranges::any_of(std::array{&prims::op::eigh, &prims::op::eig, &prims::op::svd, &prims::op::svdvals},
                               [&](const Op* each) { return &op_ == &each->entry(); });
  }

  Linearity linearity(std::span<const Role> roles) const override {
    const auto is_zero = [&](std::size_t position) {
      return !args_[position].is_scalar() || args_[position].to<Scalar>() == 0;
    };
    if (&op_ == &prims::op::scalar_tensor.entry()) return is_zero(0) ? Linearity::linear : Linearity::affine;
    const Implementation* const adjoint = op_.adjoint();
    if (!adjoint || !is_smooth(types()[0])) return Linearity::nonlinear;
    const unsigned varying = arguments_where([&](std::size_t i) { return roles[i] == Role::varying; });
    for (const unsigned form : adjoint->linear_forms) {
      if (form == 0 || (varying & ~form) != 0) continue;
      bool has_offset = (arguments_where([&](std::size_t i) { return roles[i] == Role::constant; }) & form) != 0;
      for (std::size_t position = 0; position < args_.size(); ++position)
        has_offset = has_offset || ((form >> position & 1U) != 0 && !is_zero(position));
      return has_offset ? Linearity::affine : Linearity::linear;
    }
    return Linearity::nonlinear;
  }

  void add_adjoint(const TensorList& inputs, const TensorList& cotangents,
                   std::span<Cotangent* const> totals) const override {
    const Implementation* const adjoint = op_.adjoint();
    ARGAND_CHECK(adjoint, NotImplementedError, "the adjoint of {} is gone, with its Registration; register it again",
                 name());
    std::vector<Value> args = arguments(inputs);
    for (std::size_t i = 0; i < totals.size(); ++i) {
      if (totals[i]) args[positions_[i]] = args_[positions_[i]];
    }
    for (std::size_t i = 0; i < totals.size(); ++i) {
      if (!totals[i]) continue;
      const Value term = adjoint->function(AdjointCall{{{op_, args}}, cotangents, types(), positions_[i]});
      if (term.is_tensor()) totals[i]->add(term.to<Tensor>());
    }
  }

  bool can_undo() const override { return &op_ == &op::apply_unitary_.entry(); }
  Tensor undo(const TensorList& inputs) const override {
    return emit(shared_from_this(), {inputs[0], mH(inputs[1])})[0];
  }

 private:
  std::vector<Value> arguments(const TensorList& tensors) const { return with_tensors(args_, tensors); }

  // A bit for each argument that has such an input.
  template <class Predicate>
  unsigned arguments_where(Predicate holds) const {
    unsigned bits = 0;
    for (std::size_t i = 0; i < positions_.size(); ++i) bits |= holds(i) ? 1U << positions_[i] : 0;
    return bits;
  }

  // The product rule.
  TensorList tangents_of_multilinear(const TensorList& inputs, const TensorList& results,
                                     const TensorList& tangents) const {
    const Implementation* const adjoint = op_.adjoint();
    const std::array<unsigned, 2> forms = adjoint ? adjoint->linear_forms : std::array<unsigned, 2>();
    const unsigned moving = arguments_where([&](std::size_t i) { return tangents[i].defined(); });
    if ((moving & ~(forms[0] | forms[1])) != 0) {
      return refused_tangents(
          fmt::format("{} has no derivative{}; give it one with register_derivative, or detach() its "
                      "arguments",
                      name(), adjoint ? " but for its first argument" : ""),
          tangents, results);
    }
    TensorList totals(results.size());
    for (const unsigned form : forms) {
      if ((moving & form) == 0) continue;
      TensorList operands = inputs;
      for (std::size_t i = 0; i < inputs.size(); ++i) {
        if ((form >> positions_[i] & 1U) != 0) operands[i] = tangents[i].defined() ? tangents[i] : zeros_of(inputs[i]);
      }
      const TensorList terms = emit(shared_from_this(), operands);
      for (std::size_t i = 0; i < terms.size(); ++i) totals[i] = plus(totals[i], terms[i]);
    }
    return totals;
  }

  const OpEntry& op_;
  Ref<RegistryData> registry_;
  std::vector<Value> args_;             // With types for tensors.
  std::vector<std::size_t> positions_;  // The argument that each input is from.
};

class Refusal final : public Operation {
 public:
  Refusal(std::string reason, TensorList types) : Operation(std::move(types)), reason_(std::move(reason)) {}

  std::string name() const override { return "a derivative that does not exist"; }
  TensorList run(const TensorList& /*inputs*/, bool /*may_overwrite*/) const override {
    throw NotImplementedError(reason_);
  }
  Linearity linearity(std::span<const Role> /*roles*/) const override { return Linearity::linear; }
  void add_adjoint(const TensorList& /*inputs*/, const TensorList& /*cotangents*/,
                   std::span<Cotangent* const> /*totals*/) const override {
    throw NotImplementedError(reason_);
  }

 private:
  std::string reason_;
};

}  // namespace

OperationRef op_call(const Call& call, const Value& described) { return std::make_shared<OpCall>(call, described); }

TensorList refused_tangents(const std::string& reason, const TensorList& tangents, const TensorList& results) {
  return emit(std::make_shared<Refusal>(reason, types_of(results)), tangents);
}

void refuse_nonlinear(const std::string& operation, Linearity linearity) {
  ARGAND_CHECK(linearity != Linearity::affine, ValueError,
               "the function is not linear, since {} brings in a constant term; subtract its value at zero, or use vjp",
               operation);
  fail<ValueError>(
      "the function is not linear, since {} is not linear in what depends on the argument, or has no adjoint; use vjp "
      "for the adjoint of its derivative, or register_adjoint for a linear op",
      operation);
}

}  // namespace argand::detail::transform
