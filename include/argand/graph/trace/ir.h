#pragma once

// The one graph type that all passes work on. Operands are meta tensors, and a meta storage names a buffer.

#include <cstdint>
#include <memory>
#include <set>
#include <unordered_map>
#include <vector>

#include "argand/backend/region.h"
#include "argand/core/driver.h"
#include "argand/core/override.h"
#include "argand/core/window.h"
#include "argand/graph/graph.h"
#include "argand/graph/trace/numbers.h"
#include "argand/prims/elementwise_plan.h"

namespace argand::detail {

using backend::Instruction;
using backend::Port;
using backend::Region;

struct Buffer {
  Device device() const { return Device::of(meta->start.device); }

  enum class Kind : std::uint8_t {
    external,   ///< The memory of arguments, destinations or captured tensors.
    constant,   ///< Computed while compiling.
    temporary,  ///< Lives within one call.
    result,     ///< New at each call, for the caller to keep.
  };

  Ref<Storage> meta;
  Kind kind = Kind::temporary;
  Tensor layout = {};  ///< The tensor that it was made for, if it is not external.
  Ref<Storage> constant = {};
  std::optional<Location> pinned = {};  ///< Where an external buffer is, if a captured tensor lies in it.
  Extent used = {};                     ///< The bytes of an external buffer that the graph may touch.
  std::size_t arena = 0;
  int64_t arena_offset = 0;  ///< The planned place of a temporary.
};

/// A handle of its own, which later ops such as `resize_` cannot change.
inline Tensor own_handle(const Tensor& tensor) { return make_view(tensor, tensor.shape(), tensor.strides()); }

/// Whether `value` has the same window.
bool is_among(const Tensor& window, const Value& value);

struct Slabs;

/// A call of a kernel, a fused region, or a loop over slabs. A region's arguments are the list of its loads and then
/// its uniforms, and its result is the list of its stores, unless a reduction takes those.
struct Node {
  const OpEntry* op = nullptr;
  const Implementation* kernel = nullptr;
  std::vector<Value> args = {};
  Value result = {};
  unsigned conjugated = 0;  ///< As in `Call`.
  std::shared_ptr<const Region> region = {};
  std::shared_ptr<const Node> reduction = {};  ///< Its input only describes the layout of the stores.
  std::shared_ptr<const Slabs> slabs = {};  ///< The node then lists a window on each buffer that they read and write.
  const OpEntry* caller = nullptr;          ///< The op that the user called, which errors name.
  Device device = {};
  int64_t repetition = 0;  ///< As in `TraceState`. Nodes that differ in it are not merged.

  /// Its place in the elementwise table, if its kernel is that table's function, or else null.
  const ElementwiseOp* elementwise() const { return kernel && kernel->elementwise ? op->elementwise() : nullptr; }
  /// Whether it only copies, converts or broadcasts its second argument into its first.
  bool is_copy() const;
  bool has_effects() const { return op && op->purity() >= Purity::random; }
  /// Whether an element could make it throw.
  bool checks_elements() const;

  /// Its results, and the arguments that it writes besides.
  template <class F>
  void for_each_write(F f) const {
    for (const Tensor& tensor : result.tensors()) {
      if (tensor.defined()) f(tensor);
    }
    if (!op) return;
    for_each_written(op->schema(), args, [&](const Tensor& tensor) {
      if (!is_among(tensor, result)) f(tensor);
    });
  }

  template <class F>
  void for_each_read(F f) const {
    for (std::size_t i = is_copy() ? 1 : 0; i < args.size(); ++i) {
      for (const Tensor& tensor : args[i].tensors()) {
        if (tensor.defined()) f(tensor);
      }
    }
  }
};

/// The way that the dispatcher chose for some calls of a trace.
struct TakenRoute {
  /// Whether a graph that took it is still right, and can still run.
  bool holds() const;
  bool operator<(const TakenRoute& other) const;

