// Finds the ground state of a ring of spins, H = -sum(Z Z + X), with a variational circuit, and checks it against eigh.

#include <argand/argand.h>

#include <iostream>

namespace ag = argand;
using namespace std::complex_literals;

namespace {

constexpr int spins = 8;
constexpr int layers = 5;
constexpr ag::DType dtype = ag::DType::complex128;

// A product of Pauli matrices, and the spins that it acts on.
struct Term {
  ag::Tensor matrix;
  ag::Dims on;
};

// The bonds, and then the field. A state has its spins as its last dimensions.
std::vector<Term> terms() {
  const ag::Tensor x = ag::tensor({{0, 1}, {1, 0}}, dtype);
  const ag::Tensor z = ag::tensor({{1, 0}, {0, -1}}, dtype);
  std::vector<Term> list;
  list.reserve(std::size_t{2} * spins);
  for (int spin = 0; spin < spins; ++spin) list.push_back({ag::kron(z, z), {spin - spins, (spin + 1) % spins - spins}});
  for (int spin = 0; spin < spins; ++spin) list.push_back({x, {spin - spins}});
  return list;
}

ag::Tensor hamiltonian_times(const ag::Tensor& state) {
  ag::Tensor total = ag::zeros_like(state);
  for (const auto& [matrix, on] : terms()) total -= ag::apply_matrix(state, matrix, on);
  return total;
}

// Each layer evolves the state under the bonds for one angle, and under the field for another.
ag::Tensor circuit(const ag::Tensor& angles) {
  ag::Tensor state = ag::full(ag::Dims::filled(spins, 2), std::pow(2, -spins / 2.0), dtype);
  for (int layer = 0; layer < layers; ++layer) {
    for (const auto& [matrix, on] : terms()) {
      const auto [sin, cos] = ag::sincos(angles[{layer, on.size() - 1}]);
      // The gradient undoes these gates, so it needs a few states and not one for each.
      ag::apply_unitary_(state, cos * ag::eye(matrix.size(0), dtype) + 1i * sin * matrix, on);
    }
  }
  return state;
}

ag::Tensor energy(const ag::Tensor& angles) {
  const ag::Tensor state = circuit(angles);
  return ag::sum(ag::real(ag::conj(state) * hamiltonian_times(state)));
}

}  // namespace

int main() try {
  const auto found =
      ag::optim::lbfgs(ag::compile(ag::value_and_grad(energy)), ag::full({layers, 2}, 0.2, ag::DType::float64),
                       {.max_iter = 500, .tolerance_change = 1e-14});

  constexpr int64_t size = 1 << spins;
  const ag::Tensor basis = ag::unflatten(ag::eye(size, dtype), 1, ag::Dims::filled(spins, 2));
  const auto [levels, states] = ag::linalg::eigh(ag::mT(ag::flatten(hamiltonian_times(basis), 1)));
  const auto exact = levels[0].item<double>();
  const auto fidelity =
      ag::abs2(ag::vdot(ag::select(states, 1, 0), ag::flatten(circuit(found.parameters)))).item<double>();
  std::cout.precision(10);
  std::cout << "energy " << found.loss << " after " << found.iterations << " iterations; eigh gives " << exact
            << ", and the fidelity is " << fidelity << '\n';
  return std::abs(found.loss - exact) < 1e-7 && fidelity > 1 - 1e-6 ? 0 : 1;
} catch (const ag::Error& error) {
  std::cerr << "vqe: " << error.what() << '\n';
  return 2;
}
