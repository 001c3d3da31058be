#pragma once

// The parts of the default registry. Each is a file of its own only so that they compile in parallel.

#include "argand/dispatch/registry.h"

namespace argand::detail {

void add_arrangement_tables(Registry& registry);
void add_basic_tables(Registry& registry);
void add_elementwise_tables(Registry& registry);
void add_fft_tables(Registry& registry);
void add_indexing_tables(Registry& registry);
void add_linalg_tables(Registry& registry);
void add_numeric_tables(Registry& registry);
void add_contraction_tables(Registry& registry);
void add_product_tables(Registry& registry);
void add_reduction_tables(Registry& registry);
void add_signal_tables(Registry& registry);
/// It names ops of the other parts, so it comes after them.
void add_complex_table(Registry& registry);

}  // namespace argand::detail
