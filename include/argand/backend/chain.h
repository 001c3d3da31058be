#pragma once

// Ops on whole lines, such as FFTs, and the regions around them, as one kernel that keeps a line on the chip.

#include "argand/backend/region.h"
#include "argand/dispatch/op.h"

namespace argand::detail {

/// A call that reads its first argument and writes its result a line of the last dimension at a time.
struct LineOp {
  int64_t family;  ///< Calls of one family can share a kernel.
  /// Names for how the points of a line are spread over the work items, on the way in and out. Lines of one length and
  /// one spread meet point by point.
  int input_spread;
  int output_spread;
};

/// Along each dimension of the kernel, a step takes the element (i + rotation) % size at the point i, if that is
/// less than its extent. So shifts and padding move nothing, and an element always stays with one work item.
struct Chain {
  /// Where a step has one real plane. A store may have both.
  struct Place {
    int tensor = -1;  ///< Among the chain's loads or stores, in the shape of the step's extents.
    int held = -1;    ///< A line that is on the chip.
  };

  struct Step {
    Dims shape;  ///< The chain's, with this step's length of a line.
    Dims extents;
    Dims rotation;
    int spread = 0;
    std::vector<Place> loads = {};
    std::vector<Place> stores = {};

    backend::Region region = {};  ///< Each of its ports has one value.
    std::size_t first_uniform = 0;

    const OpEntry* op = nullptr;  ///< If not null, the step is this line op. The shape and spread are its input's.
    std::vector<Value> args = {};
    Tensor result = {};
  };

  std::vector<Step> steps;
  /// The operands as they were traced. A run has others with the same strides.
  TensorList loads = {};
  std::vector<Value> uniforms = {};
  TensorList stores = {};
};

}  // namespace argand::detail
