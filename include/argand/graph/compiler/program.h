#pragma once

// Running a graph.

#include "argand/backend/fuser.h"
#include "argand/graph/compile.h"
#include "argand/graph/compiler/idle.h"
#include "argand/graph/trace/ir.h"

namespace argand::detail {

/// `node` with its tensors on the storages that `storage_of` gives for their buffers.
template <class F>
Node bind_node(const GraphData& graph, Node node, F storage_of) {
  const auto bind = [&](const Tensor& tensor) {
    return map_planes(tensor, [&](const Plane& plane) { return Plane{storage_of(graph.id_of(plane)), plane.offset}; });
  };
  for (Value& arg : node.args) arg = map_tensors(arg, bind);
  node.result = map_tensors(node.result, bind);
  return node;
}

/// Runs a bound node that is not a region.
void run_kernel_node(const Node& node);

struct Arguments {
  std::span<const Tensor> outs() const { return destinations.value_or(std::span<const Tensor>()); }

  Args args;
  std::optional<std::span<const Tensor>> destinations;
};

/// A graph with its buffers planned and its regions built. It never changes, so threads may share it.
class Program {
 public:
  Program(GraphData graph, bool has_destinations, CompileReport& report);
  /// For the body of one of the loops of `outer`, which keeps its regions.
  Program(GraphData body, const Program& outer);

  const GraphData& graph() const { return graph_; }
  /// Whether the registries would still give this graph.
  bool is_current() const;
  /// Whether it is current, and the arguments are like the traced ones, their locations aside.
  bool takes(const Arguments& call) const;

 private:
  friend class Frame;

  void build_regions(const Device& device, CompileReport& report);
  void plan(const Program& owner);

  GraphData graph_;
  mutable std::atomic<int64_t> current_at_{-1};  // A count of `route_changes`.
  bool has_destinations_ = false;
  const backend::Driver* driver_ = nullptr;  // Of the last node that runs on a device.
  int64_t host_arena_bytes_ = 0;
  std::unordered_map<const Region*, std::unique_ptr<backend::RegionCode>> regions_;
  std::vector<const backend::RegionCode*> code_;  // These two for each node.
  std::vector<std::shared_ptr<const Program>> bodies_;
};

/// A program's nodes, bound to storages that each call points at its own memory. One thread uses it at a time.
class Frame {
 public:
  explicit Frame(std::shared_ptr<const Program> program);

  /// Takes the locations of a call. False if they alias in a way that the graph was not made for.
  bool bind(const Arguments& call);
  /// Runs the call that was bound last.
  Value run(const Arguments& call);
  /// Runs it on memory of its own and with no effect, for the sake of what its kernels keep. The decompositions that
  /// they may fall back on are compiled and rehearsed too.
  void rehearse(const Arguments& call, std::shared_ptr<const Program> (*compile)(const Body&, const Arguments&));
  const Program& program() const { return *program_; }

 private:
  struct InputPlane {
    Storage* storage;
    int64_t offset;  // In bytes.
    bool sets_location;
  };
  struct External {
    const Storage* storage;
    Extent used;
    bool is_written;
  };

  Ref<Storage> storage_of(std::size_t buffer);
  void start(const Arguments& call, std::byte* host_arena, std::vector<Ref<Storage>>& device_arenas);
  void run_node(std::size_t at, const Node& node, const Arguments& call) const;
  void run_slabs(const Slabs& slabs, const Frame& outer, const Arguments& call, int64_t first, int64_t last);
  Value results(const Arguments& call, const std::vector<Ref<Storage>>& fresh) const;

  std::shared_ptr<const Program> program_;
  std::vector<Ref<Storage>> storages_;  // For each buffer that is in use.
  std::vector<Node> nodes_;
  std::vector<InputPlane> input_planes_;
  std::vector<External> externals_;
  std::vector<std::size_t> temporaries_;
  std::vector<std::size_t> result_buffers_;
  std::vector<std::pair<Value*, Scalar>> numbers_;  // The arguments of nodes that stand for parameters.
  CallNumbers call_numbers_;
  std::vector<std::unique_ptr<Frame>> decompositions_;                    // For each node, once it has been rehearsed.
  std::unordered_map<std::size_t, std::unique_ptr<Idle<Frame>>> bodies_;  // For each node that is a loop.
};

/// Of the shapes and strides of a call, so equal for all calls that one program takes.
std::size_t layout_hash(const Arguments& call);

}  // namespace argand::detail
