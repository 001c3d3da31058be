#pragma once

// A formula as data: the calls of primitives that it comes to. A rule runs them on tensors, and `compile` writes them
// out as source text.

#include <vector>

#include "argand/core/dtype.h"
#include "argand/prims/elementwise_table.h"

namespace argand::detail::formula {

/// A numbered value, or a constant.
struct Term {
  bool is_constant() const { return value < 0; }

  int value = -1;
  double constant = 0;
};

struct Step {
  Fn primitive;
  std::vector<Term> operands;
  int result;  ///< A second one has the next number.
};

/// The first values are the planes of the operands, in order. It takes every path and selects, as a rule reads no
/// element.
struct Recipe {
  int value_count = 0;
  std::vector<Step> steps = {};
  std::vector<Term> results = {};
};

/// Whether some formula of `fn` has a complex operand.
bool takes_complex(Fn fn);
/// The operands that a formula takes as complex, if those in `given` are. The real ones among them get zeros for im.
unsigned complex_operands_for(Fn fn, unsigned given);
/// The dtype to run a recipe in. A formula's test, as for infinity, may need a constant that no integer holds, and
/// floats give the same answer.
DType recipe_dtype(Fn fn, DType compute);

/// For planes of `dtype`. A primitive is one step; with `opens_primitives`, those that follow exactly from simpler
/// ones, such as `fmax`, are those.
Recipe recipe_of(Fn fn, DType dtype, unsigned complex_operands, bool opens_primitives = false);

}  // namespace argand::detail::formula
