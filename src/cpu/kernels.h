#pragma once

// The CPU backend: each family of kernels, and the list of them.

#include "argand/dispatch/registry.h"

namespace argand::cpu {

/// What `compile` may ask of a writer, as in `detail::Implementation`.
struct Abilities {
  bool may_overwrite = false;
  bool takes_conjugates = false;
};

/// Registers kernels that fill a result which the op's meta function has checked and described. A writer takes
/// that result, allocated, and then the op's arguments. It takes working memory from `Scratch`, and calls no op.
struct Writers {
  /// For real calls. The reference backend gets those of primitives.
  void real(const OpNames& ops, const Function& writer) const;
  /// For complex calls, on "cpu" alone.
  void complex(const OpNames& ops, const Function& writer, const Abilities& abilities = {}) const;
  /// For real and complex calls on both backends: no rule over real ops gives a factorisation.
  void factorisation(const OpNames& ops, const Function& writer) const;

  Registry& registry;
};

void add_elementwise_kernels(Registry& registry);
void add_indexing_kernels(const Writers& writers);
void add_memory_kernels(const Writers& writers);
void add_extreme_kernels(const Writers& writers);
void add_scan_kernels(const Writers& writers);
void add_sort_kernels(const Writers& writers);
void add_random_kernels(const Writers& writers);
void add_reduction_kernels(const Writers& writers);
void add_signal_kernels(const Writers& writers);
void add_fft_kernels(const Writers& writers);
void add_product_kernels(const Writers& writers);
void add_solver_kernels(const Writers& writers);
void add_factorisation_kernels(const Writers& writers);

/// Lets `compile` fuse.
void add_fuser();

void add_kernels(Registry& registry);

}  // namespace argand::cpu
