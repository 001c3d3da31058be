#pragma once

#include <type_traits>

namespace argand::detail::formula {

/// What a row takes and gives, from the signature of its lambda.
template <class F>
struct Signature : Signature<decltype(&F::operator())> {};

template <class F, class Out, class... Ins>
struct Signature<Out (F::*)(Ins...) const> {
  template <class T>
  static constexpr int planes = requires(T z) {
    z.im;
  }
  ? 2 : 1;

  /// Bit i is set if operand i is complex.
  static constexpr unsigned complex_operands = [] {
    unsigned bits = 0;
    unsigned bit = 0;
    ((bits |= (planes<Ins> - 1U) << bit++), ...);
    return bits;
  }();
  template <class T>
  static constexpr bool takes = (std::is_same_v<Ins, T> || ...);

  static constexpr int input_planes = (planes<Ins> + ...);

  /// Calls the formula on `read(std::type_identity<Operand>())` for each operand, in order.
  template <class Read>
  static Out call(Read read) {
    struct Caller {  // Braces fix the order of evaluation.
      explicit Caller(Ins... operands) : result(F()(operands...)) {}
      Out result;
    };
    return Caller{read(std::type_identity<Ins>())...}.result;
  }
};

}  // namespace argand::detail::formula
