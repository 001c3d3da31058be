#pragma once

// Functions that stay one step of a graph. Outside of a transform each is just a call of `function`.

#include "argand/graph/transform/values.h"

namespace argand::detail::transform {

/// The backward pass keeps only the arguments, and runs the function again.
TensorList call_checkpointed(const ListFunction& function, const TensorList& args);
/// `derivative` takes the arguments and then their tangents, and gives those of the results.
TensorList call_with_derivative(const ListFunction& function, const ListFunction& derivative, const TensorList& args);
/// For a linear function. `adjoint` takes the cotangents of the results, and gives those of the arguments.
TensorList call_with_adjoint(const ListFunction& function, const ListFunction& adjoint, const TensorList& args);

/// Throws unless what a user's `rule` has made has the shapes of `models`.
void check_rule_results(const std::string& rule, const TensorList& made, const TensorList& models);

}  // namespace argand::detail::transform
