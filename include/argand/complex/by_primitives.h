#pragma once

#include "argand/dispatch/op.h"

namespace argand::detail {

/// A call of an elementwise op without a kernel of its own: promote and broadcast, then call the primitives of its
/// formula. That is the decomposition of a real call, and the custom rule of a complex one.
Value by_primitives(const Call& call);

}  // namespace argand::detail
