// Regions stay open while later nodes may join them, one for each shape and device. Open regions never depend on each
// other, so any of them can be closed first.

#include <algorithm>
#include <list>

#include "argand/graph/compiler/copies.h"
#include "argand/graph/compiler/open_region.h"
#include "argand/graph/compiler/passes.h"

namespace argand::detail {
namespace {

class Fusion {
 public:
  explicit Fusion(GraphData& graph) : graph_(graph), copies_(graph), last_uses_(graph.last_uses()) {}

  void run() {
    for (Node& node : std::exchange(graph_.nodes, {})) {
      if (is_fusable(graph_, node)) {
        if (node.result.tensors()[0].numel() > 0) join(with_inputs_read_first(std::move(node)));
      } else {
        close_those_before(Footprint(node, false));
        graph_.nodes.push_back(std::move(node));
      }
      for (OpenRegion& region : open_)
        region.drop_stores([&](const Tensor& window) { return is_dead(graph_.id_of(window)); });
      ++position_;
    }
    while (!open_.empty()) close(open_.begin());
  }

 private:
  using Open = std::list<OpenRegion>;

  bool is_dead(std::size_t id) const {
    return graph_.buffers[id].kind == Buffer::Kind::temporary && last_uses_[id] <= position_ && !copies_.is_source(id);
  }

  // Copies the operands that an in-place node would overwrite too early.
  Node with_inputs_read_first(Node node) {
    for (Value& arg : node.args) {
      if (!arg.is_tensor() || !write_clobbers(node.result.tensors()[0], arg.to<Tensor>())) continue;
      const Tensor copy = make_tensor(arg.to<Tensor>().shape(), arg.to<Tensor>().dtype(), true, node.device);
      graph_.add_temporary(copy);
      last_uses_.push_back(position_);
      join(copy_node(graph_, copy, arg.to<Tensor>()));
      arg = copy;
    }
    return node;
  }

  void join(const Node& node) {
    close_those_before(Footprint(node, true));
    const Dims& shape = node.result.tensors()[0].shape();
    const backend::Tuning& tuning = tuning_for(graph_, node.device);
    auto region = std::ranges::find_if(
        open_, [&](const OpenRegion& open) { return open.shape() == shape && open.device() == node.device; });
    if (region != open_.end() && region->is_full(tuning)) close(std::exchange(region, open_.end()));
    if (region == open_.end()) {
      if (std::ssize(open_) >= tuning.open_regions) close(open_.begin());
      region = open_.emplace(open_.end(), shape, node.device);
    }
    region->add(node);
  }

  void close_those_before(const Footprint& node) {
    for (auto region = open_.begin(); region != open_.end();)
      region = region->must_precede(node) ? close(region) : std::next(region);
  }

  Open::iterator close(Open::iterator region) {
    if (std::optional<Node> node = region->close()) {
      for (Node& box : copies_.read_through(std::move(*node))) graph_.nodes.push_back(std::move(box));
    }
    return open_.erase(region);
  }

  GraphData& graph_;
  Copies copies_;
  std::vector<std::size_t> last_uses_;
  Open open_;
  std::size_t position_ = 0;
};

// Whether a region stores just the planes of `tensor`, in order.
bool stores_only(const Node& region, const Tensor& tensor) {
  const std::span<const Tensor> stores = region.result.tensors();
  for (std::size_t plane = 0; plane < stores.size(); ++plane) {
    if (std::ssize(stores) != plane_count(tensor.dtype()) ||
        !same_window(stores[plane], plane_of(tensor, static_cast<int>(plane))))
      return false;
  }
  return true;
}

}  // namespace

void fuse(GraphData& graph) {
  Fusion(graph).run();
  remove_dead_nodes(graph);
}

void fuse_reductions(GraphData& graph, bool real_time) {
  const std::vector<int> writes = graph.write_counts();
  const std::vector<int> uses = graph.use_counts();
  std::vector<std::size_t> writers(graph.buffers.size());
  for (Node& node : std::exchange(graph.nodes, {})) {
    const backend::Fuser* const fuser = fuser_for(graph, node);
    if (fuser && !node.region && node.kernel->writes_result &&
        fuser->can_end_region({*node.op, node.args}, node.result)) {
      const Tensor input = node.args[0].to<Tensor>();
      const std::size_t id = graph.id_of(input);
      Node* const producer = writers[id] > 0 ? &graph.nodes[writers[id] - 1] : nullptr;
      if (producer && producer->region && !producer->region->chain && !producer->reduction &&
          graph.buffers[id].kind == Buffer::Kind::temporary && uses[id] == writes[id] + 1 &&
          writes[id] == plane_count(input.dtype()) && stores_only(*producer, input) && is_dense(input) &&
          !(real_time && node.kernel->may_decompose)) {
        Region ending = *producer->region;
        ending.ends_in_reduction = true;
        producer->region = std::make_shared<const Region>(std::move(ending));
        producer->result = node.result;
        producer->reduction = std::make_shared<const Node>(std::move(node));
        continue;
      }
    }
    graph.for_each_write(node, [&](std::size_t id) { writers[id] = graph.nodes.size() + 1; });
    graph.nodes.push_back(std::move(node));
  }
}

}  // namespace argand::detail
