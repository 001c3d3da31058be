#pragma once

#include "argand/dispatch/registry.h"

namespace argand::detail {

/// Or else the reason why this build has none.
void add_eigen_backend(Registry& registry);

}  // namespace argand::detail
