#include <algorithm>
#include <bit>

#include "argand/core/scalar_origin.h"
#include "argand/graph/trace/ir.h"
#include "argand/ops/copy.h"
#include "argand/prims/elementwise.h"
#include "argand/prims/memory.h"

namespace argand::detail {
namespace {

struct SharedGraph final : Shared {
  explicit SharedGraph(GraphData graph) : data(std::move(graph)) {}
  GraphData data;
};

constexpr std::uint32_t positions = 1024;

}  // namespace

bool Node::is_copy() const { return op == &op::copy_.entry() || op == &prims::op::copy_to.entry(); }

Buffer& GraphData::add_buffer(Buffer buffer) {
  ids_.emplace(buffer.meta.get(), buffers.size());
  return buffers.emplace_back(std::move(buffer));
}

std::vector<int> GraphData::write_counts() const {
  std::vector<int> counts(buffers.size());
  for (const Node& node : nodes) for_each_write(node, [&](std::size_t id) { ++counts[id]; });
  return counts;
}

std::vector<std::size_t> GraphData::last_uses() const {
  std::vector<std::size_t> last(buffers.size());
  for (std::size_t at = 0; at < nodes.size(); ++at) {
    const auto use = [&](std::size_t id) { last[id] = at; };
    for_each_read(nodes[at], use);
    for_each_write(nodes[at], use);
  }
  return last;
}

void remove_dead_nodes(GraphData& graph) {
  std::vector<bool> is_read(graph.buffers.size());
  std::vector<Node> kept;
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    bool is_live = node->has_effects();
    graph.for_each_write(
        *node, [&](std::size_t id) { is_live |= is_read[id] || graph.buffers[id].kind != Buffer::Kind::temporary; });
    if (!is_live) continue;
    graph.for_each_read(*node, [&](std::size_t id) { is_read[id] = true; });
    kept.push_back(std::move(*node));
  }
  graph.nodes.assign(std::make_move_iterator(kept.rbegin()), std::make_move_iterator(kept.rend()));
  for (std::size_t id = 0; id < graph.buffers.size(); ++id) {
    if (!is_read[id]) graph.buffers[id].constant = {};
  }
}

Graph to_graph(GraphData data) { return Graph(Ref<Shared>(new SharedGraph(std::move(data)))); }
const GraphData& data_of(const Graph& graph) { return static_cast<const SharedGraph&>(graph.impl()).data; }

bool same_window(const Tensor& a, const Tensor& b) {
  if (a.dtype() != b.dtype() || a.shape() != b.shape()) return false;
  for (int plane = 0; plane < plane_count(a.dtype()); ++plane) {
    const Plane& x = a.impl().planes[plane];
    const Plane& y = b.impl().planes[plane];
    if (x.storage.get() != y.storage.get() || x.offset != y.offset) return false;
  }
  for (int64_t dim = 0; dim < a.dim(); ++dim) {
    if (a.shape()[dim] > 1 && a.strides()[dim] != b.strides()[dim]) return false;
  }
  return true;
}

Tensor broadcast_view(const Tensor& tensor, const Dims& shape) {
  Dims strides = Dims::filled(shape.size(), 0);
  for (int64_t back = 1; back <= std::min(tensor.dim(), shape.size()); ++back) {
    if (tensor.size(-back) != 1) strides[shape.size() - back] = tensor.stride(-back);
  }
  return make_view(tensor, shape, strides);
}

bool is_dense(const Tensor& tensor) {
  return same_window(tensor, make_view(tensor, tensor.shape(), dense_strides_like(tensor.shape(), tensor.strides())));
}

Node copy_node(const Backend& backend, const Tensor& destination, const Tensor& source) {
  const OpEntry& op = op::copy_.entry();
  const Route route = op.route(backend, destination.is_complex() || source.is_complex());
  return {&op, route.implementation, {destination, source, false}, destination};
}

int parameter_of(const Scalar& number) {
  return static_cast<int>(ScalarOrigin::of(number) / ScalarOrigin::step % positions) - 1;
}

std::uint32_t tag_for(std::uint32_t serial, std::size_t position) {
  // Past the last position a number has no tag, and so is frozen.
  return position + 1 < positions ? (serial * positions + static_cast<std::uint32_t>(position) + 1) * ScalarOrigin::step
                                  : 0;
}

Scalar resolve(const Scalar& number, Args args) {
  const int position = parameter_of(number);
  if (position < 0) return number;
  const auto& whole = args[static_cast<std::size_t>(position)].to<Scalar>();
  const std::uint32_t part = ScalarOrigin::of(number) % ScalarOrigin::step;
  return part == 0 ? whole : part == 1 ? whole.real() : whole.imag();
}

bool same_literal(const Value& a, const Value& b) {
  if (a.kind() != b.kind()) return false;
  switch (a.kind()) {
    case Value::Kind::dtype: return a.to<DType>() == b.to<DType>();
    case Value::Kind::ints: return a.to<Dims>() == b.to<Dims>();
    case Value::Kind::string: return a.to<std::string>() == b.to<std::string>();
    case Value::Kind::generator: return a.to<Generator>().is_same(b.to<Generator>());
    case Value::Kind::scalar: break;
    default: return true;
  }
  const auto bits = [](const Scalar& part) {
    return is_inexact(part.dtype()) ? std::bit_cast<int64_t>(part.to<double>()) : part.to<int64_t>();
  };
  const auto& x = a.to<Scalar>();
  const auto& y = b.to<Scalar>();
  return x.dtype() == y.dtype() && bits(x.real()) == bits(y.real()) && bits(x.imag()) == bits(y.imag());
}

}  // namespace argand::detail
