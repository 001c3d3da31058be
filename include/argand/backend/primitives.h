#pragma once

// The contract with a backend. With kernels for these, rules and decompositions give it every other op.

#include <string>
#include <vector>

namespace argand::backend {

struct Primitive {
  std::string name;
  bool needs_complex_kernel = false;  ///< Besides the real one, since no rule over real kernels gives it.
};

/// In order of name. `Registry::missing_primitives` tells which of them a backend lacks.
const std::vector<Primitive>& primitives();

}  // namespace argand::backend
