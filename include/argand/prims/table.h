#pragma once

#include "argand/dispatch/registry.h"

namespace argand::detail {

/// Defines the primitives and the elementwise ops, with their meta functions.
void add_primitives(Registry& registry);

}  // namespace argand::detail
