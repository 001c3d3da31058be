#pragma once

#include <optional>
#include <span>

#include "argand/graph/trace/ir.h"

namespace argand::detail {

/// Traces `body`, followed by the stores of its results if there are destinations.
GraphData trace(const Body& body, Args args, std::optional<std::span<const Tensor>> destinations);

/// Copies each tensor of `results` to its destination, as if all were read first.
void store_results(std::span<const Tensor> destinations, const Value& results);

}  // namespace argand::detail
