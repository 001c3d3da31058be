// The function and stream groups, the cost of a call, and what a second thread brings.

#include <algorithm>

#include "elementwise_peer.h"
#include "machine_peer.h"
#include "support/race.h"

namespace argand::bench {
namespace {

using In = const Tensor&;

using Exact = std::complex<long double>;

struct Workload {
  std::string name;
  Tensor (*op)(In a, In b);
  int operands;
  Exact (*exact)(Exact a, Exact b) = nullptr;
};

#define ARGAND_FUNCTION(name, exact_name)                                                                            \
  Workload {                                                                                                         \
#name, [](In a, In /*b*/) { return name(a); }, 1, [](Exact a, Exact /*b*/) { return Exact(std::exact_name(a)); } \
  }

const Workload add_op{"add", [](In a, In b) { return a + b; }, 2};
const Workload mul_op{"mul", [](In a, In b) { return a * b; }, 2};
const Workload sum_op{"sum", [](In a, In /*b*/) { return sum(a); }, 1};
const Workload asin_op = ARGAND_FUNCTION(asin, asin);
const Workload functions[] = {{"div", [](In a, In b) { return a / b; }, 2, [](Exact a, Exact b) { return a / b; }},
                              ARGAND_FUNCTION(abs, abs),
                              ARGAND_FUNCTION(angle, arg),
                              ARGAND_FUNCTION(exp, exp),
                              ARGAND_FUNCTION(log, log),
                              ARGAND_FUNCTION(sqrt, sqrt),
                              ARGAND_FUNCTION(sin, sin),
                              ARGAND_FUNCTION(tanh, tanh),
                              asin_op,
                              // Past this size, the rounding of b log(a) alone loses half the digits.
                              {"pow", [](In a, In b) { return pow(a, b); }, 2,
                               [](Exact a, Exact b) { return std::abs(b) < 4 ? std::pow(a, b) : Exact(INFINITY); }}};

#undef ARGAND_FUNCTION

template <class T>
std::vector<Contender> contenders_for(const Workload& workload, In x, In y, bool interleaved = false) {
  using Complex = std::complex<T>;
  const Tensor a = as_interleaved(x);
  const Tensor b = as_interleaved(y);
  const Tensor model = workload.op(a, b);
  const Tensor out = model.is_complex() ? Tensor(as_interleaved(model)) : model;
  void* const written = out.is_complex() ? static_cast<void*>(out.data<Complex>()) : out.data<T>();
  const auto eigen = [=, loop = eigen_loop<T>(workload.name), first = a.data<Complex>(), second = b.data<Complex>(),
                      inputs = std::pair(a, b), count = a.numel()] {
    loop(first, second, written, count);
    return Tensor(out);
  };
  std::vector<Contender> contenders{
      {"Argand", [op = workload.op, z = interleaved ? a : x, w = interleaved ? b : y] { return op(z, w); }},
      {eigen_name(), eigen}};
  const auto args = workload.operands == 1 ? std::vector<Value>{x} : std::vector<Value>{x, y};
  add_libtorch(contenders, default_registry().bind("aten::" + workload.name, args).op.name(), args);
  return contenders;
}

template <class T>
Prepare on_uniform(const Workload& workload, int64_t count, bool interleaved = false) {
  constexpr DType dtype = dtype_of<std::complex<T>>;
  return
      [=] { return contenders_for<T>(workload, uniform({count}, dtype, 1), uniform({count}, dtype, 2), interleaved); };
}

template <class T>
void add_function(const Workload& function) {
  constexpr DType dtype = dtype_of<std::complex<T>>;
  const std::string name = function.name + "/" + std::string(to_string(dtype));
  race("function", name, on_uniform<T>(function, 1 << 16), 1e-4,
       {.bytes = (function.operands + 1.0) * (1 << 17) * sizeof(T)});
  const auto exact = [=] {
    const auto a = ordinary_then_wide(dtype, 1).to_vector<std::complex<double>>();
    const auto b = ordinary_then_wide(dtype, 2).to_vector<std::complex<double>>();
    std::vector<Exact> results(a.size());
    std::ranges::transform(a, b, results.begin(), function.exact);
    return results;
  };
  judge(
      name, [=] { return contenders_for<T>(function, ordinary_then_wide(dtype, 1), ordinary_then_wide(dtype, 2)); },
      exact);
}

std::vector<Contender> against_one_thread(const Workload& workload, int64_t count) {
  // Lowering the count ends the workers, so it changes between turns, and not around each call.
  const std::shared_ptr<void> restorer(nullptr, [before = num_threads()](void* /*none*/) { set_num_threads(before); });
  const auto on = [&, op = workload.op, a = uniform({count}, DType::complex64, 1),
                   b = uniform({count}, DType::complex64, 2)](int threads) {
    return [op, a, b, threads, restorer] {
      if (num_threads() != threads) set_num_threads(threads);
      return op(a, b);
    };
  };
  return {{"Argand", on(2)}, {"one thread", on(1)}};
}

const Races races([] {
  for (const Workload& function : functions) {
    add_function<float>(function);
    add_function<double>(function);
  }
  for (const Workload* const workload : {&add_op, &mul_op, &sum_op}) {
    for (const int power : {16, 22}) {
      for (const bool interleaved : {false, true}) {
        race("stream", workload->name + "/2^" + std::to_string(power) + (interleaved ? "/interleaved" : "/planar"),
             on_uniform<float>(*workload, 1 << power, interleaved), 1e-3,
             {.bytes = (workload == &sum_op ? 8.0 : 24.0) * (1 << power)});
      }
    }
  }
  race("call", "mul/16", [] {
    std::vector<Contender> contenders = on_uniform<float>(mul_op, 16)();
    contenders[1].is_peer = false;  // Eigen makes no call, and allocates nothing.
    return contenders;
  });
  for (const int power : {10, 13, 16, 20}) {
    race("threads", "asin/2^" + std::to_string(power),
         [=] { return against_one_thread(asin_op, int64_t{1} << power); });
  }
});

}  // namespace
}  // namespace argand::bench
