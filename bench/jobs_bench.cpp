// Whole jobs. The peer of a pipeline is its own ops, run eagerly. That of a circuit is one eager Hadamard gate, so the
// ratio's inverse counts those. ARGAND_CIRCUIT names a circuit in qsim's format, to run in the place of a random one.

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <map>
#include <random>
#include <sstream>

#include "support/race.h"

namespace argand::bench {
namespace {

using namespace std::complex_literals;
using In = const Tensor&;

void add_pipeline(const std::string& name, const Dims& shape, DType factors, const std::function<Tensor(In, In)>& f) {
  race("pipeline", name, [=] {
    const Tensor x = uniform(shape, DType::complex64);
    const Tensor h = uniform(shape.slice(1, shape.size()), factors, 2);
    const auto compiled = compile(f);
    const Tensor out = compiled(x, h);
    const auto by_hand = [=, rows = std::max<int64_t>((1 << 15) / h.numel(), 1)] {
      for (int64_t row = 0; row < shape[0]; row += rows)
        copy_(narrow(out, 0, row, rows), f(narrow(x, 0, row, rows), h));
      return out;
    };
    return std::vector<Contender>{{"Argand", [=] { return compiled(x, h); }},
                                  {"eager", [=] { return f(x, h); }},
                                  {"slabs by hand", by_hand, false},
                                  {"into", [=] { return compiled.into(out, x, h), out; }, false}};
  });
}

struct Circuit {
  void add(const std::string& name, const Dims& on) {
    const std::complex p = 0.5 + 0.5i;
    static const std::map<std::string, Tensor> matrices{{"h", tensor({{1, 1}, {1, -1}}) / std::sqrt(2)},
                                                        {"x_1_2", tensor({{p, std::conj(p)}, {std::conj(p), p}})},
                                                        {"y_1_2", tensor({{p, -p}, {p, p}})},
                                                        {"t", diag_embed(tensor({1.0 + 0i, std::sqrt(1i)}))},
                                                        {"cz", diag_embed(tensor({1, 1, 1, -1}))}};
    if (!matrices.contains(name))
      throw ValueError("the circuit has the gate " + name + "; use h, x_1_2, y_1_2, t and cz");
    Dims dims;
    for (const int64_t qubit : on) dims.push_back(-1 - qubit);
    gates.emplace_back(matrices.at(name).to(DType::complex64), dims);
  }

  int64_t qubits = 24;
  std::vector<std::pair<Tensor, Dims>> gates;
};

Circuit read_circuit(const std::string& path) {
  Circuit circuit;
  std::ifstream file(path);
  if (!(file >> circuit.qubits)) throw IoError(path + " must start with the number of qubits");
  for (std::string moment, name, rest; file >> moment >> name && std::getline(file, rest);) {
    Dims on;
    std::istringstream numbers(rest);
    for (int64_t qubit = 0; numbers >> qubit;) on.push_back(qubit);
    circuit.add(name, on);
  }
  return circuit;
}

// On a grid of 6 by 4, moments of cz between neighbours, with other gates on the qubits that those leave.
Circuit random_circuit() {
  Circuit circuit;
  std::minstd_rand bits(1);
  for (int64_t qubit = 0; qubit < 24; ++qubit) circuit.add("h", qubit);
  for (int64_t moment = 0; moment < 80; ++moment) {
    const int64_t step = moment % 2 == 0 ? 1 : 4;
    for (int64_t qubit = 0, taken = 0; qubit < 24; ++qubit) {
      const bool has_neighbour = step == 1 ? qubit % 4 < 3 : qubit < 20;
      if ((taken >> qubit & 1) != 0) continue;
      if (has_neighbour && (qubit % 4 + qubit / 4 + moment / 2) % 3 == 0) {
        circuit.add("cz", {qubit, qubit + step});
        taken |= int64_t{1} << (qubit + step);
      } else if (const auto choice = bits() % 4; choice < 3) {
        circuit.add(choice == 0 ? "t" : choice == 1 ? "x_1_2" : "y_1_2", qubit);
      }
    }
  }
  return circuit;
}

// Each run is traced anew.
std::vector<Contender> circuit_contenders(bool reassociate) {
  const char* const path = std::getenv("ARGAND_CIRCUIT");
  const Circuit circuit = path ? read_circuit(path) : random_circuit();
  const Tensor state = uniform(Dims::filled(circuit.qubits, 2), DType::complex64);
  const auto run = [circuit](In x) {
    for (const auto& [matrix, dims] : circuit.gates) apply_matrix_(x, matrix, dims);
  };
  const Tensor hadamard = (tensor({{1, 1}, {1, -1}}) / std::sqrt(2)).to(DType::complex64);
  return {{"Argand", {}, false, [=] { compile(run, {.reassociate = reassociate})(state); }},
          {"one gate", {}, true, [=] { apply_matrix_(state, hadamard, circuit.qubits / 2); }}};
}

const Races races([] {
  const auto filtered = [](In x, In h) { return fft::ifft(fft::fft(x) * h); };
  const Dims rows{16384, 1024};
  add_pipeline("filter", rows, DType::complex64, filtered);
  add_pipeline("spectrogram", rows, DType::float32, [](In x, In window) { return abs2(fft::fft(x * window)); });
  add_pipeline("split step", rows, DType::complex64, [=](In x, In h) {
    const Tensor a = filtered(x, h);
    return a * exp(0.3i * abs2(a));
  });
  add_pipeline("centred fft2", {256, 256, 256}, DType::complex64, [](In x, In h) {
    return fft::fftshift(fft::fft2(fft::ifftshift(x * h, Dims{1, 2})), Dims{1, 2});
  });
  race("circuit", "exact", [] { return circuit_contenders(false); });
  race("circuit", "reassociated", [] { return circuit_contenders(true); });
});

}  // namespace
}  // namespace argand::bench
