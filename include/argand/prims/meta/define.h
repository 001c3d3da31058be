#pragma once

// How the built-in ops are defined: each at its first mention, and as pure.

#include "argand/dispatch/registry.h"

namespace argand::detail {

inline const OpNames& define_pure(Registry& registry, const OpNames& ops, Purity purity = Purity::pure) {
  for (const OpNames::Name& op : ops.names()) {
    if (op.declaration && !registry.find(op.name))
      registry.define(op.declaration->schema(), op.declaration->doc(), {.purity = purity});
  }
  return ops;
}

/// An op that only the library calls. Later mentions take the name that this gives.
inline std::string define_private(Registry& registry, const Op& op) {
  return registry.define(op.schema(), op.doc(), {.is_private = true, .purity = Purity::pure}).name();
}

inline void define_core(Registry& registry, const OpNames& ops, const Function& meta) {
  registry.register_meta(define_pure(registry, ops), meta);
}

/// For one that an element can make throw.
inline void define_checking(Registry& registry, const OpNames& ops, const Function& meta) {
  registry.register_meta(define_pure(registry, ops, Purity::checks), meta);
}

}  // namespace argand::detail
