// A backend of a few plain loops over real numbers. Rules and decompositions give it complex arithmetic,
// promotion and broadcasting.

#include <argand/argand.h>

#include <functional>
#include <iostream>

namespace ag = argand;
using namespace std::complex_literals;

namespace {

// Primitives are strict: their operands have one shape and one dtype, which the dispatcher has checked.
template <class Operation>
ag::Tensor binary(const ag::Tensor& a, const ag::Tensor& b) {
  const ag::BackendScope host("cpu");  // Moves the elements in and out.
  std::vector<double> values = a.to_vector<double>();
  const std::vector<double> others = b.to_vector<double>();
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = Operation()(values[i], others[i]);
  return ag::reshape(ag::tensor(values, a.dtype()), a.shape());
}

}  // namespace

int main() {
  ag::Registry& registry = ag::default_registry();
  registry.register_kernel("prims::add", "loops", binary<std::plus<>>);
  registry.register_kernel("prims::sub", "loops", binary<std::minus<>>);
  registry.register_kernel("prims::mul", "loops", binary<std::multiplies<>>);
  registry.register_kernel({"prims::scalar_tensor", "prims::copy_to"}, "loops", [](const ag::Call& call) {
    const ag::BackendScope host("cpu");
    return call.op.call(call.args);
  });
  std::cout << "primitives still missing: " << registry.missing_primitives("loops").size() << '\n';

  const ag::Tensor z = ag::tensor({1.0 + 2i, 3.0 - 1i});
  ag::Tensor result;
  {
    const ag::BackendScope scope("loops");
    result = z * z + 1i;
    std::cout << ag::explain("aten::mul.Tensor", {z, z});
  }
  std::cout << result << '\n';
  return result.to_vector<std::complex<double>>() == std::vector{-3.0 + 5i, 8.0 - 5i} ? 0 : 1;
}
