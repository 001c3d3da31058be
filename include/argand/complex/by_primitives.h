#pragma once

#include "argand/prims/elementwise_plan.h"

namespace argand::detail {

/// A call of an elementwise op without a kernel of its own: promote and broadcast, then call the primitives of its
/// formula. That is the decomposition of a real call, and the custom rule of a complex one.
Value by_primitives(const Call& call);
/// The same for a primitive that has a formula in simpler ones.
Value by_simpler_primitives(const Call& call);

/// `result` in the dtype and layout that the plan gives.
Tensor as_planned(const ElementwisePlan& plan, const Tensor& result);

}  // namespace argand::detail
