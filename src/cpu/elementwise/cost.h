#pragma once

#include "argand/prims/elementwise_row.h"
#include "cpu/engine/tuning.h"

namespace argand::cpu {

/// Roughly nanoseconds per four elements, for deciding when threads pay.
inline int64_t cost_of(detail::Fn fn, DType dtype) {
  const detail::ElementwiseRow& row = detail::row_of(fn);
  const bool is_heavy = row.traits.takes == detail::Traits::Takes::floating || row.has(detail::Trait::iterates);
  return ((is_heavy ? tuning::heavy_function : 1) * element_size(dtype) + 3) / 4;
}

}  // namespace argand::cpu
