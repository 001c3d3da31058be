// The families are listed by name, since self-registering globals would vanish from a static library.

#include "argand/prims/elementwise_plan.h"
#include "argand/prims/meta/check.h"
#include "argand/prims/meta/fft.h"
#include "argand/prims/meta/indexing.h"
#include "argand/prims/meta/linalg.h"
#include "argand/prims/meta/memory.h"
#include "argand/prims/meta/product.h"
#include "argand/prims/meta/random.h"
#include "argand/prims/meta/reduction.h"
#include "argand/prims/table.h"

namespace argand::detail {

void add_primitives(Registry& registry) {
  add_elementwise_ops(registry);
  add_check_primitives(registry);
  add_memory_primitives(registry);
  add_random_primitives(registry);
  add_reduction_primitives(registry);
  add_indexing_primitives(registry);
  add_product_primitives(registry);
  add_fft_primitives(registry);
  add_linalg_primitives(registry);
}

}  // namespace argand::detail
