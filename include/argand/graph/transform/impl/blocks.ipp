#include <algorithm>

#include "argand/core/check.h"
#include "argand/core/print.h"
#include "argand/graph/transform/blocks.h"
#include "argand/graph/transform/linearize.h"
#include "argand/graph/transform/recorder.h"
#include "argand/graph/transform/transpose.h"
#include "argand/ops/operators.h"

namespace argand::detail::transform {
namespace {

Effects effects_of(const ValueGraph& graph) {
  Effects effects = graph.stores.empty() ? Effects::none : Effects::any;
  for (const Step& step : graph.steps) effects = std::max(effects, step.must_run ? step.operation->effects() : effects);
  return effects;
}

// A graph without constants.
class Block : public Operation {
 public:
  // It `is_strict` if a user wrote it, so that it may have a constant term.
  Block(ValueGraph graph, bool is_strict)
      : Operation(gathered(graph.types, graph.outputs)), graph_(std::move(graph)), is_strict_(is_strict) {}

  static TensorList call(ValueGraph graph, const TensorList& args, bool is_strict) {
    const TensorList inputs = joined(args, graph.lift_constants());
    return emit(std::make_shared<Block>(std::move(graph), is_strict), inputs);
  }

  std::string name() const override { return "a function"; }
  Effects effects() const override { return effects_of(graph_); }

  TensorList run(const TensorList& inputs, bool /*may_overwrite*/) const override {
    return transform::run(graph_, part_of(inputs, 0, graph_.inputs.size()));
  }

  TensorList tangents(const TensorList& inputs, const TensorList& results, const TensorList& tangents) const override {
    ValueGraph linear = linearized(graph_, tangents);
    linear.outputs.erase(linear.outputs.begin(), linear.outputs.begin() + std::ssize(results));
    return call(std::move(linear), joined(inputs, tangents), false);
  }

  // The transposition tells, unless nothing varies.
  Linearity linearity(std::span<const Role> roles) const override {
    return std::ranges::count(roles, Role::varying) > 0 ? Linearity::linear : Linearity::affine;
  }

  void add_adjoint(const TensorList& inputs, const TensorList& cotangents,
                   std::span<Cotangent* const> totals) const override {
    const TensorList args = joined(inputs, cotangents);
    const auto pull_back = [&](const TensorList& given) {
      return Transposition(graph_, part_of(given, 0, inputs.size()), is_strict_)
          .pull_back(part_of(given, inputs.size()));
    };
    ValueGraph backward = functionalize(pull_back, args);
    const StepScope again({.operation = {}, .inputs = {}, .device = DeviceScope::current()}, true);
    add_all(call(std::move(backward), args, false), totals);
  }

 protected:
  static void add_all(const TensorList& terms, std::span<Cotangent* const> totals) {
    for (std::size_t i = 0; i < terms.size(); ++i) {
      if (totals[i]) totals[i]->add(terms[i]);
    }
  }

  std::size_t input_count() const { return graph_.inputs.size(); }

 private:
  ValueGraph graph_;
  bool is_strict_;
};

// Its inputs are the arguments, what the function captured, and what the rule did.
class RuledBlock final : public Block {
 public:
  RuledBlock(ValueGraph graph, ValueGraph rule, std::size_t arg_count, bool is_adjoint)
      : Block(std::move(graph), true), rule_(std::move(rule)), arg_count_(arg_count), is_adjoint_(is_adjoint) {}

  static TensorList call(ValueGraph graph, ValueGraph rule, const TensorList& args, bool is_adjoint) {
    ARGAND_CHECK(effects_of(graph) < Effects::draws, ValueError,
                 "a function with its own {} must depend on its arguments alone, but this one draws random numbers, "
                 "writes to a captured tensor, or calls an op that is not defined as pure",
                 is_adjoint ? "adjoint" : "derivative");
    const TensorList inputs = joined(joined(args, graph.lift_constants()), rule.lift_constants());
    return emit(std::make_shared<RuledBlock>(std::move(graph), std::move(rule), args.size(), is_adjoint), inputs);
  }

