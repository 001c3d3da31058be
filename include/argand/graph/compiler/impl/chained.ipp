// Each plane that a chain writes gets one map from the kernel's points to its elements, which every window on it must
// agree with. The maps spread from the first line op, through the nodes that share a plane with what is placed.

#include <algorithm>
#include <list>

#include "argand/graph/compiler/chained.h"
#include "argand/graph/compiler/passes.h"

namespace argand::detail {
namespace {

// How the elements of a node lie on the kernel's points. Each list has an entry for each axis of the kernel.
struct Alignment {
  bool operator==(const Alignment&) const = default;

  Tensor view_of(const Tensor& window) const {
    Dims strides = units;
    for (int64_t axis = 0; axis < strides.size(); ++axis)
      strides[axis] *= dims[axis] < 0 ? 0 : window.strides()[dims[axis]];
    return make_view(window, extents, strides);
  }

  Dims shape;
  int spread;
  Dims dims;   // The node's dimension that runs along it, or -1,
  Dims units;  // and by how many indices a point. One dimension may fill several axes.
  Dims extents;
  Dims rotation;
};

// The element at the coordinates c is `base` + c . `strides`. A point has the coordinates that `rotation` gives it.
struct MappedPlane {
  // Of a window's first element.
  std::optional<Dims> coordinates_of(const Tensor& window) const {
    Dims coordinates = Dims::filled(shape.size(), 0);
    int64_t rest = window.storage_offset() - base;
    for (const int64_t axis : by_stride()) {
      coordinates[axis] = rest / strides[axis];
      rest %= strides[axis];
    }
    return rest == 0 && window.storage_offset() >= base ? std::optional(coordinates) : std::nullopt;
  }

  // The axes that it has, from the outermost in.
  Dims by_stride() const {
    Dims axes;
    for (int64_t axis = 0; axis < strides.size(); ++axis) {
      if (strides[axis] != 0) axes.push_back(axis);
    }
    std::ranges::sort(axes, std::greater(), [&](int64_t axis) { return strides[axis]; });
    return axes;
  }

  // Past the last element in use, unless two coordinates could mean one element.
  std::optional<int64_t> end() const {
    int64_t span = 0;
    const Dims axes = by_stride();
    for (int64_t i = axes.size() - 1; i >= 0; --i) {
      if (strides[axes[i]] <= span) return {};
      span += (reach[axes[i]] - 1) * strides[axes[i]];
    }
    return base + span + 1;
  }

  bool has_even_strides() const {
    return std::ranges::all_of(strides, [](int64_t stride) { return stride % 2 == 0; });
  }

