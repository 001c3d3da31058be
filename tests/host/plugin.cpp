// A plugin with its own copy of Argand.

#include "argand/argand.h"

extern "C" [[gnu::visibility("default")]] int process() {
  namespace ag = argand;
  ag::set_num_threads(3);
  const auto power = ag::compile([](const ag::Tensor& z) { return ag::abs2(ag::fft::fft(z)) * 2 + 1; });
  return ag::amax(power(ag::exp(ag::zeros({1 << 15, 64})))).item<int>();
}
