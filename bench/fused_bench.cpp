// The fused group, and what the first call of a compiled function costs.

#include <cstdlib>
#include <filesystem>

#include "fused_peer.h"
#include "machine_peer.h"
#include "support/race.h"

namespace argand::bench {
namespace {

using namespace std::complex_literals;
using In = const Tensor&;
using Chain = Tensor (*)(In a, In b, In c, In d);

Tensor horner(In z, In /*b*/, In /*c*/, In /*d*/) {
  Tensor total = z * 0.5 + 0.25;
  for (int degree = 2; degree <= 8; ++degree) total = total * z + 1.0 / degree;
  return total;
}

struct Workload {
  std::string name;
  int arrays;  // That it reads or writes.
  Chain chain;
};

const Workload workloads[] = {
    {"products", 5, [](In a, In b, In c, In d) { return a * b + c * conj(d); }},
    {"wiener", 3, [](In a, In b, In /*c*/, In /*d*/) { return a * conj(b) / (abs2(b) + 0.01); }},
    {"kerr", 2, [](In a, In /*b*/, In /*c*/, In /*d*/) { return a * exp(0.3i * abs2(a)); }},
    {"residual", 3, [](In a, In b, In c, In /*d*/) { return sum(abs2(a * b - c)); }},
    {"horner", 2, horner}};

TensorList inputs_of(int64_t count) {
  TensorList inputs;
  for (unsigned seed = 1; seed <= 4; ++seed) inputs.push_back(uniform({count}, DType::complex64, seed));
  return inputs;
}

template <class F>
std::function<Tensor()> calling(F function, const TensorList& x) {
  return [=] { return function(x[0], x[1], x[2], x[3]); };
}

// Runs `run` with an environment variable set.
Tensor with_setting(const char* name, const std::string& value, const std::function<Tensor()>& run) {
  const char* const old = std::getenv(name);
  const std::string before = old ? old : "";
  setenv(name, value.c_str(), 1);
  Tensor result = run();
  setenv(name, before.c_str(), 1);
  return result;
}

std::vector<Contender> fused(const std::string& name, Chain chain, int64_t count) {
  const TensorList planar = inputs_of(count);
  const auto without_compiler = calling(compile(chain), planar);
  const Tensor model = with_setting("ARGAND_CXX", "off", without_compiler);
  const Tensor out = model.is_complex() ? Tensor(as_interleaved(model)) : model;
  TensorList pairs;
  std::vector<const std::complex<float>*> addresses;
  for (In input : planar) addresses.push_back(pairs.emplace_back(as_interleaved(input)).data<std::complex<float>>());
  const auto eigen = [=, keep = pairs] {
    eigen_chain(name, addresses.data(),
                out.is_complex() ? static_cast<void*>(out.data<std::complex<float>>()) : out.data<float>(), count);
    return Tensor(out);
  };
  return {{"Argand", calling(compile(chain), planar)},
          {eigen_name(), eigen},
          {"no compiler", without_compiler, false},
          {"eager", calling(chain, planar), false}};
}

std::vector<Contender> first_call(Chain chain) {
  const auto anew = [chain, inputs = inputs_of(1024)] { return calling(compile(chain), inputs)(); };
  const auto uncached = [=] {
    std::string folder = std::filesystem::temp_directory_path() / "argand-bench-XXXXXX";
    if (!mkdtemp(folder.data())) throw IoError("cannot make " + folder + "; set TMPDIR to a writable folder");
    Tensor result = with_setting("ARGAND_CACHE_DIR", folder, anew);
    std::filesystem::remove_all(folder);
    return result;
  };
  return {{"Argand", uncached}, {"from the disk cache", anew, false}};
}

const Races races([] {
  for (const Workload& workload : workloads) {
    for (const int power : {16, 22}) {
      race("fused", workload.name + "/2^" + std::to_string(power),
           [&, power] { return fused(workload.name, workload.chain, int64_t{1} << power); }, 2e-3,
           {.bytes = 8.0 * workload.arrays * (1 << power)});
    }
  }
  race("first_call", "wiener", [] { return first_call(workloads[1].chain); });
});

}  // namespace
}  // namespace argand::bench
