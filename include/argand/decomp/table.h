#pragma once

// What the families of the decomposition table share. A decomposition is ordinary tensor code, written once
// for real and complex input; it must not read elements unless its op's shape depends on them.

#include "argand/core/check.h"
#include "argand/core/layout.h"
#include "argand/core/print.h"
#include "argand/core/promotion.h"
#include "argand/decomp/in_place.h"
#include "argand/dispatch/registry.h"
#include "argand/ops/copy.h"
#include "argand/ops/creation.h"
#include "argand/ops/operators.h"
#include "argand/ops/parts.h"
#include "argand/ops/view.h"

namespace argand::detail {

/// `decompose(op::name, body)` adds a row to the table.
struct Decomposer {
  void operator()(const OpNames& ops, const Function& body) const { registry.register_decomposition(ops, body); }

  Registry& registry;
};

}  // namespace argand::detail
