#pragma once

#include <string>

#include "argand/core/dtype.h"

namespace argand::gpu {

/// The body of a Stockham pass of one radix, which is 1, a power of two or an odd prime. A work item reads `radix`
/// points `in_step` apart, turns point t by `roots[t * turn]`, transforms them, and writes them `out_step` apart, times
/// `scale`.
const std::string& pass_body(int64_t radix, DType real);

}  // namespace argand::gpu
