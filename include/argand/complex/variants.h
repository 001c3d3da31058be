#pragma once

namespace argand::detail {

/// The bodies of one elementwise function, by which of its operands are complex (bit i for operand i).
template <class Body>
struct Variants {
  static constexpr unsigned count = 8;

  struct Found {
    Body body;
    unsigned complex_operands;
  };

  /// The body for just these complex operands, or else the first for more of them. Null if there is none.
  Found find(unsigned complex_operands) const {
    if (complex_operands == 0) return {by_complex_operands[0], 0};
    for (unsigned wider = complex_operands; wider < count; wider = (wider + 1) | complex_operands) {
      if (by_complex_operands[wider]) return {by_complex_operands[wider], wider};
    }
    return {nullptr, 0};
  }

  bool takes_complex() const { return find(1).body || find(2).body; }

  Body by_complex_operands[count];
};

}  // namespace argand::detail
