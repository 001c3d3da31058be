#pragma once

// A fused region: straight-line code on real planes, for any shape and layout.

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "argand/core/dtype.h"
#include "argand/prims/elementwise_table.h"

namespace argand::detail {
struct Chain;
}

namespace argand::backend {

using detail::Fn;

/// One elementwise function. Values are numbered, and a complex operand or result is two in a row.
/// `Fn::copy` converts where the types differ.
struct Instruction {
  Fn fn;
  DType dtype;  ///< The real dtype that it computes in.
  unsigned complex_operands;
  std::vector<int> inputs;
  std::vector<int> outputs;

  bool operator==(const Instruction&) const = default;
};

/// The values of one tensor that a region loads or stores: one plane, or both planes of interleaved memory.
using Port = std::vector<int>;

struct Region {
  std::vector<DType> types;  ///< Of each value.
  std::vector<Port> loads;
  std::vector<int> uniforms;  ///< Values that are the same for every element, and are read once per run.
  std::vector<Instruction> code;
  std::vector<Port> stores;
  std::vector<std::pair<int, double>> constants = {};  ///< Values and their numbers. Only `to_primitives` makes any.
  /// For each uniform, the dtype of the 0-d tensor that it is read from, or none for a number.
  std::vector<std::optional<DType>> uniform_tensors = {};
  bool in_place = false;  ///< Some store is to the very elements of a load.
  bool ends_in_reduction = false;
  /// If not null, it stands for all of the above. Only a fuser that has a `line_op` gets one.
  std::shared_ptr<const detail::Chain> chain = {};

  DType type_of(int value) const { return types[static_cast<std::size_t>(value)]; }
  int add_value(DType type) {
    types.push_back(type);
    return static_cast<int>(types.size()) - 1;
  }
  bool converts(const Instruction& instruction) const {
    return instruction.fn == Fn::copy && type_of(instruction.inputs[0]) != type_of(instruction.outputs[0]);
  }
};

/// The same computation in which each instruction is a real primitive, or a copy of one value.
Region to_primitives(const Region& region);

}  // namespace argand::backend
