#include "cpu/product/simd/batched.h"
#include "cpu/product/simd/direct.h"
#include "cpu/product/simd/packed.h"
#include "cpu/product/simd/vectors.h"

namespace argand::cpu::ARGAND_TARGET {

template <class T>
ProductKernels<T> product_kernels() {
  return {width<T>,  PackedProduct<T>::kernel, dots<T>,  dot_tiles<T>, combine_rows<T>,
          direct<T>, across_batch<T>,          update<T>};
}

template ProductKernels<float> product_kernels();
template ProductKernels<double> product_kernels();

}  // namespace argand::cpu::ARGAND_TARGET
