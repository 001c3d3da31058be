// The function and stream groups, the cost of a call, and what a second thread brings.

#include "elementwise_peer.h"
#include "support/race.h"

namespace argand::bench {
namespace {

using In = const Tensor&;

struct Workload {
  std::string name;
  Tensor (*op)(In a, In b);
};

const Workload add_op{"add", [](In a, In b) { return a + b; }};
const Workload mul_op{"mul", [](In a, In b) { return a * b; }};
const Workload sum_op{"sum", [](In a, In /*b*/) { return sum(a); }};
const Workload functions[] = {
    {"div", [](In a, In b) { return a / b; }},          {"abs", [](In a, In /*b*/) { return abs(a); }},
    {"angle", [](In a, In /*b*/) { return angle(a); }}, {"exp", [](In a, In /*b*/) { return exp(a); }},
    {"log", [](In a, In /*b*/) { return log(a); }},     {"sqrt", [](In a, In /*b*/) { return sqrt(a); }},
    {"sin", [](In a, In /*b*/) { return sin(a); }},     {"tanh", [](In a, In /*b*/) { return tanh(a); }},
    {"asin", [](In a, In /*b*/) { return asin(a); }},   {"pow", [](In a, In b) { return pow(a, b); }}};

template <class T>
std::vector<Contender> against_eigen(const Workload& workload, int64_t count, bool interleaved) {
  using Complex = std::complex<T>;
  const Tensor a = as_interleaved(uniform({count}, dtype_of<Complex>, 1));
  const Tensor b = as_interleaved(uniform({count}, dtype_of<Complex>, 2));
  const Tensor model = workload.op(a, b);
  const Tensor out = model.is_complex() ? Tensor(as_interleaved(model)) : model;
  void* const written = out.is_complex() ? static_cast<void*>(out.data<Complex>()) : out.data<T>();
  const auto eigen = [=, loop = eigen_loop<T>(workload.name), x = a.data<Complex>(), y = b.data<Complex>(),
                      inputs = std::pair(a, b)] {
    loop(x, y, written, count);
    return Tensor(out);
  };
  return {{"Argand",
           [op = workload.op, x = interleaved ? a : clone(a), y = interleaved ? b : clone(b)] { return op(x, y); }},
          {"Eigen", eigen}};
}

std::vector<Contender> against_one_thread(const Workload& workload, int64_t count) {
  const auto on = [op = workload.op, a = uniform({count}, DType::complex64, 1),
                   b = uniform({count}, DType::complex64, 2)](int threads) {
    return [=] {
      const int before = num_threads();
      set_num_threads(threads);
      Tensor result = op(a, b);
      set_num_threads(before);
      return result;
    };
  };
  return {{"Argand", on(2)}, {"one thread", on(1)}};
}

const Races races([] {
  for (const Workload& function : functions) {
    race("function", function.name + "/complex64", [&] { return against_eigen<float>(function, 1 << 16, false); });
    race("function", function.name + "/complex128", [&] { return against_eigen<double>(function, 1 << 16, false); });
  }
  for (const Workload* const workload : {&add_op, &mul_op, &sum_op}) {
    for (const int power : {16, 22}) {
      for (const bool interleaved : {false, true}) {
        race(
            "stream", workload->name + "/2^" + std::to_string(power) + (interleaved ? "/interleaved" : "/planar"),
            [=] { return against_eigen<float>(*workload, int64_t{1} << power, interleaved); }, 1e-3);
      }
    }
  }
  race("call", "mul/16", [] { return std::vector{against_eigen<float>(mul_op, 16, false)[0]}; });
  for (const int power : {10, 14, 16, 20}) {
    race("threads", "asin/2^" + std::to_string(power),
         [=] { return against_one_thread(functions[8], int64_t{1} << power); });
  }
});

}  // namespace
}  // namespace argand::bench
