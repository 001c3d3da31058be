// Each transform is a row of graphs: the function, its linearisation, and the transposition of that.

#include <algorithm>

#include "argand/core/check.h"
#include "argand/core/print.h"
#include "argand/graph/gradient.h"
#include "argand/graph/impl/on_lists.h"
#include "argand/graph/transform/linearize.h"
#include "argand/graph/transform/recorder.h"
#include "argand/graph/transform/transpose.h"
#include "argand/ops/creation.h"

namespace argand::detail {
namespace transform {
namespace {

ValueGraph traced_for(const char* entry, const OnLists& function) try {
  return functionalize(function, function.tensors);
} catch (const NoDataError& error) {
  fail<NoDataError>(
      "{}: {}. The function is traced, so its tensors have no elements yet; choose with where(), and read "
      "results after the call",
      entry, error.what());
}

ValueGraph differentiable_graph(const char* entry, const OnLists& function) {
  for (const Tensor& tensor : function.tensors) {
    ARGAND_CHECK(is_inexact(tensor.dtype()), TypeError,
                 "{}: got {}, but only floating-point and complex tensors have derivatives; convert it with to(), or "
                 "capture it",
                 entry, describe(tensor));
  }
  return traced_for(entry, function);
}

// Tangents or cotangents in the dtypes of `types`. An undefined one is zero.
TensorList directions_like(const char* what, std::span<const Tensor> given, const TensorList& types) {
  ARGAND_CHECK(given.size() == types.size(), ValueError, "got {} {}s, but needs {}", given.size(), what, types.size());
  TensorList list;
  for (const Tensor& type : types) {
    const Tensor& each = given[list.size()];
    if (!each.defined() || !is_smooth(type)) {
      list.push_back(type.defined() ? broadcast_view(zeros({}, type.dtype()).to(type.device()), type.shape()) : type);
      continue;
    }
    ARGAND_CHECK(each.shape() == type.shape(), ShapeError,
                 "{} {} is {}, but must have the shape of {}, the function's {}", what, list.size(), describe(each),
                 describe(type), std::string_view(what) == "cotangent" ? "result" : "argument");
    ARGAND_CHECK(type.is_complex() || !each.is_complex(), TypeError, "{} {} is {}, but must be real, as {} is", what,
                 list.size(), describe(each), describe(type));
    ARGAND_CHECK(each.device() == type.device(), ValueError, "{} {} is on {}, but must be on {}; move it with to()",
                 what, list.size(), each.device().name(), type.device().name());
    list.push_back(each.to(type.dtype()));
  }
  return list;
}

TensorList output_types(const ValueGraph& graph) { return gathered(graph.types, graph.outputs); }

// The outputs of the function, and then the gradients for these cotangents. `between` runs between the two passes.
TensorList both_passes(
    const ValueGraph& linear, const TensorList& args, const TensorList& cotangents,
    const std::function<void()>& between = [] {}) {
  Transposition reverse(linear, args, false);
  linear.store(reverse.values());
  between();
  const TensorList gradients = reverse.pull_back(joined(TensorList(cotangents.size()), cotangents));
  return joined(part_of(gathered(reverse.values(), linear.outputs), 0, cotangents.size()),
                or_zeros(part_of(gradients, args.size()), args));
}

// The first inputs of `backward` are `saved`, and the rest its cotangents.
Ref<Body> as_pull_back(ValueGraph backward, TensorList saved) {
  return boxed_body([backward = std::move(backward), saved = std::move(saved)](Args args) -> Value {
    const TensorList types = part_of(gathered(backward.types, backward.inputs), saved.size());
    return run(backward, joined(saved, directions_like("cotangent", args[0].tensors(), types)));
  });
}

// The values from before step `boundary` that the later steps need, for the outputs of `graph`.
Ids values_across(const ValueGraph& graph, std::size_t arg_count, std::size_t boundary) {
  std::vector<bool> is_early(graph.types.size());
  for (std::size_t i = 0; i < arg_count; ++i) is_early[graph.inputs[i]] = true;
  Ids across;
  const auto need = [&](Id id) {
    if (id != 0 && is_early[id]) across.push_back(id);
    is_early[id] = false;
  };
  const std::vector<bool> is_live = graph.live_steps();
  for (std::size_t at = 0; at < is_live.size(); ++at) {
    for (const Id id : graph.steps[at].results) is_early[id] = at < boundary;
    if (at >= boundary && is_live[at]) std::ranges::for_each(graph.steps[at].inputs, need);
  }
  std::ranges::for_each(graph.outputs, need);
  return across;
}

}  // namespace
}  // namespace transform

void expect_one_gradient(std::size_t count) {
  ARGAND_CHECK(count == 1, TypeError,
               "grad: the argument is a list of {} tensors; put its position in braces, as in grad(f, {{1}})", count);
}

TensorList run_functionalized(const Body& function, Args args) {
  const OnLists on_lists(function, args);
  return run(transform::traced_for("functionalize", on_lists), on_lists.tensors);
}

TensorList run_with_gradients(const Body& function, Args args, const Dims& positions, bool wants_value) {
  using namespace transform;
  std::vector<Value> chosen;
  for (const int64_t position : positions) {
    ARGAND_CHECK(position >= 0 && position < std::ssize(args), IndexError,
                 "grad: got position {}, but the call has {} arguments, counted from 0", position, args.size());
    ARGAND_CHECK(std::ranges::count(positions, position) == 1, ValueError,
                 "grad: got the positions {}, but each may come only once", positions);
    ARGAND_CHECK(!chosen.emplace_back(args[static_cast<std::size_t>(position)]).is_none(), TypeError,
                 "grad: argument {} is not a Tensor or a TensorList, so it has no gradient", position);
  }
  const BoxedBody of_chosen([&](Args traced) {
    std::vector<Value> all(args.size());
    for (std::size_t i = 0; const int64_t position : positions) all[static_cast<std::size_t>(position)] = traced[i++];
    return function.run(all);
  });
  const OnLists on_lists(of_chosen, chosen);
  const ValueGraph graph = differentiable_graph("grad", on_lists);
  ARGAND_CHECK(graph.outputs.size() == 1, TypeError,
               "grad: the function gave {} tensors, but must give one; vjp takes any", graph.outputs.size());
  const Tensor& loss = graph.types[graph.outputs[0]];
  ARGAND_CHECK(
      is_floating_point(loss.dtype()), TypeError,
      "grad: the function gave {}, but a loss must be real and floating point; take real(), abs() or abs2() of "
      "it, or use vjp",
      describe(loss));
  ARGAND_CHECK(loss.numel() == 1, ShapeError,
               "grad: the function gave {}, but a loss is one number; sum() it, or use vjp", describe(loss));
  const ValueGraph linear = linearized(graph, on_lists.tensors);
  const auto gradients = [&](const TensorList& inputs) {
    return part_of(both_passes(linear, inputs, {ones_like(loss)}), wants_value ? 0 : 1);
  };
  return run(transform::functionalize(gradients, on_lists.tensors), on_lists.tensors);
}

TensorList run_with_tangents(const Body& function, Args args, const TensorList& tangents) {
  using namespace transform;
  const OnLists on_lists(function, args);
  const ValueGraph graph = differentiable_graph("jvp", on_lists);
  const TensorList directions = directions_like("tangent", tangents, on_lists.tensors);
  TensorList results = run(linearized(graph, tangents), joined(on_lists.tensors, directions));
  for (std::size_t i = 0, count = graph.outputs.size(); i < count; ++i) {
    if (!results[count + i].defined() && results[i].defined()) results[count + i] = zeros_like(results[i]);
  }
  return results;
}

std::pair<TensorList, Ref<Body>> run_with_pull_back(const Body& function, Args args) {
  using namespace transform;
  const OnLists on_lists(function, args);
  const std::size_t arg_count = on_lists.tensors.size();
  const ValueGraph graph = differentiable_graph("vjp", on_lists);
  const ValueGraph linear = linearized(graph, on_lists.tensors);
  std::size_t boundary = 0;
  const auto passes = [&](const TensorList& inputs) {
    return both_passes(linear, part_of(inputs, 0, arg_count), part_of(inputs, arg_count),
                       [&] { boundary = Recorder::active()->step_count(); });
  };
  ValueGraph forward = transform::functionalize(passes, joined(on_lists.tensors, output_types(graph)));

  ValueGraph backward = forward;
  backward.stores.clear();
  backward.outputs.erase(backward.outputs.begin(), backward.outputs.begin() + std::ssize(graph.outputs));
  const Ids saved = values_across(backward, arg_count, boundary);
  backward.steps.erase(backward.steps.begin(), backward.steps.begin() + static_cast<std::ptrdiff_t>(boundary));
  backward.inputs = saved;
  backward.inputs.insert(backward.inputs.end(), forward.inputs.begin() + std::ssize(on_lists.tensors),
                         forward.inputs.end());

  for (Step& step : std::span(forward.steps).subspan(boundary)) step.must_run = false;
  forward.outputs.resize(graph.outputs.size());
  forward.outputs.insert(forward.outputs.end(), saved.begin(), saved.end());
  const TensorList results = run(forward, on_lists.tensors);
  return {part_of(results, 0, graph.outputs.size()),
          as_pull_back(std::move(backward), part_of(results, graph.outputs.size()))};
}

Ref<Body> adjoint_of_linear(const Body& function, Args args) {
  using namespace transform;
  const OnLists on_lists(function, args);
  ValueGraph graph = differentiable_graph("linear_adjoint", on_lists);
  graph.stores.clear();
  for (Step& step : graph.steps) step.must_run = false;
  const std::vector<bool> is_live = graph.live_steps();
  for (std::size_t at = 0; at < is_live.size(); ++at) {
    const Operation& operation = *graph.steps[at].operation;
    ARGAND_CHECK(!is_live[at] || operation.effects() != Effects::draws, ValueError,
                 "linear_adjoint: the function calls {}, so it is another map at each call; draw the numbers before",
                 operation.name());
  }
  const auto pull_back = [&](const TensorList& cotangents) {
    return or_zeros(Transposition(graph, {}, true).pull_back(cotangents), gathered(graph.types, graph.inputs));
  };
  return as_pull_back(transform::functionalize(pull_back, output_types(graph)), {});
}

}  // namespace argand::detail
