// Gates on different dimensions commute, so one may join the last that shares a dimension with it. The matrices are
// read at each call, so their products are nodes too: the gates themselves, applied to an identity.

#include <algorithm>
#include <cstdlib>
#include <list>

#include "argand/backend/gates.h"
#include "argand/graph/compiler/held_back.h"
#include "argand/graph/compiler/passes.h"
#include "argand/ops/copy.h"
#include "argand/ops/creation.h"
#include "argand/ops/signal.h"

namespace argand::detail {
namespace {

const Tensor& state_of(const Node& gate) { return gate.args[0].to<Tensor>(); }
Dims dims_of_gate(const Node& gate) { return wrap_dims(gate.args[2].to<Dims>(), state_of(gate).dim()); }

Dims united(Dims dims, const Dims& more) {
  for (const int64_t dim : more) {
    if (!dims.contains(dim)) dims.push_back(dim);
  }
  return dims;
}

// The dimensions that a gate is likely to mix. A captured matrix is taken to keep its zeros, which only speed depends
// on.
Dims mixed_dims(const GraphData& graph, const Node& gate) {
  const auto& traced = gate.args[1].to<Tensor>();
  Dims dims = dims_of_gate(gate);
  bool is_known = traced.device().is_host() && traced.size(0) <= tuning_for(graph, gate.device).largest_merged_gate;
  graph.for_each_buffer(
      traced, [&](std::size_t id) { is_known &= graph.buffers[id].pinned || graph.buffers[id].constant.get(); });
  if (!is_known) return dims;
  const Tensor matrix = map_planes(traced, [&](const Plane& plane) {
    const Buffer& buffer = graph.buffers[graph.id_of(plane)];
    return Plane{buffer.pinned ? Storage::borrow(*buffer.pinned, buffer.meta->bytes, true, {}) : buffer.constant,
                 plane.offset};
  });
  const std::uint64_t diagonal =
      diagonal_dims(state_of(gate).shape(), dims, matrix.size(0), [&](int64_t row, int64_t column) {
        return read_element(matrix, row * matrix.stride(0) + column * matrix.stride(1)) == 0;
      });
  Dims mixed;
  for (const int64_t dim : dims) {
    if ((diagonal >> dim & 1U) == 0) mixed.push_back(dim);
  }
  return mixed;
}

struct GateGroup {
  Dims dims;
  Dims mixed;
  std::vector<const Node*> gates;
};

std::vector<GateGroup> grouped(const GraphData& graph, const std::vector<Node>& gates) {
  const backend::Tuning& tuning = tuning_for(graph, gates[0].device);
  const Dims& shape = state_of(gates[0]).shape();
  std::vector<GateGroup> groups;
  Dims ends = Dims::filled(shape.size(), 0);  // For each dimension, one past the last group on it.
  for (const Node& gate : gates) {
    const Dims dims = dims_of_gate(gate);
    const Dims mixed = mixed_dims(graph, gate);
    const auto has_room = [&](const GateGroup& group) {
      return checked_numel(pick(shape, united(group.dims, dims))) <= tuning.largest_merged_gate &&
             checked_numel(pick(shape, united(group.mixed, mixed))) <= tuning.largest_merged_block;
    };
    int64_t end = std::ranges::max(pick(ends, dims));
    if (end == 0 || !has_room(groups.begin()[end - 1])) {
      groups.emplace_back();
      end = std::ssize(groups);
    }
    GateGroup& group = groups.begin()[end - 1];
    group.dims = united(group.dims, dims);
    group.mixed = united(group.mixed, mixed);
    group.gates.push_back(&gate);
    for (const int64_t dim : dims) ends[dim] = end;
  }
  return groups;
}

// In rounds, each with the groups that can come next and leave enough dimensions alone to cut a slab.
std::vector<const GateGroup*> in_slab_order(const std::vector<GateGroup>& groups, const Tensor& state,
                                            const backend::Tuning& tuning) {
  constexpr int most_put_off = 4096;  // More would take quadratic time.
  Dims inner;
  for (int64_t dim = 0; dim < state.dim(); ++dim) {
    if (std::abs(state.strides()[dim]) * plane_size(state.dtype()) < tuning.least_slab_run) inner.push_back(dim);
  }
  std::list<const GateGroup*> left;
  for (const GateGroup& group : groups) left.push_back(&group);
  std::vector<const GateGroup*> order;
  while (!left.empty()) {
    Dims used = united(inner, left.front()->dims);
    Dims waiting;
    int put_off = 0;
    for (auto group = left.begin(); group != left.end() && put_off < most_put_off && waiting.size() < state.dim();) {
      const Dims& dims = (*group)->dims;
      const Dims wider = united(used, dims);
      const bool fits = tuning.slab_bytes == 0 || wider == used ||
                        checked_numel(pick(state.shape(), wider)) * element_size(state.dtype()) <= tuning.largest_slab;
      if (fits && united(waiting, dims).size() == waiting.size() + dims.size()) {
        used = wider;
        order.push_back(*group);
        group = left.erase(group);
      } else {
        waiting = united(waiting, dims);
        ++put_off;
        ++group;
      }
    }
  }
  return order;
}

class GateMerger {
 public:
  explicit GateMerger(GraphData& graph) : graph_(graph) {}

