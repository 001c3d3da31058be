// Where two eigenvalues are equal their vectors have no derivative, though a function of both, such as V f(L) V^H, may.
// So the rules of such ops move each eigenvalue by e times its `shift`, after which a tangent is `tangent + pole / e`.
// A step that has the Jacobian J + e J' then gives the tangent J tangent + J' pole and the pole J pole, as e goes to 0.
// A pole that reaches the loss is an error, which the rules check for.

#include <algorithm>

#include "argand/graph/transform/linearize.h"
#include "argand/graph/transform/movement.h"
#include "argand/graph/transform/recorder.h"
#include "argand/ops/operators.h"

namespace argand::detail::transform {
namespace {

// Empty if all are zero.
TensorList tangents_of(const Operation& operation, const TensorList& inputs, const TensorList& results,
                       const TensorList& directions) {
  if (!any_defined(directions)) return {};
  TensorList tangents = operation.tangents(inputs, results, directions);
  for (std::size_t i = 0; i < tangents.size(); ++i) {
    const Tensor& result = results[i % results.size()];
    tangents[i] = tangents[i].defined() && is_smooth(result) ? converted(tangents[i], result) : Tensor();
  }
  return tangents;
}

class ForwardMode {
 public:
  ForwardMode(const ValueGraph& graph, const TensorList& inputs, const TensorList& tangents)
      : graph_(graph), values_(graph.bind(inputs)), tangents_(values_.size()), shifts_(tangents_), poles_(tangents_) {
    assign(tangents_, graph.inputs, tangents);
    const std::vector<bool> is_live = graph.live_steps();
    for (std::size_t at = 0; at < is_live.size(); ++at) {
      if (is_live[at]) take(graph.steps[at]);
    }
    graph.store(values_);
  }

  TensorList outputs() const { return gathered(values_, graph_.outputs); }
  TensorList tangents() const { return gathered(tangents_, graph_.outputs); }

 private:
  static void assign(TensorList& all, const Ids& ids, const TensorList& list, std::size_t first = 0) {
    for (std::size_t i = 0; i < ids.size() && first + i < list.size(); ++i) {
      if (ids[i] != 0) all[ids[i]] = list[first + i];
    }
  }

  void take(const Step& step) {
    const StepScope scope(step);
    const TensorList inputs = gathered(values_, step.inputs);
    const TensorList results = replay(step, inputs);
    assign(values_, step.results, results);
    if (std::ranges::none_of(results, is_smooth)) return;

    const Override<bool> deferring(Recorder::active()->defers, true);
    const auto push = [&](TensorList& all) {
      TensorList pushed = tangents_of(*step.operation, inputs, results, gathered(all, step.inputs));
      assign(all, step.results, pushed);
      return pushed;
    };
    const TensorList tangents = push(tangents_);
    push(shifts_);
    push(poles_);
    add_terms_of_poles(step, joined(inputs, results));
    assign(shifts_, step.results, tangents, results.size());
    assign(poles_, step.results, tangents, 2 * results.size());
  }

  // J' pole.
  void add_terms_of_poles(const Step& step, const TensorList& point) {
    const TensorList poles = gathered(poles_, step.inputs);
    const TensorList shifts = gathered(shifts_, step.inputs);
    if (!any_defined(poles) || !any_defined(shifts)) return;
    const Override<bool> expanding(is_expanding_poles(), true);
    const auto times_poles = [&](const TensorList& at) {
      TensorList pushed = tangents_of(*step.operation, part_of(at, 0, poles.size()), part_of(at, poles.size()), poles);
      pushed.resize(step.results.size());
      return pushed;
    };
    const ValueGraph product = functionalize(times_poles, point);
    const TensorList terms = ForwardMode(product, point, joined(shifts, gathered(shifts_, step.results))).tangents();
    for (std::size_t i = 0; i < terms.size(); ++i) {
      Tensor& tangent = tangents_[step.results[i]];
      tangent = plus(tangent, terms[i]);
    }
  }

  const ValueGraph& graph_;
  TensorList values_;
  TensorList tangents_;
  TensorList shifts_;
  TensorList poles_;
};

}  // namespace

bool& is_expanding_poles() {
  static constinit thread_local bool flag = false;
  return flag;
}

ValueGraph linearized(const ValueGraph& graph, const TensorList& tangents) {
  const std::size_t count = graph.inputs.size();
  const auto with_tangents = [&](const TensorList& args) {
    const ForwardMode mode(graph, part_of(args, 0, count), part_of(args, count));
    return joined(mode.outputs(), mode.tangents());
  };
  return functionalize(with_tangents, joined(gathered(graph.types, graph.inputs), tangents));
}

}  // namespace argand::detail::transform
