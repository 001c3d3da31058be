#pragma once

#include "argand/backend/chain.h"
#include "argand/graph/trace/ir.h"

namespace argand::detail {

/// For each buffer, how many tensors of some nodes read it and write it.
struct Uses {
  void add(const GraphData& graph, const Node& node);

  std::unordered_map<std::size_t, int> reads;
  std::unordered_map<std::size_t, int> writes;
};

std::optional<LineOp> line_op_of(const GraphData& graph, const Node& node);

/// One node for `members`, which are regions and line ops in their order. There is none unless each element that they
/// write can stay with one work item. `all` are the uses by the whole graph.
std::optional<Node> chained(const GraphData& graph, std::span<const Node* const> members, const Uses& all);

}  // namespace argand::detail
