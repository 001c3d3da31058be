#include <algorithm>

#include "argand/core/check.h"
#include "argand/core/print.h"
#include "argand/graph/transform/memory.h"
#include "argand/graph/transform/movement.h"

namespace argand::detail::transform {
namespace {

const Storage* storage_of(const Tensor& tensor, int plane) { return tensor.impl().planes[plane].storage.get(); }

// All the real elements of the storage of the first plane.
Tensor whole_storage(const Tensor& tensor) {
  const Ref<Storage>& storage = tensor.impl().planes[0].storage;
  return make_tensor({storage->bytes / plane_size(tensor.dtype())}, {1}, real_dtype(tensor.dtype()), {storage, 0}, {});
}

Tensor flat_view(const Tensor& dense) { return make_view(dense, {dense.numel()}, {1}); }

bool fills(const Tensor& view, const Tensor& frame) {
  return view.dtype() == frame.dtype() && view.numel() == frame.numel() &&
         view.storage_offset() == frame.storage_offset() && is_dense(view);
}

Window window_in_flat(const Tensor& view, const Tensor& flat) {
  const std::optional<Window> window = window_of(view, flat);
  ARGAND_CHECK(window, ValueError,
               "the view {} with strides {} leaves the plane of the tensor that it is from, but must stay inside to be "
               "transformed",
               describe(view), view.strides());
  return *window;
}

}  // namespace

Tensor Memory::stand_in(Id value) {
  if (value == 0) return {};
  Tensor tensor = to_meta(graph_.types[value]);
  buffers_.emplace(storage_of(tensor, 0), Buffer{own_handle(tensor), value});
  return tensor;
}

void Memory::adopt(const Tensor& tensor) {
  if (find(tensor, 0)) return;
  const bool is_plain = is_dense(tensor) && tensor.storage_offset() == 0;
  buffers_.emplace(storage_of(tensor, 0), Buffer{is_plain ? own_handle(tensor) : whole_storage(tensor)});
}

Tensor Memory::detached(const Tensor& tensor) {
  std::pair<Ref<Storage>, Ref<Storage>> last;
  return map_planes(tensor, [&](const Plane& plane) {
    if (detached_.contains(plane.storage.get())) return plane;
    if (last.second.get() != plane.storage.get())
      last = {Storage::meta(plane.storage->bytes, plane.storage->start.device), plane.storage};
    return Plane{detached_.try_emplace(last.first.get(), last).first->second.first, plane.offset};
  });
}

bool Memory::is_detached(const Tensor& tensor, int plane) const {
  return !detached_.empty() && detached_.contains(storage_of(tensor, tensor.is_complex() ? plane : 0));
}

bool Memory::knows(const Tensor& tensor) const {
  return buffers_.contains(storage_of(tensor, 0)) || is_detached(tensor, 0);
}

bool Memory::is_captured(const Tensor& tensor) const {
  const auto found = buffers_.find(storage_of(tensor, 0));
  return found == buffers_.end() || found->second.is_captured;
}

bool Memory::is_blank(const Tensor& tensor) {
  const Buffer& buffer = *find(tensor, 0);
  if (buffer.base != 0) return false;
  const std::optional<Window> window = window_of(tensor, buffer.frame);
  return window ? !buffer.windows.meets(*window) : buffer.pieces.empty();
}

Memory::Buffer* Memory::find(const Tensor& tensor, int plane) {
  const auto found = buffers_.find(storage_of(tensor, plane));
  return found == buffers_.end() ? nullptr : &found->second;
}

bool Memory::lies_in_one_buffer(const Tensor& tensor) {
  const Buffer* const buffer = find(tensor, 0);
  if (!buffer || !tensor.is_complex()) return buffer != nullptr;
  const auto gap = [](const Tensor& each) { return each.impl().planes[1].offset - each.storage_offset(); };
  return buffer == find(tensor, 1) && buffer->frame.is_complex() && gap(tensor) == gap(buffer->frame);
}

Id Memory::capture(const Tensor& tensor) {
  check_at_home(tensor);
  const std::size_t hash =
      std::hash<const Storage*>()(storage_of(tensor, 0)) * 8191 + static_cast<std::size_t>(tensor.storage_offset());
  for (auto [at, end] = captures_.equal_range(hash); at != end; ++at) {
    if (const auto& [id, constant] = graph_.constants[at->second]; same_window(constant, tensor)) return id;
  }
  captures_.emplace(hash, graph_.constants.size());
  return graph_.constants.emplace_back(graph_.add_value(type_of(tensor)), own_handle(tensor)).first;
}

Id Memory::whole(Buffer& buffer) {
  if (buffer.base != 0 && buffer.pieces.empty()) return buffer.base;
  const DisjointWindows windows = std::exchange(buffer.windows, {});
  Ids inputs = std::exchange(buffer.pieces, {});
  const bool has_base = buffer.base != 0 && !covers(windows.list(), buffer.frame);
  if (has_base) inputs.insert(inputs.begin(), buffer.base);
  return buffer.base = append_(assembly(buffer.frame, windows.list(), has_base), std::move(inputs));
}

Id Memory::read(Buffer& buffer, const Window& window) {
  const std::vector<Window>& written = buffer.windows.list();
  const bool is_written = buffer.windows.meets(window);
  if (const auto same = std::find(written.rbegin(), is_written ? written.rend() : written.rbegin(), window);
      is_written && same != written.rend())
    return buffer.pieces[static_cast<std::size_t>(written.rend() - same - 1)];
  return append_(view_through(window, buffer.frame), {is_written || buffer.base == 0 ? whole(buffer) : buffer.base});
}

Id Memory::read(const Tensor& tensor) {
  if (!tensor.defined()) return 0;
  if (tensor.numel() == 0) return append_(assembly(tensor, {}, false), {});
  if (is_detached(tensor, 0) && is_detached(tensor, 1)) {
    const auto original = [&](const Plane& plane) {
      return Plane{detached_.at(plane.storage.get()).second, plane.offset};
    };
    return append_(detachment(tensor), {read(map_planes(tensor, original))});
  }
  if (!knows(tensor) && !(tensor.is_complex() && knows(plane_of(tensor, 1)))) return capture(tensor);
  if (!lies_in_one_buffer(tensor)) {
    return append_(assembly(tensor, {Window::whole(tensor.shape(), 0), Window::whole(tensor.shape(), 1)}, false),
                   {read(plane_of(tensor, 0)), read(plane_of(tensor, 1))});
  }
  Buffer& buffer = *find(tensor, 0);
  if (same_window(tensor, buffer.frame)) return whole(buffer);
  if (fills(tensor, buffer.frame)) return append_(regrouping(buffer.frame, tensor), {whole(buffer)});
  if (const std::optional<Window> window = window_of(tensor, buffer.frame)) return read(buffer, *window);
  const Tensor flat = flat_view(buffer.frame);
  return append_(view_through(window_in_flat(tensor, flat), flat), {read(flat)});
}

void Memory::write(const Tensor& tensor, Id value) {
  if (tensor.numel() == 0) return;
  ARGAND_CHECK(
      !is_detached(tensor, 0), ValueError,
      "a transform cannot follow a write to a result of detach(), since that shares its memory; clone() it first");
  if (tensor.is_complex() && !lies_in_one_buffer(tensor)) {
    for (const int plane : {0, 1})
      write(plane_of(tensor, plane), append_(view_through(Window::whole(tensor.shape(), plane), tensor), {value}));
    return;
  }
  if (!find(tensor, 0)) {
    const Tensor all = whole_storage(tensor);
    buffers_.emplace(storage_of(tensor, 0), Buffer{.frame = all, .base = capture(all), .is_captured = true});
  }
  Buffer& buffer = *find(tensor, 0);
  if (buffer.is_captured && !is_among(tensor, Value::borrow(written_captures_)))
    written_captures_.push_back(own_handle(tensor));
  if (fills(tensor, buffer.frame)) {
    buffer = {.frame = own_handle(tensor), .base = value, .is_captured = buffer.is_captured};
    return;
  }
  std::optional<Window> window = window_of(tensor, buffer.frame);
  if (!window) {
    const Tensor flat = flat_view(buffer.frame);
    if (buffer.base != 0 || !buffer.pieces.empty()) buffer.base = read(flat);
    buffer.frame = flat;
    window = window_in_flat(tensor, flat);
  }
  if (!buffer.pieces.empty() && buffer.windows.list().back() == *window) {
    buffer.pieces.back() = value;
    return;
  }
  if (buffer.windows.meets(*window)) whole(buffer);
  buffer.windows.add(std::move(*window));
  buffer.pieces.push_back(value);
}

void Memory::finish() {
  for (const Tensor& tensor : written_captures_) graph_.stores.emplace_back(read(tensor), tensor);
}

}  // namespace argand::detail::transform
