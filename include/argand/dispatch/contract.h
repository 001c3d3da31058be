#pragma once

// Holding a body to its op's schema, and a kernel to its meta function. The built-in ones are trusted at run time.

#include <string>

#include "argand/dispatch/op.h"

namespace argand::detail {

/// As in "complex rule".
const char* name_of(SlotKind kind);

/// Why the C++ signature of `implementation` cannot serve `schema`. Empty if it can.
std::string signature_fault(const Implementation& implementation, SlotKind kind, const Schema& schema);

/// The function of `implementation`, with a check of each result, and in a form that `withdraw` takes.
Function guarded(const Implementation& implementation, SlotKind kind);
/// Destroys the function inside, once no call of it runs. Later calls throw.
void withdraw(const Function& guarded);

/// Throws unless what a kernel has `made` has the shapes, dtypes and devices that the meta function `described`.
void check_against_meta(const OpEntry& op, const Value& made, const Value& described);

/// Whether `tensor` may share memory with one in `values`.
bool overlaps_any(const Tensor& tensor, Args values);

/// A kernel's `result`, with a copy of each tensor that the schema calls new, and that is not.
Value with_own_memory(const Call& call, const Value& result);

}  // namespace argand::detail
