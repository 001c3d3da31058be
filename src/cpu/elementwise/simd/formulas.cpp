// The long formulas as kernels.

#include "cpu/elementwise/simd/kernel.h"

namespace argand::cpu::ARGAND_TARGET {
namespace {

template <class T>
void add_formulas(const KernelAdder<T>& add) {
  formula::for_each_long_formula<Vec<T>>(add);
  add(Fn::copy, [](formula::Parts<Vec<T>> z) { return z; });
}

}  // namespace

void add_formula_kernels(KernelTable& table) {
  add_formulas<float>({table});
  add_formulas<double>({table});
}

}  // namespace argand::cpu::ARGAND_TARGET
