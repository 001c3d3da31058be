#include <algorithm>
#include <cstdlib>

#include "argand/graph/compiler/copies.h"
#include "argand/graph/compiler/open_region.h"
#include "argand/graph/compiler/passes.h"

namespace argand::detail {
namespace {

// A window in the coordinates of the dense tensor that its buffer was made for.
struct Placement {
  int plane = 0;
  Dims origin;
  Dims dims;   // For each axis of the dense tensor, the window's dimension that runs along it, or -1,
  Dims steps;  // and in what steps.
};

// None unless each dimension of the window runs along an axis of its own.
std::optional<Placement> place(const Tensor& window, const Tensor& layout) {
  if (window.dtype() != real_dtype(layout.dtype()) || window.numel() == 0 || !is_dense(layout)) return {};
  const auto& [re, im] = layout.impl().planes;
  Placement at{int{layout.is_complex() && window.storage_offset() >= im.offset}, Dims::filled(layout.dim(), 0),
               Dims::filled(layout.dim(), -1), Dims::filled(layout.dim(), 0)};
  const int64_t offset = window.storage_offset() - (at.plane == 0 ? re : im).offset;
  if (offset < 0 || offset >= layout.numel()) return {};
  for (int64_t axis = 0; axis < layout.dim(); ++axis)
    at.origin[axis] = layout.shape()[axis] > 1 ? offset / layout.strides()[axis] % layout.shape()[axis] : 0;
  for (int64_t dim = 0; dim < window.dim(); ++dim) {
    const int64_t stride = window.strides()[dim];
    if (window.shape()[dim] == 1 || stride == 0) continue;
    int64_t axis = 0;
    const auto spans = [&](int64_t unit, int64_t size) {
      return size > 1 && stride % unit == 0 && std::abs(stride / unit) < size;
    };
    while (axis < layout.dim() && !spans(layout.strides()[axis], layout.shape()[axis])) ++axis;
    if (axis == layout.dim() || at.dims[axis] >= 0) return {};
    at.dims[axis] = dim;
    at.steps[axis] = stride / layout.strides()[axis];
    const int64_t end = at.origin[axis] + at.steps[axis] * (window.shape()[dim] - 1);
    if (end < 0 || end >= layout.shape()[axis]) return {};
  }
  return at;
}

// The part of a window that starts at `corner`.
Tensor box_of(const Tensor& window, const Dims& corner, const Dims& shape) {
  int64_t shift = 0;
  for (int64_t dim = 0; dim < shape.size(); ++dim) shift += corner[dim] * window.strides()[dim];
  return make_view(window, shape, window.strides(), shift);
}

struct PlacedPiece {
  Placement at;
  const Tensor* source;

  int64_t length(int64_t axis) const { return at.dims[axis] < 0 ? 1 : source->shape()[at.dims[axis]]; }