  const OpEntry* op;
  const Backend* backend;
  bool is_complex;
  bool prefer_rule;
  const Implementation* implementation;
  const Function* meta;
  bool is_node;
  Ref<RegistryData> registry;
};

struct GraphData final {
  std::set<TakenRoute> routes;
  std::optional<int64_t> routes_as_of;  ///< `route_changes`, if a transform has taken routes that are not listed.
  const Backend* host_backend = nullptr;
  Device scope;                   ///< Where factories put their results.
  std::vector<Value> parameters;  ///< Stand-ins for the arguments. A Scalar without a tag is frozen.
  std::vector<DerivedNumber> derived_numbers;
  TensorList inputs;          ///< All tensors among those, and then the destinations.
  bool pins_storage = false;  ///< `as_strided` has looked outside an input, so its place in its storage counts.
  std::vector<Ref<Storage>> captured;
  std::vector<Buffer> buffers;
  std::vector<Node> nodes;
  Value output;
  std::vector<int> returned_inputs;             ///< For each tensor of `output`, the input that it is, or -1.
  std::vector<std::pair<int, Tensor>> rebinds;  ///< Inputs whose handles an op such as `resize_` has pointed elsewhere.
  std::vector<std::pair<Device, int64_t>> arenas;  ///< The bytes of temporaries on each device.

  const Backend& backend_on(const Device& device) const {
    return device.is_host() ? *host_backend : device.driver()->backend();
  }

  Buffer& add_buffer(Buffer buffer);
  /// For a new meta tensor, whose planes share a storage.
  void add_temporary(const Tensor& layout) { add_buffer({.meta = layout.impl().planes[0].storage, .layout = layout}); }
  bool has_buffer(const Plane& plane) const { return ids_.contains(plane.storage.get()); }
  std::size_t id_of(const Plane& plane) const { return ids_.at(plane.storage.get()); }
  /// Of the first plane.
  std::size_t id_of(const Tensor& tensor) const { return id_of(tensor.impl().planes[0]); }

  /// Calls `f` with each buffer of a tensor, once.
  template <class F>
  void for_each_buffer(const Tensor& tensor, F f) const {
    const auto& [re, im] = tensor.impl().planes;
    f(id_of(re));
    if (tensor.is_complex() && im.storage.get() != re.storage.get()) f(id_of(im));
  }
  template <class F>
  void for_each_read(const Node& node, F f) const {
    node.for_each_read([&](const Tensor& tensor) { for_each_buffer(tensor, f); });
  }
  template <class F>
  void for_each_write(const Node& node, F f) const {
    node.for_each_write([&](const Tensor& tensor) { for_each_buffer(tensor, f); });
  }

  /// For each buffer, how many nodes' tensors write it.
  std::vector<int> write_counts() const;
  /// The same, with those that read it.
  std::vector<int> use_counts() const;
  /// For each buffer, the last node that reads or writes it.
  std::vector<std::size_t> last_uses() const;

 private:
  std::unordered_map<const Storage*, std::size_t> ids_;
};

/// Nodes that run once for each slab of their operands, in any order.
struct Slabs {
  /// An external buffer of the body, which moves along one of the graph around it.
  struct Link {
    std::size_t inner;
    std::size_t outer;
    Dims steps;  ///< In bytes, for each of `counts`.
  };

  GraphData body;
  Dims counts;
  std::vector<Link> links;
};

void remove_dead_nodes(GraphData& graph);

/// The backend of this thread's calls on the host.
const Backend& current_host_backend();

Graph to_graph(GraphData data);
const GraphData& data_of(const Graph& graph);

/// Calls `f` with each tensor of a call, in the order of `GraphData::inputs`.
template <class F>
void for_each_input(Args args, std::span<const Tensor> destinations, F f) {
  for (const Value& arg : args) {
    for (const Tensor& tensor : arg.tensors()) {
      if (arg.is_tensor() || tensor.defined()) f(tensor);
    }
  }
  for (const Tensor& tensor : destinations) f(tensor);
}

/// A node that copies `source` into `destination`.
Node copy_node(const GraphData& graph, const Tensor& destination, const Tensor& source);

}  // namespace argand::detail
