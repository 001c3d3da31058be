#include "argand/decomp/arrange.h"
#include "argand/decomp/pad.h"
#include "argand/decomp/primitive.h"
#include "argand/decomp/shape.h"
#include "tables/tables.h"

namespace argand::detail {

void add_arrangement_tables(Registry& registry) {
  const Decomposer decompose{registry};
  add_shape_decompositions(decompose);
  add_arrangement_decompositions(decompose);
  add_pad_decompositions(decompose);
  add_view_primitives(decompose);
  add_copy_primitives(decompose);
}

}  // namespace argand::detail
