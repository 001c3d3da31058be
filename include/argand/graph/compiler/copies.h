#pragma once

#include "argand/graph/trace/ir.h"

namespace argand::detail {

/// The buffers that are only copies of other memory, as flip, pad, roll and cat make them. A region can read
/// through them: it runs once for each box of its shape that has one source.
class Copies {
 public:
  explicit Copies(const GraphData& graph);

  /// Whether some region may come to read the buffer in place of a copy.
  bool is_source(std::size_t buffer) const { return buffer < is_source_.size() && is_source_[buffer]; }
  /// Nodes that together do what the region `node` does, with as few loads from copies as it can manage.
  std::vector<Node> read_through(Node node) const;

 private:
  struct Piece {
    Tensor destination;  // Real planes of one shape.
    Tensor source;
  };

  std::size_t max_boxes(const Device& device) const;
  std::vector<Node> split(const Node& node, std::size_t load, std::size_t most) const;

  const GraphData& graph_;
  std::vector<std::vector<Piece>> pieces_;  // For each buffer, in the order of their writing.
  std::vector<bool> is_source_;
};

}  // namespace argand::detail
