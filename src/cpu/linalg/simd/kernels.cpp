#include "cpu/linalg/simd/batched.h"
#include "cpu/linalg/simd/columns.h"

namespace argand::cpu::ARGAND_TARGET {

template <class T>
linalg::Kernels<T> linalg_kernels() {
  return {width<T>,          subtract_multiple<T>, divide_column<T>,
          rotate_columns<T>, mix_neighbours<T>,    solve_across_batch<T>};
}

template linalg::Kernels<float> linalg_kernels();
template linalg::Kernels<double> linalg_kernels();

}  // namespace argand::cpu::ARGAND_TARGET
