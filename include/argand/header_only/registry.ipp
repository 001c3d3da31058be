// In the place of the compiled library's backends.

#include <memory>

#include "argand/backend/device.h"
#include "argand/backend/primitives.h"
#include "argand/backends/eigen/backend.h"
#include "argand/core/error.h"
#include "argand/core/system.h"
#include "argand/graph/derivatives/table.h"
#include "argand/ops/settings.h"

namespace argand {

Registry& default_registry() {
  return *detail::made_once([] {
    const detail::Registering built_in(nullptr);
    auto filled = std::make_unique<Registry>();
    detail::add_built_in_ops(*filled);
    detail::add_derivatives(*filled);
    for (const char* const name : {"cpu", "reference", "eigen"}) backends::eigen::add_kernels({*filled, name});
    for (const char* const name : {"cuda", "opencl"}) {
      backend::add_runtime(name, []() -> std::vector<const backend::Driver*> {
        throw DeviceError(
            "it needs the compiled library, argand::argand, but this program uses <argand/implementation.h>");
      });
    }
    return filled.release();
  });
}

// Each op runs on its caller's thread, so it keeps to any count, and has no work for a host's threads.
int num_threads() { return std::max(detail::asked_threads(), 1); }
void set_num_threads(int count) { detail::ask_for_threads(count); }
void set_host_threads(HostThreads* /*threads*/) {}
void HostThreads::Task::operator()() const noexcept { static_cast<void>(ticket_); }

BuildInfo build_info() { return {detail::version, detail::compiler_name(), "eigen", num_threads()}; }

}  // namespace argand
