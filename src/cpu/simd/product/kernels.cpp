#include "cpu/simd/product/batched.h"
#include "cpu/simd/product/direct.h"
#include "cpu/simd/product/packed.h"
#include "cpu/simd/product/vectors.h"

namespace argand::cpu::ARGAND_TARGET {

template <class T>
ProductKernels<T> product_kernels() {
  return {width<T>,  PackedProduct<T>::kernel, dots<T>,  dot_tiles<T>, combine_rows<T>,
          direct<T>, across_batch<T>,          update<T>};
}

template ProductKernels<float> product_kernels();
template ProductKernels<double> product_kernels();

}  // namespace argand::cpu::ARGAND_TARGET
