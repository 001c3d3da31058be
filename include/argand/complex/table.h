#pragma once

#include "argand/complex/rules.h"

namespace argand::detail {

/// Gives the built-in ops their complex rules. It comes after `add_decompositions`.
void add_complex_rules(Registry& registry);

}  // namespace argand::detail
