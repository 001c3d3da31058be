#pragma once

// The floating-point modes that a host may have set on a thread.

namespace argand::detail {

/// Turns some of those modes off until the end of the scope. If none is on, it costs one read of a register.
class WithoutFloatModes {
 public:
  static constexpr unsigned directed_rounding = 1;
  static constexpr unsigned flushing = 2;  ///< Of subnormal results and operands.
  static constexpr unsigned all = directed_rounding | flushing;

  explicit WithoutFloatModes(unsigned modes) {
    if (modes != 0) suspend(modes);
  }
  WithoutFloatModes(const WithoutFloatModes&) = delete;
  WithoutFloatModes& operator=(const WithoutFloatModes&) = delete;
  ~WithoutFloatModes() {
    if (suspended_ != 0) [[unlikely]]
      resume();
  }

 private:
  void suspend(unsigned modes);
  void resume() const;

  unsigned suspended_ = 0;
  int direction_ = 0;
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

/// Until the end of the scope, subnormal results and operands count as zero, where the processor can do that.
class FlushingSubnormals {
 public:
  FlushingSubnormals();
  FlushingSubnormals(const FlushingSubnormals&) = delete;
  FlushingSubnormals& operator=(const FlushingSubnormals&) = delete;
  ~FlushingSubnormals();

 private:
  unsigned added_;
};

}  // namespace argand::detail
