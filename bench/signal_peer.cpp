#include "signal_peer.h"

#include <algorithm>

namespace argand::bench {
namespace {

using std::int64_t;

// Written out, because std::complex checks each product for NaN, which stops vectorising.
Sample times(Sample a, Sample b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}
Sample times(float a, Sample b) { return a * b; }

}  // namespace

template <class Tap>
void fir_by_outputs(const Sample* x, const Tap* taps, int64_t tap_count, int64_t decimation, Sample* y, int64_t count) {
  for (int64_t n = 0; n < count; ++n) {
    Sample sum = 0;
    for (int64_t k = 0; k < tap_count; ++k) sum += times(taps[k], x[n * decimation - k]);
    y[n] = sum;
  }
}

template <class Tap>
void fir_by_taps(const Sample* x, const Tap* taps, int64_t tap_count, int64_t decimation, Sample* y, int64_t count) {
  for (int64_t first = 0; first < count; first += 512) {
    const int64_t last = std::min(first + 512, count);
    std::fill(y + first, y + last, Sample());
    for (int64_t k = 0; k < tap_count; ++k) {
      const Tap tap = taps[k];
      for (int64_t n = first; n < last; ++n) y[n] += times(tap, x[n * decimation - k]);
    }
  }
}

template void fir_by_outputs(const Sample*, const float*, int64_t, int64_t, Sample*, int64_t);
template void fir_by_outputs(const Sample*, const Sample*, int64_t, int64_t, Sample*, int64_t);
template void fir_by_taps(const Sample*, const float*, int64_t, int64_t, Sample*, int64_t);
template void fir_by_taps(const Sample*, const Sample*, int64_t, int64_t, Sample*, int64_t);

void one_qubit_gate(Sample* state, int64_t size, const Sample* gate, int64_t bit) {
  const Sample g[] = {gate[0], gate[1], gate[2], gate[3]};
  for (int64_t first = 0; first < size; first += 2 * bit) {
    for (int64_t i = first; i < first + bit; ++i) {
      const Sample a = state[i];
      const Sample b = state[i + bit];
      state[i] = times(g[0], a) + times(g[1], b);
      state[i + bit] = times(g[2], a) + times(g[3], b);
    }
  }
}

void two_qubit_gate(Sample* state, int64_t size, const Sample* gate, int64_t high, int64_t low) {
  Sample g[4][4];
  for (int i = 0; i < 16; ++i) g[i / 4][i % 4] = gate[i];
  const int64_t offsets[] = {0, low, high, high + low};
  for (int64_t outer = 0; outer < size; outer += 2 * high) {
    for (int64_t first = outer; first < outer + high; first += 2 * low) {
#ifndef __clang__
#pragma GCC ivdep
#endif
      for (int64_t i = first; i < first + low; ++i) {
        const Sample x[] = {state[i], state[i + low], state[i + high], state[i + high + low]};
        for (int row = 0; row < 4; ++row)
          state[i + offsets[row]] =
              times(g[row][0], x[0]) + times(g[row][1], x[1]) + times(g[row][2], x[2]) + times(g[row][3], x[3]);
      }
    }
  }
}

}  // namespace argand::bench