  // The elements of the source under a box of the window at `load`, if its corner lies in this piece.
  std::optional<Tensor> under(const Placement& load, const Dims& corner, const Dims& shape) const {
    Dims strides = Dims::filled(shape.size(), 0);
    int64_t shift = 0;
    for (int64_t axis = 0; axis < at.origin.size(); ++axis) {
      const int64_t dim = load.dims[axis];
      const int64_t inside = load.origin[axis] + (dim < 0 ? 0 : corner[dim] * load.steps[axis]) - at.origin[axis];
      if (inside < 0 || inside >= length(axis)) return {};
      const int64_t stride = at.dims[axis] < 0 ? 0 : source->strides()[at.dims[axis]];
      shift += inside * stride;
      if (dim >= 0) strides[dim] = load.steps[axis] * stride;
    }
    return make_view(*source, shape, strides, shift);
  }
};

// For each dimension of a load, the indices at which it enters or leaves a piece, from 0 to its size.
std::vector<Dims> cuts_of(const Dims& shape, const Placement& load, const std::vector<PlacedPiece>& pieces) {
  std::vector<Dims> cuts;
  for (const int64_t size : shape) cuts.push_back({0, size});
  for (int64_t axis = 0; axis < load.dims.size(); ++axis) {
    if (load.dims[axis] < 0) continue;
    Dims& list = cuts[static_cast<std::size_t>(load.dims[axis])];
    for (const PlacedPiece& piece : pieces) {
      for (const int64_t edge : {piece.at.origin[axis], piece.at.origin[axis] + piece.length(axis)}) {
        const int64_t step = load.steps[axis];
        const int64_t cut =
            step > 0 ? ceil_div(edge - load.origin[axis], step) : ceil_div(load.origin[axis] - edge + 1, -step);
        if (cut > 0 && cut < shape[load.dims[axis]] && !list.contains(cut)) list.push_back(cut);
      }
    }
    std::ranges::sort(list);
  }
  return cuts;
}

}  // namespace

Copies::Copies(const GraphData& graph)
    : graph_(graph), pieces_(graph.buffers.size()), is_source_(graph.buffers.size()) {
  // `computed` buffers may never reach memory, and `mixed` ones are not made of unchanging copies alone.
  std::vector<int> writes_left = graph.write_counts();
  std::vector<bool> computed(graph.buffers.size());
  std::vector<bool> mixed(graph.buffers.size());
  for (const Node& node : graph.nodes) {
    bool is_piece = node.is_copy() && node.args[1].to<Tensor>().dtype() == node.result.to<Tensor>().dtype();
    graph.for_each_read(node, [&](std::size_t id) {
      mixed[id] = mixed[id] || writes_left[id] > 0;
      is_piece &= writes_left[id] == 0 && !computed[id];
    });
    graph.for_each_write(node, [&](std::size_t id) {
      --writes_left[id];
      mixed[id] = mixed[id] || !is_piece || graph.buffers[id].kind != Buffer::Kind::temporary;
      computed[id] =
          computed[id] || (!is_piece && is_fusable(graph, node) && graph.buffers[id].kind == Buffer::Kind::temporary);
    });
    if (!is_piece || node.result.to<Tensor>().numel() == 0) continue;
    const auto& destination = node.result.to<Tensor>();
    const Tensor source = broadcast_view(node.args[1].to<Tensor>(), destination.shape());
    for (int plane = 0; plane < plane_count(source.dtype()); ++plane) {
      pieces_[graph.id_of(destination.impl().planes[plane])].push_back(
          {plane_of(destination, plane), plane_of(source, plane)});
    }
  }
  for (std::size_t id = 0; id < pieces_.size(); ++id) {
    if (mixed[id] || pieces_[id].size() > 2 * max_boxes(graph.buffers[id].device())) pieces_[id].clear();
    for (const Piece& piece : pieces_[id]) is_source_[graph.id_of(piece.source)] = true;
  }
}

std::size_t Copies::max_boxes(const Device& device) const {
  return static_cast<std::size_t>(tuning_for(graph_, device).region_boxes);
}

std::vector<Node> Copies::read_through(Node node) const {
  std::vector<Node> done;
  std::vector<Node> pending{std::move(node)};
  for (int tries = 0; !pending.empty(); ++tries) {
    Node next = std::move(pending.back());
    pending.pop_back();
    std::vector<Node> boxes;
    constexpr int max_tries = 1024;  // A long chain of copies would take quadratic time.
    for (std::size_t load = 0; load < next.args[0].tensors().size() && boxes.empty() && tries < max_tries; ++load) {
      boxes = split(next, load, max_boxes(next.device) - done.size() - pending.size());
    }
    if (boxes.empty()) done.push_back(std::move(next));
    pending.insert(pending.end(), boxes.rbegin(), boxes.rend());
  }
  return done;
}

std::vector<Node> Copies::split(const Node& node, std::size_t load, std::size_t most) const {
  const Tensor& window = node.args[0].tensors()[load];
  const std::size_t id = graph_.id_of(window);
  const std::optional<Placement> at =
      id < pieces_.size() && !pieces_[id].empty() ? place(window, graph_.buffers[id].layout) : std::nullopt;
  if (!at) return {};
  std::vector<PlacedPiece> pieces;
  for (auto piece = pieces_[id].rbegin(); piece != pieces_[id].rend(); ++piece) {  // The last write counts.
    const std::optional<Placement> written = place(piece->destination, graph_.buffers[id].layout);
    if (!written || std::ranges::any_of(written->steps, [](int64_t step) { return step != 0 && step != 1; })) return {};
    if (written->plane == at->plane) pieces.push_back({*written, &piece->source});
  }
  const std::vector<Dims> cuts = cuts_of(window.shape(), *at, pieces);
  std::size_t count = 1;
  for (const Dims& list : cuts) count = std::min(count * static_cast<std::size_t>(list.size() - 1), most + 1);
  if (count > most) return {};

  std::vector<Node> boxes;
  for (std::size_t box = 0; box < count; ++box) {
    Dims corner;
    Dims shape;
    auto rest = static_cast<int64_t>(box);
    for (const Dims& list : cuts) {
      const int64_t cut = rest % (list.size() - 1);
      rest /= list.size() - 1;
      corner.push_back(list[cut]);
      shape.push_back(list[cut + 1] - list[cut]);
    }
    std::optional<Tensor> source;
    for (auto piece = pieces.begin(); piece != pieces.end() && !source; ++piece)
      source = piece->under(*at, corner, shape);
    if (!source) return {};
    const auto narrow = [&](const Tensor& tensor) {
      return &tensor == &window ? *source : box_of(tensor, corner, shape);
    };
    Node& part = boxes.emplace_back(node);
    part.args[0] = map_tensors(node.args[0], narrow);
    part.result = map_tensors(node.result, narrow);
  }
  return boxes;
}

}  // namespace argand::detail
