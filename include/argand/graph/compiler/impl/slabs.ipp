// A run of nodes grows while some axes go through all of it, and cutting those still makes it fit in the cache.

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <map>
#include <numeric>

#include "argand/graph/compiler/held_back.h"
#include "argand/graph/compiler/passes.h"
#include "argand/graph/compiler/slab_loop.h"

namespace argand::detail {
namespace {

int64_t distinct_bytes(const Tensor& window) {
  int64_t bytes = element_size(window.dtype());
  for (int64_t dim = 0; dim < window.dim(); ++dim) bytes *= window.strides()[dim] == 0 ? 1 : window.shape()[dim];
  return bytes;
}

// What a node goes through. Operands that are small beside the others are likely not to be cut, so they do not count.
int64_t bytes_moved(const TensorList& operands) {
  int64_t largest = 0;
  int64_t total = 0;
  for (const Tensor& operand : operands) largest = std::max(largest, distinct_bytes(operand));
  for (auto operand = operands.begin(); operand != operands.end(); ++operand) {
    const bool is_new =
        std::none_of(operands.begin(), operand, [&](const Tensor& other) { return same_window(other, *operand); });
    if (is_new && distinct_bytes(*operand) > largest / 16) total += distinct_bytes(*operand);
  }
  return total;
}

// One plane of an operand, in bytes. At the index i of an axis it lies from `low` up to `high`, plus i steps and some
// periods.
struct Section {
  Section(const Tensor& window, int plane, int64_t own, bool written) : is_written(written) {
    const int64_t size = plane_size(window.dtype());
    const Extent extent = extent_of(window.shape(), window.strides());
    step = own < 0 ? 0 : window.strides()[own] * size;
    low = window.impl().planes[plane].offset * size;
    high = low + size;
    first = low + extent.first * size;
    last = low + extent.last * size;
    for (int64_t dim = 0; dim < window.dim(); ++dim) {
      const int64_t stride = window.strides()[dim] * size;
      if (dim == own || window.shape()[dim] == 1) continue;
      if (std::abs(stride) >= std::abs(step)) {
        period = std::gcd(period, stride);
      } else {
        (stride < 0 ? low : high) += stride * (window.shape()[dim] - 1);
      }
    }
  }

  // Whether neither writes at one of `size` indices what the other touches at another.
  bool keeps_step_with(const Section& other, int64_t size) const {
    if (!(is_written || other.is_written) || last <= other.first || other.last <= first) return true;
    const int64_t common = std::gcd(period, other.period);
    if (step == 0 || step != other.step || (common > 0 && common / std::abs(step) < size)) return false;
    const int64_t shift = common > 0 ? ceil_div(other.low - low - common / 2, common) * common : 0;
    return std::max(high, other.high - shift) - std::min(low, other.low - shift) <= std::abs(step);
  }

  bool operator==(const Section&) const = default;

  bool is_written;
  int64_t step;
  int64_t low;
  int64_t high;
  int64_t period = 0;
  int64_t first;  // All of it lies from here up to `last`.
  int64_t last;
};

// What decides how far an axis can be cut.
struct AxisSpan {
  int64_t size;
  int64_t step;  // The least of the nodes' main operands, in bytes.
};

struct RunAxis {
  AxisSpan span;
  std::vector<Dims> dims = {};
  std::unordered_map<std::size_t, std::vector<Section>> sections = {};  // For each buffer.
};

// The length of a slab along each axis, outermost first, that brings `bytes` closest to `aim`.
Dims slab_lengths(const std::vector<AxisSpan>& axes, int64_t& bytes, int64_t aim, int64_t least_run) {
  Dims lengths;
  bool is_done = false;
  for (const auto& [size, step] : axes) {
    const auto fitting = std::bit_floor(static_cast<std::uint64_t>(size / ceil_div(bytes, aim)));
    const int64_t length = std::max({static_cast<int64_t>(fitting), ceil_div(least_run, step), int64_t{1}});
    const bool cuts = !is_done && 2 * length <= size;
    lengths.push_back(cuts ? length : size);
    if (cuts) bytes = std::max<int64_t>(bytes / size, 1) * length;
    is_done |= cuts && length > 1;  // So only the last can leave a rest.
  }
  return lengths;
}

class SlabRun {
 public:
  SlabRun(const GraphData& graph, const Device& device)
      : graph_(graph), device_(device), tuning_(tuning_for(graph, device)), held_(graph) {}

