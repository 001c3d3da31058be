#include "tables/tables.h"

namespace argand::detail {

void add_fft_tables(Registry& /*registry*/) {}

}  // namespace argand::detail
