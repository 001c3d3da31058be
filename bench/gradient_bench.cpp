// A loss and its gradient, compiled. The peers are in peers.py.

#include "support/race.h"

namespace argand::bench {
namespace {

using namespace std::complex_literals;

template <class Loss>
std::vector<Contender> differentiating(const Loss& loss, const TensorList& at) {
  const auto both = compile(value_and_grad(loss));
  const auto alone = compile(loss);
  return {{"Argand", [=] { return both(at).gradient[0]; }},
          {"not compiled", [=] { return value_and_grad(loss)(at).gradient[0]; }, false},
          {"the compiled value alone", {}, false, [=] { alone(at); }}};
}

std::vector<Contender> hologram() {
  const Tensor target = uniform({512, 512}, DType::float32, 2);
  const auto loss = [=](const TensorList& phase) {
    return sum(square(abs(fft::fft2(exp(1i * phase[0]), {.norm = "ortho"})) - abs(target)));
  };
  return differentiating(loss, {uniform({512, 512}, DType::float32)});
}

// 144 overlapping patches of 64 x 64, a little off a grid. The specimen and the probe are both unknown.
std::vector<Contender> ptychography() {
  const Tensor scan = arange(144);
  const Tensor corners = (floor_divide(scan, 12) * 16 + scan * 7 % 13) * 256 + scan % 12 * 16 + scan * 5 % 11;
  const Tensor patches = view(corners, {-1, 1, 1}) + view(arange(64), {-1, 1}) * 256 + arange(64);
  const Tensor measured = real(uniform({144, 64, 64}, DType::complex64, 3));
  const auto loss = [=](const TensorList& unknowns) {
    const Tensor waves = take(unknowns[0], patches) * unknowns[1];
    return sum(square(abs(fft::fft2(waves, {.norm = "ortho"})) - abs(measured)));
  };
  return differentiating(loss, {uniform({256, 256}, DType::complex64), uniform({64, 64}, DType::complex64, 2)});
}

// The energy of an Ising chain in a transverse field, after four layers of rotations about y and z, and controlled Z
// gates.
std::vector<Contender> vqe() {
  constexpr int64_t qubits = 14;
  const Dims shape = Dims::filled(qubits, 2);
  const Tensor bits = view(arange(1 << qubits), {-1, 1}) >> arange(qubits) & 1;
  const Tensor lower = slice(bits, 1, 0, -1);
  const Tensor upper = slice(bits, 1, 1);
  const Tensor entangler = view(1 - 2 * (sum(lower & upper, 1) % 2), shape).to(DType::float32);
  const Tensor bonds = view(sum(1 - 2 * (lower ^ upper), 1), shape).to(DType::float32);
  const Tensor vacuum = view(eye(1, 1 << qubits, DType::complex64), shape);
  const auto energy = [=](const TensorList& angles) {
    const Tensor c = cos(angles[0] / 2).to(DType::complex64);
    const Tensor s = sin(angles[0] / 2).to(DType::complex64);
    const Tensor gates[] = {stack({c, -s, s, c}, -1), stack({c - 1i * s, 0 * s, 0 * s, c + 1i * s}, -1)};
    const Tensor state = clone(vacuum);
    for (int layer = 0; layer < 4; ++layer) {
      for (int qubit = 0; qubit < qubits; ++qubit) {
        for (const int kind : {0, 1}) apply_unitary_(state, view(gates[kind][{layer, qubit, kind}], {2, 2}), qubit);
      }
      state *= entangler;
    }
    Tensor total = -sum(abs2(state) * bonds);
    for (int qubit = 0; qubit < qubits; ++qubit)
      total = total - 2 * sum(real(conj(select(state, qubit, 0)) * select(state, qubit, 1)));
    return total;
  };
  return differentiating(energy, {uniform({4, qubits, 2}, DType::float32)});
}

const Races races([] {
  race("gradient", "hologram", hologram, 1e-3);
  race("gradient", "ptychography", ptychography, 1e-3);
  race("gradient", "vqe", vqe, 1e-3);
});

}  // namespace
}  // namespace argand::bench
