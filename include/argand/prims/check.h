#pragma once

#include <optional>
#include <string>

#include "argand/dispatch/op.h"

namespace argand::prims {

namespace ARGAND_PER_MODULE op {
inline constinit Op check{
    "prims::check(Tensor condition, str message, *, str error=\"ValueError\", Tensor? value=None) -> ()",
    "Throws that error unless all of condition is true. In message, {index} is the first place where it is not, and "
    "{value} is value's element there."};
}  // namespace op

struct CheckOptions {
  std::string error = "ValueError";  ///< Or "ShapeError", "IndexError" or "LinAlgError".
  std::optional<Tensor> value = {};  ///< It has the shape of the condition.
};

/// A check on elements. Unlike a test of `item`, it can be traced, and a compiled function makes it at each call.
inline void check(const Tensor& condition, const std::string& message, const CheckOptions& options = {}) {
  dispatch<Value>(op::check, condition, message, options.error, options.value);
}

}  // namespace argand::prims
