// copies_host PLUGIN PLUGIN: three copies of Argand in one process. What passes between them works, or is refused.

#include <dlfcn.h>

#include "argand/argand.h"

namespace {

namespace ag = argand;

int failures = 0;

void expect(bool holds, const char* what) {
  if (!holds) std::cerr << "failed: " << what << '\n';
  failures += holds ? 0 : 1;
}

template <class F>
void expect_refusal(F action, const char* what) {
  try {
    action();
    expect(false, what);
  } catch (const ag::ValueError& error) {
    std::cout << error.what() << '\n';
    expect(std::string_view(error.what()).find("second copy of Argand") != std::string_view::npos, what);
  }
}

template <class... Ts>
void call(void* plugin, const char* name, Ts&... args) {
  reinterpret_cast<void (*)(Ts & ...)>(dlsym(plugin, name))(args...);
}

}  // namespace

int main(int /*argc*/, char** argv) {
  void* const plugins[] = {dlopen(argv[1], RTLD_NOW), dlopen(argv[2], RTLD_NOW)};
  if (!plugins[0] || !plugins[1]) return std::cerr << dlerror() << '\n', 1;
  constexpr int64_t size = 1 << 16;  // Its memory is kept by whichever copy frees it.
  ag::Tensor x = ag::zeros({size}, ag::DType::float64);
  x[0] = 1;
  const ag::Generator generator(5);
  ag::Tensor drawn[2];
  for (int i = 0; void* const plugin : plugins) {
    call(plugin, "spectrum", x);
    call(plugin, "draw", generator, drawn[i++]);
    expect_refusal([&] { call(plugin, "extend", ag::default_registry()); }, "a registry");
    expect_refusal([&] { call(plugin, "call_op", ag::default_registry().at("prims::exp"), x); }, "an op");
    const auto twice = ag::compile([](const ag::Tensor& a) { return a * 2; });
    expect_refusal([&] { call(plugin, "call_compiled", twice, x); }, "a compiled function");
    for (const char* const name : {"spectrum", "add_one"})
      expect_refusal([&] { ag::compile([&](ag::Tensor a) { return call(plugin, name, a), a; })(x); }, "a trace");
  }
  for (void* const plugin : plugins) dlclose(plugin);
  expect(x[0].item<int64_t>() == size * size && ag::sum(x).item<int64_t>() == size * size, "tensors");
  generator.manual_seed(5);
  for (const ag::Tensor& numbers : drawn)
    expect(ag::equal(numbers, ag::rand({4}, {.generator = generator})), "a generator");
  return failures;
}
