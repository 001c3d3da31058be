#pragma once

// For kernels that work along one dimension. Where that dimension is not the innermost in memory, neighbouring
// lines are handed over together, so that a kernel can still read memory in order.

#include <initializer_list>

#include "argand/core/dims.h"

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
                   void (*body)(const void*, const Panel&), const void* context);

/// Calls `body(panel)` until every line along `dim` has been in one, on several threads if elements of `cost`
/// nanoseconds are worth it. `strides` has an entry for each operand; the first decides which lines are neighbours.
template <class Body>
void for_each_panel(const Dims& shape, int64_t dim, std::initializer_list<Dims> strides, int64_t cost,
                    const Body& body) {
  run_on_panels(
      shape, dim, strides, cost,
      [](const void* context, const Panel& panel) { (*static_cast<const Body*>(context))(panel); }, &body);
}

}  // namespace argand::cpu
