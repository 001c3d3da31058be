#include <memory>

#include "argand/complex/table.h"
#include "argand/core/system.h"
#include "argand/decomp/table.h"
#include "argand/prims/table.h"
#include "cpu/kernels.h"
#include "gpu/kernels.h"

namespace argand {

Registry& default_registry() {
  return *detail::made_once([] {
    auto filled = std::make_unique<Registry>();
    detail::add_primitives(*filled);
    detail::add_decompositions(*filled);
    detail::add_complex_rules(*filled);
    cpu::add_kernels(*filled);
    gpu::add_runtimes();
    return filled.release();
  });
}

}  // namespace argand
