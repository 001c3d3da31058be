// Built with -march=native, so its Eigen aligns memory in its own way, and must share no function with the library.

#include <argand/argand.h>

#include <Eigen/LU>

int main() {
  namespace ag = argand;
  constexpr int size = 200;
  Eigen::MatrixXcd matrix = Eigen::MatrixXcd::Random(size, size);
  Eigen::MatrixXcd inverse = matrix.partialPivLu().inverse();
  const auto borrow = [](Eigen::MatrixXcd& m) { return ag::from_blob(m.data(), {m.rows(), m.cols()}, {1, m.rows()}); };
  ag::set_num_threads(2);
  const bool inverts = ag::allclose(ag::linalg::inv(borrow(matrix)), borrow(inverse));
  const ag::Tensor trace = ag::sum(ag::linalg::eigvals(borrow(matrix)));
  return inverts && std::abs(trace.item<std::complex<double>>() - matrix.trace()) < 1e-8 ? 0 : 1;
}
