#pragma once

// The parts of the default registry. Each is a file of its own only so that they compile in parallel.

#include "argand/dispatch/registry.h"

namespace argand::detail {

void add_basic_tables(Registry& registry);
void add_elementwise_tables(Registry& registry);
void add_fft_tables(Registry& registry);
void add_product_tables(Registry& registry);

}  // namespace argand::detail
