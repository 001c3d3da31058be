#include <algorithm>
#include <map>

#include "argand/graph/compiler/slab_loop.h"

namespace argand::detail {
namespace {

// An operand of a run, with its dimension for each cut.
struct CutOperand {
  Tensor whole;
  Dims dims;
  bool is_written;
  bool is_row_major;  // Its kernel takes that for granted.
};

bool needs_row_major_result(const Node& node) {
  return node.reduction || (node.op && !is_among(node.result.to<Tensor>(), node.args[0]));
}

// The distance between the elements of a window without gaps, or 0 if it has some.
int64_t pitch_of(const Tensor& window) {
  const int64_t pitch = has_paired_planes(window) ? 2 : 1;
  Dims strides = dense_strides_like(window.shape(), window.strides());
  for (int64_t& stride : strides) stride *= pitch;
  return same_window(window, make_view(window, window.shape(), strides)) ? pitch : 0;
}

// Memory for one slab of `model`, in the same order, and the way from windows on the one to windows on the other.
class Compact {
 public:
  Compact(const Tensor& model, const CutOperand& example, const std::vector<SlabCut>& cuts)
      : model_(model),
        count_(model.numel() * pitch_of(model)),
        planes_(count_ == model.numel() ? plane_count(model.dtype()) : 1) {
    for (int64_t i = 0; const SlabCut& cut : cuts) {
      axes_.push_back({i, example.dims[i] < 0 ? 0 : example.whole.strides()[example.dims[i]], cut.size, cut.length});
      ++i;
    }
    std::ranges::sort(axes_, std::greater(), &Axis::stride);
  }

  // Whether each slab of the operand lies in that slab of the model.
  bool holds(const CutOperand& operand) const {
    const Tensor& window = operand.whole;
    for (int plane = 0; plane < plane_count(window.dtype()); ++plane) {
      const std::optional<Home> home = home_of(window, window.impl().planes[plane]);
      if (!home ||
          !std::ranges::all_of(axes_, [&](const Axis& axis) { return runs_along(operand, home->offset, axis); }))
        return false;
    }
    return true;
  }

  void allocate(GraphData& body) {
    memory_ = make_tensor({shrunk(count_)}, planes_ == 2 ? model_.dtype() : real_dtype(model_.dtype()), true,
                          model_.device());
    body.add_temporary(memory_);
  }

  Tensor slab_of(const Tensor& window, const Dims& shape) const {
    Dims strides = window.strides();
    for (int64_t& stride : strides) stride = shrunk(stride);
    return map_planes(make_view(window, shape, strides), [&](const Plane& plane) {
      const Home home = home_of(window, plane).value();
      const Plane& start = memory_.impl().planes[home.plane];
      return Plane{start.storage, start.offset + shrunk(home.offset)};
    });
  }

 private:
  struct Axis {
    int64_t cut;
    int64_t stride;
    int64_t size;
    int64_t length;
  };
  struct Home {
    int plane;
    int64_t offset;
  };

  std::optional<Home> home_of(const Tensor& window, const Plane& plane) const {
    const Extent extent = extent_of(window.shape(), window.strides());
    for (int i = 0; i < planes_ && real_dtype(window.dtype()) == real_dtype(model_.dtype()); ++i) {
      const Plane& own = model_.impl().planes[i];
      const int64_t offset = plane.offset - own.offset;
      if (own.storage.get() == plane.storage.get() && offset + extent.first >= 0 && offset + extent.last <= count_)
        return Home{i, offset};
    }
    return {};
  }

  // Whether the operand's index along the axis is that digit of each of its offsets.
  bool runs_along(const CutOperand& operand, int64_t offset, const Axis& axis) const {
    const Tensor& window = operand.whole;
    const int64_t own = operand.dims[axis.cut];
    if (own < 0 || axis.stride <= 0 || window.strides()[own] != axis.stride) return false;
    const int64_t span = axis.stride * axis.size;
    int64_t low = offset % span;
    int64_t high = low;
    for (int64_t dim = 0; dim < window.dim(); ++dim) {
      const int64_t stride = window.strides()[dim];
      if (dim != own && stride % span != 0) (stride < 0 ? low : high) += stride * (window.shape()[dim] - 1);
    }
    return count_ % span == 0 && low >= 0 && high < axis.stride;
  }

  int64_t shrunk(int64_t distance) const {
    for (const Axis& axis : axes_) {
      const int64_t span = axis.stride * axis.size;
      distance = distance / span * axis.stride * axis.length + distance % span;
    }
    return distance;
  }

