// Adds an op from outside the library, for real input, and gets the complex form in one more line.

#include <argand/argand.h>

#include <iostream>

namespace ag = argand;
using namespace std::complex_literals;

namespace {

// A moving average along the last dimension.
ag::Tensor smooth_real(const ag::Tensor& self, int64_t width) {
  return ag::sum(ag::unfold(self, -1, width, 1), {-1}) / width;
}

}  // namespace

int main() {
  ag::Registry& registry = ag::default_registry();
  registry.define("dsp::smooth(Tensor self, int width=3) -> Tensor", "A moving average along the last dimension.");
  registry.register_kernel("dsp::smooth", "cpu", smooth_real);
  ag::register_simple(registry, "dsp::smooth");

  const ag::Tensor z = ag::tensor({3.0 + 0i, 6.0 + 3i, 0.0 + 6i, 3.0 + 9i});
  const auto smooth = ag::call("dsp::smooth", {z}).to<ag::Tensor>();
  std::cout << smooth << '\n' << ag::explain("dsp::smooth", {z}, {{"width", 2}});
  return smooth.to_vector<std::complex<double>>() == std::vector{3.0 + 3i, 3.0 + 6i} ? 0 : 1;
}
