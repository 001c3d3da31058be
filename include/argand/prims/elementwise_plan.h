#pragma once

// What an elementwise call comes down to. Meta functions, kernels, rules and decompositions all start from
// the same plan, so they check, promote and lay out alike.

#include <string>
#include <vector>

#include "argand/dispatch/registry.h"
#include "argand/prims/elementwise_table.h"

namespace argand::detail {

struct Typing {
  /// `floating` promotes integers, which its primitive refuses; `quotient` promotes them, but its primitive does not
  /// refuse.
  enum class Takes : std::uint8_t { any, numeric, floating, quotient, bitwise, integer } takes;
  enum class Gives : std::uint8_t { same, real, truth } gives = Gives::same;
};

namespace typing {
inline constexpr Typing any{Typing::Takes::any};
inline constexpr Typing numeric{Typing::Takes::numeric};
inline constexpr Typing floating{Typing::Takes::floating};
inline constexpr Typing quotient{Typing::Takes::quotient};
inline constexpr Typing bitwise{Typing::Takes::bitwise};
inline constexpr Typing integer{Typing::Takes::integer};
inline constexpr Typing predicate{Typing::Takes::any, Typing::Gives::truth};
inline constexpr Typing magnitude{Typing::Takes::numeric, Typing::Gives::real};
inline constexpr Typing phase{Typing::Takes::floating, Typing::Gives::real};
}  // namespace typing

struct ElementwiseRow {
  const char* name;       // Without "aten::".
  const char* primitive;  // Without "prims::". Null if there is none.
  int operands;
  Typing typing;
  const char* overload;  // Null for an internal formula.
  const char* doc;
  const char* private_parameters = nullptr;
};

const ElementwiseRow& row_of(Fn fn);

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

struct ElementwisePlan {
  /// Checks the call, and throws what the user should see.
  ElementwisePlan(Fn function, Form form, Args args);

  /// The dtype that operand `index` is computed in.
  DType operand_dtype(int index, bool as_complex) const {
    if (fn == Fn::where && index == 0) return DType::bool_;
    return as_complex ? compute : real_dtype(compute);
  }
  int result_count() const { return fn == Fn::sincos ? 2 : 1; }
  /// The result is dense, with its dimensions in the memory order of the first operand that is not broadcast.
  Dims result_strides() const;
  /// The uninitialised result, or both of them.
  Value new_result(bool meta) const;

  Fn fn;  // May differ from the op's own: pow(x, 2) is square(x).
  int count;
  Value operands[max_operands];    // Tensors and scalars.
  unsigned complex_operands = 0;   // Bit i is set if operand i is complex.
  const Tensor* leader = nullptr;  // The first tensor operand.
  bool uniform = true;             // Every tensor operand is contiguous, in the result's shape.
  Dims shape;
  DType compute;
  DType result;

 private:
  DType promote(const Typing& typing, Form form);
  void simplify(Args args, DType common);
};

/// Checks that `self` can take a result of this shape and dtype.
void check_in_place(const Tensor& self, const Dims& shape, DType result);

/// Whether the number is exactly representable in the integer `dtype`, fractions aside.
bool fits_in(const Scalar& value, DType dtype);

}  // namespace argand::detail
