#include "argand/decomp/copy.h"
#include "argand/decomp/creation.h"
#include "argand/decomp/parts.h"
#include "argand/decomp/random.h"
#include "argand/decomp/sampled.h"
#include "argand/decomp/view.h"
#include "argand/prims/meta/memory.h"
#include "argand/prims/meta/random.h"
#include "tables/tables.h"

namespace argand::detail {

void add_basic_tables(Registry& registry) {
  add_memory_primitives(registry);
  add_random_primitives(registry);
  const Decomposer decompose{registry};
  add_view_decompositions(decompose);
  add_copy_decompositions(decompose);
  add_creation_decompositions(decompose);
  add_part_decompositions(decompose);
  add_random_decompositions(decompose);
  add_sampled_decompositions(decompose);
}

}  // namespace argand::detail
