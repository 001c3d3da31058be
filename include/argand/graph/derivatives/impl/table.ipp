// The families are listed by name, since self-registering globals would vanish from a static library.

#include "argand/graph/derivatives/elementwise.h"
#include "argand/graph/derivatives/fft.h"
#include "argand/graph/derivatives/indexing.h"
#include "argand/graph/derivatives/nufft.h"
#include "argand/graph/derivatives/product.h"
#include "argand/graph/derivatives/reduction.h"
#include "argand/graph/derivatives/signal.h"
#include "argand/graph/derivatives/solve.h"
#include "argand/graph/derivatives/table.h"
#include "argand/graph/derivatives/vectors.h"

namespace argand::detail {

void add_derivatives(Registry& registry) {
  const transform::Rules rules{registry};
  add_elementwise_derivatives(rules);
  add_reduction_derivatives(rules);
  add_indexing_derivatives(rules);
  add_fft_derivatives(rules);
  add_nufft_derivatives(rules);
  add_product_derivatives(rules);
  add_signal_derivatives(rules);
  add_solver_derivatives(rules);
  add_vector_derivatives(rules);
}

}  // namespace argand::detail
