#pragma once

// Which of a function's memory is shared. Spans that overlap become one buffer, so that the graph sees how its inputs
// alias.

#include <vector>

#include "argand/graph/trace/ir.h"

namespace argand::detail {

/// The bytes of one space from `first` up to the offset `last`.
struct Span {
  Span(Location start, Extent bytes) : first(start + bytes.first), last(start.offset + bytes.last) {}
  explicit Span(const Storage& storage) : Span(storage.start, {0, storage.bytes}) {}

  bool meets(const Span& other) const {
    return first.shares_space(other.first) && first.offset < other.last && other.first.offset < last;
  }
  bool holds(const Span& other) const {
    return first.shares_space(other.first) && first.offset <= other.first.offset && other.last <= last;
  }

  Location first;
  int64_t last;
};

/// A whole storage, which a function reaches beyond what its arguments show.
struct Reach {
  Ref<Storage> storage;
  bool is_captured;
};

/// Gives the graph a buffer for each run of memory under `tensors` and `extra`, and gives a stand-in for each tensor.
TensorList stand_ins(GraphData& graph, const TensorList& tensors, const std::vector<Reach>& extra);

/// What a graph for `tensors` turned out to reach, where that calls for other buffers.
std::vector<Reach> hidden_reaches(const GraphData& graph, const TensorList& tensors);

}  // namespace argand::detail
