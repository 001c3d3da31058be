#pragma once

#include "argand/dispatch/tuning.h"
#include "argand/graph/trace/ir.h"

namespace argand::detail {

/// Whether a node can be part of a region.
bool is_fusable(const GraphData& graph, const Node& node);

/// The real planes that a node reads and writes. Where it can fuse, all are in the shape of its result.
struct Footprint {
  Footprint(const Node& node, bool fusable);

  TensorList reads;
  TensorList writes;
  bool fuses;
};

/// A region that can still take nodes.
class OpenRegion {
 public:
  OpenRegion(const Dims& shape, const Device& device) : shape_(shape), device_(device) {}

  const Dims& shape() const { return shape_; }
  const Device& device() const { return device_; }
  bool is_full(const backend::Tuning& tuning) const;
  /// Whether the region has to run before the node, and not in one loop with it.
  bool must_precede(const Footprint& node) const;
  void add(const Node& node);

  /// Forgets the stores to planes that nothing will read.
  template <class F>
  void drop_stores(F is_dead) {
    std::erase_if(stores_, [&](const Access& store) { return is_dead(store.window); });
  }

  /// The node, without what no store needs; none if there is no store.
  std::optional<Node> close();

 private:
  struct Access {
    Tensor window;
    int value;
  };

  int read(const Value& operand, int plane, DType dtype);
  int read_uniform(const Value& source, DType dtype);
  int load(const Tensor& tensor, int plane);
  int convert(int value, DType dtype);
  void store(const Tensor& destination, std::span<const int> values);
  void remove_dead_code(std::vector<bool>& is_live);

  Dims shape_;
  Device device_;
  Region region_;
  TensorList load_tensors_;
  std::vector<Value> uniform_sources_;
  std::vector<Access> loads_;
  std::vector<Access> stores_;
  TensorList uniform_windows_;
};

}  // namespace argand::detail
