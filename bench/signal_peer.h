#pragma once

// Plain loops, as a user would write them.

#include <complex>
#include <cstdint>

namespace argand::bench {

using Sample = std::complex<float>;

/// y[n] is the sum of taps[k] x[n decimation - k]; x has `tap_count - 1` samples before its start. One version sums
/// each output in turn, and the other adds each tap to a run of outputs, which a compiler can vectorise.
template <class Tap>
void fir_by_outputs(const Sample* x, const Tap* taps, std::int64_t tap_count, std::int64_t decimation, Sample* y,
                    std::int64_t count);
template <class Tap>
void fir_by_taps(const Sample* x, const Tap* taps, std::int64_t tap_count, std::int64_t decimation, Sample* y,
                 std::int64_t count);

/// A gate on the bits of the index that have those values; the first is the more significant in the gate.
void one_qubit_gate(Sample* state, std::int64_t size, const Sample* gate, std::int64_t bit);
void two_qubit_gate(Sample* state, std::int64_t size, const Sample* gate, std::int64_t high, std::int64_t low);

}  // namespace argand::bench
