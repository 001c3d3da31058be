// Fir and apply_matrix_ against plain loops, and the two methods of convolve against its choice.

#include <fmt/format.h>

#include "signal_peer.h"
#include "support/race.h"

namespace argand::bench {
namespace {

using namespace std::complex_literals;

template <class Tap>
std::vector<Contender> filtering(int64_t tap_count, int64_t decimation, int64_t size) {
  const Tensor taps = uniform({tap_count}, dtype_of<Tap>, 2);
  const Tensor kept = taps.is_complex() ? Tensor(as_interleaved(taps)) : taps;
  const Tensor planar = uniform({size}, DType::complex64);
  // The stream repeats one block, so that block's end is also what came before it.
  const Tensor twice = as_interleaved(cat({planar, planar}));
  const auto streaming = [&](const Tensor& block, const Tensor& out) {
    signal::Fir fir(taps, decimation);
    fir(block);
    return [=]() mutable { return fir.into(out, block), out; };
  };
  const Tensor out = empty({size / decimation}, DType::complex64);
  const auto looping = [&](auto loop) {
    return [=, y = Tensor(as_interleaved(out))] {
      return loop(twice.data<Sample>() + size, kept.data<Tap>(), tap_count, decimation, y.data<Sample>(), y.numel()), y;
    };
  };
  return {{"Argand", streaming(as_interleaved(planar), as_interleaved(out))},
          {"loop by outputs", looping(fir_by_outputs<Tap>)},
          {"loop by taps", looping(fir_by_taps<Tap>)},
          {"planar", streaming(planar, out), false}};
}

// `bits` count from the least significant. The gate is unitary, so repeating it keeps the state's size.
std::vector<Contender> gate_on(int64_t qubits, const Dims& bits) {
  const int64_t order = int64_t{1} << bits.size();
  const Tensor gate = as_interleaved(fft::fft(eye(order), {}, -1, "ortho") * std::exp(0.3i));
  Dims dims;
  for (const int64_t bit : bits) dims.push_back(-1 - bit);
  const Tensor planar = randn(Dims::filled(qubits, 2), DType::complex64);
  const auto in_place = [&](const Tensor& state) {
    return [=, flat = view(state, {-1})] { return apply_matrix_(state, gate, dims), flat; };
  };
  const auto loop = [=, state = view(as_interleaved(planar), {-1})] {
    const auto value = [&](int i) { return int64_t{1} << bits[i]; };
    order == 2 ? one_qubit_gate(state.data<Sample>(), state.numel(), gate.data<Sample>(), value(0))
               : two_qubit_gate(state.data<Sample>(), state.numel(), gate.data<Sample>(), value(0), value(1));
    return state;
  };
  return {{"Argand", in_place(planar)}, {"loop", loop}, {"interleaved", in_place(as_interleaved(planar)), false}};
}

std::vector<Contender> convolving(DType dtype, int64_t size, int64_t tap_count) {
  const auto by = [x = uniform({size}, dtype), taps = uniform({tap_count}, dtype, 2)](const char* method) {
    return [=] { return signal::convolve(x, taps, "full", method); };
  };
  return {{"Argand", by("auto")}, {"direct", by("direct"), false}, {"fft", by("fft"), false}};
}

const Races races([] {
  for (const Dims& job : {Dims{8, 1, 65536}, Dims{64, 1, 65536}, Dims{64, 1, 256}, Dims{32, 2, 65536},
                          Dims{128, 8, 65536}, Dims{500, 50, 64000}}) {
    const std::string name = fmt::format(" {} taps/decimation {}/block {}", job[0], job[1], job[2]);
    race("fir", "real" + name, [=] { return filtering<float>(job[0], job[1], job[2]); });
    race("fir", "complex" + name, [=] { return filtering<Sample>(job[0], job[1], job[2]); });
  }
  for (const int64_t qubits : {16, 26}) {
    for (const Dims& bits : {Dims{0}, Dims{4}, Dims{qubits - 1}, Dims{1, 0}, Dims{qubits - 2, 9}})
      race("apply_matrix", fmt::format("{} qubits/bits {}", qubits, to_string(bits)),
           [=] { return gate_on(qubits, bits); });
  }
  for (const DType dtype : {DType::float32, DType::complex64}) {
    for (const int64_t taps : {32, 128, 512})
      race("convolve", fmt::format("{}/65536 by {}", to_string(dtype), taps),
           [=] { return convolving(dtype, 65536, taps); });
  }
});

}  // namespace
}  // namespace argand::bench