  TensorList tangents(const TensorList& inputs, const TensorList& results, const TensorList& tangents) const override {
    const TensorList args = part_of(inputs, 0, arg_count_);
    TensorList totals(results.size());
    if (TensorList of_args = part_of(tangents, 0, arg_count_); any_defined(of_args)) {
      of_args = or_zeros(of_args, args);
      totals = is_adjoint_ ? emit(shared_from_this(), joined(of_args, part_of(inputs, arg_count_)))
                           : transform::run(rule_, joined(joined(args, of_args), part_of(inputs, input_count())));
    }
    // The rule says nothing of what the function captured.
    const TensorList of_captures = joined(TensorList(arg_count_), part_of(tangents, arg_count_, input_count()));
    if (!any_defined(of_captures)) return totals;
    const TensorList terms = Block::tangents(part_of(inputs, 0, input_count()), results, of_captures);
    for (std::size_t i = 0; i < terms.size(); ++i) {
      if (terms[i].defined()) totals[i] = totals[i].defined() ? totals[i] + terms[i] : terms[i];
    }
    return totals;
  }

  void add_adjoint(const TensorList& inputs, const TensorList& cotangents,
                   std::span<Cotangent* const> totals) const override {
    if (!is_adjoint_ || std::ranges::any_of(totals.subspan(arg_count_), std::identity()))
      return Block::add_adjoint(part_of(inputs, 0, input_count()), cotangents, totals);
    add_all(transform::run(rule_, joined(or_zeros(cotangents, types()), part_of(inputs, input_count()))), totals);
  }

 private:
  ValueGraph rule_;
  std::size_t arg_count_;
  bool is_adjoint_;
};

// Draws the random numbers of `graph` now, so that each run has the same.
void hoist_draws(ValueGraph& graph) {
  std::erase_if(graph.steps, [&](const Step& step) {
    if (!step.inputs.empty() || step.operation->effects() < Effects::draws) return false;
    const StepScope scope(step);
    const TensorList drawn = replay(step, {});
    for (std::size_t i = 0; i < drawn.size(); ++i) graph.constants.emplace_back(step.results[i], drawn[i]);
    return true;
  });
}

}  // namespace

TensorList call_checkpointed(const ListFunction& function, const TensorList& args) {
  if (!Recorder::active()) return function(args);
  const ValueGraph traced = functionalize(function, args);
  const bool stays_open = !traced.stores.empty() || std::ranges::any_of(traced.steps, [](const Step& step) {
    return step.operation->has_poles() || (step.operation->effects() >= Effects::draws && !step.inputs.empty());
  });
  if (stays_open) return run(traced, args);
  ValueGraph graph = traced;
  hoist_draws(graph);
  return Block::call(std::move(graph), args, true);
}

TensorList call_with_derivative(const ListFunction& function, const ListFunction& derivative, const TensorList& args) {
  if (!Recorder::active()) return function(args);
  ValueGraph graph = functionalize(function, args);
  ValueGraph rule = functionalize(derivative, joined(args, args));
  check_rule_results("the derivative", gathered(rule.types, rule.outputs), gathered(graph.types, graph.outputs));
  return RuledBlock::call(std::move(graph), std::move(rule), args, false);
}

TensorList call_with_adjoint(const ListFunction& function, const ListFunction& adjoint, const TensorList& args) {
  if (!Recorder::active()) return function(args);
  ValueGraph graph = functionalize(function, args);
  ValueGraph rule = functionalize(adjoint, gathered(graph.types, graph.outputs));
  check_rule_results("the adjoint", gathered(rule.types, rule.outputs), args);
  return RuledBlock::call(std::move(graph), std::move(rule), args, true);
}

void check_rule_results(const std::string& rule, const TensorList& made, const TensorList& models) {
  ARGAND_CHECK(made.size() == models.size(), TypeError, "{} gave {} tensors, but must give {}", rule, made.size(),
               models.size());
  for (std::size_t i = 0; i < made.size(); ++i) {
    ARGAND_CHECK(!made[i].defined() || !is_smooth(models[i]) || made[i].shape() == models[i].shape(), ShapeError,
                 "{} gave {}, but must give the shape of {}", rule, describe(made[i]), describe(models[i]));
  }
}

}  // namespace argand::detail::transform
