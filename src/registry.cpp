#include <memory>

#include "cpu/kernels.h"
#include "tables/tables.h"

namespace argand {

Registry& default_registry() {
  static Registry* const registry = [] {  // Never destroyed: ops may run after main.
    auto filled = std::make_unique<Registry>();
    detail::add_elementwise_tables(*filled);
    detail::add_basic_tables(*filled);
    detail::add_arrangement_tables(*filled);
    detail::add_reduction_tables(*filled);
    detail::add_indexing_tables(*filled);
    detail::add_numeric_tables(*filled);
    detail::add_contraction_tables(*filled);
    detail::add_complex_table(*filled);
    detail::add_product_tables(*filled);
    detail::add_fft_tables(*filled);
    detail::add_linalg_tables(*filled);
    detail::add_signal_tables(*filled);
    cpu::add_kernels(*filled);
    return filled.release();
  }();
  return *registry;
}

}  // namespace argand
