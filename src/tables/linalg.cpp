#include "argand/complex/linalg.h"

#include "tables/tables.h"

namespace argand::detail {

void add_linalg_tables(Registry& registry) {
  add_linalg_primitives(registry);
  add_solver_decompositions({registry});
  add_linalg_decompositions({registry});
  add_linalg_rules(registry);
}

}  // namespace argand::detail
