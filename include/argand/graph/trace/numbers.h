#pragma once

// The Scalars of a graph: literals, and those that stand for arguments.

#include <vector>

#include "argand/core/override.h"
#include "argand/core/scalar_origin.h"
#include "argand/dispatch/value.h"

namespace argand::detail {

/// The position of the argument that a Scalar of a graph stands for, or -1 if it is a literal.
int parameter_of(const Scalar& number);
/// What a Scalar of a graph is in a call with `args`.
Scalar resolve(const Scalar& number, Args args);
/// Compares arguments that are not tensors, numbers by their bits.
bool same_literal(const Value& a, const Value& b);

/// Tags the Scalar arguments of a trace, and learns which of them the function looks at.
class TracedNumbers {
 public:
  explicit TracedNumbers(std::vector<Value>& parameters);

  /// A number that is not a live parameter of this trace becomes a literal.
  void freeze(Value& value) const;

 private:
  bool is_ours(const Scalar& number) const;
  static void hear(void* context, std::uint32_t tag);

  std::vector<bool> looked_at_;
  std::uint32_t serial_;
  Override<ScalarOrigin::Listener> listening_{ScalarOrigin::listener(), {hear, this}};
};

}  // namespace argand::detail
