// plugin_host PLUGIN: loads it, compiles a function from its ops, unloads it, and does all that again.

#include <argand/argand.h>
#include <dlfcn.h>

#include <iostream>

namespace ag = argand;
using namespace std::complex_literals;

int main(int argc, char** argv) {
  if (argc != 2) return std::cerr << "usage: plugin_host PLUGIN\n", 2;
  const auto chain = ag::compile([](const ag::Tensor& z) {
    return ag::call("plugin::gain", {z}).to<ag::Tensor>() + ag::call("plugin::taps").to<ag::Tensor>();
  });
  const ag::Tensor z = ag::tensor({1i, 2i});
  for (int round = 0; round < 3; ++round) {
    void* const plugin = dlopen(argv[1], RTLD_NOW);
    if (!plugin) return std::cerr << dlerror() << '\n', 1;
    const ag::Tensor result = chain(z);
    dlclose(plugin);
    std::cout << result << '\n';
    if (!ag::equal(result, ag::tensor({1.0 + 2i, 3.0 + 4i}))) return 1;
    try {
      chain(z);
      return std::cerr << "the plugin's ops are still there\n", 1;
    } catch (const ag::NotImplementedError& error) {
      std::cout << error.what() << '\n';
    }
  }
}