  const HeldBack& held() const { return held_; }

  bool join(const Node& node) {
    const TensorList operands = operands_of(node);
    if (node.device != device_ || std::ranges::count(operands, 0, &Tensor::numel) > 0) return false;
    std::vector<Way> ways;
    for (const Dims& cut : independence_of(node).cuts) {
      if (operands[0].shape()[cut[0]] > 1) ways.push_back(way_of(node, operands, cut));
    }
    std::ranges::stable_sort(ways, std::greater(), [](const Way& way) { return way.span.step; });
    if (held_.nodes().empty()) {
      for (const Way& way : ways) axes_.push_back({way.span});
    }
    std::vector<std::pair<RunAxis*, Way>> matches;
    std::vector<AxisSpan> spans;
    for (RunAxis& axis : axes_) {
      const auto way = std::ranges::find_if(ways, [&](const Way& each) { return continues(axis, each); });
      if (way == ways.end()) continue;
      way->span = spans.emplace_back(AxisSpan{axis.span.size, std::min(axis.span.step, way->span.step)});
      matches.emplace_back(&axis, std::move(*way));
      ways.erase(way);
    }
    const int64_t bytes = std::max(bytes_, bytes_moved(operands));
    int64_t slab = bytes;
    slab_lengths(spans, slab, tuning_.largest_slab, tuning_.least_slab_run);
    if (slab > tuning_.largest_slab) return false;

    std::vector<RunAxis> kept;
    for (auto& [axis, way] : matches) kept.push_back(extended(std::move(*axis), way));
    axes_ = std::move(kept);
    bytes_ = bytes;
    has_reuse_ |= held_.feeds(node);
    held_.add(node);
    return true;
  }

  // None if they would not pay, or round differently. `uses` counts the nodes' tensors on each buffer of the graph.
  std::vector<Node> loops(const std::vector<int>& uses) const {
    if (!has_reuse_) return {};
    std::map<std::size_t, int> own_uses;
    for (const Node& node : held_.nodes()) {
      graph_.for_each_read(node, [&](std::size_t id) { ++own_uses[id]; });
      graph_.for_each_write(node, [&](std::size_t id) { ++own_uses[id]; });
    }
    std::set<std::size_t> locals;
    for (const auto& [id, count] : own_uses) {
      if (graph_.buffers[id].kind == Buffer::Kind::temporary && count == uses[id]) locals.insert(id);
    }
    // A kernel that takes a small slab in another way than the whole may not do so with a larger one.
    for (int64_t aim = tuning_.slab_bytes; aim <= tuning_.largest_slab; aim *= 2) {
      if (std::vector<Node> made = loops_for(aim, locals); !made.empty()) return made;
    }
    return {};
  }

 private:
  // One of a node's cuts.
  struct Way {
    Dims dims;
    AxisSpan span;
    std::vector<std::pair<std::size_t, Section>> sections = {};
  };

  Way way_of(const Node& node, const TensorList& operands, const Dims& dims) const {
    Way way{dims, {}};
    int64_t largest = 0;
    for (int64_t i = 0; const Tensor& operand : operands) {
      for (int plane = 0; plane < plane_count(operand.dtype()); ++plane) {
        way.sections.emplace_back(graph_.id_of(operand.impl().planes[plane]),
                                  Section(operand, plane, way.dims[i], i < std::ssize(node.result.tensors())));
      }
      if (const int64_t step = std::abs(way.sections.back().second.step);
          step > 0 && distinct_bytes(operand) > largest) {
        largest = distinct_bytes(operand);
        way.span = {operand.shape()[way.dims[i]], step};
      }
      ++i;
    }
    return way;
  }

