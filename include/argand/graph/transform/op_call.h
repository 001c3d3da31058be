#pragma once

// The call of an op as an operation, and what the op's rules are given.

#include "argand/graph/transform/values.h"

namespace argand::detail::transform {

/// Its inputs are the tensors of the call. Its results are the arguments that it writes, and then its other results.
OperationRef op_call(const Call& call, const Value& described);
/// Stands for tangents that do not exist. It throws only if they are needed.
TensorList refused_tangents(const std::string& reason, const TensorList& tangents, const TensorList& results);

struct RuleCall : Call {
  template <class T = Tensor>
  decltype(auto) arg(std::size_t position) const {
    return args[position].to<T>();
  }
};

/// A derivative gives the tangent of each result, or none where it is zero.
struct DerivativeCall : RuleCall {
  /// Undefined if it is zero.
  Tensor tangent(std::size_t position) const {
    return tangents[position].is_tensor() ? tangents[position].to<Tensor>() : Tensor();
  }

  Args tangents;  ///< One for each argument.
  const TensorList& results;
};

/// An adjoint gives the cotangent of one argument, which may keep the dimensions that it was broadcast in. The
/// arguments that vary are only types.
struct AdjointCall : RuleCall {
  const Tensor& cotangent() const { return cotangents[0]; }

  const TensorList& cotangents;
  const TensorList& types;  ///< Of the results.
  std::size_t position;
};

/// Throws the error of a function that has no adjoint.
[[noreturn]] void refuse_nonlinear(const std::string& operation, Linearity linearity);

}  // namespace argand::detail::transform
