#pragma once

// Functions that stay one step of a graph. Outside of a transform each calls `function`, and copies a result
// that shares memory.

#include "argand/graph/transform/values.h"

namespace argand::detail::transform {

/// The backward pass keeps only the arguments, and runs the function again.
TensorList call_checkpointed(const ListFunction& function, const TensorList& args);
/// `derivative` takes the arguments and then their tangents, and gives those of the results.
TensorList call_with_derivative(const ListFunction& function, const ListFunction& derivative, const TensorList& args);
/// For a linear function. `adjoint` takes the cotangents of the results, and gives those of the arguments.
TensorList call_with_adjoint(const ListFunction& function, const ListFunction& adjoint, const TensorList& args);

/// Throws unless a user's rule gives the shapes of `models`, and has no term without its inputs from `first_linear` on.
void check_rule(const std::string& name, const ValueGraph& rule, std::size_t first_linear, const TensorList& models);

}  // namespace argand::detail::transform
