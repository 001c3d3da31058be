#pragma once

#include <unordered_set>

#include "argand/graph/trace/ir.h"

namespace argand::detail {

/// Nodes that a pass is still gathering, which later ones may overtake.
class HeldBack {
 public:
  explicit HeldBack(const GraphData& graph) : graph_(graph) {}

  const std::vector<Node>& nodes() const { return nodes_; }

  void add(const Node& node) {
    graph_.for_each_read(node, [&](std::size_t id) { read_.insert(id); });
    graph_.for_each_write(node, [&](std::size_t id) { written_.insert(id); });
    nodes_.push_back(node);
  }

  /// Whether `node` reads a buffer that they write.
  bool feeds(const Node& node) const {
    bool does = false;
    graph_.for_each_read(node, [&](std::size_t id) { does |= written_.contains(id); });
    return does;
  }

  /// Whether `node` may run before them all.
  bool lets_pass(const Node& node) const {
    bool is_free = !node.has_effects() && !feeds(node);
    graph_.for_each_write(node, [&](std::size_t id) { is_free &= !read_.contains(id) && !written_.contains(id); });
    return is_free;
  }

 private:
  const GraphData& graph_;
  std::vector<Node> nodes_;
  std::unordered_set<std::size_t> read_;
  std::unordered_set<std::size_t> written_;
};

}  // namespace argand::detail
