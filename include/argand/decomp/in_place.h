#pragma once

#include "argand/dispatch/registry.h"

namespace argand {

/// Gives ops such as "dsp::smooth_" the body of the op without the underscore, whose result they then store in
/// their first argument. So they act as if all inputs were read first, and change nothing if they throw.
void register_in_place(Registry& registry, const OpNames& ops, const RegisterOptions& options = {});

namespace detail {

/// Checks that `self` can take `result`, stores it there, and gives `self`.
Tensor store_in_place(const Tensor& self, const Tensor& result);

}  // namespace detail
}  // namespace argand
