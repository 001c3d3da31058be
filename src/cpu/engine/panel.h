#pragma once

// For kernels that work along one dimension. Where that dimension is not the innermost in memory, neighbouring
// lines are handed over together, so that a kernel can still read memory in order.

#include <initializer_list>

#include "argand/backend/writers.h"
#include "cpu/engine/tuning.h"

namespace argand::cpu {

/// `width` lines of `length` elements, in each of up to three operands.
struct Panel {
  struct Operand {
    int64_t start;   ///< The offset of the first line's first element.
    int64_t along;   ///< The step within a line.
    int64_t across;  ///< The step from one line to the next.
  };

  int64_t length;
  int64_t width;
  Operand operands[3];
};

void run_on_panels(const Dims& shape, int64_t dim, std::initializer_list<Dims> strides, int64_t cost,
                   int64_t shortest_lone, void (*body)(const void*, const Panel&), const void* context);

/// Calls `body(panel)` until every line along `dim` has been in one, on several threads if elements of `cost`
/// nanoseconds are worth it. `strides` has an entry for each operand; the first decides which lines are neighbours.
/// Lines under `shortest_lone` share a panel however they lie.
template <class Body>
void for_each_panel(const Dims& shape, int64_t dim, std::initializer_list<Dims> strides, int64_t cost, const Body& body,
                    int64_t shortest_lone = tuning::shortest_lone_line) {
  run_on_panels(
      shape, dim, strides, cost, shortest_lone,
      [](const void* context, const Panel& panel) { (*static_cast<const Body*>(context))(panel); }, &body);
}

/// Of an op that takes a tensor and a dimension first, and whose lines give the same in any panel.
inline backend::Independence independent_panels(const Call& call, const Tensor& out) {
  const int64_t rank = call.args[0].to<Tensor>().dim();
  return backend::Independence::beside(detail::wrap_dim(call.args[1].to<int64_t>(), rank), rank, out.dim());
}

}  // namespace argand::cpu