  Tensor model_;
  int64_t count_;  // The real elements of each of `planes_` arrays.
  int planes_;
  std::vector<Axis> axes_;  // Outermost first.
  Tensor memory_;
};

class SlabLoop {
 public:
  SlabLoop(const GraphData& graph, const std::vector<Node>& nodes, const std::vector<SlabCut>& cuts)
      : graph_(graph), nodes_(nodes), cuts_(cuts) {
    slabs_.body.host_backend = graph.host_backend;
    slabs_.body.derived_numbers = graph.derived_numbers;
    for (const SlabCut& cut : cuts) slabs_.counts.push_back(cut.count);
    for (std::size_t at = 0; at < nodes.size(); ++at) {
      for (int64_t position = 0; const Tensor& tensor : operands_of(nodes[at])) {
        const bool is_written = position < std::ssize(nodes[at].result.tensors());
        graph.for_each_buffer(tensor, [&](std::size_t id) { users_[id].push_back(operands_.size()); });
        operands_.push_back(
            {tensor, dims_of(at, position++), is_written, is_written && needs_row_major_result(nodes[at])});
      }
    }
  }

  std::optional<Node> build(const std::set<std::size_t>& locals) {
    for (const std::size_t id : locals) {
      const Tensor& layout = graph_.buffers[id].layout;
      bool is_alone = true;
      graph_.for_each_buffer(layout, [&](std::size_t other) { is_alone &= other == id; });
      if (is_alone) try_compact(layout, operands_[users_.at(id)[0]]);
    }
    const std::vector<const CutOperand*> staged = stage();
    std::vector<Node>& body = slabs_.body.nodes;
    for (const CutOperand* const operand : staged) {
      const bool is_new = operand->is_row_major && operand == &operands_[users_.at(graph_.id_of(operand->whole))[0]];
      if (!is_new) body.push_back(copy_node(graph_, slab_of(*operand), linked(*operand, false)));
    }
    const CutOperand* next = operands_.data();
    for (std::size_t at = 0; at < nodes_.size(); ++at) {
      const Node& slab = body.emplace_back(slab_of(at, next));
      if (needs_row_major_result(slab) && !slab.result.to<Tensor>().is_contiguous()) return {};
      if (independence_of(slab).method != independence_of(nodes_[at]).method) return {};
    }
    for (const CutOperand* const operand : staged)
      body.push_back(copy_node(graph_, linked(*operand, true), slab_of(*operand)));
    return Node{.args = {windows_[0]},
                .result = windows_[1],
                .slabs = std::make_shared<const Slabs>(std::move(slabs_)),
                .device = nodes_[0].device};
  }

 private:
  Dims dims_of(std::size_t node, int64_t position) const {
    Dims dims;
    for (const SlabCut& cut : cuts_) dims.push_back((*cut.dims)[node][position]);
    return dims;
  }

  Dims slab_shape(Dims shape, const Dims& dims) const {
    for (int64_t i = 0; const SlabCut& cut : cuts_) {
      if (const int64_t dim = dims[i++]; dim >= 0) shape[dim] = cut.length;
    }
    return shape;
  }

  bool try_compact(const Tensor& model, const CutOperand& example) {
    Compact compact(model, example, cuts_);
    bool fits = true;
    graph_.for_each_buffer(model, [&](std::size_t id) {
      fits = fits && !compacts_.contains(id) &&
             std::ranges::all_of(users_.at(id), [&](std::size_t user) { return compact.holds(operands_[user]); });
    });
    if (!fits) return false;
    compact.allocate(slabs_.body);
    graph_.for_each_buffer(model, [&](std::size_t id) { compacts_.emplace(id, compact); });
    return true;
  }

  // The results that are worked on in a copy: where a kernel needs that, or many would go over scattered pieces, which
  // evict each other.
  std::vector<const CutOperand*> stage() {
    constexpr int64_t many = 3;
    std::vector<const CutOperand*> staged;
    std::set<std::size_t> tried;
    for (const bool complex : {true, false}) {
      for (const CutOperand& operand : operands_) {
        const Tensor& whole = operand.whole;
        const std::size_t id = graph_.id_of(whole);
        if (!operand.is_written || whole.is_complex() != complex || pitch_of(whole) == 0 || !tried.insert(id).second)
          continue;
        const int64_t writes = std::ranges::count_if(users_.at(id), [&](std::size_t user) {
          return operands_[user].is_written && operands_[user].whole.numel() == whole.numel();
        });
        const bool has_gaps = pitch_of(make_view(whole, slab_shape(whole.shape(), operand.dims), whole.strides())) == 0;
        if (has_gaps && (operand.is_row_major || writes >= many) && try_compact(whole, operand))
          staged.push_back(&operand);
      }
    }
    return staged;
  }

