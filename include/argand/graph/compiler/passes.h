#pragma once

// The compiler's passes. Each leaves a graph that gives the same bits, but for `merge_gates`.

#include "argand/backend/fuser.h"
#include "argand/graph/trace/ir.h"

namespace argand::detail {

/// Null if its backend has none.
inline const backend::Fuser* fuser_for(const GraphData& graph, const Node& node) {
  return backend::fuser_of(graph.backend_on(node.device));
}

inline const backend::Tuning& tuning_for(const GraphData& graph, const Device& device) {
  return backend::tuning_of(graph.backend_on(device));
}

/// Folds constants, merges common subexpressions, applies identities and hands conjugates to products.
void simplify(GraphData& graph);
/// Multiplies neighbouring calls of `apply_matrix_` together, and orders them so that many fit in a slab.
void merge_gates(GraphData& graph);
/// Turns runs of elementwise nodes and copies into regions.
void fuse(GraphData& graph);
/// Joins the ops on whole lines that a fuser names to the regions before, between and after them.
void fuse_lines(GraphData& graph);
/// Joins a reduction to the region that makes its input, if nothing else needs that. In `real_time` it spares those
/// that may have to run again, and would then have to allocate that input.
void fuse_reductions(GraphData& graph, bool real_time);
/// Turns runs of nodes that are too large for the cache into loops over slabs. False if there are none.
bool cut_into_slabs(GraphData& graph);
/// Places the temporaries in an arena for each device, where those that are not live together share memory.
void plan_buffers(GraphData& graph);

}  // namespace argand::detail
