#include "argand/decomp/pointwise.h"
#include "argand/decomp/series.h"
#include "argand/decomp/statistics.h"
#include "tables/tables.h"

namespace argand::detail {

void add_numeric_tables(Registry& registry) {
  const Decomposer decompose{registry};
  add_pointwise_decompositions(decompose);
  add_series_decompositions(decompose);
  add_statistics_decompositions(decompose);
}

}  // namespace argand::detail
