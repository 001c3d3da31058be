#pragma once

#include "argand/dispatch/registry.h"

namespace argand::detail {

/// Gives the built-in ops their derivatives and adjoints.
void add_derivatives(Registry& registry);

}  // namespace argand::detail
