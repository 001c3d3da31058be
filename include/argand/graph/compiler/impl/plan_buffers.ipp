#include <algorithm>
#include <map>

#include "argand/core/memory.h"
#include "argand/graph/compiler/passes.h"

namespace argand::detail {
namespace {

// Whether a node may write its result over its first argument, were that needed no further.
bool can_overwrite(const GraphData& graph, const Node& node) {
  if (!node.kernel || !node.kernel->may_overwrite || !node.result.is_tensor()) return false;
  const auto& result = node.result.to<Tensor>();
  const Buffer& input = graph.buffers[graph.id_of(node.args[0].to<Tensor>())];
  return input.kind == Buffer::Kind::temporary &&
         same_window(node.args[0].to<Tensor>(), map_planes(result, [&](const Plane& plane) {
                       return Plane{input.meta, plane.offset};
                     }));
}

void plan_arena(GraphData& graph, const Device& device) {
  constexpr int64_t most_slack = 16;
  const std::vector<std::size_t> last_uses = graph.last_uses();
  std::vector<int64_t> held(graph.buffers.size());  // The size of each buffer's place while it has one.
  std::multimap<int64_t, int64_t> free_places;      // From size to offset.
  const int64_t gap = tuning_for(graph, device).arena_gap;
  int64_t bytes = 0;
  for (std::size_t at = 0; at < graph.nodes.size(); ++at) {
    const Node& node = graph.nodes[at];
    const auto place = [&](std::size_t id) {
      Buffer& buffer = graph.buffers[id];
      if (buffer.kind != Buffer::Kind::temporary || held[id] > 0 || buffer.device() != device) return;
      buffer.arena = graph.arenas.size();
      const int64_t size = ceil_div(std::max<int64_t>(buffer.meta->bytes + gap, 1), cache_line) * cache_line;
      auto found = free_places.lower_bound(size);
      // A small buffer that lives long would keep a large place from the buffers that need it.
      if (found != free_places.end() && found->first / most_slack > size) found = free_places.end();
      held[id] = found == free_places.end() ? size : found->first;
      buffer.arena_offset = found == free_places.end() ? std::exchange(bytes, checked_add(bytes, size)) : found->second;
      if (found != free_places.end()) free_places.erase(found);
    };
    const auto release = [&](std::size_t id) {
      if (last_uses[id] == at && held[id] > 0)
        free_places.emplace(std::exchange(held[id], 0), graph.buffers[id].arena_offset);
    };
    graph.for_each_read(node, place);
    if (node.device == device && can_overwrite(graph, node)) {
      const std::size_t input = graph.id_of(node.args[0].to<Tensor>());
      const std::size_t result = graph.id_of(node.result.to<Tensor>());
      if (last_uses[input] == at && graph.buffers[result].kind == Buffer::Kind::temporary) {
        graph.buffers[result].arena = graph.buffers[input].arena;
        graph.buffers[result].arena_offset = graph.buffers[input].arena_offset;
        held[result] = std::exchange(held[input], 0);
      }
    }
    graph.for_each_write(node, place);
    graph.for_each_read(node, release);
    graph.for_each_write(node, release);
  }
  if (bytes > 0) graph.arenas.emplace_back(device, bytes);
}

}  // namespace

void plan_buffers(GraphData& graph) {
  graph.arenas.clear();
  std::vector<Device> planned;
  for (const Buffer& buffer : graph.buffers) {
    if (std::ranges::count(planned, buffer.device()) == 0) plan_arena(graph, planned.emplace_back(buffer.device()));
  }
}

}  // namespace argand::detail
