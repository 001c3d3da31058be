#include <algorithm>
#include <tuple>

#include "argand/graph/trace/ir.h"
#include "argand/ops/copy.h"
#include "argand/prims/memory.h"

namespace argand::detail {
namespace {

struct SharedGraph final : Shared {
  explicit SharedGraph(GraphData graph) : data(std::move(graph)) {}
  GraphData data;
};

}  // namespace

bool is_among(const Tensor& window, const Value& value) {
  return std::ranges::any_of(value.tensors(),
                             [&](const Tensor& other) { return other.defined() && same_window(window, other); });
}

bool TakenRoute::holds() const {
  if (registry->has_ended) return !is_node;
  return op->route(*backend, is_complex, prefer_rule).implementation == implementation &&
         (!is_node || op->meta_function() == meta);
}

bool TakenRoute::operator<(const TakenRoute& other) const {
  const auto key = [](const TakenRoute& route) {
    return std::tuple(route.op, route.backend, route.is_complex, route.prefer_rule, route.implementation);
  };
  return key(*this) < key(other);
}

bool Node::is_copy() const { return op == &op::copy_.entry() || op == &prims::op::copy_to.entry(); }

bool Node::checks_elements() const {
  return elementwise() ? ElementwisePlan(*elementwise(), args).can_throw() : op && op->purity() == Purity::checks;
}

Buffer& GraphData::add_buffer(Buffer buffer) {
  ids_.emplace(buffer.meta.get(), buffers.size());
  return buffers.emplace_back(std::move(buffer));
}

std::vector<int> GraphData::write_counts() const {
  std::vector<int> counts(buffers.size());
  for (const Node& node : nodes) for_each_write(node, [&](std::size_t id) { ++counts[id]; });
  return counts;
}

std::vector<int> GraphData::use_counts() const {
  std::vector<int> counts = write_counts();
  for (const Node& node : nodes) for_each_read(node, [&](std::size_t id) { ++counts[id]; });
  return counts;
}

std::vector<std::size_t> GraphData::last_uses() const {
  std::vector<std::size_t> last(buffers.size());
  for (std::size_t at = 0; at < nodes.size(); ++at) {
    const auto use = [&](std::size_t id) { last[id] = at; };
    for_each_read(nodes[at], use);
    for_each_write(nodes[at], use);
  }
  return last;
}

void remove_dead_nodes(GraphData& graph) {
  std::vector<bool> is_read(graph.buffers.size());
  std::vector<Node> kept;
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    bool is_live = node->has_effects() || node->checks_elements();
    graph.for_each_write(
        *node, [&](std::size_t id) { is_live |= is_read[id] || graph.buffers[id].kind != Buffer::Kind::temporary; });
    if (!is_live) continue;
    graph.for_each_read(*node, [&](std::size_t id) { is_read[id] = true; });
    kept.push_back(std::move(*node));
  }
  graph.nodes.assign(std::make_move_iterator(kept.rbegin()), std::make_move_iterator(kept.rend()));
  for (std::size_t id = 0; id < graph.buffers.size(); ++id) {
    if (!is_read[id]) graph.buffers[id].constant = {};
  }
}

const Backend& current_host_backend() {
  const DeviceScope host{Device()};
  return Backend::current();
}

Graph to_graph(GraphData data) { return Graph(Ref<Shared>(new SharedGraph(std::move(data)))); }
const GraphData& data_of(const Graph& graph) { return static_cast<const SharedGraph&>(graph.impl()).data; }

Node copy_node(const GraphData& graph, const Tensor& destination, const Tensor& source) {
  const OpEntry& op = op::copy_.entry();
  const Route route = op.route(graph.backend_on(destination.device()), destination.is_complex() || source.is_complex());
  return {.op = &op,
          .kernel = route.implementation,
          .args = {destination, source, false},
          .result = destination,
          .device = destination.device()};
}

}  // namespace argand::detail
