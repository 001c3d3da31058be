#include "argand/complex/product.h"

#include "tables/tables.h"

namespace argand::detail {

void add_product_tables(Registry& registry) {
  add_product_primitives(registry);
  add_product_decompositions({registry});
  add_product_rules(registry);
}

}  // namespace argand::detail
