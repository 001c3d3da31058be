#include "argand/decomp/convolution.h"
#include "argand/decomp/einsum.h"
#include "tables/tables.h"

namespace argand::detail {

void add_contraction_tables(Registry& registry) {
  const Decomposer decompose{registry};
  add_convolution_decompositions(decompose);
  decompose(op::einsum, contracted);
}

}  // namespace argand::detail
