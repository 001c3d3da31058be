#pragma once

#include "argand/dispatch/registry.h"

namespace argand::detail {

/// Defines every other op, by its decomposition. It comes after `add_primitives`.
void add_decompositions(Registry& registry);

}  // namespace argand::detail
