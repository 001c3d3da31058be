#pragma once

#include <cfenv>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace argand::cpu {

/// Tells whether arithmetic on this thread, or on the helpers of its `parallel_for`, left the range during its life.
/// The processor notes that for free. Flags that were up before are up again afterwards.
class RangeWatch {
 public:
  RangeWatch() : earlier_(flags()) {
    if (earlier_ != 0) lower();
  }
  RangeWatch(const RangeWatch&) = delete;
  RangeWatch& operator=(const RangeWatch&) = delete;
  ~RangeWatch() {
    if (earlier_ != 0) raise(earlier_);
  }

  static constexpr unsigned overflow = FE_OVERFLOW;
  static constexpr unsigned underflow = FE_UNDERFLOW;  ///< A result was subnormal or zero, and not exact.
  static constexpr unsigned either = overflow | underflow;

  bool saw(unsigned events) const { return (flags() & events) != 0; }

#ifdef __x86_64__  // <cfenv> also visits the x87 unit, which takes as long as a small op. The bits are the same.
  static unsigned flags() { return _mm_getcsr() & either; }
  static void raise(unsigned events) { _mm_setcsr(_mm_getcsr() | events); }
  static void lower() { _mm_setcsr(_mm_getcsr() & ~either); }
#else
  static unsigned flags() { return static_cast<unsigned>(std::fetestexcept(either)); }
  static void raise(unsigned events) { std::feraiseexcept(static_cast<int>(events)); }
  static void lower() { std::feclearexcept(either); }
#endif

 private:
  unsigned earlier_;
};

}  // namespace argand::cpu
