#pragma once

#include <vector>

#include "argand/dispatch/op.h"

namespace argand::test {

/// Seeded arguments for call number `call` of an op, sensible or not.
std::vector<Value> random_arguments(const OpEntry& op, int call);

/// The calls to make of each op: `usual`, or ARGAND_TEST_CALLS if that is more.
int calls_per_op(int usual);

/// The results of a seeded call, or the type of its error.
Value outcome_of(const Backend& backend, const OpEntry& op, const std::vector<Value>& args);

std::string describe_call(const OpEntry& op, const std::vector<Value>& args);

}  // namespace argand::test
