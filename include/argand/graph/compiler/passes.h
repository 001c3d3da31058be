#pragma once

// The compiler's passes. Each leaves a graph that gives the same bits.

#include "argand/backend/fuser.h"
#include "argand/graph/trace/ir.h"

namespace argand::detail {

/// Folds constants, merges common subexpressions, applies identities and hands conjugates to products.
void simplify(GraphData& graph);
/// Turns runs of elementwise nodes and copies into regions.
void fuse(GraphData& graph);
/// Joins a reduction to the region that makes its input, if nothing else needs that.
void fuse_reductions(GraphData& graph, const backend::Fuser& fuser);
/// Places the temporaries in one arena, where those that are not live together share memory.
void plan_buffers(GraphData& graph);

}  // namespace argand::detail
