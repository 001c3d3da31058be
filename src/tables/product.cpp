#include "tables/tables.h"

namespace argand::detail {

void add_product_tables(Registry& /*registry*/) {}

}  // namespace argand::detail
