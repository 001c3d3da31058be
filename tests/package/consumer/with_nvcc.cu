// Argand's headers beside a kernel. Only the host's code runs.

#include <argand/argand.h>

__global__ void fill(float* values) { values[threadIdx.x] = 1; }

int main() {
  namespace ag = argand;
  ag::Registry registry;
  registry.define("t::gain(Tensor x, int by) -> Tensor");
  registry.register_decomposition("t::gain", [](const ag::Tensor& x, int by) { return x * by; });
  const auto peak = ag::compile([&](const ag::Tensor& x) {
    return ag::amax(ag::abs(ag::fft::fft(registry.call("t::gain", {x, 2}).to<ag::Tensor>(), {.norm = "ortho"})));
  });
  if (peak(ag::signal::Rotator(0.25)(ag::ones({4}))).item<int>() != 4) return 1;

  const auto loss = [](const ag::Tensor& x) { return ag::sum(x * x); };
  ag::Tensor x = ag::ones({4});
  ag::compile([&] { x += ag::grad(loss)(x); })();
  const auto [value, slope] = ag::jvp(loss, x, ag::ones({4}));
  return value.item<int>() == 36 && slope.item<int>() == 24 ? 0 : 1;
}
