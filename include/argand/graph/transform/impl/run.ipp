// Running a graph of values.

#include <algorithm>
#include <numeric>

#include "argand/graph/transform/recorder.h"
#include "argand/ops/copy.h"
#include "argand/ops/creation.h"

namespace argand::detail::transform {
namespace {

// When values and their memory are last used. A view has the root of the value that it views.
class Lifetimes {
 public:
  Lifetimes(const ValueGraph& graph, const std::vector<bool>& is_live)
      : roots_(graph.types.size()),
        last_uses_(graph.types.size()),
        last_root_uses_(graph.types.size()),
        is_owned_(graph.types.size()) {
    std::iota(roots_.begin(), roots_.end(), 0);
    for (std::size_t at = 0; at < graph.steps.size(); ++at) {
      if (!is_live[at]) continue;
      const Step& step = graph.steps[at];
      const bool gives_views = step.operation->gives_views();
      for (const Id id : step.inputs) {
        use(id, at);
        if (gives_views && id != step.inputs[0]) is_owned_[roots_[id]] = false;
      }
      for (const Id id : step.results) {
        if (gives_views) roots_[id] = roots_[step.inputs[0]];
        is_owned_[id] = !gives_views;
        use(id, at);
      }
    }
    for (const Id id : graph.outputs) use(id, graph.steps.size());
    for (const auto& [id, destination] : graph.stores) use(id, graph.steps.size());
  }

  bool ends(Id id, std::size_t at) const { return last_uses_[id] == at; }

  bool may_overwrite(const Step& step, std::size_t at) const {
    const Id root = step.inputs.empty() ? 0 : roots_[step.inputs[0]];
    return is_owned_[root] && last_root_uses_[root] == at &&
           std::ranges::count(step.inputs, root, [&](Id id) { return roots_[id]; }) == 1;
  }

  // Whether the caller can have the memory of an output, as it can once.
  bool give_away(const ValueGraph& graph, Id id) {
    const Id root = roots_[id];
    const bool is_given = is_owned_[root] && graph.types[root].numel() == graph.types[id].numel();
    if (is_given) is_owned_[root] = false;
    return is_given;
  }

 private:
  void use(Id id, std::size_t at) { last_uses_[id] = last_root_uses_[roots_[id]] = at; }

  Ids roots_;
  std::vector<std::size_t> last_uses_;
  std::vector<std::size_t> last_root_uses_;
  std::vector<bool> is_owned_;
};

}  // namespace

TensorList run(const ValueGraph& graph, const TensorList& inputs) {
  const std::vector<bool> is_live = graph.live_steps();
  Lifetimes lifetimes(graph, is_live);
  TensorList values = graph.bind(inputs);
  for (std::size_t at = 0; at < graph.steps.size(); ++at) {
    if (!is_live[at]) continue;
    const Step& step = graph.steps[at];
    const StepScope scope(step);
    const TensorList operands = gathered(values, step.inputs);
    TensorList results =
        Recorder::active() ? replay(step, operands) : step.operation->run(operands, lifetimes.may_overwrite(step, at));
    for (std::size_t i = 0; i < results.size(); ++i) values[step.results[i]] = std::move(results[i]);
    for (const Ids* const ids : {&step.inputs, &step.results}) {
      for (const Id id : *ids) {
        if (lifetimes.ends(id, at)) values[id] = Tensor();
      }
    }
  }
  TensorList outputs;
  for (const Id id : graph.outputs) {
    const Tensor& value = values[id];
    const bool is_ready = id == 0 || (value.is_contiguous() && lifetimes.give_away(graph, id));
    outputs.push_back(is_ready ? value : copy_(new_empty(value, value.shape()), value));
  }
  graph.store(values);
  return outputs;
}

}  // namespace argand::detail::transform
