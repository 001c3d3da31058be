#include <algorithm>
#include <functional>
#include <tuple>

#include "argand/graph/trace/aliasing.h"

namespace argand::detail {

namespace {

struct UsedSpan {
  Span span;
  const Storage* storage;
  bool is_captured = false;
  std::size_t buffer = 0;
  int64_t origin = 0;  // The offset of the buffer's first byte.
};

Span span_of(const Tensor& tensor, int plane) {
  const bool paired = has_paired_planes(tensor) && tensor.numel() > 0;
  const Extent extent = extent_of(tensor.shape(), tensor.strides());
  const int64_t size = plane_size(tensor.dtype());
  return {location_of(tensor, paired ? 0 : plane), {extent.first * size, (extent.last + int64_t{paired}) * size}};
}

bool comes_before(const UsedSpan* a, const UsedSpan* b) {
  const Location& x = a->span.first;
  const Location& y = b->span.first;
  if (x.shares_space(y)) return std::pair(x.offset, a->span.last) < std::pair(y.offset, b->span.last);
  return x.device != y.device ? std::less()(x.device, y.device) : std::less()(x.handle, y.handle);
}

void add_external_buffers(GraphData& graph, std::vector<UsedSpan>& spans) {
  std::vector<UsedSpan*> order;
  for (UsedSpan& span : spans) order.push_back(&span);
  std::ranges::stable_sort(order, comes_before);
  for (auto group = order.begin(); group != order.end();) {
    UsedSpan all = **group;
    Span memory(*all.storage);
    const auto joins = [&](const UsedSpan& next) {
      return next.span.first.shares_space(memory.first) &&
             (next.span.first.offset < all.span.last ||
              (next.span.last == all.span.last && next.storage == all.storage));
    };
    bool read_only = true;
    auto end = group;
    for (; end != order.end() && joins(**end); ++end) {
      const Span own(*(*end)->storage);
      all.span.last = std::max(all.span.last, (*end)->span.last);
      all.is_captured |= (*end)->is_captured;
      // Storages of different dtypes need an origin that is aligned for both.
      if (own.first != memory.first)
        memory.first.offset = std::min(own.first.offset, memory.first.offset) & -int64_t{sizeof(double)};
      memory.last = std::max(own.last, memory.last);
      read_only &= (*end)->storage->read_only;
    }
    const int64_t origin = memory.first.offset;
    for (; group != end; ++group)
      std::tie((*group)->buffer, (*group)->origin) = std::pair(graph.buffers.size(), origin);
    const Buffer& buffer = graph.add_buffer({.meta = Storage::meta(memory.last - origin, memory.first.device),
                                             .kind = Buffer::Kind::external,
                                             .pinned = all.is_captured ? std::optional(memory.first) : std::nullopt,
                                             .used = {all.span.first.offset - origin, all.span.last - origin}});
    buffer.meta->read_only = read_only;
  }
}

// Whether the graph writes memory that it wrongly takes to be apart from its other memory.
bool has_hidden_alias(const GraphData& graph, const TensorList& tensors) {
  std::vector<std::pair<Span, std::size_t>> spans;
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    for (int plane = 0; plane < plane_count(tensors[i].dtype()); ++plane)
      spans.emplace_back(span_of(tensors[i], plane), graph.id_of(graph.inputs[i].impl().planes[plane]));
  }
  for (std::size_t id = 0; id < graph.buffers.size(); ++id) {
    if (const Buffer& buffer = graph.buffers[id]; buffer.pinned)
      spans.emplace_back(Span(*buffer.pinned, buffer.used), id);
  }
  const std::vector<int> writes = graph.write_counts();
  return std::ranges::any_of(spans, [&](const auto& written) {
    const auto clashes = [&](const auto& other) {
      return other.second != written.second && other.first.meets(written.first);
    };
    return writes[written.second] > 0 && std::ranges::any_of(spans, clashes);
  });
}

}  // namespace

TensorList stand_ins(GraphData& graph, const TensorList& tensors, const std::vector<Reach>& extra) {
  std::vector<UsedSpan> spans;
  for (const Tensor& tensor : tensors) {
    for (int plane = 0; plane < plane_count(tensor.dtype()); ++plane)
      spans.push_back({span_of(tensor, plane), tensor.impl().planes[plane].storage.get()});
  }
  for (const auto& [storage, is_captured] : extra) spans.push_back({Span(*storage.get()), storage.get(), is_captured});
  add_external_buffers(graph, spans);
  TensorList made;
  const UsedSpan* span = spans.data();
  for (const Tensor& tensor : tensors) {
    Plane planes[2];
    for (int plane = 0; plane < plane_count(tensor.dtype()); ++plane, ++span)
      planes[plane] = {graph.buffers[span->buffer].meta,
                       (location_of(tensor, plane).offset - span->origin) / plane_size(tensor.dtype())};
    made.push_back(make_tensor(tensor.shape(), tensor.strides(), tensor.dtype(), planes[0], planes[1]));
  }
  return made;
}

std::vector<Reach> hidden_reaches(const GraphData& graph, const TensorList& tensors) {
  std::vector<Reach> reaches;
  if (has_hidden_alias(graph, tensors)) {
    for (const Ref<Storage>& storage : graph.captured) reaches.push_back({storage, true});
  }
  for (const Tensor& tensor : graph.pins_storage ? tensors : TensorList()) {
    for (int plane = 0; plane < plane_count(tensor.dtype()); ++plane)
      reaches.push_back({tensor.impl().planes[plane].storage, false});
  }
  return reaches;
}

}  // namespace argand::detail
