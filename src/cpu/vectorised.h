#pragma once

// For plain loops that the compiler can vectorise. Only the wrapper is built for AVX2, so unlike a simd/ file the loop
// may use any inline function.

#include "cpu/isa.h"

namespace argand::cpu {

#ifdef ARGAND_HAS_avx2
template <class Loop, class... Args>
[[gnu::target("avx2"), gnu::flatten]] void run_with_avx2(Args... args) {
  Loop()(args...);
}
#endif

/// The best build that the CPU can run of `Loop`, a lambda without captures. `Args` are its parameters.
template <class... Args, class Loop>
auto vectorised(Loop loop) -> void (*)(Args...) {
#ifdef ARGAND_HAS_avx2
  if (active_isa() >= Isa::avx2) return run_with_avx2<Loop, Args...>;
#endif
  return loop;
}

}  // namespace argand::cpu
