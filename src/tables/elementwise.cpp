#include "argand/complex/elementwise.h"

#include "tables/tables.h"

namespace argand::detail {

void add_elementwise_tables(Registry& registry) {
  add_elementwise_ops(registry);
  add_elementwise_bodies(registry);
}

}  // namespace argand::detail
