#pragma once

// For plain loops that the compiler can vectorise. Only the wrapper is built for the vectors, so unlike a simd/ file
// the loop may use any inline function.

#include "cpu/engine/isa.h"

namespace argand::cpu {

#ifdef ARGAND_HAS_avx2
template <class Loop, class... Args>
[[gnu::target("avx2"), gnu::flatten]] void run_with_avx2(Args... args) {
  Loop()(args...);
}
#endif

#ifdef ARGAND_HAS_avx512
template <class Loop, class... Args>
[[gnu::target("avx512f,avx512vl,avx512bw"), gnu::flatten]] void run_with_avx512(Args... args) {
  Loop()(args...);
}
#endif

/// The best build that the CPU can run of `loop`, a lambda without captures. Few loops gain from AVX-512.
template <Isa highest = Isa::avx2, class Loop>
auto vectorised(Loop loop) {
  decltype(+loop) best = loop;
#ifdef ARGAND_HAS_avx2
  if (active_isa() >= Isa::avx2) best = run_with_avx2<Loop>;
#endif
#ifdef ARGAND_HAS_avx512
  if constexpr (highest == Isa::avx512) {
    if (active_isa() == Isa::avx512) best = run_with_avx512<Loop>;
  }
#endif
  return best;
}

}  // namespace argand::cpu
