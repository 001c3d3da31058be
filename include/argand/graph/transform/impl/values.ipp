#include <algorithm>

#include "argand/graph/transform/movement.h"
#include "argand/graph/transform/recorder.h"
#include "argand/ops/copy.h"
#include "argand/ops/operators.h"

namespace argand::detail::transform {

TensorList Operation::tangents(const TensorList& inputs, const TensorList& /*results*/,
                               const TensorList& tangents) const {
  return emit(shared_from_this(), or_zeros(tangents, inputs));
}

Linearity Operation::linearity(std::span<const Role> roles) const {
  if (!std::ranges::all_of(types_, is_smooth)) return Linearity::nonlinear;
  return std::ranges::count(roles, Role::constant) > 0 ? Linearity::affine : Linearity::linear;
}

StepScope::StepScope(const Step& step, bool repeats) : device_(step.device) {
  static constinit thread_local int64_t repetitions = 0;
  if (step.backend) backend_.emplace(*step.backend);
  if (repeats || step.is_repeat) repetition_.emplace(trace_state().repetition, ++repetitions);
}

Id ValueGraph::add_value(Tensor type) {
  if (!type.defined()) return 0;
  types.push_back(std::move(type));
  return types.size() - 1;
}

std::vector<bool> ValueGraph::live_steps() const {
  std::vector<bool> is_needed(types.size());
  for (const Id id : outputs) is_needed[id] = true;
  for (const auto& [id, destination] : stores) is_needed[id] = true;
  std::vector<bool> is_live(steps.size());
  for (std::size_t at = steps.size(); at-- > 0;) {
    const Step& step = steps[at];
    is_live[at] = step.must_run || std::ranges::any_of(step.results, [&](Id id) { return id != 0 && is_needed[id]; });
    for (const Id id : step.inputs) is_needed[id] = is_needed[id] || is_live[at];
  }
  return is_live;
}

TensorList ValueGraph::bind(const TensorList& given) const {
  TensorList values(types.size());
  for (std::size_t i = 0; i < given.size(); ++i) values[inputs[i]] = inputs[i] == 0 ? Tensor() : given[i];
  for (const auto& [id, constant] : constants) values[id] = constant;
  return values;
}

void ValueGraph::store(const TensorList& values) const {
  for (const auto& [id, destination] : stores) copy_(destination, values[id]);
}

TensorList ValueGraph::lift_constants() {
  TensorList lifted;
  for (auto& [id, constant] : std::exchange(constants, {})) {
    inputs.push_back(id);
    lifted.push_back(std::move(constant));
  }
  return lifted;
}

std::vector<Value> with_tensors(Args args, const TensorList& tensors) {
  std::vector<Value> changed;
  changed.reserve(args.size());
  std::size_t next = 0;
  for (const Value& arg : args) {
    const std::size_t first = std::exchange(next, next + arg.tensors().size());
    changed.push_back(arg.is_tensor() ? Value(tensors[first])
                      : next > first  ? Value(part_of(tensors, first, next))
                                      : Value::borrow(arg));
  }
  return changed;
}

Tensor type_of(const Tensor& tensor) {
  if (!tensor.defined()) return {};
  return make_tensor(tensor.shape(), dense_strides_like(tensor.shape(), tensor.strides()), tensor.dtype(), true,
                     tensor.device());
}

TensorList gathered(const TensorList& values, const Ids& ids) {
  TensorList list;
  list.reserve(ids.size());
  for (const Id id : ids) list.push_back(values[id]);
  return list;
}

TensorList joined(TensorList first, const TensorList& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

TensorList part_of(const TensorList& list, std::size_t first, std::optional<std::size_t> last) {
  return {list.data() + first, list.data() + last.value_or(list.size())};
}

bool any_defined(const TensorList& list) { return std::ranges::any_of(list, &Tensor::defined); }

Tensor plus(const Tensor& a, const Tensor& b) { return !a.defined() ? b : b.defined() ? a + b : a; }

}  // namespace argand::detail::transform
