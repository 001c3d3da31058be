#include "cpu/engine/panel.h"

#include <algorithm>
#include <cstdlib>

#include "argand/core/shape.h"
#include "cpu/engine/parallel.h"

namespace argand::cpu {
namespace {

struct Axis {
  int64_t size = 1;
  int64_t steps[3] = {};

  bool continues_into(const Axis& outer) const {
    return std::ranges::equal(steps, outer.steps, [&](int64_t step, int64_t next) { return step * size == next; });
  }
};

}  // namespace

void run_on_panels(const Dims& shape, int64_t dim, std::initializer_list<Dims> strides, int64_t cost,
                   void (*body)(const void*, const Panel&), const void* context) {
  if (shape.contains(0)) return;
  const auto axis_of = [&](int64_t at) {
    Axis axis{shape[at]};
    std::ranges::transform(strides, axis.steps, [&](const Dims& steps) { return steps[at]; });
    return axis;
  };
  const auto is_inside = [](const Axis& a, const Axis& b) { return std::abs(a.steps[0]) < std::abs(b.steps[0]); };
  // The other dimensions, innermost first, with those that run on from each other joined.
  Axis axes[max_rank];
  int64_t rank = 0;
  for (int64_t at = shape.size() - 1; at >= 0; --at) {
    if (at == dim || shape[at] == 1) continue;
    const Axis axis = axis_of(at);
    if (rank > 0 && axes[rank - 1].continues_into(axis)) {
      axes[rank - 1].size *= axis.size;
      continue;
    }
    int64_t place = rank++;
    for (; place > 0 && is_inside(axis, axes[place - 1]); --place) axes[place] = axes[place - 1];
    axes[place] = axis;
  }

  const Axis line = axis_of(dim);
  const Axis across = axes[0];
  constexpr int64_t shortest_line = 16;  // Below this, the calls would cost more than the order of reads saves.
  const int64_t width = is_inside(across, line) || line.size < shortest_line ? std::min(across.size, panel_width) : 1;
  axes[0].size = detail::ceil_div(across.size, width);
  for (int64_t& step : axes[0].steps) step *= width;
  int64_t count = 1;
  for (int64_t at = 0; at < rank; ++at) count *= axes[at].size;

  parallel_for(count, std::min(line.size, thread_work) * width * cost, [&](int64_t first, int64_t last) {
    Panel panel{line.size, width, {}};
    for (int i = 0; i < 3; ++i) panel.operands[i] = {0, line.steps[i], across.steps[i]};
    int64_t index[max_rank] = {};
    const auto move = [&](int64_t at, int64_t by) {
      index[at] += by;
      for (int i = 0; i < 3; ++i) panel.operands[i].start += by * axes[at].steps[i];
    };
    for (int64_t at = 0, rest = first; at < rank; rest /= axes[at++].size) move(at, rest % axes[at].size);
    for (int64_t item = first; item < last; ++item) {
      panel.width = std::min(width, across.size - index[0] * width);
      body(context, panel);
      int64_t at = 0;
      for (; at < rank && index[at] + 1 == axes[at].size; ++at) move(at, -index[at]);
      if (at < rank) move(at, 1);
    }
  });
}

}  // namespace argand::cpu
