#pragma once

// While `compile` traces, each Scalar argument carries a tag. An op that only passes the number on then gets it
// afresh at each call, and code that looks at it ties the graph to its value.

#include "argand/core/scalar.h"

namespace argand::detail {

struct ScalarOrigin {
  /// A tag is a multiple of this. `real()` adds 1 to it and `imag()` 2.
  static constexpr std::uint32_t step = 4;

  /// Hears what this thread does with tagged numbers.
  struct Listener {
    virtual void looked_at(const Scalar& number) = 0;
    /// The tag for the result of one of + - * /.
    virtual std::uint32_t derived(char operation, const Scalar& a, const Scalar& b) = 0;

   protected:
    ~Listener() = default;
  };
  static Listener*& listener();

  static Scalar combine(char operation, const Scalar& a, const Scalar& b) { return Scalar::combine(operation, a, b); }

  static std::uint32_t of(const Scalar& number) { return number.origin_; }
  static Scalar with(Scalar number, std::uint32_t tag) {
    number.origin_ = tag;
    return number;
  }
};

}  // namespace argand::detail
