#pragma once

// The CPU backend: each family of kernels, and the list of them.

#include "argand/backend/writers.h"

namespace argand::cpu {

// A writer takes working memory from `Scratch`, and calls no op.
using backend::Writers;

void add_elementwise_kernels(const Writers& writers);
void add_indexing_kernels(const Writers& writers);
void add_mask_kernels(const Writers& writers);
void add_memory_kernels(const Writers& writers);
void add_extreme_kernels(const Writers& writers);
void add_total_kernels(const Writers& writers);
void add_scan_kernels(const Writers& writers);
void add_sort_kernels(const Writers& writers);
void add_random_kernels(const Writers& writers);
void add_reduction_kernels(const Writers& writers);
void add_signal_kernels(const Writers& writers);
void add_gate_kernels(const Writers& writers);
void add_shortcuts(const Writers& writers);
void add_fft_kernels(const Writers& writers);
void add_nufft_kernels(const Writers& writers);
void add_product_kernels(const Writers& writers);
void add_determinant_kernels(const Writers& writers);
void add_solver_kernels(const Writers& writers);
void add_factorisation_kernels(const Writers& writers);

/// Lets `compile` fuse.
void add_fuser(const Backend& cpu);

void add_kernels(Registry& registry);

using backend::write_by_decomposition;

}  // namespace argand::cpu