  static bool continues(const RunAxis& axis, const Way& way) {
    if (way.span.size != axis.span.size || way.span.step == 0) return false;
    return std::ranges::all_of(way.sections, [&](const auto& own) {
      const auto agrees = [&](const Section& other) { return own.second.keeps_step_with(other, axis.span.size); };
      const auto earlier = axis.sections.find(own.first);
      return (earlier == axis.sections.end() || std::ranges::all_of(earlier->second, agrees)) &&
             std::ranges::all_of(way.sections,
                                 [&](const auto& other) { return other.first != own.first || agrees(other.second); });
    });
  }

  static RunAxis extended(RunAxis axis, const Way& way) {
    axis.span = way.span;
    axis.dims.push_back(way.dims);
    for (const auto& [id, section] : way.sections) {
      if (std::ranges::count(axis.sections[id], section) == 0) axis.sections[id].push_back(section);
    }
    return axis;
  }

  std::vector<Node> loops_for(int64_t aim, const std::set<std::size_t>& locals) const {
    std::vector<AxisSpan> spans;
    for (const RunAxis& axis : axes_) spans.push_back(axis.span);
    int64_t bytes = bytes_;
    const Dims lengths = slab_lengths(spans, bytes, aim, tuning_.least_slab_run);
    std::vector<SlabCut> cuts;
    for (int64_t i = 0; const RunAxis& axis : axes_) {
      const int64_t length = lengths[i++];
      if (length < axis.span.size) cuts.push_back({&axis.dims, axis.span.size, length, axis.span.size / length});
    }
    if (cuts.empty()) return {};
    std::vector<std::vector<SlabCut>> parts{cuts};
    if (SlabCut& last = cuts.back(); last.size % last.length != 0) {  // The last slab takes the rest too.
      last.first = --parts[0].back().count * last.length;
      last.length = last.size - last.first;
      last.count = 1;
      parts.push_back(cuts);
    }
    std::vector<Node> made;
    for (const std::vector<SlabCut>& part : parts) {
      std::optional<Node> loop = slab_loop(graph_, held_.nodes(), part, locals);
      if (!loop) return {};
      made.push_back(std::move(*loop));
    }
    return made;
  }

  const GraphData& graph_;
  Device device_;
  const backend::Tuning& tuning_;
  HeldBack held_;
  std::vector<RunAxis> axes_;  // Outermost first.
  int64_t bytes_ = 0;          // Of the largest node.
  bool has_reuse_ = false;
};

}  // namespace

bool cut_into_slabs(GraphData& graph) {
  const std::vector<int> uses = graph.use_counts();
  bool has_cut = false;
  std::optional<SlabRun> run;
  const auto close = [&] {
    if (!run) return;
    const std::vector<Node> loops = run->loops(uses);
    has_cut |= !loops.empty();
    std::ranges::copy(loops.empty() ? run->held().nodes() : loops, std::back_inserter(graph.nodes));
    run.reset();
  };
  for (Node& node : std::exchange(graph.nodes, {})) {
    const backend::Tuning& tuning = tuning_for(graph, node.device);
    const bool is_large = tuning.slab_bytes > 0 && node.device.is_host() && fuser_for(graph, node) &&
                          bytes_moved(operands_of(node)) >= 2 * tuning.largest_slab;
    if (!run || is_large || !run->held().lets_pass(node)) {
      if (run && run->join(node)) continue;
      close();
      if (is_large && run.emplace(graph, node.device).join(node)) continue;
      run.reset();
    }
    graph.nodes.push_back(std::move(node));
  }
  close();
  return has_cut;
}

}  // namespace argand::detail
