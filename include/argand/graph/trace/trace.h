#pragma once

#include <optional>
#include <span>

#include "argand/decomp/in_place.h"
#include "argand/graph/trace/ir.h"

namespace argand::detail {

/// Traces `body`, followed by the stores of its results if there are destinations.
GraphData trace(const Body& body, Args args, std::optional<std::span<const Tensor>> destinations);

}  // namespace argand::detail
