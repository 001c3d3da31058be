#include "cpu/engine/isa.h"

#include <algorithm>
#include <cstdlib>

#include "argand/core/check.h"
#include "argand/core/system.h"
#include "argand/ops/settings.h"

#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace argand {
namespace cpu {
namespace {

constexpr std::string_view isa_names[] = {"portable", "avx2", "avx512"};

Isa choose_isa() {
  const char* const setting = std::getenv("ARGAND_ISA");
  const std::string_view cap = setting && *setting ? setting : "avx512";
  const auto limit = std::ranges::find(isa_names, cap) - isa_names;
  ARGAND_CHECK(limit < std::ssize(isa_names), ValueError, "ARGAND_ISA is '{}', but must be portable, avx2 or avx512",
               cap);
#if defined(ARGAND_HAS_avx2) || defined(ARGAND_HAS_avx512)
  // Highway's own test is in its shared library, which spends 15 ms calibrating a timer when it loads.
  __builtin_cpu_init();
  unsigned ignored = 0;
  unsigned features = 0;
  __get_cpuid(1, &ignored, &ignored, &features, &ignored);  // Clang 14 has no name for F16C.
  // All that the kernels' flags allow, but for AES and PCLMUL, which Highway asks for and no kernel uses.
  const bool has_avx2 = __builtin_cpu_supports("sse3") && __builtin_cpu_supports("ssse3") &&
                        __builtin_cpu_supports("sse4.1") && __builtin_cpu_supports("sse4.2") &&
                        __builtin_cpu_supports("popcnt") && __builtin_cpu_supports("avx") &&
                        __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                        __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") && (features & bit_F16C) != 0;
#endif
#ifdef ARGAND_HAS_avx512
  if (limit >= 2 && has_avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512cd"))
    return Isa::avx512;
#endif
#ifdef ARGAND_HAS_avx2
  if (limit >= 1 && has_avx2) return Isa::avx2;
#endif
  return Isa::portable;
}

}  // namespace

Isa active_isa() {
  return detail::made_once([] { return choose_isa(); });
}

}  // namespace cpu

BuildInfo build_info() {
  return {detail::version, detail::compiler_name(), std::string(cpu::isa_names[static_cast<int>(cpu::active_isa())]),
          num_threads()};
}

}  // namespace argand
