#include "cpu/engine/kernel_table.h"

namespace argand::cpu {

const KernelTable* fill_kernel_table() {
  static KernelTable filled;
  add_converters(filled);
  ARGAND_ACTIVE(add_half_converters)(filled);
  add_integer_kernels(filled);
  add_special_kernels(filled);
  ARGAND_ACTIVE(add_real_kernels)(filled);
  ARGAND_ACTIVE(add_error_kernels)(filled);
  ARGAND_ACTIVE(add_fold_kernels)(filled);
  ARGAND_ACTIVE(add_formula_kernels)(filled);
  return &filled;
}

}  // namespace argand::cpu
