#include "linalg_peer.h"

#include <Eigen/Cholesky>
#include <Eigen/LU>

namespace argand::bench {
namespace {

using Complex = std::complex<float>;

template <int Size>
void batch(Task task, const Complex* a, const Complex* b, Complex* result, int count) {
  using Matrix = Eigen::Matrix<Complex, Size, Size, Eigen::RowMajor>;
  using Vector = Eigen::Matrix<Complex, Size, 1>;
  for (int i = 0; i < count * Size; i += Size) {
    const Eigen::Map<const Matrix> matrix(a + i * Size);
    switch (task) {
      case Task::solve: Vector::Map(result + i) = matrix.partialPivLu().solve(Vector::Map(b + i)); break;
      case Task::inv: Matrix::Map(result + i * Size) = matrix.inverse(); break;
      case Task::cholesky: Matrix::Map(result + i * Size) = matrix.llt().matrixL(); break;
    }
  }
}

}  // namespace

void eigen_batch(Task task, const Complex* a, const Complex* b, Complex* result, int count, int size) {
  (size == 4 ? batch<4> : batch<8>)(task, a, b, result, count);
}

}  // namespace argand::bench
