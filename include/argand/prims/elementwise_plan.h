#pragma once

// What an elementwise call comes down to. Meta functions, kernels, rules and decompositions all start from
// the same plan, so they check, promote and lay out alike.

#include "argand/prims/elementwise_row.h"

namespace argand::detail {

struct ElementwisePlan {
  /// Checks the call, and throws what the user should see.
  ElementwisePlan(const ElementwiseOp& op, Args args);

  /// The real dtype that each plane of operand `index` is computed in.
  DType operand_dtype(int index) const {
    return index == 0 && row_of(fn).has(Trait::has_condition) ? DType::bool_ : real_dtype(compute);
  }
  /// Whether an element can make it throw: the second operand of an integer division must have no zero.
  bool can_throw() const { return is_integer(compute) && row_of(fn).has(Trait::divides); }
  int result_count() const { return row_of(fn).has(Trait::gives_two) ? 2 : 1; }
  /// The result is dense, with its dimensions in the memory order of the first operand that is not broadcast.
  Dims result_strides() const;
  /// The uninitialised result, or both of them.
  Value new_result(bool meta) const;

  Fn fn;  ///< May differ from the op's own: pow(x, 2) is square(x).
  int count;
  Value operands[max_operands];   ///< Tensors and scalars.
  unsigned complex_operands = 0;  ///< Bit i is set if operand i is complex.
  bool uniform = true;            ///< Every tensor operand is contiguous, in the result's shape.
  bool in_place;
  Device device;
  Dims shape;
  DType compute;
  DType result;

 private:
  void take_alpha(const Scalar& alpha, DType common);
  void simplify_power(DType common);
  void fit_numbers(DType common);
};

/// The reason of the ValueError when `can_throw` comes true.
inline constexpr const char* division_by_zero = "integer division by zero; convert to floating point to get inf or NaN";

/// Checks that `self` can take a result of this shape and dtype.
void check_in_place(const Tensor& self, const Dims& shape, DType result);

/// Whether the number is exactly representable in the integer `dtype`, fractions aside.
bool fits_in(const Scalar& value, DType dtype);

}  // namespace argand::detail
