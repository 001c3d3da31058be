#include "cpu/kernels.h"

namespace argand::cpu {

using detail::SlotKind;

void Writers::real(const OpNames& ops, const Function& writer) const {
  registry.fill(ops, SlotKind::real_kernel, "cpu", {.function = writer, .writes_result = true});
  for (const OpNames::Name& op : ops.names()) {
    if (op.name.starts_with("prims::"))
      registry.fill(op.name, SlotKind::real_kernel, "reference", {.function = writer, .writes_result = true});
  }
}

void Writers::complex(const OpNames& ops, const Function& writer, const Abilities& abilities) const {
  registry.fill(ops, SlotKind::complex_kernel, "cpu",
                {.function = writer,
                 .writes_result = true,
                 .may_overwrite = abilities.may_overwrite,
                 .takes_conjugates = abilities.takes_conjugates});
}

void Writers::factorisation(const OpNames& ops, const Function& writer) const {
  real(ops, writer);
  complex(ops, writer);
  registry.fill(ops, SlotKind::complex_kernel, "reference", {.function = writer, .writes_result = true});
}

void add_kernels(Registry& registry) {
  const Writers writers{registry};
  add_elementwise_kernels(registry);
  add_fuser();
  add_indexing_kernels(writers);
  add_memory_kernels(writers);
  add_extreme_kernels(writers);
  add_scan_kernels(writers);
  add_sort_kernels(writers);
  add_random_kernels(writers);
  add_reduction_kernels(writers);
  add_signal_kernels(writers);
  add_fft_kernels(writers);
  add_product_kernels(writers);
  add_solver_kernels(writers);
  add_factorisation_kernels(writers);
}

}  // namespace argand::cpu
