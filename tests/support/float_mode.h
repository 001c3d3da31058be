#pragma once

#include <cfenv>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace argand::test {

/// Sets this thread's floating-point modes until the end of the scope, as a host would.
class FloatMode {
 public:
  explicit FloatMode(bool flushes, int rounding = FE_TONEAREST) {
    std::fegetenv(&before_);
    std::fesetround(rounding);
    if (!flushes) return;
#ifdef __x86_64__
    _mm_setcsr(_mm_getcsr() | 0x8040U);
#else
    std::fenv_t modes;
    std::fegetenv(&modes);
    modes.__fpcr |= 1U << 24U;
    std::fesetenv(&modes);
#endif
  }
  FloatMode(const FloatMode&) = delete;
  FloatMode& operator=(const FloatMode&) = delete;
  ~FloatMode() { std::fesetenv(&before_); }

 private:
  std::fenv_t before_{};
};

/// What `action` gives in such a mode.
template <class F>
auto in_mode(bool flushes, int rounding, F action) {
  const FloatMode mode(flushes, rounding);
  return action();
}

}  // namespace argand::test
