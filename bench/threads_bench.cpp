// The two_threads group: ops on two threads, or on ARGAND_NUM_THREADS, against libtorch on as many.

#include <cstdlib>

#include "support/race.h"

namespace argand::bench {
namespace {

using namespace std::complex_literals;
using Arguments = std::vector<Value>;

constexpr DType complex = DType::complex64;

// Sets the thread count for as long as it lives.
class Threads {
 public:
  Threads() { set_num_threads(std::getenv("ARGAND_NUM_THREADS") ? before_ : 2); }
  Threads(const Threads&) = delete;
  Threads& operator=(const Threads&) = delete;
  ~Threads() {
    set_num_threads(before_);
    set_peer_threads();
  }

 private:
  int before_ = num_threads();
};

// Without a tolerance, results are not compared: they are random, or have free phases.
void add(const std::string& op, const std::string& what, const std::function<Arguments()>& arguments,
         double tolerance = 1e-3) {
  const auto prepare = [=] {
    const auto threads = std::make_shared<Threads>();
    const Arguments args = arguments();
    const auto bound = default_registry().bind("aten::" + op, args);
    const auto call = [bound, threads] { return bound.op.call(bound.args).tensors()[0]; };
    std::vector<Contender> contenders{{"Argand", call, false, call}};
    if (tolerance == 0) contenders[0].run = {};
    add_libtorch(contenders, bound.op.name(), args);
    return contenders;
  };
  race("two_threads", op + "/" + what, prepare, tolerance);
}

const Races races([] {
  const auto z = [](const Dims& shape) { return uniform(shape, complex); };
  for (const int power : {16, 20, 24}) {
    const std::string size = "2^" + std::to_string(power);
    const int64_t count = int64_t{1} << power;
    add("mul", size, [=] { return Arguments{z(count), uniform(count, complex, 2)}; });
    for (const char* const op : {"exp", "sum", "fft_fft"}) add(op, size, [=] { return Arguments{z(count)}; });
    add("cumsum", size, [=] { return Arguments{z(count), 0}; });
    race("two_threads", "kerr/" + size, [=] {
      const auto threads = std::make_shared<Threads>();
      const Tensor a = z(count);
      const auto kerr = compile([](const Tensor& x) { return x * exp(0.3i * abs2(x)); });
      // The peer's time is that of its four ops.
      std::vector<Contender> steps;
      add_libtorch(steps, "aten::abs", {a});
      add_libtorch(steps, "aten::square", {abs(a)});
      add_libtorch(steps, "aten::polar", {ones({count}), abs2(a)});
      add_libtorch(steps, "aten::mul.Tensor", {a, a});
      std::vector<Contender> contenders{{"Argand", {}, false, [kerr, a, threads] { kerr(a); }}};
      const auto all = [=] {
        for (const Contender& step : steps) step.timed();
      };
      if (!steps.empty()) contenders.push_back({"libtorch", {}, true, all});
      return contenders;
    });
  }
  add("fft_fft", "1024x1024", [=] { return Arguments{z({1024, 1024})}; });
  add("fft_fft2", "1024x1024", [=] { return Arguments{z({1024, 1024})}; });
  add("fft_fftn", "128^3", [=] { return Arguments{z({128, 128, 128})}; });
  add("contiguous", "transposed", [=] { return Arguments{mT(z({2048, 2048}))}; });
  for (const int64_t n : {128, 1024}) {
    const std::string size = std::to_string(n);
    const auto definite = [=] { return matmul(z({n, n}), mH(z({n, n}))) + n * eye(n); };
    add("mm", size, [=] { return Arguments{z({n, n}), z({n, n})}; });
    add("linalg_solve", size, [=] { return Arguments{definite(), z({n, 1})}; });
    for (const char* const op : {"linalg_cholesky", "linalg_eigh"})
      add(op, size, [=] { return Arguments{definite()}; });
    for (const char* const op : {"linalg_qr", "linalg_svd"})
      add(
          op, size,
          [=] {
            return Arguments{z({n, n})};
          },
          0);
  }
  add(
      "linalg_eig", "256",
      [=] {
        return Arguments{z({256, 256})};
      },
      0);
  add("sort", "2^22", [] { return Arguments{uniform({1 << 22}, DType::float32)}; });
  add(
      "randn_like", "2^22", [=] { return Arguments{z(1 << 22)}; }, 0);
  add("conv2d", "32 channels", [=] { return Arguments{z({4, 32, 128, 128}), z({32, 32, 3, 3})}; });
});

}  // namespace
}  // namespace argand::bench
