// The quantum Fourier transform, gate by gate on a state vector, checked against the FFT: qft [QUBITS]

#include <argand/argand.h>

#include <chrono>
#include <cstdlib>
#include <iostream>
#include <numbers>

namespace ag = argand;

namespace {

// The state has a dimension for each qubit, the most significant first.
void quantum_fourier_transform(const ag::Tensor& state) {
  const ag::Tensor hadamard = ag::tensor({{1, 1}, {1, -1}}, ag::real_dtype(state.dtype())) / std::sqrt(2.0);
  const ag::Tensor swap = ag::tensor({{1, 0, 0, 0}, {0, 0, 1, 0}, {0, 1, 0, 0}, {0, 0, 0, 1}});
  const int qubits = static_cast<int>(state.dim());
  for (int target = 0; target < qubits; ++target) {
    ag::apply_matrix_(state, hadamard, {target});
    for (int control = target + 1; control < qubits; ++control) {
      const ag::Tensor phase =
          ag::tensor({1, std::polar(1.0, std::ldexp(std::numbers::pi, target - control))}, state.dtype());
      ag::apply_matrix_(state, ag::block_diag({ag::eye(2), ag::diag(phase)}), {control, target});
    }
  }
  for (int qubit = 0; qubit < qubits / 2; ++qubit) ag::apply_matrix_(state, swap, {qubit, qubits - 1 - qubit});
}

}  // namespace

int main(int argc, char** argv) try {
  const long qubits = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 20;
  if (qubits < 1 || qubits > 34) throw ag::ValueError("QUBITS must be a number from 1 to 34");
  const ag::Tensor state = ag::randn(ag::Dims::filled(qubits, 2), ag::DType::complex64);
  state /= ag::linalg::vector_norm(state);
  const ag::Tensor expected = ag::fft::ifft(ag::flatten(state), {}, -1, "ortho");

  const auto start = std::chrono::steady_clock::now();
  quantum_fourier_transform(state);
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;

  const auto error = ag::linalg::vector_norm(ag::flatten(state) - expected).item<double>();
  std::cout << qubits << " qubits in " << time.count() << " ms; distance from the FFT: " << error << '\n';
  return error < 1e-5 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "qft: " << error.what() << '\n';
  return 2;
}
