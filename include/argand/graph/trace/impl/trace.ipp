// From a function and its arguments to a graph.

#include <algorithm>
#include <numeric>

#include "argand/graph/trace/aliasing.h"
#include "argand/graph/trace/trace.h"
#include "argand/graph/trace/tracer.h"

namespace argand::detail {
namespace {

void record_outputs(GraphData& graph, Tracer& tracer, const Value& output, const TensorList& handles) {
  const auto keep = [&](const Tensor& given) {
    const Tensor tensor = tracer.stand_in(given);
    tracer.check_known(tensor);
    graph.for_each_buffer(tensor, [&](std::size_t id) {
      if (graph.buffers[id].kind == Buffer::Kind::temporary) graph.buffers[id].kind = Buffer::Kind::result;
    });
    return own_handle(tensor);
  };
  graph.output = map_tensors(output, keep);
  for (const Tensor& tensor : output.tensors()) {
    const auto same = std::ranges::find_if(handles, [&](const Tensor& handle) { return handle.is_same(tensor); });
    graph.returned_inputs.push_back(same == handles.end() ? -1 : static_cast<int>(same - handles.begin()));
  }
  for (std::size_t i = 0; i < handles.size(); ++i) {
    if (!same_window(handles[i], graph.inputs[i])) graph.rebinds.emplace_back(static_cast<int>(i), keep(handles[i]));
  }
}

GraphData trace_once(const Body& body, Args args, std::optional<std::span<const Tensor>> destinations,
                     const TensorList& tensors, const std::vector<Reach>& extra) {
  GraphData graph;
  graph.host_backend = &current_host_backend();
  graph.scope = DeviceScope::current();
  graph.inputs = stand_ins(graph, tensors, extra);
  TensorList handles;
  for (const Tensor& input : graph.inputs) handles.push_back(own_handle(input));
  auto next = handles.begin();
  for (const Value& arg : args)
    graph.parameters.push_back(map_tensors(arg, [&](const Tensor& /*given*/) { return *next++; }));

  TracedNumbers numbers(graph.parameters);
  Tracer tracer(graph);
  const int64_t changes = route_changes;
  const int64_t transforms = trace_state().transforms;
  const Value output = body.run(graph.parameters);
  if (trace_state().transforms != transforms) graph.routes_as_of = changes;
  if (destinations) store_results({next, handles.end()}, output);
  record_outputs(graph, tracer, destinations ? Value() : output, handles);
  graph.derived_numbers = numbers.derived_numbers();
  numbers.freeze(graph.output);
  for (Value& parameter : graph.parameters) numbers.freeze(parameter);
  for (Node& node : graph.nodes) {
    for (Value& arg : node.args) numbers.freeze(arg);
  }
  return graph;
}

}  // namespace

GraphData trace(const Body& body, Args args, std::optional<std::span<const Tensor>> destinations) {
  TensorList tensors;
  for_each_input(args, destinations.value_or(std::span<const Tensor>()), [&](const Tensor& tensor) {
    check_at_home(tensor);
    tensors.push_back(tensor);
  });
  GraphData graph = trace_once(body, args, destinations, tensors, {});
  // What memory the function reaches beyond its arguments shows only by tracing it, and may call for other buffers.
  const std::vector<Reach> extra = hidden_reaches(graph, tensors);
  return extra.empty() ? std::move(graph) : trace_once(body, args, destinations, tensors, extra);
}

Graph trace_body(const Body& body, Args args) {
  std::vector<Value> apart;  // Only their layout counts, so meta arguments never alias.
  for (const Value& arg : args)
    apart.push_back(map_tensors(arg, [](const Tensor& tensor) { return tensor.is_meta() ? to_meta(tensor) : tensor; }));
  return to_graph(trace(body, apart, {}));
}

}  // namespace argand::detail
