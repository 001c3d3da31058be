// The reference backend has only real primitives, so replaying a node there lowers it.

#include <algorithm>

#include "argand/core/check.h"
#include "argand/graph/trace/tracer.h"
#include "argand/ops/copy.h"

namespace argand {
namespace {

using namespace detail;

// Makes the nodes from `first` on write the plane `planned` in place of `made`, if that is a buffer of their own.
bool redirect(GraphData& graph, std::size_t first, std::size_t first_buffer, const Tensor& made,
              const Tensor& planned) {
  const std::size_t id = graph.id_of(made);
  const Plane& target = planned.impl().planes[0];
  const auto moved = [&](const Tensor& tensor) {
    return map_planes(tensor, [&](const Plane& plane) {
      return graph.id_of(plane) == id ? Plane{target.storage, target.offset + plane.offset} : plane;
    });
  };
  if (id < first_buffer || !same_window(graph.buffers[id].layout, made) || !same_window(moved(made), planned))
    return false;
  for (Node& node : std::span(graph.nodes).subspan(first)) {
    for (Value& arg : node.args) arg = map_tensors(arg, moved);
    node.result = map_tensors(node.result, moved);
  }
  graph.buffers[id].layout = planned;
  return true;
}

void replay(GraphData& graph, Node node) {
  const std::size_t first = graph.nodes.size();
  const std::size_t first_buffer = graph.buffers.size();
  const Value made = node.op->call(node.args);
  TensorList planes;
  TensorList planned;
  for (std::size_t i = 0; i < made.tensors().size(); ++i) {
    if (!made.tensors()[i].defined() || same_window(made.tensors()[i], node.result.tensors()[i])) continue;
    for (int plane = 0; plane < plane_count(made.tensors()[i].dtype()); ++plane) {
      planes.push_back(plane_of(made.tensors()[i], plane));
      planned.push_back(plane_of(node.result.tensors()[i], plane));
    }
  }
  for (std::size_t i = 0; i < planes.size(); ++i) {
    const bool is_shared = std::ranges::count_if(planes, [&](const Tensor& other) {
                             return graph.id_of(other) == graph.id_of(planes[i]);
                           }) > 1;
    if (is_shared || !redirect(graph, first, first_buffer, planes[i], planned[i])) copy_(planned[i], planes[i]);
  }
}

}  // namespace

Graph lower_to_real(const Graph& graph) {
  GraphData lowered = data_of(graph);
  const DeviceScope host{Device()};
  const BackendScope reference("reference");
  Tracer tracer(lowered);
  for (Node& node : std::exchange(lowered.nodes, {})) {
    ARGAND_CHECK(node.op && node.conjugated == 0, ValueError,
                 "lower_to_real got a graph that has been optimised; pass it one as traced");
    ARGAND_CHECK(node.device.is_host(), ValueError, "lower_to_real got a graph that runs on {}; trace it on the host",
                 node.device.name());
    if (!node.op->route(Backend::current(), is_complex(node.args)).implementation) {
      lowered.nodes.push_back(std::move(node));  // A user's kernel has no other form.
    } else {
      replay(lowered, std::move(node));
    }
  }
  remove_dead_nodes(lowered);
  return to_graph(std::move(lowered));
}

}  // namespace argand
