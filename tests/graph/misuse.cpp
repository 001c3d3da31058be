// Each misuse of `compile` must give its static_assert, and no other error.

#include <map>

#include "argand/argand.h"

argand::Tensor misuse(const argand::Tensor& z) {
#if defined(MISUSE_auto)
  const auto function = argand::compile([](auto x) { return x + 1; });
#elif defined(MISUSE_parameter)
  const auto function = argand::compile([](const std::map<int, int>& /*table*/) { return argand::ones({}); });
#elif defined(MISUSE_return)
  const auto function = argand::compile([](argand::Tensor /*x*/) { return std::vector<double>(); });
#else
  const auto function = argand::compile([](const argand::Tensor& x) { return x + 1; });
#endif
  return function(z) * 2;
}