  // The first slab of an operand, on buffers that move to the others.
  Tensor linked(const CutOperand& operand, bool is_written) {
    const Tensor& whole = operand.whole;
    Dims steps;
    int64_t shift = 0;
    for (const SlabCut& cut : cuts_) {
      const int64_t dim = operand.dims[steps.size()];
      const int64_t stride = dim < 0 ? 0 : whole.strides()[dim];
      steps.push_back(stride * cut.length * plane_size(whole.dtype()));
      shift += stride * cut.first;
    }
    return map_planes(make_view(whole, slab_shape(whole.shape(), operand.dims), whole.strides(), shift),
                      [&](const Plane& plane) {
                        const std::size_t id = graph_.id_of(plane);
                        if (listed_.emplace(id, is_written).second) windows_[int{is_written}].push_back(whole);
                        const auto [link, is_new] = linked_.try_emplace({id, {steps.begin(), steps.end()}});
                        if (is_new) {
                          link->second = Storage::meta(plane.storage->bytes, whole.device().driver());
                          slabs_.links.push_back({slabs_.body.buffers.size(), id, steps});
                          slabs_.body.add_buffer({.meta = link->second, .kind = Buffer::Kind::external});
                        }
                        return Plane{link->second, plane.offset};
                      });
  }

  Tensor slab_of(const CutOperand& operand) {
    const auto compact = compacts_.find(graph_.id_of(operand.whole));
    if (compact == compacts_.end()) return linked(operand, operand.is_written);
    return compact->second.slab_of(operand.whole, slab_shape(operand.whole.shape(), operand.dims));
  }

  Node slab_of(std::size_t at, const CutOperand*& next) {
    Node node = nodes_[at];
    const CutOperand* const first = next;
    const auto cut = [&](const Tensor& /*whole*/) { return slab_of(*next++); };
    node.result = map_tensors(node.result, cut);
    for (Value& arg : node.args) arg = map_tensors(arg, cut);
    if (!node.reduction) return node;
    Node reduction = *node.reduction;
    const Tensor terms = reduction.args[0].to<Tensor>();
    const Dims shape = slab_shape(terms.shape(), dims_of(at, next - first));
    const Tensor layout =
        make_tensor(shape, dense_strides_like(shape, terms.strides()), terms.dtype(), true, node.device);
    slabs_.body.add_temporary(layout);
    reduction.args[0] = layout;
    reduction.result = node.result;
    node.reduction = std::make_shared<const Node>(std::move(reduction));
    return node;
  }

  const GraphData& graph_;
  const std::vector<Node>& nodes_;
  const std::vector<SlabCut>& cuts_;
  std::vector<CutOperand> operands_;                       // Of all the nodes, in order.
  std::map<std::size_t, std::vector<std::size_t>> users_;  // Those on each buffer.
  std::map<std::size_t, Compact> compacts_;
  std::map<std::pair<std::size_t, std::vector<int64_t>>, Ref<Storage>> linked_;
  std::set<std::pair<std::size_t, bool>> listed_;
  TensorList windows_[2];  // Read, and written.
  Slabs slabs_;
};

}  // namespace

TensorList operands_of(const Node& node) {
  TensorList operands;
  const auto add = [&](const Value& value) {
    std::ranges::copy_if(value.tensors(), std::back_inserter(operands), &Tensor::defined);
  };
  add(node.result);
  std::ranges::for_each(node.args, add);
  return operands;
}

backend::Independence independence_of(const Node& node) {
  if (node.op) {
    if (!node.kernel->independence || node.has_effects() || node.checks_elements()) return {};
    return node.kernel->independence({.op = *node.op, .args = node.args, .conjugated = node.conjugated},
                                     node.result.to<Tensor>());
  }
  if (!node.region || node.region->chain) return {};
  const int64_t rank = node.result.tensors()[0].dim();
  backend::Independence parts =
      node.reduction ? independence_of(*node.reduction) : backend::Independence::beside({}, rank, rank);
  const int64_t stores = std::ssize(node.result.tensors());
  const int64_t loads = std::ssize(node.args[0].tensors());
  const int64_t uniforms = std::ranges::count_if(node.args, &Value::is_tensor);
  for (Dims& cut : parts.cuts) {
    cut = concat(concat(Dims::filled(stores, cut[0]), Dims::filled(loads, cut[1])),
                 concat(Dims::filled(uniforms, -1), cut[1]));
  }
  return parts;
}

std::optional<Node> slab_loop(const GraphData& graph, const std::vector<Node>& nodes, const std::vector<SlabCut>& cuts,
                              const std::set<std::size_t>& locals) {
  return SlabLoop(graph, nodes, cuts).build(locals);
}

}  // namespace argand::detail
