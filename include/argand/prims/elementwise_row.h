#pragma once

// The rows of elementwise_table.h as data, and the ops that they give.

#include <string>
#include <vector>

#include "argand/dispatch/registry.h"
#include "argand/prims/elementwise_table.h"

namespace argand::detail {

/// What sets a function apart from the plain ones.
enum class Trait : std::uint8_t {
  has_condition,  ///< Its first operand is bool, and takes no part in promotion.
  gives_two,      ///< It has two results.
  keeps_halves,   ///< It computes in half precision itself.
  raises,         ///< Its second operand is an exponent, and some of those have a simpler function.
  divides,        ///< It throws for integers whose second operand has a zero.
  iterates,       ///< It costs as much as a transcendental function.
  involution,     ///< Applied twice, it changes no bit.
  ignores_one,    ///< A second operand of 1 changes no bit.
  ignores_zero,   ///< Nor does one of +0.
  linear,         ///< In all its operands together.
  bilinear,       ///< In each of its two.
  compares,       ///< This and the next two are why it refuses complex input.
  rounds,
  needs_sign,
};

/// The traits column of a row.
struct Traits {
  /// `floating` promotes integers, which its primitive refuses; `quotient` promotes them, but its primitive does not
  /// refuse.
  enum class Takes : std::uint8_t { any, numeric, floating, quotient, bitwise, integer } takes;
  enum class Gives : std::uint8_t { same, real, truth } gives = Gives::same;
  unsigned others = 0;

  constexpr Traits operator|(Trait trait) const { return {takes, gives, others | 1U << static_cast<int>(trait)}; }
};

struct ElementwiseRow {
  bool has(Trait trait) const { return (traits.others >> static_cast<int>(trait) & 1U) != 0; }

  const char* name;       ///< Without "aten::".
  const char* primitive;  ///< Without "prims::". Null if there is none.
  int operands;
  Traits traits;
  const char* overload;  ///< Null for an internal formula.
  const char* doc;
  bool has_in_place = true;
  std::optional<Fn> scaled = {};  ///< If its op takes an alpha, the function for one that is not 1.
  const char* private_parameters = nullptr;
};

extern const ElementwiseRow elementwise_rows[fn_count];
inline const ElementwiseRow& row_of(Fn fn) { return elementwise_rows[static_cast<int>(fn)]; }

/// One op that the table gives.
struct ElementwiseOp {
  Fn fn;
  Form form;
  std::string name;
  std::string schema;
  mutable const OpEntry* entry = nullptr;  // Set while the default registry is filled; `elementwise_op` waits for that.

  bool in_place() const { return form >= Form::tensor_in_place; }
};

const std::vector<ElementwiseOp>& elementwise_ops();

/// Defines them all in what becomes the default registry, with their meta functions.
void add_elementwise_ops(Registry& registry);

}  // namespace argand::detail
