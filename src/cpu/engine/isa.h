#pragma once

// Files in simd/ are compiled once per instruction set, each time in a namespace of that name. They may use only
// raw pointers and their own types: the linker keeps one copy of an inline function, and a copy with AVX-512 in
// it would kill the baseline code that calls it.

namespace argand::cpu {

enum class Isa { portable, avx2, avx512 };

/// The best that the CPU and the build have, capped by ARGAND_ISA.
Isa active_isa();

}  // namespace argand::cpu

/// Declares functions of a simd/ file. Use it inside argand::cpu.
#define ARGAND_PER_ISA(...) \
  namespace portable {      \
  __VA_ARGS__;              \
  }                         \
  namespace avx2 {          \
  __VA_ARGS__;              \
  }                         \
  namespace avx512 {        \
  __VA_ARGS__;              \
  }                         \
  static_assert(true)

#ifdef ARGAND_HAS_avx2
#define ARGAND_AVX2 avx2
#else
#define ARGAND_AVX2 portable
#endif
#ifdef ARGAND_HAS_avx512
#define ARGAND_AVX512 avx512
#else
#define ARGAND_AVX512 portable
#endif

/// One instruction set's version of something that ARGAND_PER_ISA declared.
#define ARGAND_FOR_ISA(isa, ...)                     \
  ((isa) == Isa::avx512 ? ARGAND_AVX512::__VA_ARGS__ \
   : (isa) == Isa::avx2 ? ARGAND_AVX2::__VA_ARGS__   \
                        : portable::__VA_ARGS__)
#define ARGAND_ACTIVE(...) ARGAND_FOR_ISA(active_isa(), __VA_ARGS__)
