#include <algorithm>
#include <cmath>
#include <string>

#include "argand/core/scalar_origin.h"
#include "argand/graph/compiler/passes.h"
#include "argand/graph/compiler/program.h"
#include "argand/graph/compiler/slab_loop.h"

namespace argand::detail {
namespace {

// One pass in program order. A buffer that is written once is a value; any other is told apart by its version.
class Simplifier {
 public:
  explicit Simplifier(GraphData& graph) : graph_(graph), writes_(graph.write_counts()), facts_(graph.buffers.size()) {}

  void run() {
    for (Node& node : std::exchange(graph_.nodes, {})) {
      for (Value& arg : node.args) arg = map_tensors(arg, [&](const Tensor& tensor) { return renamed(tensor); });
      if (!node.has_effects() && (fold(node) || merge(node))) continue;
      // An identity becomes a copy, which pays only where it fuses.
      if (const std::optional<Tensor> same = fuser_for(graph_, node) ? identity(node) : std::nullopt)
        node = copy_node(graph_, node.result.to<Tensor>(), *same);
      if (node.kernel->takes_conjugates) {
        Node absorbing = with_conjugates_absorbed(node);
        // Another method would round otherwise than the eager call.
        if (absorbing.conjugated != node.conjugated &&
            independence_of(absorbing).method == independence_of(node).method)
          node = std::move(absorbing);
      }
      graph_.for_each_write(node, [&](std::size_t id) {
        ++facts_[id].version;
        facts_[id].writer = graph_.nodes.size();
      });
      graph_.nodes.push_back(std::move(node));
    }
  }

 private:
  struct Facts {
    int version = 0;
    std::size_t writer = 0;  // The last so far.
    Ref<Storage> twin;       // The buffer that replaces it.
  };

  Tensor renamed(const Tensor& tensor) const {
    return map_planes(tensor, [&](const Plane& plane) {
      const Ref<Storage>& twin = facts_[graph_.id_of(plane)].twin;
      return twin.get() ? Plane{twin, plane.offset} : plane;
    });
  }

  bool gives_values(const Node& node, bool allow_results) const {
    bool all = true;
    graph_.for_each_write(node, [&](std::size_t id) {
      const Buffer::Kind kind = graph_.buffers[id].kind;
      all &= writes_[id] == 1 && (kind == Buffer::Kind::temporary || (allow_results && kind == Buffer::Kind::result));
    });
    return all;
  }

  bool fold(const Node& node) {
    const backend::Tuning& tuning = tuning_for(graph_, node.device);
    const auto is_parameter = [](const Value& arg) { return arg.is_scalar() && parameter_of(arg.to<Scalar>()) >= 0; };
    // A fill is better fused than stored.
    const bool fills = node.is_copy() && node.args[1].to<Tensor>().numel() < node.result.to<Tensor>().numel();
    bool known = !fills && gives_values(node, false) && std::ranges::none_of(node.args, is_parameter);
    int64_t bytes = 0;
    graph_.for_each_read(node, [&](std::size_t id) { known &= graph_.buffers[id].kind == Buffer::Kind::constant; });
    graph_.for_each_write(
        node, [&](std::size_t id) { bytes += std::min(graph_.buffers[id].meta->bytes, tuning.all_constants); });
    if (!known || bytes > tuning.largest_constant || constant_bytes_ + bytes > tuning.all_constants) return false;
    constant_bytes_ += bytes;
    graph_.for_each_write(node, [&](std::size_t id) {
      graph_.buffers[id].kind = Buffer::Kind::constant;
      graph_.buffers[id].constant =
          Storage::allocate(graph_.buffers[id].meta->bytes, graph_.buffers[id].device().driver());
    });
    run_kernel_node(bind_node(graph_, node, [&](std::size_t id) { return graph_.buffers[id].constant; }));
    return true;
  }

  // Equal for two nodes that compute the same thing.
  std::string key_of(const Node& node) const {
    std::string key;
    const auto add = [&](auto... numbers) {
      (key.append(reinterpret_cast<const char*>(&numbers), sizeof numbers), ...);
    };
    const auto add_list = [&](const Dims& list) {
      add(list.size());
      for (const int64_t entry : list) add(entry);
    };
    const auto add_number = [&](const Scalar& number) {
      add(ScalarOrigin::of(number), number.dtype(), number.to<std::complex<double>>(), number.real().to<int64_t>());
    };
    add(static_cast<const void*>(node.op), node.device, node.repetition);
    for (const Value& arg : node.args) {
      add(arg.kind(), arg.tensors().size());
      if (arg.kind() == Value::Kind::string)
        key += std::to_string(arg.to<std::string>().size()) + ':' + arg.to<std::string>();
      if (arg.kind() == Value::Kind::dtype) add(arg.to<DType>());
      if (arg.kind() == Value::Kind::ints) add_list(arg.to<Dims>());
      if (arg.is_scalar()) add_number(arg.to<Scalar>());
      if (arg.kind() == Value::Kind::numbers) {
        add(arg.to<std::vector<Scalar>>().size());
        std::ranges::for_each(arg.to<std::vector<Scalar>>(), add_number);
      }
      for (const Tensor& tensor : arg.tensors()) {
        add(tensor.defined());
        if (!tensor.defined()) continue;
        add(tensor.dtype());
        add_list(tensor.shape());
        add_list(tensor.strides());
        for (const Plane& plane :
             std::span(tensor.impl().planes, static_cast<std::size_t>(plane_count(tensor.dtype()))))
          add(graph_.id_of(plane), facts_[graph_.id_of(plane)].version, plane.offset);
      }
    }
    return key;
  }

