#pragma once

// From straight-line code to source text. Expressions are plain C++ over `Real` and `Mask`; a dialect defines
// those, and puts the loop around them.

#include <string>

#include "argand/backend/region.h"

namespace argand::backend {

/// Where a generated kernel finds or leaves a value, or the two of a pair.
struct Operand {
  Port values;
  int slot;  ///< Its place in the kernel's table of pointers. A pair also has the next.
  bool is_uniform = false;
};

/// A run of a region's instructions that compute in one type, masks aside.
struct KernelPlan {
  DType real = DType::float32;
  std::vector<Operand> inputs = {};
  std::vector<Instruction> code = {};
  std::vector<Operand> outputs = {};
};

class Dialect {
 public:
  /// Defines `Real` and `Mask`, their operators, and `constant(bits)`, `where`, `abs`, `copysign`, `signbit`, `sqrt`
  /// and `fma`, none of which may round differently from the built-in kernels.
  virtual std::string prelude(DType real) const = 0;
  /// A kernel that runs `body` for every element.
  virtual std::string kernel(const std::string& name, const std::string& set_up, const std::string& body,
                             int depth) const = 0;
  /// Statements that define, and that store, the variables `names`.
  virtual std::string load(const Operand& operand, const std::vector<std::string>& names, bool is_mask) const = 0;
  virtual std::string store(const Operand& operand, const std::vector<std::string>& names, bool is_mask) const = 0;

 protected:
  ~Dialect() = default;
};

/// Whether an instruction can be written out. Others call a built-in kernel.
bool is_emittable(const Region& region, const Instruction& instruction);

/// The source of several kernels, each distinct one once.
class Module {
 public:
  explicit Module(const Dialect& dialect) : dialect_(dialect) {}

  /// The name of the kernel.
  std::string add(const Region& region, const KernelPlan& plan);
  std::size_t instruction_count() const { return instruction_count_; }
  /// Empty if there is no kernel.
  std::string source() const;

 private:
  struct Kernel {
    DType real;
    std::string set_up;
    std::string body;
    int depth = 0;  // The instructions in its longest chain.

    bool operator==(const Kernel&) const = default;
  };

  const Dialect& dialect_;
  std::vector<Kernel> kernels_;
  std::size_t instruction_count_ = 0;
};

}  // namespace argand::backend
