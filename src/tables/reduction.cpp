#include "argand/complex/table.h"
#include "argand/decomp/stable.h"
#include "tables/tables.h"

namespace argand::detail {

void add_reduction_tables(Registry& registry) {
  const Decomposer decompose{registry};
  add_reduction_primitives(registry);
  add_reduction_decompositions(decompose);
  add_stable_decompositions(decompose);
}

void add_complex_table(Registry& registry) { add_complex_rules(registry); }

}  // namespace argand::detail
