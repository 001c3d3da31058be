#pragma once

#include "argand/graph/transform/values.h"

namespace argand::detail::transform {

/// Forward mode. The new graph also takes a tangent for each input, and goes on to give one for each output. Only the
/// inputs for which `tangents` is defined have any.
ValueGraph linearized(const ValueGraph& graph, const TensorList& tangents);

}  // namespace argand::detail::transform