  std::size_t buffer;
  int64_t base;
  DType dtype;
  Dims shape;
  int spread;
  Dims strides;
  Dims rotation = {};
  Dims reach = {};
};

Dims rotated(Dims rotation, const Dims& by, int64_t sign, const Dims& shape) {
  for (int64_t axis = 0; axis < shape.size(); ++axis)
    rotation[axis] = ((rotation[axis] + sign * by[axis]) % shape[axis] + shape[axis]) % shape[axis];
  return rotation;
}

std::optional<Alignment> alignment_on(const MappedPlane& plane, const Tensor& window) {
  const std::optional<Dims> origin = plane.coordinates_of(window);
  if (!origin) return {};
  const int64_t rank = plane.shape.size();
  Alignment made{plane.shape,           plane.spread,          Dims::filled(rank, -1),
                 Dims::filled(rank, 1), Dims::filled(rank, 1), rotated(plane.rotation, *origin, -1, plane.shape)};
  for (int64_t dim = 0; dim < window.dim(); ++dim) {
    for (int64_t unit = 1; unit < window.shape()[dim];) {
      const int64_t axis = std::ranges::find(plane.strides, window.strides()[dim] * unit) - plane.strides.begin();
      if (window.strides()[dim] == 0 || axis == rank || made.dims[axis] >= 0) return {};
      made.dims[axis] = dim;
      made.units[axis] = unit;
      made.extents[axis] = std::min(window.shape()[dim] / unit, plane.shape[axis]);
      unit *= made.extents[axis];
      if (window.shape()[dim] % unit != 0) return {};
    }
  }
  return made;
}

// A line op has whole lines in their order, and its dimensions are the kernel's.
Alignment line_alignment(const Tensor& lines, int spread, const Dims& rotation) {
  Dims dims = Dims::range(0, lines.dim());
  for (int64_t& dim : dims) dim = lines.shape()[dim] > 1 ? dim : -1;
  return {lines.shape(), spread,
          dims,          Dims::filled(lines.dim(), 1),
          lines.shape(), with_entry(rotation, lines.dim() - 1, 0)};
}

TensorList planes_in(std::span<const Tensor> tensors) {
  TensorList planes;
  for (const Tensor& tensor : tensors) {
    for (int plane = 0; plane < plane_count(tensor.dtype()); ++plane) planes.push_back(plane_of(tensor, plane));
  }
  return planes;
}

Port values_in(const std::vector<Port>& ports) {
  Port values;
  for (const Port& port : ports) values.insert(values.end(), port.begin(), port.end());
  return values;
}

// What some of a region's stored planes need of it. `loads` and `uniforms` get the places of those that stay.
Region cone_of(const Region& whole, const std::vector<std::size_t>& stores, std::vector<std::size_t>& loads,
               std::vector<std::size_t>& uniforms) {
  Region cone{.types = whole.types, .loads = {}, .uniforms = {}, .code = {}, .stores = {}};
  std::set<int> needed;
  const Port stored = values_in(whole.stores);
  for (const std::size_t store : stores) needed.insert(cone.stores.emplace_back(1, stored[store])[0]);
  for (auto each = whole.code.rbegin(); each != whole.code.rend(); ++each) {
    if (std::ranges::none_of(each->outputs, [&](int value) { return needed.contains(value); })) continue;
    needed.insert(each->inputs.begin(), each->inputs.end());
    cone.code.push_back(*each);
  }
  std::ranges::reverse(cone.code);
  const Port loaded = values_in(whole.loads);
  for (std::size_t i = 0; i < loaded.size(); ++i) {
    if (needed.contains(loaded[i])) cone.loads.push_back({loaded[loads.emplace_back(i)]});
  }
  for (std::size_t i = 0; i < whole.uniforms.size(); ++i) {
    if (!needed.contains(whole.uniforms[i])) continue;
    cone.uniforms.push_back(whole.uniforms[uniforms.emplace_back(i)]);
    cone.uniform_tensors.push_back(whole.uniform_tensors[i]);
  }
  return cone;
}

class Chaining {
 public:
  Chaining(const GraphData& graph, std::span<const Node* const> members, const Uses& all) : graph_(graph), all_(all) {
    for (const Node* const node : members) {
      own_.add(graph, *node);
      const TensorList stores = planes_in(node->result.tensors());
      if (!node->region)
        parts_.push_back({node, {}, planes_in(node->args[0].tensors()), stores, line_op_of(graph, *node)});
      // The pieces of a shift are one region, though each has a rotation of its own.
      for (std::size_t i = 0; node->region && i < stores.size(); ++i) parts_.push_back(part_of(*node, {i}));
    }
  }

  std::optional<Node> run() {
    Part& first = *std::ranges::find_if(parts_, [](const Part& part) { return part.line.has_value(); });
    const Tensor& lines = first.loads[0];
    family_ = first.line->family;
    batch_ = lines.shape().slice(0, lines.dim() - 1);
    if (!place(first, line_alignment(lines, 0, Dims::filled(lines.dim(), 0)))) return {};
    while (std::ranges::any_of(parts_, [](const Part& part) { return !part.alignment; })) {
      const auto [part, alignment] = next_to_place();
      if (!alignment || !place(*part, *alignment)) return {};
    }
    return are_planes_apart() ? assemble(first.node->device) : std::nullopt;
  }

 private:
  // A line op, or some stored planes of a region with what they need.
  struct Part {
    const Node* node;
    std::vector<std::size_t> store_places;
    TensorList loads;
    TensorList stores;
    std::optional<LineOp> line = {};
    Region region = {};
    std::vector<Value> uniforms = {};
    std::optional<Alignment> alignment = {};
  };

  static Part part_of(const Node& node, const std::vector<std::size_t>& stores) {
    std::vector<std::size_t> loads;
    std::vector<std::size_t> uniforms;
    Part part{&node, stores, {}, {}, {}, cone_of(*node.region, stores, loads, uniforms)};
    const TensorList loaded = planes_in(node.args[0].tensors());
    const TensorList stored = planes_in(node.result.tensors());
    for (const std::size_t i : loads) part.loads.push_back(loaded[i]);
    for (const std::size_t i : stores) part.stores.push_back(stored[i]);
    for (const std::size_t i : uniforms) part.uniforms.push_back(node.args[i + 1]);
    return part;
  }

