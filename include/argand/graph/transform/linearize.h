#pragma once

#include "argand/graph/transform/values.h"

namespace argand::detail::transform {

/// Forward mode. The new graph also takes a tangent for each input, and goes on to give one for each output. Only the
/// inputs for which `tangents` is defined have any.
ValueGraph linearized(const ValueGraph& graph, const TensorList& tangents);

/// Whether the rule that runs now is being differentiated along shifts, and not for a second derivative.
bool& is_expanding_poles();

}  // namespace argand::detail::transform
