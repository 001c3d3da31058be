#pragma once

// The compiler's passes. Each leaves a graph that gives the same bits.

#include "argand/graph/compiler/fuser.h"

namespace argand::detail {

/// Folds constants, merges common subexpressions, applies identities and hands conjugates to products.
void simplify(GraphData& graph);
void remove_dead_nodes(GraphData& graph);
/// Turns runs of elementwise nodes and copies into regions.
void fuse(GraphData& graph, const Fuser& fuser);
/// Joins a reduction to the region that makes its input, if nothing else needs that.
void fuse_reductions(GraphData& graph, const Fuser& fuser);
/// Places the temporaries in one arena, where those that are not live together share memory.
void plan_buffers(GraphData& graph);

}  // namespace argand::detail
