#include <memory>

#include "argand/backend/primitives.h"
#include "argand/core/system.h"
#include "argand/graph/derivatives/table.h"
#include "cpu/kernels.h"
#include "eigen/kernels.h"
#include "gpu/kernels.h"

namespace argand {

Registry& default_registry() {
  return *detail::made_once([] {
    const detail::Registering built_in(nullptr);
    auto filled = std::make_unique<Registry>();
    detail::add_built_in_ops(*filled);
    detail::add_derivatives(*filled);
    cpu::add_kernels(*filled);
    detail::add_eigen_backend(*filled);
    gpu::add_runtimes();
    return filled.release();
  });
}

}  // namespace argand
