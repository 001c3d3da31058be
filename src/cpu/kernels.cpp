#include "cpu/kernels.h"

#include "cpu/engine/tuning.h"

namespace argand::cpu {

void add_kernels(Registry& registry) {
  const Writers writers(registry, Backend::host().name());
  backend::attach(Backend::host(), tuning::of_layers_above);
  add_fuser(Backend::host());
  add_elementwise_kernels(writers);
  add_indexing_kernels(writers);
  add_mask_kernels(writers);
  add_memory_kernels(writers);
  add_extreme_kernels(writers);
  add_total_kernels(writers);
  add_scan_kernels(writers);
  add_sort_kernels(writers);
  add_random_kernels(writers);
  add_reduction_kernels(writers);
  add_signal_kernels(writers);
  add_gate_kernels(writers);
  add_fft_kernels(writers);
  add_nufft_kernels(writers);
  add_product_kernels(writers);
  add_solver_kernels(writers);
  add_determinant_kernels(writers);
  add_factorisation_kernels(writers);
  add_shortcuts(writers);
  Writers(registry, "reference").borrow_missing(writers.backend());
}

}  // namespace argand::cpu
