#pragma once

// From a run of nodes and the places at which to cut it, to a loop.

#include "argand/backend/independence.h"
#include "argand/graph/trace/ir.h"

namespace argand::detail {

/// The results of a node, and then its tensor arguments.
TensorList operands_of(const Node& node);

/// How a node may be cut. A region's cuts end with the dimension of its own shape.
backend::Independence independence_of(const Node& node);

/// `count` slabs of `length`, from `first` on, along an axis of `size`.
struct SlabCut {
  const std::vector<Dims>* dims;  ///< The cut of each node.
  int64_t size;
  int64_t length;
  int64_t count;
  int64_t first = 0;
};

/// None if a slab would round differently from the whole. `locals` are the temporaries that no other node uses.
std::optional<Node> slab_loop(const GraphData& graph, const std::vector<Node>& nodes, const std::vector<SlabCut>& cuts,
                              const std::set<std::size_t>& locals);

}  // namespace argand::detail
