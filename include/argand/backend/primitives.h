#pragma once

// The contract with a backend. With kernels for these, rules and decompositions give it every other op.

#include <string>
#include <vector>

#include "argand/dispatch/registry.h"

namespace argand::backend {

struct Primitive {
  std::string name;
  bool needs_complex_kernel = false;  ///< Besides the real one, since no rule over real kernels gives it.
};

/// In order of name. `Registry::missing_primitives` tells which a backend still needs; the others have a default
/// decomposition.
const std::vector<Primitive>& primitives();

}  // namespace argand::backend

namespace argand::detail {
/// Every op, with all but kernels.
void add_built_in_ops(Registry& registry);
}  // namespace argand::detail
