#pragma once

#include <cstdint>
#include <initializer_list>

#include "cpu/engine/tuning.h"

namespace argand::cpu {

using std::int64_t;

/// The threads that a `parallel_for` could use here.
int usable_threads();

/// Whether this thread runs a slab, whose operands are then likely to be in memory, small as they are.
inline constinit thread_local bool runs_slab = false;

/// The fewest items of `cost` nanoseconds each that make up `work`.
inline int64_t items_in(int64_t work, int64_t cost) { return work / (cost > 0 ? cost : 1) + 1; }

void run_in_parallel(int64_t count, int64_t cost, void (*body)(const void*, int64_t, int64_t), const void* context,
                     std::initializer_list<int64_t> scratch);

/// Calls `body(first, last)` on ranges that cover [0, count), on several threads if `count` items of `cost`
/// nanoseconds each are worth it. A result must not depend on how the range is cut. Helpers take on the
/// caller's floating-point modes, a nested call stays on its thread, and an exception from `body` is rethrown.
///
/// A body that writes in place lists the bytes of its nested `Scratch` buffers in `scratch`. Each thread then gets them
/// before it takes any range, so that a lack of memory cannot leave the work half done.
template <class Body>
void parallel_for(int64_t count, int64_t cost, const Body& body, std::initializer_list<int64_t> scratch = {}) {
  if (count < 2 * items_in(tuning::awake_thread_work, cost)) return count > 0 ? body(int64_t{0}, count) : void();
  run_in_parallel(
      count, cost,
      [](const void* context, int64_t first, int64_t last) { (*static_cast<const Body*>(context))(first, last); },
      &body, scratch);
}

}  // namespace argand::cpu