  void run() {
    for (Node& node : std::exchange(graph_.nodes, {})) {
      const bool is_gate = can_move(node);
      if (held_) {
        const Tensor& state = state_of(held_->nodes()[0]);
        if (is_gate && same_window(state_of(node), state)) {
          held_->add(node);
          continue;
        }
        if (!held_->lets_pass(node) || (is_gate && state_of(node).numel() > state.numel())) close();
      }
      if (is_gate && !held_) {
        held_.emplace(graph_).add(node);
      } else {
        graph_.nodes.push_back(std::move(node));
      }
    }
    close();
  }

 private:
  bool can_move(const Node& node) const {
    if (node.op != &op::apply_matrix_.entry() || node.args[2].to<Dims>().empty()) return false;
    bool is_apart = true;
    graph_.for_each_buffer(node.args[1].to<Tensor>(), [&](std::size_t read) {
      graph_.for_each_write(node, [&](std::size_t written) { is_apart &= read != written; });
    });
    return is_apart && state_of(node).numel() > 0 && compute_dtype(state_of(node).dtype()) == state_of(node).dtype();
  }

  void close() {
    if (!held_) return;
    const Node& first = held_->nodes()[0];
    const backend::Tuning& tuning = tuning_for(graph_, first.device);
    const std::vector<GateGroup> groups = grouped(graph_, held_->nodes());
    std::vector<Node> merged;
    for (const GateGroup* const group : in_slab_order(groups, state_of(first), tuning)) {
      Node& gate = merged.emplace_back(*group->gates[0]);
      if (group->gates.size() > 1) gate.args = {gate.args[0], product_of(*group), group->dims};
    }
    std::ranges::move(merged, std::back_inserter(graph_.nodes));
    held_.reset();
  }

  Tensor product_of(const GateGroup& group) {
    const Node& first = *group.gates[0];
    const Dims sizes = pick(state_of(first).shape(), group.dims);
    const int64_t order = checked_numel(sizes);
    const Tensor columns = make_tensor(concat(sizes, order), state_of(first).dtype(), true, first.device);
    graph_.add_temporary(columns);
    Tensor product = make_view(columns, {order, order}, {order, 1});
    graph_.nodes.push_back(copy_node(graph_, product, identity_like(product)));
    for (const Node* const gate : group.gates) {
      Dims places = dims_of_gate(*gate);
      for (int64_t& dim : places) dim = std::ranges::find(group.dims, dim) - group.dims.begin();
      Node& step = graph_.nodes.emplace_back(*gate);
      step.args = {columns, gate->args[1], places};
      step.result = columns;
    }
    return product;
  }

  Tensor identity_like(const Tensor& matrix) {
    const auto known = std::ranges::find_if(identities_, [&](const Tensor& each) {
      return each.shape() == matrix.shape() && each.dtype() == matrix.dtype() && each.device() == matrix.device();
    });
    if (known != identities_.end()) return *known;
    const DeviceScope scope(matrix.device());
    const Tensor layout = make_tensor(matrix.shape(), matrix.dtype(), true, matrix.device());
    const Tensor value =
        copy_(make_tensor(matrix.shape(), matrix.dtype(), false, matrix.device()), eye(matrix.size(0)));
    graph_.add_buffer({.meta = layout.impl().planes[0].storage,
                       .kind = Buffer::Kind::constant,
                       .layout = layout,
                       .constant = value.impl().planes[0].storage});
    return identities_.emplace_back(layout);
  }

  GraphData& graph_;
  std::optional<HeldBack> held_;  // Gates on one state.
  TensorList identities_;
};

}  // namespace

void merge_gates(GraphData& graph) { GateMerger(graph).run(); }

}  // namespace argand::detail
