#pragma once

#include "argand/complex/rules.h"

namespace argand::detail {

/// Gives each op of the elementwise table its decomposition and its complex rule.
void add_elementwise_rules(Registry& registry);

}  // namespace argand::detail
