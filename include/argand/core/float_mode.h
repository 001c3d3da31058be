#pragma once

// The floating-point modes that a host may have set on a thread.

#include <cfenv>

namespace argand::detail {

/// Turns some of those modes off until the end of the scope. If none is on, it costs one read of a register.
class WithoutFloatModes {
 public:
#if defined(__x86_64__)
  static constexpr unsigned directed_rounding = 0x6000;
  static constexpr unsigned flushing = 0x8040;  ///< Of subnormal results and operands.
#else
  static constexpr unsigned directed_rounding = 0xc00000;
  static constexpr unsigned flushing = 0x1080000;
#endif
  static constexpr unsigned all = directed_rounding | flushing;

  explicit WithoutFloatModes(unsigned modes) : suspended_(modes == 0 ? 0 : control() & modes) {
    if (suspended_ != 0) [[unlikely]]
      direction_ = suspend(suspended_);
  }
  WithoutFloatModes(const WithoutFloatModes&) = delete;
  WithoutFloatModes& operator=(const WithoutFloatModes&) = delete;
  ~WithoutFloatModes() {
    if (suspended_ != 0) [[unlikely]]
      resume(suspended_, direction_);
  }

 private:
  // The unit for long double has a direction of its own, which this gives.
  [[gnu::noinline]] static int suspend(unsigned modes) {
    const int direction = (modes & directed_rounding) != 0 ? std::fegetround() : FE_TONEAREST;
    if (direction != FE_TONEAREST) std::fesetround(FE_TONEAREST);
    set_control(control() & ~modes);
    return direction;
  }

  [[gnu::noinline]] static void resume(unsigned modes, int direction) {
    const unsigned before = control();
    if (direction != FE_TONEAREST) std::fesetround(direction);
    set_control(before | modes);
  }

#if defined(__x86_64__)
  static unsigned control() { return __builtin_ia32_stmxcsr(); }
  static void set_control(unsigned bits) { __builtin_ia32_ldmxcsr(bits); }
#elif defined(__aarch64__)
  static unsigned control() {
    unsigned long bits = 0;
    asm volatile("mrs %0, fpcr" : "=r"(bits));
    return static_cast<unsigned>(bits);
  }
  static void set_control(unsigned long bits) { asm volatile("msr fpcr, %0" : : "r"(bits) : "memory"); }
#else
  static unsigned control() { return std::fegetround() == FE_TONEAREST ? 0 : directed_rounding; }
  static void set_control(unsigned /*bits*/) {}
#endif

  unsigned suspended_;
  int direction_ = FE_TONEAREST;
};

/// Argument reductions and recovered rounding errors need it, so every call of the library has one.
struct RoundingToNearest : WithoutFloatModes {
  explicit RoundingToNearest(bool wanted = true) : WithoutFloatModes(wanted && is_directed() ? directed_rounding : 0) {}

 private:
  // Two sums tell sooner than the register does.
  static bool is_directed() {
    static const volatile float tiny = 0x1p-40F;
    return 1 + tiny != 1 - tiny;
  }
};

/// For work that may pass through subnormal numbers on its way to a normal result.
struct KeepingSubnormals : WithoutFloatModes {
  explicit KeepingSubnormals(bool wanted = true) : WithoutFloatModes(wanted ? flushing : 0) {}
};

}  // namespace argand::detail
