#include "product_peer.h"

#include <Eigen/Core>

namespace argand::bench {
namespace {

template <int Size, class Complex>
void products(const Complex* a, const Complex* b, Complex* c, int count, int size) {
  using Matrix = Eigen::Matrix<Complex, Size, Size, Eigen::RowMajor>;
  for (int i = 0; i < count * size * size; i += size * size) {
    Eigen::Map<Matrix>(c + i, size, size).noalias() =
        Eigen::Map<const Matrix>(a + i, size, size) * Eigen::Map<const Matrix>(b + i, size, size);
  }
}

}  // namespace

template <class T>
void eigen_products(const std::complex<T>* a, const std::complex<T>* b, std::complex<T>* c, int count, int size) {
  if constexpr (sizeof(T) == sizeof(float)) {
    if (size == 4) return products<4>(a, b, c, count, size);
    if (size == 8) return products<8>(a, b, c, count, size);
  }
  products<Eigen::Dynamic>(a, b, c, count, size);
}

template void eigen_products(const std::complex<float>*, const std::complex<float>*, std::complex<float>*, int, int);
template void eigen_products(const std::complex<double>*, const std::complex<double>*, std::complex<double>*, int, int);

std::complex<float> eigen_vdot(const std::complex<float>* a, const std::complex<float>* b, int count) {
  return Eigen::Map<const Eigen::VectorXcf>(a, count).dot(Eigen::Map<const Eigen::VectorXcf>(b, count));
}

}  // namespace argand::bench
