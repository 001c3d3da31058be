#pragma once

// How an op of your own comes to take complex input. A name without an overload covers all overloads.

#include <string>

#include "argand/core/complex_tensor.h"
#include "argand/core/error.h"
#include "argand/dispatch/registry.h"

namespace argand {

/// Any function as the rule. It receives the arguments as they are, and usually splits them into real calls.
void register_complex(Registry& registry, const OpNames& ops, const Function& rule,
                      const RegisterOptions& options = {});

// A rule of the next three kinds refuses a schema that it cannot serve, and at the call an argument that it cannot.
// A complex number that is none of its operands must have no imaginary part.

/// For an op that is linear in its complex tensors and has real coefficients: the op on each plane. Real tensors,
/// such as indices, go to both calls. A complex `dtype` argument maps to its real one, and a real one is refused.
void register_simple(Registry& registry, const OpNames& ops, const RegisterOptions& options = {});

/// For an op that is jointly linear in its first argument and its next tensor or `Scalar` that is not an index
/// or a mask: re with re and im with im, after a complex `alpha` has been multiplied into the second.
void register_binary_linear(Registry& registry, const OpNames& ops, const RegisterOptions& options = {});

/// For an op that is linear in each of its first two arguments: (ac - bd, ad + bc) in the promoted dtype.
/// A real operand costs two calls, not four. An argument named `bias` is added once, and `alpha` scales the product.
void register_binary_nonlinear(Registry& registry, const OpNames& ops, const RegisterOptions& options = {});

namespace detail {
/// The sets of a call's arguments, as bits, in each of which a rule of that kind takes the op to be jointly linear.
std::vector<unsigned> linear_operands(RuleKind kind, const Call& call);
void register_thrower(Registry& registry, const OpNames& ops, void (*raise)(const std::string&),
                      const std::string& reason, const RegisterOptions& options);
}  // namespace detail

/// For an op with no complex meaning. `reason` says why, and what to use instead.
template <std::derived_from<Error> E = TypeError>
void register_error(Registry& registry, const OpNames& ops, const std::string& reason,
                    const RegisterOptions& options = {}) {
  detail::register_thrower(
      registry, ops, [](const std::string& message) { throw E(message); }, reason, options);
}

/// The rule of an op, its own or its name's. Empty if it has none.
Function lookup_complex(const Registry& registry, std::string_view name);
inline Function lookup_complex(std::string_view name) { return lookup_complex(default_registry(), name); }

struct SplitValue {
  Value re;
  Value im;
};

/// The parts of a tensor, a number or a list of either; a real one has zeros for `im`. Both parts of a dtype
/// are its real dtype, and those of anything else are the value itself.
SplitValue split_complex_arg(const Value& arg);

/// The tensors, converted to the dtype that they promote to.
TensorList promote_tensors(const TensorList& tensors);

}  // namespace argand
