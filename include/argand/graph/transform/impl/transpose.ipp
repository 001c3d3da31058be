#include <algorithm>
#include <cmath>
#include <ranges>

#include "argand/decomp/helpers.h"
#include "argand/graph/transform/op_call.h"
#include "argand/graph/transform/recorder.h"
#include "argand/graph/transform/transpose.h"
#include "argand/ops/reduction.h"

namespace argand::detail::transform {

std::vector<Role> roles_of(const Step& step, const std::vector<Role>& roles) {
  std::vector<Role> own;
  own.reserve(step.inputs.size());
  for (const Id id : step.inputs) own.push_back(roles[id]);
  return own;
}

std::vector<Role> roles_in(const ValueGraph& graph, const std::function<bool(std::size_t)>& varies, bool finds_zeros) {
  std::vector<Role> roles(graph.types.size(), Role::constant);
  for (std::size_t i = 0; i < graph.inputs.size(); ++i)
    roles[graph.inputs[i]] = varies(i) ? Role::varying : Role::constant;
  roles[0] = Role::zero;
  for (const Step& step : graph.steps) {
    std::vector<Role> own = roles_of(step, roles);
    Role role = std::ranges::count(own, Role::varying) > 0 ? Role::varying : Role::constant;
    if (role == Role::constant && finds_zeros) {  // What is linear in zeros is zero.
      for (std::size_t i = 0; i < own.size(); ++i) {
        if (own[i] == Role::zero && step.inputs[i] != 0) own[i] = Role::varying;
      }
      if (step.operation->linearity(own) == Linearity::linear) role = Role::zero;
    }
    for (const Id id : step.results) roles[id] = id == 0 ? Role::zero : role;
  }
  return roles;
}

Transposition::Transposition(const ValueGraph& graph, const TensorList& constants, bool is_strict)
    : graph_(graph),
      is_strict_(is_strict),
      roles_(roles_in(
          graph, [&](std::size_t i) { return i >= constants.size() || !constants[i].defined(); }, is_strict)),
      producers_(graph.types.size()),
      undoers_(graph.types.size()),
      sources_(graph.types.size(), Source::kept),
      values_(graph.bind(constants)),
      fetched_(graph.types.size()) {
  const std::vector<bool> is_live = graph.live_steps();
  for (std::size_t at = 0; at < is_live.size(); ++at) {
    if (!is_live[at]) continue;
    const Step& step = *steps_.emplace_back(&graph.steps[at]);
    for (const Id id : step.results) producers_[id] = &step;
    if (step.is_deferred || std::ranges::count(roles_of(step, roles_), Role::varying) > 0) continue;
    if (step.operation->can_undo()) undoers_[step.inputs[0]] = &step;
    const StepScope scope(step);
    const TensorList results = replay(step, gathered(values_, step.inputs));
    for (std::size_t i = 0; i < results.size(); ++i) values_[step.results[i]] = results[i];
  }
}

// A value is computed again if a few cheap passes make it from values that are kept anyway.
void Transposition::choose_sources() {
  constexpr int most_passes = 3;
  constexpr int64_t small = 1024;
  std::vector<bool> is_needed(roles_.size());
  for (std::size_t at = steps_.size(); at-- > 0;) {
    const Step& step = *steps_[at];
    const bool is_backward = std::ranges::any_of(
        step.results, [&](Id id) { return roles_[id] == Role::varying || (step.is_deferred && is_needed[id]); });
    for (const Id id : step.inputs) is_needed[id] = is_needed[id] || (is_backward && id != 0);
  }
  std::vector<int> passes(roles_.size());
  for (const Step* const step : steps_) {
    int count = step->operation->passes().value_or(most_passes + 1);
    for (const Id id : step->inputs) count = std::min(count + passes[id], most_passes + 1);
    for (const Id id : step->results) {
      if (id == 0 || roles_[id] == Role::varying) continue;
      if (step->is_deferred) {
        sources_[id] = Source::computed;
      } else if (undoers_[id] && step->operation->can_undo()) {
        sources_[id] = Source::undone;
        passes[id] = most_passes + 1;
      } else if (graph_.types[id].numel() > small) {
        sources_[id] = count <= most_passes ? Source::repeated : Source::kept;
        passes[id] = count <= most_passes || !is_needed[id] ? count : 0;
      }
    }
  }
}

const Tensor& Transposition::fetch(Id id) {
  const auto is_ready = [&](Id each) { return sources_[each] == Source::kept || fetched_[each].defined(); };
  const auto ready = [&](Id each) -> const Tensor& {
    return (sources_[each] == Source::kept ? values_ : fetched_)[each];
  };
  for (Ids wanted{id}; !wanted.empty();) {  // A run of gates can be too long for recursion.
    const Id next = wanted.back();
    if (is_ready(next)) {
      wanted.pop_back();
      continue;
    }
    const bool undoes = sources_[next] == Source::undone;
    const Step& step = *(undoes ? undoers_ : producers_)[next];
    Ids ids = step.inputs;
    if (undoes) ids[0] = step.results[0];
    if (const auto missing = std::ranges::find_if_not(ids, is_ready); missing != ids.end()) {
      wanted.push_back(*missing);
      continue;
    }
    TensorList inputs;
    for (const Id each : ids) inputs.push_back(ready(each));
    const StepScope scope(step, sources_[next] == Source::repeated);
    if (undoes) {
      fetched_[next] = step.operation->undo(inputs);
      continue;
    }
    const TensorList results = replay(step, inputs);
    for (std::size_t i = 0; i < results.size(); ++i) fetched_[step.results[i]] = results[i];
  }
  return ready(id);
}

// The earliest state of each run must come out as it was.
void Transposition::check_undone() const {
  const auto is_undone = [&](Id id) { return sources_[id] == Source::undone && fetched_[id].defined(); };
  for (Id id = 1; id < sources_.size(); ++id) {
    if (!is_undone(id) || is_undone(producers_[id]->inputs[0])) continue;
    const StepScope scope(*producers_[id]);
    // Well above what the rounding of a long run, or of gates from single precision, comes to.
    const double tolerance = real_dtype(values_[id].dtype()) == DType::float64 ? 1e-8 : 1e-4;
    require(!(sum(abs2(fetched_[id] - values_[id])) > tolerance * sum(abs2(values_[id]))),
            "a matrix that apply_unitary_ got is not unitary, so the gradient cannot undo it; use apply_matrix_");
  }
}

TensorList Transposition::pull_back(const TensorList& cotangents) {
  choose_sources();
  std::vector<Cotangent> totals(graph_.types.begin(), graph_.types.end());
  for (std::size_t i = 0; i < cotangents.size(); ++i) {
    const Id id = graph_.outputs[i];
    if (!cotangents[i].defined()) continue;
    if (is_strict_ && roles_[id] == Role::constant) refuse_nonlinear(fmt::format("result {}", i), Linearity::affine);
    if (roles_[id] == Role::varying) totals[id].add(cotangents[i]);
  }
  for (std::size_t at = steps_.size(); at-- > 0;) {
    const Step& step = *steps_[at];
    TensorList given;
    for (const Id id : step.results) given.push_back(totals[id].total());
    if (!any_defined(given)) continue;
    const Linearity linearity = step.operation->linearity(roles_of(step, roles_));
    if (linearity < (is_strict_ ? Linearity::linear : Linearity::affine))
      refuse_nonlinear(step.operation->name(), linearity);
    TensorList inputs;
    std::vector<Cotangent*> varying;
    for (const Id id : step.inputs) {
      inputs.push_back(roles_[id] == Role::varying ? Tensor() : fetch(id));
      varying.push_back(roles_[id] == Role::varying ? &totals[id] : nullptr);
    }
    const StepScope scope(step);
    step.operation->add_adjoint(inputs, given, varying);
  }
  check_undone();
  TensorList results;
  for (const Id id : graph_.inputs) results.push_back(totals[id].total());
  return results;
}

}  // namespace argand::detail::transform
