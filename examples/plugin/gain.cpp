// A plugin that adds an op to its host's Argand.

#include <argand/argand.h>

namespace ag = argand;

namespace {

// Made when the plugin is loaded, and undone when it is unloaded.
const ag::Registration registration([] {
  ag::Registry& registry = ag::default_registry();
  registry.define("plugin::gain(Tensor self, float by=2) -> Tensor", "self times by.", {.purity = ag::Purity::pure});
  registry.register_kernel("plugin::gain", "cpu", [](const ag::Tensor& self, double by) { return self * by; });
  registry.register_meta("plugin::gain", [](const ag::Tensor& self, double /*by*/) { return self; });
  ag::register_simple(registry, "plugin::gain");
  registry.define("plugin::taps() -> Tensor", "A constant.");
  registry.register_decomposition("plugin::taps", [] { return ag::tensor(std::vector{1.0F, 3.0F}); });
});

}  // namespace
