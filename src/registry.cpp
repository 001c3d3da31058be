#include <memory>

#include "argand/backend/primitives.h"
#include "argand/complex/table.h"
#include "argand/core/system.h"
#include "argand/decomp/table.h"
#include "argand/prims/table.h"
#include "cpu/kernels.h"
#include "gpu/kernels.h"

namespace argand {

Registry& default_registry() {
  return *detail::made_once([] {
    const detail::Registering built_in(nullptr);
    auto filled = std::make_unique<Registry>();
    detail::add_primitives(*filled);
    detail::add_decompositions(*filled);
    detail::add_complex_rules(*filled);
    detail::add_primitive_defaults(*filled);
    cpu::add_kernels(*filled);
    gpu::add_runtimes();
    return filled.release();
  });
}

}  // namespace argand