  bool merge(const Node& node) {
    if (node.op->schema().return_kind() != ReturnKind::fresh || !gives_values(node, true)) return false;
    const auto [earlier, is_new] = seen_.try_emplace(key_of(node), node.result);
    if (is_new || !gives_values(node, false)) return false;
    for (std::size_t i = 0; i < node.result.tensors().size(); ++i) {
      if (!node.result.tensors()[i].defined()) continue;
      facts_[graph_.id_of(node.result.tensors()[i])].twin = earlier->second.tensors()[i].impl().planes[0].storage;
    }
    return true;
  }

  // The node that made the buffer of `tensor` by applying `fn` to a tensor of that dtype that is still unchanged.
  const Node* made_by(Fn fn, const Tensor& tensor) const {
    const std::size_t id = graph_.id_of(tensor);
    if (writes_[id] != 1 || facts_[id].version != 1) return nullptr;
    const Node& node = graph_.nodes[facts_[id].writer];
    const ElementwiseOp* const row = node.elementwise();
    if (!row || row->fn != fn || row->in_place() || node.args[0].to<Tensor>().dtype() != tensor.dtype()) return nullptr;
    bool unchanged = true;
    graph_.for_each_read(node, [&](std::size_t source) {
      unchanged &= facts_[source].version == 0 || facts_[source].writer < facts_[id].writer;
    });
    return unchanged ? &node : nullptr;
  }

  // The tensor that an elementwise node gives back bit for bit. x + 0 is not one: it loses the sign of -0.
  std::optional<Tensor> identity(const Node& node) const {
    const ElementwiseOp* const row = node.elementwise();
    if (!row || !node.args[0].is_tensor() || !node.result.is_tensor()) return {};
    const auto& self = node.args[0].to<Tensor>();
    if (!is_inexact(self.dtype()) || self.dtype() != node.result.to<Tensor>().dtype()) return {};
    if (row_of(row->fn).has(Trait::involution)) {
      const Node* const inner = made_by(row->fn, self);
      if (inner && same_window(inner->result.to<Tensor>(), self)) return inner->args[0].to<Tensor>();
    }
    const auto is_literal = [&](std::size_t position, double number) {
      const Value& arg = node.args[position];
      return arg.is_scalar() && parameter_of(arg.to<Scalar>()) < 0 && !is_complex(arg) &&
             same_literal(arg.to<double>(), number);
    };
    if (row_of(row->fn).has(Trait::ignores_one) && is_literal(1, 1)) return self;
    if (row_of(row->fn).has(Trait::ignores_zero) && row->form != Form::primitive && is_literal(1, 0) &&
        is_literal(2, 1))
      return self;
    return {};
  }

  Node with_conjugates_absorbed(Node node) const {
    for (std::size_t i = 0; i < node.args.size(); ++i) {
      if (!node.args[i].is_tensor() || !is_complex(node.args[i])) continue;
      const Tensor view = node.args[i].to<Tensor>();
      const Node* const conj = made_by(Fn::conj, view);
      if (!conj) continue;
      const auto& source = conj->args[0].to<Tensor>();
      const auto& copy = conj->result.to<Tensor>();
      const int64_t shift = view.storage_offset() - copy.storage_offset();
      if (!same_window(view, make_view(copy, view.shape(), view.strides(), shift))) continue;
      // A view of the copy is the same view of a source that is laid out alike, or alike but interleaved.
      for (const int64_t scale : {1, 2}) {
        const auto scaled = [&](const Tensor& window, int64_t by) {
          Dims strides = window.strides();
          for (int64_t& stride : strides) stride *= scale;
          return make_view(source, window.shape(), strides, by * scale);
        };
        if (!same_window(source, scaled(copy, 0))) continue;
        node.args[i] = scaled(view, shift);
        node.conjugated |= 1U << i;
        break;
      }
    }
    return node;
  }

  GraphData& graph_;
  std::vector<int> writes_;
  std::vector<Facts> facts_;
  std::unordered_map<std::string, Value> seen_;
  int64_t constant_bytes_ = 0;
};

// A kernel that may be cut into slabs takes any planar, row-major result. So one whose result is only copied there, as
// by `into`, writes the destination itself.
void write_destinations(GraphData& graph) {
  const std::vector<int> uses = graph.use_counts();
  for (Node& copy : std::exchange(graph.nodes, {})) {
    Node* const maker = copy.is_copy() && !graph.nodes.empty() ? &graph.nodes.back() : nullptr;
    bool joins = maker && maker->kernel->independence && maker->device == copy.device &&
                 is_among(copy.args[1].to<Tensor>(), maker->result);
    if (joins) {
      const auto& source = copy.args[1].to<Tensor>();
      const auto& destination = copy.result.to<Tensor>();
      const std::size_t id = graph.id_of(source);
      joins = uses[id] == 2 && graph.buffers[id].kind == Buffer::Kind::temporary && destination.is_contiguous() &&
              destination.shape() == source.shape() && destination.dtype() == source.dtype();
      graph.for_each_read(*maker, [&](std::size_t read) {
        graph.for_each_write(copy, [&](std::size_t written) {
          joins &= read != written && graph.buffers[written].kind == Buffer::Kind::external;
        });
      });
    }
    if (joins) {
      maker->result = copy.result;
    } else {
      graph.nodes.push_back(std::move(copy));
    }
  }
}

}  // namespace

void simplify(GraphData& graph) {
  Simplifier(graph).run();
  remove_dead_nodes(graph);
  write_destinations(graph);
}

}  // namespace argand::detail
