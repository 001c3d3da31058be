#include <algorithm>

#include "argand/core/check.h"
#include "argand/core/print.h"
#include "argand/dispatch/contract.h"
#include "argand/graph/transform/blocks.h"
#include "argand/graph/transform/linearize.h"
#include "argand/graph/transform/recorder.h"
#include "argand/graph/transform/transpose.h"
#include "argand/ops/copy.h"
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
    for (std::size_t i = 0; i < terms.size(); ++i) totals[i] = plus(totals[i], terms[i]);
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

// The results of a block are values of their own, so outside of a transform they share no memory either.
TensorList called_directly(const ListFunction& function, const TensorList& args) {
  TensorList all = args;
  for (const Tensor& result : function(args)) {
    const Value earlier = Value::borrow(all);
    all.push_back(result.defined() && overlaps_any(result, {&earlier, 1}) ? clone(result) : result);
  }
  return part_of(all, args.size());
}

// The last outputs of `graph` are the arguments that the function has written to, and these are the caller's.
struct TracedBlock {
  TracedBlock(const ListFunction& function, const TensorList& args)
      : graph(functionalize([&](const TensorList& own) { return joined(function(own), own); }, args)) {
    const Ids after(graph.outputs.end() - std::ssize(args), graph.outputs.end());
    graph.outputs.resize(graph.outputs.size() - args.size());
    for (std::size_t i = 0; i < args.size(); ++i) {
      if (after[i] == graph.inputs[i] || args[i].numel() == 0) continue;
      graph.outputs.push_back(after[i]);
      written.push_back(args[i]);
    }
  }

  ValueGraph graph;
  TensorList written;
};

ValueGraph traced_with_rule(const ListFunction& function, const TensorList& args) {
  TracedBlock traced(function, args);
  ARGAND_CHECK(
      traced.written.empty() && effects_of(traced.graph) < Effects::draws, ValueError,
      "a function with its own derivative or adjoint must only compute its results, but this one writes to an argument "
      "or a captured tensor, draws random numbers, or calls an op that is not defined as pure");
  return std::move(traced.graph);
}

}  // namespace

TensorList call_checkpointed(const ListFunction& function, const TensorList& args) {
  if (!Recorder::active()) return called_directly(function, args);
  auto [graph, written] = TracedBlock(function, args);
  for (const Tensor& each : written) {
    ARGAND_CHECK(
        std::ranges::count_if(args, [&](const Tensor& arg) { return arg.defined() && may_overlap(arg, each); }) == 1,
        ValueError,
        "checkpoint: the function writes to {}, which may share memory with another argument; pass them as one",
        describe(each));
  }
  const bool stays_open = !graph.stores.empty() || std::ranges::any_of(graph.steps, [](const Step& step) {
    return step.operation->has_poles() || (step.operation->effects() >= Effects::draws && !step.inputs.empty());
  });
  if (!stays_open) hoist_draws(graph);
  TensorList results = stays_open ? run(graph, args) : Block::call(std::move(graph), args, true);
  for (; !written.empty(); written.pop_back(), results.pop_back()) copy_(written.back(), results.back());
  return results;
}

TensorList call_with_derivative(const ListFunction& function, const ListFunction& derivative, const TensorList& args) {
  if (!Recorder::active()) return called_directly(function, args);
  ValueGraph graph = traced_with_rule(function, args);
  ValueGraph rule = functionalize(derivative, joined(args, args));
  check_rule("the derivative", rule, args.size(), gathered(graph.types, graph.outputs));
  return RuledBlock::call(std::move(graph), std::move(rule), args, false);
}

TensorList call_with_adjoint(const ListFunction& function, const ListFunction& adjoint, const TensorList& args) {
  if (!Recorder::active()) return called_directly(function, args);
  ValueGraph graph = traced_with_rule(function, args);
  ValueGraph rule = functionalize(adjoint, gathered(graph.types, graph.outputs));
  check_rule("the adjoint", rule, 0, args);
  return RuledBlock::call(std::move(graph), std::move(rule), args, true);
}

void check_rule(const std::string& name, const ValueGraph& rule, std::size_t first_linear, const TensorList& models) {
  ARGAND_CHECK(rule.outputs.size() == models.size(), TypeError, "{} gave {} tensors, but must give {}", name,
               rule.outputs.size(), models.size());
  const std::vector<Role> roles = roles_in(
      rule, [&](std::size_t input) { return input >= first_linear; }, true);
  bool has_offset = false;
  for (std::size_t i = 0; i < models.size(); ++i) {
    const Tensor& made = rule.types[rule.outputs[i]];
    if (!made.defined() || !is_smooth(models[i])) continue;
    ARGAND_CHECK(made.shape() == models[i].shape(), ShapeError, "{} gave {}, but must give the shape of {}", name,
                 describe(made), describe(models[i]));
    has_offset = has_offset || roles[rule.outputs[i]] == Role::constant;
  }
  // A rule such as a solver is linear only as a whole, so its steps tell nothing.
  Linearity least = Linearity::linear;
  const std::vector<bool> is_live = rule.live_steps();
  for (std::size_t at = 0; at < is_live.size(); ++at) {
    const std::vector<Role> own = roles_of(rule.steps[at], roles);
    if (is_live[at] && std::ranges::count(own, Role::varying) > 0)
      least = std::min(least, rule.steps[at].operation->linearity(own));
  }
  ARGAND_CHECK(
      !has_offset && least != Linearity::affine, ValueError,
      "{} has a term without a tangent or cotangent in it, but must be linear in those; for zero, give zeros_like()",
      name);
}

}  // namespace argand::detail::transform
