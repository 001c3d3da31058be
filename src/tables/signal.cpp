#include "argand/decomp/signal.h"

#include "tables/tables.h"

namespace argand::detail {

void add_signal_tables(Registry& registry) { add_signal_decompositions(registry); }

}  // namespace argand::detail
