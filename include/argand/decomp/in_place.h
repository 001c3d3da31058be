#pragma once

#include "argand/dispatch/registry.h"

namespace argand {

/// Gives ops such as "dsp::smooth_" the body of the op without the underscore, whose result they then store in
/// their first argument. So they act as if all inputs were read first, and change nothing if they throw.
void register_in_place(Registry& registry, const OpNames& ops, const RegisterOptions& options = {});

/// The same for overloads such as "dsp::smooth.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)". They call the
/// overload that their other arguments fit, and store its results in those that they write, which must have the right
/// shapes.
void register_out(Registry& registry, const OpNames& ops, const RegisterOptions& options = {});

namespace detail {

/// Checks that `self` can take `result`, stores it there, and gives `self`.
Tensor store_in_place(const Tensor& self, const Tensor& result);
/// Copies each tensor of `results` to its destination, as if all were read first. Errors name `taker`.
void store_results(std::span<const Tensor> destinations, const Value& results, const char* taker = "into");

}  // namespace detail
}  // namespace argand