  static Alignment of_stores(const Part& part) {
    return part.line ? line_alignment(part.stores[0], part.line->output_spread, part.alignment->rotation)
                     : *part.alignment;
  }

  bool is_written(const Tensor& window) const { return own_.writes.contains(graph_.id_of(window)); }

  // Where the plane starts that a window is on. A wrong guess only fails to fuse.
  int64_t base_of(const Tensor& window) const {
    const std::size_t id = graph_.id_of(window);
    const int64_t offset = window.storage_offset();
    const Tensor& layout = graph_.buffers[id].layout;
    std::optional<int64_t> base;
    for (const Tensor& whole : layout.defined() ? TensorList{layout} : graph_.inputs) {
      for (const Tensor& plane : planes_in({&whole, 1})) {
        const int64_t start = plane.storage_offset();
        const bool is_other_half = whole.is_complex() && has_paired_planes(whole) && (offset - start) % 2 != 0;
        if (graph_.id_of(plane) == id && start <= offset && !is_other_half)
          base = std::max(base.value_or(start), start);
      }
    }
    return base.value_or(offset);
  }

  // Past the last if the window's plane has no map yet.
  std::size_t plane_number(const Tensor& window) const {
    const std::pair key(graph_.id_of(window), base_of(window));
    const auto has_key = [&](const MappedPlane& plane) { return std::pair(plane.buffer, plane.base) == key; };
    return static_cast<std::size_t>(std::ranges::find_if(planes_, has_key) - planes_.begin());
  }

  std::pair<Part*, std::optional<Alignment>> next_to_place() {
    for (Part& part : parts_) {
      for (const TensorList* const windows : {&part.loads, &part.stores}) {
        for (std::size_t i = 0; i < windows->size() && !part.alignment; ++i) {
          const std::size_t number = plane_number((*windows)[i]);
          if (number < planes_.size()) return {&part, alignment_on(planes_[number], (*windows)[i])};
        }
      }
    }
    // A part that has no plane in common with the rest goes with another of its region.
    for (Part& part : parts_) {
      for (const Part& other : parts_) {
        if (!part.alignment && other.alignment && other.node == part.node) return {&part, other.alignment};
      }
    }
    return {};
  }

  bool place(Part& part, const Alignment& alignment) {
    if (part.line) {
      const Tensor& lines = part.loads[0];
      if (part.line->family != family_ || lines.shape().slice(0, lines.dim() - 1) != batch_) return false;
    }
    part.alignment = part.line ? line_alignment(part.loads[0], part.line->input_spread, alignment.rotation) : alignment;
    const auto is_fixed = [&](const Value& uniform) {
      return !uniform.is_tensor() || !is_written(uniform.to<Tensor>());
    };
    return std::ranges::all_of(part.loads, [&](const Tensor& load) { return map(load, *part.alignment); }) &&
           std::ranges::all_of(part.stores, [&](const Tensor& store) { return map(store, of_stores(part)); }) &&
           std::ranges::all_of(part.uniforms, is_fixed);
  }

  // Whether a window agrees with the map of its plane. The first one makes that.
  bool map(const Tensor& window, const Alignment& alignment) {
    if (!is_written(window)) return true;
    const Tensor view = alignment.view_of(window);
    const std::size_t number = plane_number(window);
    const bool is_new = number == planes_.size();
    if (is_new)
      planes_.push_back(
          {graph_.id_of(window), base_of(window), window.dtype(), alignment.shape, alignment.spread, view.strides()});
    MappedPlane& plane = planes_[number];
    const std::optional<Dims> origin = plane.coordinates_of(window);
    if (!origin || plane.dtype != window.dtype() || plane.shape != alignment.shape || plane.spread != alignment.spread)
      return false;
    const Dims rotation = rotated(alignment.rotation, *origin, 1, plane.shape);
    if (is_new) plane.rotation = rotation, plane.reach = *origin;
    for (int64_t axis = 0; axis < view.dim(); ++axis) {
      const int64_t stride = view.strides()[axis];
      if (view.shape()[axis] > 1 && (stride <= 0 || stride != plane.strides[axis])) return false;
      plane.reach[axis] = std::max(plane.reach[axis], (*origin)[axis] + view.shape()[axis]);
      if (plane.reach[axis] > plane.shape[axis]) return false;
    }
    return rotation == plane.rotation;
  }

