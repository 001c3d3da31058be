#include "argand/decomp/indexing.h"

#include "argand/decomp/order.h"
#include "argand/prims/meta/indexing.h"
#include "tables/tables.h"

namespace argand::detail {

void add_indexing_tables(Registry& registry) {
  const Decomposer decompose{registry};
  add_indexing_primitives(registry);
  add_gather_decompositions(decompose);
  add_indexing_decompositions(decompose);
  add_order_decompositions(decompose);
}

}  // namespace argand::detail
