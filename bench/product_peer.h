#pragma once

#include <complex>

namespace argand::bench {

/// `count` products of row-major square matrices. Sizes 4 and 8 are fixed at compile time, as Eigen likes them.
template <class T>
void eigen_products(const std::complex<T>* a, const std::complex<T>* b, std::complex<T>* c, int count, int size);

std::complex<float> eigen_vdot(const std::complex<float>* a, const std::complex<float>* b, int count);

}  // namespace argand::bench