  bool are_planes_apart() const {
    for (const MappedPlane& a : planes_) {
      if (!a.end()) return false;
      for (const MappedPlane& b : planes_) {
        if (&a == &b || a.buffer != b.buffer) continue;
        const bool alternate = a.has_even_strides() && b.has_even_strides() && (a.base - b.base) % 2 != 0;
        if (a.dtype != b.dtype || (a.base<b.base&& * a.end()> b.base && !alternate)) return false;
      }
    }
    return true;
  }

  static int count_in(const std::unordered_map<std::size_t, int>& counts, std::size_t id) {
    const auto found = counts.find(id);
    return found == counts.end() ? 0 : found->second;
  }

  // A plane stays on the chip if all that is ever in it comes from the chain.
  Chain::Place place_of(const Tensor& window, const Alignment& alignment, bool is_store, TensorList& tensors) const {
    const std::size_t id = graph_.id_of(window);
    const Buffer::Kind kind = graph_.buffers[id].kind;
    const int reads = count_in(own_.reads, id);
    const bool is_held =
        kind != Buffer::Kind::external && reads > 0 && is_written(window) && own_.writes.at(id) == all_.writes.at(id);
    const bool is_needed_later = is_store && (kind != Buffer::Kind::temporary || reads < count_in(all_.reads, id));
    Chain::Place place;
    if (is_held) place.held = static_cast<int>(plane_number(window));
    if (!is_held || is_needed_later) {
      place.tensor = static_cast<int>(tensors.size());
      tensors.push_back(alignment.view_of(window));
    }
    return place;
  }

  std::optional<Node> assemble(const Device& device) {
    Chain chain;
    for (; !parts_.empty(); parts_.pop_front()) {
      Part& part = parts_.front();
      const Alignment alignment = *part.alignment;
      if (!part.line) {
        std::vector<std::size_t> stores = part.store_places;
        parts_.remove_if([&](const Part& other) {
          const bool joins = &other != &part && other.node == part.node && other.alignment == alignment;
          if (joins) stores.push_back(other.store_places[0]);
          return joins;
        });
        (part = part_of(*part.node, stores)).alignment = alignment;
      }
      Chain::Step step{alignment.shape, alignment.extents, alignment.rotation, alignment.spread};
      for (const Tensor& load : part.loads) step.loads.push_back(place_of(load, alignment, false, chain.loads));
      for (const Tensor& store : part.stores)
        step.stores.push_back(place_of(store, of_stores(part), true, chain.stores));
      step.region = std::move(part.region);
      step.first_uniform = chain.uniforms.size();
      chain.uniforms.insert(chain.uniforms.end(), part.uniforms.begin(), part.uniforms.end());
      if (part.line) step.op = part.node->op, step.args = part.node->args, step.result = part.node->result.to<Tensor>();
      chain.steps.push_back(std::move(step));
    }
    if (std::cmp_greater(chain.loads.size() + chain.stores.size(), tuning_for(graph_, device).region_planes)) return {};
    Node node{.args = {chain.loads}, .result = chain.stores, .device = device};
    node.args.insert(node.args.end(), chain.uniforms.begin(), chain.uniforms.end());
    Region region;
    region.chain = std::make_shared<const Chain>(std::move(chain));
    node.region = std::make_shared<const Region>(std::move(region));
    return node;
  }

  const GraphData& graph_;
  const Uses& all_;
  Uses own_;
  std::list<Part> parts_;
  std::vector<MappedPlane> planes_;
  int64_t family_ = 0;
  Dims batch_;
};

}  // namespace

void Uses::add(const GraphData& graph, const Node& node) {
  graph.for_each_read(node, [&](std::size_t id) { ++reads[id]; });
  graph.for_each_write(node, [&](std::size_t id) { ++writes[id]; });
}

std::optional<LineOp> line_op_of(const GraphData& graph, const Node& node) {
  const backend::Fuser* const fuser = node.region ? nullptr : fuser_for(graph, node);
  return fuser ? fuser->line_op({*node.op, node.args}) : std::nullopt;
}

std::optional<Node> chained(const GraphData& graph, std::span<const Node* const> members, const Uses& all) {
  return Chaining(graph, members, all).run();
}

}  // namespace argand::detail
