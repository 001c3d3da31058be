#include "cpu/engine/panel.h"

#include <algorithm>
#include <cstdlib>

#include "cpu/engine/nest.h"
#include "cpu/engine/tuning.h"
#include "cpu/threads/parallel.h"

namespace argand::cpu {

void run_on_panels(const Dims& shape, int64_t dim, std::initializer_list<Dims> strides, int64_t cost,
                   int64_t shortest_lone, void (*body)(const void*, const Panel&), const void* context) {
  if (shape.contains(0)) return;
  const auto step_of = [&](int64_t at, std::size_t i) { return i < strides.size() ? strides.begin()[i][at] : 0; };
  Nest<3> nest;
  nest.add_in_memory_order(shape, dim, 0, step_of);
  const int across = nest.inner();
  const bool is_inside = std::abs(nest.step(across, 0)) < std::abs(step_of(dim, 0));
  const int64_t width = is_inside || shape[dim] < shortest_lone ? std::min(nest.size(across), tuning::panel_width) : 1;
  nest.set_block(across, width);

  parallel_for(nest.count(), std::min(shape[dim], tuning::thread_work) * width * cost,
               [&](int64_t first, int64_t last) {
                 Panel panel{shape[dim], width, {}};
                 for (std::size_t i = 0; i < 3; ++i) panel.operands[i] = {0, step_of(dim, i), nest.step(across, i)};
                 for (auto at = nest.at(first); first < last; ++first, at.advance()) {
                   panel.width = at.extent(across);
                   for (std::size_t i = 0; i < 3; ++i) panel.operands[i].start = at.offset(i);
                   body(context, panel);
                 }
               });
}

}  // namespace argand::cpu
